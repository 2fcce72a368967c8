check_PROGRAMS += tests/conformance/conformance
TESTS += tests/conformance/conformance
tests_conformance_conformance_LDADD = $(test_libraries)
tests_conformance_conformance_SOURCES = \
    tests/conformance/accuracy.c \
    tests/conformance/array.c \
    tests/conformance/array.h \
    tests/conformance/call.c \
    tests/conformance/call.h \
    tests/conformance/cases.c \
    tests/conformance/cases.h \
    tests/conformance/examples.c \
    tests/conformance/examples.h \
    tests/conformance/examples_formulas.c \
    tests/conformance/examples_functions.c \
    tests/conformance/examples_matrices.c \
    tests/conformance/examples_reductions.c \
    tests/conformance/examples_types.c \
    tests/conformance/layout.c \
    tests/conformance/layout.h \
    tests/conformance/main.c \
    tests/conformance/perform.c \
    tests/conformance/plan.c \
    tests/conformance/settings.c \
    tests/conformance/suite.c \
    tests/conformance/suite.h \
    tests/conformance/test_faults.c \
    tests/conformance/test_gradients.c \
    tests/conformance/test_matrices.c \
    tests/conformance/test_memory.c \
    tests/conformance/test_precision.c \
    tests/conformance/test_random.c \
    tests/conformance/test_runtime.c \
    tests/conformance/test_sizes.c \
    tests/conformance/trial.c \
    tests/conformance/trial.h \
    tests/conformance/values.c

tests_conformance_conformance_CPPFLAGS = $(AM_CPPFLAGS)
if HAVE_X86_KERNELS
tests_conformance_conformance_CPPFLAGS += -DHAVE_X86_KERNELS
endif
