check_PROGRAMS += tests/differential/differential
tests_differential_differential_SOURCES = \
    tests/differential/chain.c \
    tests/differential/chain.h \
    tests/differential/dense.c \
    tests/differential/describe.c \
    tests/differential/dice.h \
    tests/differential/main.c \
    tests/differential/network.c \
    tests/differential/pool.c \
    tests/differential/pool.h \
    tests/differential/sparse.c \
    tests/differential/step.c \
    tests/differential/step.h \
    tests/differential/values.c
tests_differential_differential_LDADD = tests/conformance/libcases.la $(test_libraries)

TESTS += tests/differential/differential
