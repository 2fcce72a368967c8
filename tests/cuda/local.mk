if HAVE_CUDA
check_LTLIBRARIES += tests/modules/compile_only.la
tests_modules_compile_only_la_SOURCES = tests/cuda/compile_only.c
tests_modules_compile_only_la_LDFLAGS = $(test_module_flags) $(CUDA_LDFLAGS)
tests_modules_compile_only_la_LIBADD = backends/cuda/libgenerator.la core/libtandem.la
endif
