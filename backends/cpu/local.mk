if HAVE_CPU
module_LTLIBRARIES += modules/cpu.la
modules_cpu_la_SOURCES = \
    backends/common/cuts.h \
    backends/common/element.h \
    backends/common/host.h \
    backends/common/integers.h \
    backends/common/portable.h \
    backends/common/random.h \
    backends/common/window.h \
    backends/cpu/argmax.c \
    backends/cpu/convolve.c \
    backends/cpu/cpu.h \
    backends/cpu/deviations.c \
    backends/cpu/factor.c \
    backends/cpu/fault.c \
    backends/cpu/gather.c \
    backends/cpu/gemm.c \
    backends/cpu/gemm.h \
    backends/cpu/gemm_blas.c \
    backends/cpu/gemm_narrow.c \
    backends/cpu/gemm_packed.c \
    backends/cpu/keys.c \
    backends/cpu/linear.c \
    backends/cpu/map.c \
    backends/cpu/map.h \
    backends/cpu/map_list.c \
    backends/cpu/map_plan.c \
    backends/cpu/map_reduce.c \
    backends/cpu/map_tile.c \
    backends/cpu/module.c \
    backends/cpu/random.c \
    backends/cpu/ranges.c \
    backends/cpu/scatter.c \
    backends/cpu/scatter.h \
    backends/cpu/scatter_distinct.c \
    backends/cpu/scatter_sort.c \
    backends/cpu/scatter_tally.c \
    backends/cpu/softmax.c \
    backends/cpu/softmax.h \
    backends/cpu/softmax_programs.c \
    backends/cpu/sparse.c \
    backends/cpu/sparse_product.c \
    backends/cpu/top_k.c \
    backends/cpu/window.c \
    backends/cpu/window.h \
    backends/cpu/window_patches.c \
    backends/cpu/window_taps.c \
    backends/cpu/kernels/kernels.h \
    backends/cpu/support/describe.c \
    backends/cpu/support/options.c \
    backends/cpu/support/parallel.c \
    backends/cpu/support/reduce.c \
    backends/cpu/support/reduce.h \
    backends/cpu/support/sort.c \
    backends/cpu/support/sort.h \
    backends/cpu/support/tile.c \
    backends/cpu/support/tile.h
modules_cpu_la_CPPFLAGS = $(AM_CPPFLAGS) $(OPENBLAS_CFLAGS)
modules_cpu_la_CFLAGS = $(AM_CFLAGS) $(OPENMP_CFLAGS)
modules_cpu_la_LDFLAGS = $(module_flags)
modules_cpu_la_LIBADD = core/libtandem.la backends/cpu/libportable.la $(OPENBLAS_LIBS) \
    $(LAPACKE_LIBS) -lm

# The kernels are compiled once for each instruction set. Nothing reads errno or floating-point
# flags, and saying so lets their loops become vector instructions without changing any value.
cpu_kernel_flags = $(AM_CFLAGS) -fopenmp-simd -fno-math-errno -fno-trapping-math
cpu_kernel_sources = \
    backends/cpu/kernels/f32.c backends/cpu/kernels/f64.c backends/cpu/kernels/i64.c \
    backends/cpu/kernels/move.c backends/cpu/kernels/isa.h backends/cpu/kernels/vector.h \
    backends/cpu/kernels/maths.h backends/cpu/kernels/real.h backends/cpu/kernels/operate.h \
    backends/cpu/kernels/convert.h backends/cpu/kernels/real_convert.h \
    backends/cpu/kernels/fold.h backends/cpu/kernels/argmax.h backends/cpu/kernels/softmax.h \
    backends/cpu/kernels/gemm.h backends/cpu/kernels/random.h backends/cpu/kernels/sparse.h \
    backends/cpu/kernels/window.h backends/cpu/kernels/exponential.h

noinst_LTLIBRARIES += backends/cpu/libportable.la
backends_cpu_libportable_la_SOURCES = $(cpu_kernel_sources) backends/cpu/kernels/isa_portable.h
backends_cpu_libportable_la_CFLAGS = $(cpu_kernel_flags)

if HAVE_X86_KERNELS
modules_cpu_la_CPPFLAGS += $(SLEEF_CFLAGS)
modules_cpu_la_LIBADD += backends/cpu/libavx2.la backends/cpu/libavx512.la $(SLEEF_LIBS)
noinst_LTLIBRARIES += backends/cpu/libavx2.la backends/cpu/libavx512.la

backends_cpu_libavx2_la_SOURCES = $(cpu_kernel_sources) backends/cpu/kernels/isa_avx2.h
backends_cpu_libavx2_la_CFLAGS = $(cpu_kernel_flags) $(SLEEF_CFLAGS) $(AVX2_CFLAGS) -DFOR_AVX2

backends_cpu_libavx512_la_SOURCES = $(cpu_kernel_sources) backends/cpu/kernels/isa_avx512.h
backends_cpu_libavx512_la_CFLAGS = $(cpu_kernel_flags) $(SLEEF_CFLAGS) $(AVX512_CFLAGS) -DFOR_AVX512
endif
endif
