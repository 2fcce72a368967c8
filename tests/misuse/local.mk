check_PROGRAMS += tests/misuse/misuse
TESTS += tests/misuse/misuse

# Flags for the whole program would compile the sources that it shares a second time.
misuse_runner = tests/misuse/run.$(OBJEXT)
$(misuse_runner): AM_CPPFLAGS += -DHEADER_FOLDER='"$(abs_srcdir)/core/include/tandem"'

tests_misuse_misuse_LDADD = $(common_libraries)
tests_misuse_misuse_SOURCES = \
    tests/files/disk.c tests/files/disk.h \
    tests/misuse/arguments.h \
    tests/misuse/form.c tests/misuse/form.h \
    tests/misuse/operands.c \
    tests/misuse/rows.h \
    tests/misuse/rows_dense.c \
    tests/misuse/rows_files.c \
    tests/misuse/rows_networks.c \
    tests/misuse/rows_runtime.c \
    tests/misuse/rows_sparse.c \
    tests/misuse/run.c \
    tests/misuse/stage.c tests/misuse/stage.h \
    tests/misuse/trial.c tests/misuse/trial.h \
    tests/misuse/values.c
