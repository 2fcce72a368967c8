module_LTLIBRARIES += modules/reference.la
modules_reference_la_SOURCES = \
    backends/common/element.h \
    backends/common/host.h \
    backends/common/portable.h \
    backends/common/random.h \
    backends/common/step.h \
    backends/common/window.h \
    backends/reference/argmax.c \
    backends/reference/convolve.c \
    backends/reference/deviations.c \
    backends/reference/factor.c \
    backends/reference/fault.c \
    backends/reference/gather.c \
    backends/reference/gemm.c \
    backends/reference/index.h \
    backends/reference/keys.c \
    backends/reference/linear.c \
    backends/reference/map.c \
    backends/reference/map_steps.c \
    backends/reference/module.c \
    backends/reference/random.c \
    backends/reference/ranges.c \
    backends/reference/reference.h \
    backends/reference/scatter.c \
    backends/reference/softmax.c \
    backends/reference/sparse.c \
    backends/reference/sparse_product.c \
    backends/reference/top_k.c \
    backends/reference/window.c \
    backends/reference/window.h
modules_reference_la_LDFLAGS = $(module_flags)
modules_reference_la_LIBADD = core/libtandem.la -lm
