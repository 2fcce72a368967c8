/* The kernels of split products, for cuda_launch_grid(). A line is a row of a or a column of b, and
 * the terms along it are cut into chunks. */
#ifndef BACKENDS_CUDA_KERNELS_SPLIT_H
#define BACKENDS_CUDA_KERNELS_SPLIT_H

#include "backends/cuda/kernels/kernels.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    LONGEST_CHUNK = 512,
    PIECES = 3,       /* halves for each term */
    PIECE_POWER = 14, /* of two, by which the pieces exceed the terms over their scale */
    SPLIT_LINES = 16, /* that a block splits */
    JOIN_SIDE = 64,   /* of the square of results that a block joins */
};

/* Some lines of a factor. The last four arrays are packed, and begin with chunks x padded_lines. */
typedef struct split_factor {
    const float *data;
    int64_t lines, line_stride, term_stride;
    bool is_left;
    int64_t padded_lines; /* with zeros, to a multiple of JOIN_SIDE */

    float *scales;    /* the power of two at or below the greatest magnitude */
    float *norms;     /* of the terms over their scale */
    float *doubts;    /* likewise of what the pieces may lack, over the error that is allowed */
    uint16_t *pieces; /* .. x PIECES x chunk_length */
} split_factor;

/* out = alpha a b + beta out + bias, or its positive part. */
typedef struct split_product {
    split_factor a, b;
    int64_t terms, chunks;
    int32_t chunk_length; /* a multiple of a warp; the last is padded with zeros */

    /* chunks x a.padded_lines x b.padded_lines: each chunk's product, over both of its scales. */
    float *partials;

    float *out;
    int64_t out_stride;
    float alpha, beta;
    const float *bias; /* or NULL */
    bool rectifies;
} split_product;

/* The product, then one of its factors. Blocks go over the padded lines along x, and the chunks
 * along y. */
const void *cuda_split_kernel(void);

/* The product. A block takes each square, in row-major order. */
const void *cuda_join_kernel(void);

#ifdef __cplusplus
}
#endif

#endif
