check_PROGRAMS += tests/sparse/sparse
TESTS += tests/sparse/sparse

tests_sparse_sparse_LDADD = $(common_libraries)
tests_sparse_sparse_SOURCES = \
    tests/sparse/calls.c tests/sparse/calls.h \
    tests/sparse/model.c tests/sparse/model.h \
    tests/sparse/operands.c tests/sparse/operands.h \
    tests/sparse/run.c \
    tests/sparse/sample.c tests/sparse/sample.h \
    tests/sparse/test_errors.c \
    tests/sparse/test_examples.c \
    tests/sparse/test_import.c \
    tests/sparse/test_patterns.c \
    tests/sparse/test_products.c \
    tests/sparse/test_reductions.c \
    tests/sparse/test_resources.c \
    tests/sparse/test_values.c
