# Every test speaks TAP, so that Automake counts cases and not programs.
TEST_EXTENSIONS = .sh
LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(top_srcdir)/build-aux/tap-driver.sh
SH_LOG_DRIVER = $(LOG_DRIVER)
AM_TESTS_ENVIRONMENT = \
    export TANDEM_PATH='$(abs_builddir)/modules/.libs:$(abs_builddir)/tests/modules/.libs'; \
    export TANDEM_CACHE='$(abs_builddir)/tests/kernel-cache'; \
    export srcdir='$(abs_srcdir)' builddir='$(abs_builddir)' CC='$(CC)' MAKE='$(MAKE)'; \
    export CFLAGS='$(CFLAGS)' libdir='$(libdir)' pkgconfigdir='$(pkgconfigdir)'; \
    export bindir='$(bindir)' mandir='$(mandir)'; \
    unset TANDEM_BACKEND TANDEM_PLUGINS TANDEM_LOG;

# Test-only modules go in tests/modules/. Without -rpath, libtool would not make them shared.
test_module_flags = $(module_flags) -rpath $(abs_builddir)/tests/modules
test_libraries = tests/libharness.la core/libtandem.la $(CHECK_LIBS) -lm

EXTRA_DIST += tests/coverage.sh tests/cuda/sanitize.sh tests/tap.sh tests/installed.sh \
    tests/installed/CMakeLists.txt tests/installed/app.cc tests/installed/examples.sh \
    tests/installed/locale.c

include tests/conformance/cases.mk

if HAVE_CHECK
AM_CPPFLAGS += $(CHECK_CFLAGS)
check_LTLIBRARIES += tests/libharness.la
tests_libharness_la_SOURCES = tests/harness.c tests/harness.h

TESTS += tests/installed.sh

# Installing links the modules again in place, so no other test may be loading them.
tests/installed.log: $(filter-out tests/installed.log,$(TEST_LOGS))

include tests/common/local.mk
include tests/core/local.mk
include tests/conformance/local.mk
include tests/sparse/local.mk
include tests/layers/local.mk
include tests/training/local.mk
include tests/files/local.mk
include tests/porting/local.mk
include tests/exchange/local.mk
include tests/cpu/local.mk
include tests/cuda/local.mk
include tests/crosscheck/local.mk
include tests/plugins/local.mk
include tests/misuse/local.mk
include tests/abi/local.mk
include tests/faults/local.mk
include tests/differential/local.mk
include tests/mpi/local.mk
include tests/examples/local.mk
include tests/fuzz/local.mk
include tests/tools/local.mk
include tests/docs/local.mk

.PHONY: check-memcheck check-racecheck coverage
check-memcheck check-racecheck: all $(check_LTLIBRARIES) $(check_PROGRAMS)
	$(AM_TESTS_ENVIRONMENT) $(srcdir)/tests/cuda/sanitize.sh $(@:check-%=%)

coverage: check
	$(srcdir)/tests/coverage.sh
else
check-local:
	@echo 'The tests need Check. Install it, then run configure again.' >&2; exit 1
endif

clean-local:
	rm -rf tests/kernel-cache tests/cuda/memcheck tests/cuda/racecheck fuzz
