EXTRA_DIST += tests/cuda/kernels.sh
TESTS += tests/cuda/kernels.sh

if HAVE_CUDA
check_LTLIBRARIES += tests/modules/compile_only.la
tests_modules_compile_only_la_SOURCES = tests/cuda/modules/compile_only.c
tests_modules_compile_only_la_LDFLAGS = $(test_module_flags) $(CUDA_LDFLAGS)
tests_modules_compile_only_la_LIBADD = backends/cuda/libgenerator.la core/libtandem.la

check_PROGRAMS += tests/cuda/cuda
TESTS += tests/cuda/cuda
tests_cuda_cuda_SOURCES = \
    tests/cuda/main.c \
    tests/cuda/suite.c \
    tests/cuda/suite.h \
    tests/cuda/test_cache.c \
    tests/cuda/test_device.c \
    tests/cuda/test_generator.c \
    tests/cuda/test_interop.c \
    tests/cuda/test_loading.c \
    tests/cuda/test_products.c \
    tests/cuda/test_split.c \
    tests/cuda/test_windows.c
tests_cuda_cuda_LDFLAGS = $(CUDA_LDFLAGS)
tests_cuda_cuda_LDADD = backends/cuda/libgenerator.la $(test_libraries) -lcudart
endif
