if HAVE_CPU
check_PROGRAMS += tests/cpu/cpu
TESTS += tests/cpu/cpu
tests_cpu_cpu_SOURCES = \
    tests/cpu/main.c \
    tests/cpu/suite.c \
    tests/cpu/suite.h \
    tests/cpu/test_gemm.c \
    tests/cpu/test_kernels.c \
    tests/cpu/test_options.c \
    tests/cpu/test_threads.c
tests_cpu_cpu_CFLAGS = $(AM_CFLAGS) $(OPENMP_CFLAGS)
tests_cpu_cpu_LDADD = $(test_libraries)
endif
