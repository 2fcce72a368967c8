EXTRA_DIST += tests/cuda/kernels.sh
TESTS += tests/cuda/kernels.sh

if HAVE_CUDA
check_LTLIBRARIES += tests/modules/compile_only.la
tests_modules_compile_only_la_SOURCES = tests/cuda/compile_only.c
tests_modules_compile_only_la_LDFLAGS = $(test_module_flags) $(CUDA_LDFLAGS)
tests_modules_compile_only_la_LIBADD = backends/cuda/libgenerator.la core/libtandem.la

check_PROGRAMS += tests/cuda/cuda
TESTS += tests/cuda/cuda
tests_cuda_cuda_SOURCES = \
    tests/cuda/cache.c \
    tests/cuda/device.c \
    tests/cuda/generator.c \
    tests/cuda/interop.c \
    tests/cuda/loading.c \
    tests/cuda/main.c \
    tests/cuda/products.c \
    tests/cuda/split.c \
    tests/cuda/suite.h \
    tests/cuda/windows.c
tests_cuda_cuda_LDFLAGS = $(CUDA_LDFLAGS)
tests_cuda_cuda_LDADD = backends/cuda/libgenerator.la $(test_libraries) -lcudart
endif
