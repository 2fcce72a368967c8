/* What the back ends share about the operands of the primitives that slide a window. */
#ifndef BACKENDS_COMMON_WINDOW_H
#define BACKENDS_COMMON_WINDOW_H

#include <tandem/backend.h>

enum {
    BATCH,
    CHANNEL,
    SPACE,
    SPATIAL_RANK = TDM_MAX_WINDOW_RANK,
    IMAGE_RANK = SPACE + SPATIAL_RANK,
    PATCHES_RANK = IMAGE_RANK + SPATIAL_RANK,
};

static inline bool is_convolution(const tdm_call *call)
{
    return call->primitive == TDM_CONVOLVE || call->primitive == TDM_CONVOLVE_INPUT_GRADIENT ||
           call->primitive == TDM_CONVOLVE_KERNEL_GRADIENT;
}

/* The operands of a convolution or of either gradient, by their roles in the convolution. */
typedef struct convolution_parts {
    const tdm_operand *result, *image, *kernels;
} convolution_parts;

static inline convolution_parts parts_of_convolution(const tdm_call *call)
{
    const tdm_operand *x = call->operands;
    convolution_parts parts = {&x[0], &x[1], &x[2]};
    if (call->primitive == TDM_CONVOLVE_INPUT_GRADIENT) {
        parts.image = &x[0];
        parts.result = &x[1];
    } else if (call->primitive == TDM_CONVOLVE_KERNEL_GRADIENT) {
        parts.kernels = &x[0];
        parts.result = &x[2];
    }
    return parts;
}

#endif
