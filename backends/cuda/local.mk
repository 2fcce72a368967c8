EXTRA_DIST += build-aux/nvcc-wrapper $(cuda_templates)

# What generated kernels are made of, in the order that NVRTC reads it.
cuda_templates = \
    backends/cuda/kernels/geometry.h \
    backends/cuda/kernels/cursor.cuh \
    backends/cuda/kernels/arithmetic.cuh \
    backends/cuda/kernels/elementwise.cuh \
    backends/cuda/kernels/list.h \
    backends/cuda/kernels/list.cuh \
    backends/cuda/kernels/reductions.cuh \
    backends/cuda/kernels/stage.cuh \
    backends/cuda/kernels/team.cuh \
    backends/cuda/kernels/reduce.cuh

cuda_kernels = \
    backends/cuda/kernels/argmax.cu \
    backends/cuda/kernels/deviations.cu \
    backends/cuda/kernels/factor.cu \
    backends/cuda/kernels/fault.cu \
    backends/cuda/kernels/gather.cu \
    backends/cuda/kernels/keys.cu \
    backends/cuda/kernels/random.cu \
    backends/cuda/kernels/ranges.cu \
    backends/cuda/kernels/scatter.cu \
    backends/cuda/kernels/softmax.cu \
    backends/cuda/kernels/sort.cu \
    backends/cuda/kernels/sparse_gemm.cu \
    backends/cuda/kernels/sparse_rows.cu \
    backends/cuda/kernels/split.cu \
    backends/cuda/kernels/split_mend.cu \
    backends/cuda/kernels/split_multiply.cu \
    backends/cuda/kernels/top_k.cu \
    backends/cuda/kernels/window.cu

cuda_headers = \
    backends/common/cuts.h backends/common/portable.h backends/common/random.h \
    backends/common/window.h \
    backends/cuda/kernels/kernels.h backends/cuda/kernels/own.cuh \
    backends/cuda/kernels/sparse.h backends/cuda/kernels/sparse.cuh \
    backends/cuda/kernels/split.h backends/cuda/kernels/split.cuh \
    backends/cuda/kernels/split_hopper.cuh backends/cuda/kernels/split_plain.cuh \
    backends/cuda/kernels/split_tile.cuh backends/cuda/kernels/window.h

if HAVE_CUDA
AM_CPPFLAGS += $(CUDA_CPPFLAGS) -I$(builddir)

# The part that needs no GPU, which the tests link too.
noinst_LTLIBRARIES += backends/cuda/libgenerator.la
backends_cuda_libgenerator_la_SOURCES = \
    backends/common/hash.h \
    backends/common/integers.h \
    backends/common/library.c \
    backends/common/library.h \
    backends/cuda/map.h \
    backends/cuda/map_plan.c \
    backends/cuda/map_source.c \
    backends/cuda/support/compiler.c \
    backends/cuda/support/compiler.h \
    backends/cuda/support/disk_cache.c \
    backends/cuda/support/plan.c \
    backends/cuda/support/plan.h
backends_cuda_libgenerator_la_LIBADD = -ldl

module_LTLIBRARIES += modules/cuda.la
modules_cuda_la_SOURCES = \
    backends/cuda/argmax.c \
    backends/cuda/cuda.h \
    backends/cuda/deviations.c \
    backends/cuda/factor.c \
    backends/cuda/fault.c \
    backends/cuda/gather.c \
    backends/cuda/gemm.c \
    backends/cuda/gemm.h \
    backends/cuda/gemm_split.c \
    backends/cuda/index.h \
    backends/cuda/keys.c \
    backends/cuda/linear.c \
    backends/cuda/map.c \
    backends/cuda/module.c \
    backends/cuda/random.c \
    backends/cuda/ranges.c \
    backends/cuda/scatter.c \
    backends/cuda/softmax.c \
    backends/cuda/sparse.c \
    backends/cuda/sparse_product.c \
    backends/cuda/top_k.c \
    backends/cuda/window.c \
    backends/cuda/support/blas.c \
    backends/cuda/support/blas.h \
    backends/cuda/support/describe.c \
    backends/cuda/support/device.c \
    backends/cuda/support/graph.c \
    backends/cuda/support/launch.c \
    backends/cuda/support/mark.c \
    backends/cuda/support/room.c \
    backends/cuda/support/sort.c \
    backends/cuda/support/transfer.c \
    $(cuda_kernels) $(cuda_headers)
if HAVE_CUDNN
modules_cuda_la_SOURCES += \
    backends/cuda/convolve.c backends/cuda/dnn/dnn.h backends/cuda/dnn/engine.c \
    backends/cuda/dnn/graph.c backends/cuda/dnn/library.c
else
modules_cuda_la_SOURCES += backends/cuda/dnn/absent.c
endif
modules_cuda_la_LDFLAGS = $(module_flags) $(CUDA_LDFLAGS)
modules_cuda_la_LIBADD = backends/cuda/libgenerator.la core/libtandem.la -lcudart -lm

# The templates as the bytes of an initializer.
backends/cuda/map_source.lo: backends/cuda/templates.inc
backends/cuda/templates.inc: $(cuda_templates)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
	(cd $(srcdir) && sed -e '/^#include/d' -e '/^#pragma once/d' $(cuda_templates)) | \
	    od -An -v -td1 | sed 's/[0-9][0-9]*/&,/g' >$@.tmp && mv $@.tmp $@
CLEANFILES += backends/cuda/templates.inc

# Without exceptions and guarded statics, the objects link as C and need no libstdc++.
nvcc_flags = -std=c++17 -O2 -I$(srcdir)/core/include -I$(srcdir) $(CUDA_ARCH_FLAGS) \
    -Xcompiler=-Wall,-Wextra,-fno-exceptions,-fno-threadsafe-statics \
    $(WERROR:-Werror=-Werror=all-warnings)

$(cuda_kernels:.cu=.lo): $(cuda_templates) $(cuda_headers) $(pkginclude_HEADERS)

.cu.lo:
	$(AM_V_GEN)$(LIBTOOL) $(AM_V_lt) --tag=CC --mode=compile \
	    $(SHELL) $(srcdir)/build-aux/nvcc-wrapper $(NVCC) $(nvcc_flags) $(NVCCFLAGS) -c -o $@ $<
endif
