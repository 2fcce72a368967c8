/* A convolution joins three tensors, and each of its functions finds one from the other two. */
#ifndef CORE_NN_CONVOLVE_H
#define CORE_NN_CONVOLVE_H

#include "core/nn/window.h"

typedef enum convolution_part { RESULT, IMAGE, KERNELS, CONVOLUTION_PARTS } convolution_part;

/* Inside the core, kernels always have three axes of positions, with extent 1 where shared. */
enum { KERNEL_POSITIONS = 1, KERNEL_CHANNELS = 4, KERNEL_TAPS = 5, KERNELS_RANK = 8 };

typedef struct convolution {
    sweep sweep;
    tdm_operand parts[CONVOLUTION_PARTS];
    convolution_part sought;
    double alpha, beta;
} convolution;

/* lowering.c: by patches and matrix products. Every part has elements, the sought one overlaps no
 * other, and alpha is not 0. */
tdm_status convolve_by_products(request *r, const convolution *c);

#endif
