/* The kernels that slide a window. Each takes a `sliding` and no plan. A thread takes one place in
 * the images, or positions, that it writes, for a few neighbours in the batch. */
#ifndef BACKENDS_CUDA_KERNELS_WINDOW_H
#define BACKENDS_CUDA_KERNELS_WINDOW_H

#include "backends/common/window.h"
#include "backends/cuda/kernels/geometry.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { IMAGES_OF_A_THREAD = 8 };

typedef struct sliding_axis {
    int64_t taps, positions, extent, padding;
    divisor stride, dilation;
} sliding_axis;

typedef struct sliding_view {
    void *data;
    int64_t strides[IMAGE_RANK];
    int64_t tap_strides[SPATIAL_RANK]; /* 0 but in patches */
} sliding_view;

typedef struct sliding {
    sliding_view out, in, leaders;
    sliding_axis axes[SPATIAL_RANK];
    divisor shape[IMAGE_RANK]; /* of `out`, without any taps */
    bool channels_last;        /* in the order of the threads */
    double alpha, beta;
} sliding;

/* A narrow one counts in 32 bits. */
const void *cuda_window_kernel(const tdm_call *call, bool is_narrow);

#ifdef __cplusplus
}
#endif

#endif
