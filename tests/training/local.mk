check_PROGRAMS += tests/training/training
TESTS += tests/training/training
EXTRA_DIST += tests/training/pytorch_steps.py tests/training/pytorch_steps.txt

tests_training_training_LDADD = $(common_libraries)
tests_training_training_SOURCES = \
    tests/crosscheck/fixture.c tests/crosscheck/fixture.h \
    tests/sparse/model.c tests/sparse/model.h \
    tests/sparse/operands.c tests/sparse/operands.h \
    tests/training/model_crf.c \
    tests/training/model_losses.c \
    tests/training/model_optimizers.c \
    tests/training/problem.c tests/training/problem.h \
    tests/training/run.c \
    tests/training/subjects.h \
    tests/training/test_crf.c \
    tests/training/test_errors.c \
    tests/training/test_lists.c \
    tests/training/test_losses.c \
    tests/training/test_models.c \
    tests/training/test_optimizers.c \
    tests/training/test_pytorch.c \
    tests/training/test_resources.c
