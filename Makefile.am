ACLOCAL_AMFLAGS = -I m4

# Formulas give the same bits everywhere only if the compiler fuses nothing.
AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/core/include -I$(srcdir)
AM_CFLAGS = -std=c11 -ffp-contract=off -pthread $(WARNINGS)
WARNINGS = -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wvla \
    -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 $(WERROR)

# Modules are built side by side in modules/, so that one TANDEM_PATH finds them before they are
# installed. They are never unloaded: OpenMP's threads and CUDA's handlers would outlive their code.
moduledir = $(libdir)/tandem
module_flags = -module -avoid-version -shared -Wl,-z,defs -Wl,-z,nodelete \
    -export-symbols-regex '^tdm_module$$'

# Libtool links a module again as it installs it. The variable keeps Automake's own rule alive.
install_modules = install-moduleLTLIBRARIES
$(install_modules): install-libLTLIBRARIES

module_LTLIBRARIES =
noinst_LTLIBRARIES =
check_LTLIBRARIES =
noinst_PROGRAMS =
check_PROGRAMS =
TESTS =
CLEANFILES =
EXTRA_DIST = README.md quickstart $(manual)
manual = CONTRIBUTING.md docs/architecture.md docs/cpu.md docs/crosscheck.md docs/cuda.md \
    docs/debugging.md docs/devices.md docs/environment.md docs/extending.md docs/files.md \
    docs/formulas.md docs/guide.md docs/installing.md docs/networks.md docs/operations.md \
    docs/performance.md docs/performance-cpu.svg docs/performance-cuda.svg \
    docs/porting/README.md docs/porting/cntk.md docs/porting/kaldi.md docs/sparse.md

include core/local.mk
include cmake/local.mk
include backends/reference/local.mk
include backends/cpu/local.mk
include backends/cuda/local.mk
include plugins/local.mk
include mpi/local.mk
include examples/local.mk
include bench/local.mk
include tools/local.mk
include abi/local.mk
include tests/local.mk
include debian/local.mk
