check_PROGRAMS += tests/porting/cntk tests/porting/kaldi
TESTS += tests/porting/cntk tests/porting/kaldi

check_LTLIBRARIES += tests/porting/libporting.la
tests_porting_libporting_la_CPPFLAGS = $(AM_CPPFLAGS) -DSAMPLE_FOLDER='"$(abs_srcdir)/tests/porting"'
tests_porting_libporting_la_SOURCES = \
    tests/porting/main.c \
    tests/porting/recipes.h \
    tests/porting/sample.c \
    tests/porting/sample.h \
    tests/porting/sample_file.c \
    tests/porting/sample_file.h \
    tests/porting/sparse_text.c \
    tests/porting/sparse_text.h

# main() is in libcommon, and each library calls the other.
tests_porting_libporting_la_LIBADD = tests/common/libcommon.la
porting_libraries = tests/porting/libporting.la $(test_libraries)

nodist_tests_porting_cntk_SOURCES = tests/porting/cntk_recipes.c
nodist_tests_porting_kaldi_SOURCES = tests/porting/kaldi_recipes.c
tests_porting_cntk_LDADD = $(porting_libraries)
tests_porting_kaldi_LDADD = $(porting_libraries)

extract_recipes = $(AM_V_GEN)$(MKDIR_P) $(@D) && \
    $(AWK) -v library=$(@F:_recipes.c=) -f $(srcdir)/tests/porting/recipes.awk $< >$@.tmp && \
    mv $@.tmp $@
tests/porting/cntk_recipes.c: docs/porting/cntk.md tests/porting/recipes.awk
	$(extract_recipes)
tests/porting/kaldi_recipes.c: docs/porting/kaldi.md tests/porting/recipes.awk
	$(extract_recipes)

# The same recipes, against what the real library makes of random samples.
KALDI = $(CONDA_PREFIX)
PYTHON = python3
KALDI_ROUNDS = 20
kaldi_flags = -std=c++17 -DHAVE_OPENBLAS -DOPENFST_VER=10804 \
    -isystem '$(KALDI)/include/kaldi' -isystem '$(KALDI)/include'
build_with_kaldi = $(CXX) $(kaldi_flags) -Wall -Wextra $(WERROR) -o $(1) $(srcdir)/$(1).cc \
    -L'$(KALDI)/lib' -Wl,-rpath,'$(KALDI)/lib' -lkaldi-cudamatrix -lkaldi-matrix -lkaldi-base

.PHONY: check-kaldi have-kaldi
have-kaldi:
	@test -f '$(KALDI)/include/kaldi/cudamatrix/cu-matrix.h' || \
	    { echo 'Give KALDI=DIR, where Kaldi is installed: see docs/porting/README.md.' >&2; exit 1; }

check-kaldi: all have-kaldi tests/porting/kaldi$(EXEEXT)
	$(call build_with_kaldi,tests/porting/real_kaldi)
	$(PYTHON) -B $(srcdir)/tests/porting/kaldi.py --random $(KALDI_ROUNDS) >tests/porting/drawn.txt
	tests/porting/real_kaldi <tests/porting/drawn.txt >tests/porting/real_kaldi.txt
	$(AM_TESTS_ENVIRONMENT) TANDEM_SAMPLES=tests/porting/real_kaldi.txt tests/porting/kaldi

CLEANFILES += tests/porting/cntk_recipes.c tests/porting/kaldi_recipes.c \
    tests/porting/drawn.txt tests/porting/real_kaldi tests/porting/real_kaldi.txt
EXTRA_DIST += \
    tests/porting/cntk.py \
    tests/porting/cntk.txt \
    tests/porting/cntk_convolution.py \
    tests/porting/cntk_files.py \
    tests/porting/cntk_losses.py \
    tests/porting/cntk_normalization.py \
    tests/porting/cntk_optimizers.py \
    tests/porting/cntk_sequences.py \
    tests/porting/cntk_sparse.py \
    tests/porting/kaldi.py \
    tests/porting/kaldi.txt \
    tests/porting/kaldi_compression.py \
    tests/porting/kaldi_files.py \
    tests/porting/kaldi_losses.py \
    tests/porting/kaldi_sparse.py \
    tests/porting/maths.py \
    tests/porting/real_kaldi.cc \
    tests/porting/real_kaldi.hh \
    tests/porting/recipes.awk \
    tests/porting/samples.py \
    tests/porting/sparse_inputs.py \
    tests/porting/sparse_matrix.py
