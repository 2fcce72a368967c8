check_PROGRAMS += tests/files/files
TESTS += tests/files/files

tests_files_files_LDADD = $(common_libraries)
tests_files_files_SOURCES = \
    tests/files/disk.c tests/files/disk.h \
    tests/files/objects.c tests/files/objects.h \
    tests/files/run.c \
    tests/files/samples.c tests/files/samples.h \
    tests/files/suite.h \
    tests/files/tables.c tests/files/tables.h \
    tests/files/test_arguments.c \
    tests/files/test_compression.c \
    tests/files/test_conversions.c \
    tests/files/test_malformed.c \
    tests/files/test_memory.c \
    tests/files/test_numbers.c \
    tests/files/test_public_data.c \
    tests/files/test_round_trips.c \
    tests/files/test_samples.c \
    tests/files/test_saving.c \
    tests/files/test_tables.c
