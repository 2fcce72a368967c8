check_PROGRAMS += tests/layers/layers
TESTS += tests/layers/layers

tests_layers_layers_LDADD = $(common_libraries)
tests_layers_layers_SOURCES = \
    tests/layers/calls.c tests/layers/calls.h \
    tests/layers/geometry.c tests/layers/geometry.h \
    tests/layers/run.c \
    tests/layers/suite.h \
    tests/layers/test_convolution.c \
    tests/layers/test_errors.c \
    tests/layers/test_gradients.c \
    tests/layers/test_normalization.c \
    tests/layers/test_patches.c \
    tests/layers/test_pooling.c \
    tests/layers/test_pytorch.c \
    tests/layers/test_rules.c \
    tests/layers/twin.c tests/layers/twin.h

EXTRA_DIST += tests/layers/pytorch_layers.py tests/layers/pytorch_layers.txt
