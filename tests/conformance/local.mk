check_PROGRAMS += tests/conformance/cases tests/conformance/examples tests/conformance/rules
TESTS += $(long_tests) tests/conformance/examples tests/conformance/rules

# `make check long_tests=` leaves these out. Without $(EXEEXT), Automake would copy the list.
long_tests = tests/conformance/cases$(EXEEXT)

tests_conformance_cases_LDADD = $(common_libraries)
tests_conformance_cases_SOURCES = tests/conformance/run_cases.c
tests_conformance_examples_LDADD = $(common_libraries)
tests_conformance_examples_SOURCES = \
    tests/conformance/examples.c tests/conformance/examples.h \
    tests/conformance/examples_formulas.c \
    tests/conformance/examples_functions.c \
    tests/conformance/examples_matrices.c \
    tests/conformance/examples_reductions.c \
    tests/conformance/examples_types.c \
    tests/conformance/run_examples.c
tests_conformance_rules_LDADD = $(common_libraries)
tests_conformance_rules_SOURCES = \
    tests/conformance/run_rules.c \
    tests/conformance/suite.h \
    tests/conformance/test_faults.c \
    tests/conformance/test_gradients.c \
    tests/conformance/test_matrices.c \
    tests/conformance/test_memory.c \
    tests/conformance/test_precision.c \
    tests/conformance/test_random.c \
    tests/conformance/test_recording.c \
    tests/conformance/test_runtime.c \
    tests/conformance/test_sizes.c
