/* The kernels of split products, for cuda_launch_grid(). A line is a row of a or a column of b, and
 * a slab holds some terms of some lines, as halves in the order that tensor cores take them. */
#ifndef BACKENDS_CUDA_KERNELS_SPLIT_H
#define BACKENDS_CUDA_KERNELS_SPLIT_H

#include "backends/cuda/kernels/kernels.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    SLAB_LINES = 16,
    SLAB_TERMS = 32,
    SLAB_BYTES = SLAB_LINES * SLAB_TERMS * 4,
    QUAD = 4, /* neighbours in a row of results, which are trusted or doubted together */
};

/* The first two are over the line's scale. */
typedef struct line_note {
    float norm;  /* NaN if a term is not finite */
    float doubt; /* the norm of what the pieces may lack, over the error that is allowed */
    float scale; /* the power of two at or below the greatest magnitude */
} line_note;

typedef struct split_factor {
    const float *data;
    int64_t lines, line_stride, term_stride;
    int64_t groups; /* of SLAB_LINES; the last is padded with zeros */

    line_note *notes; /* groups x SLAB_LINES */
    void *slabs;      /* steps x groups, and room for a tile to hang over the end */
} split_factor;

/* out = alpha a b + beta out + bias, or its positive part. */
typedef struct split_product {
    split_factor a, b;
    int64_t terms;
    int32_t steps; /* of SLAB_TERMS; the last is padded with zeros */

    int64_t quads;  /* in a row */
    bool *doubtful; /* a.lines x quads */

    float *out;
    int64_t out_stride;
    float alpha, beta;
    const float *bias; /* or NULL */
    bool rectifies;
} split_product;

/* ---- split.cu ---- */

enum { SPLIT_THREADS = 512 };

/* The product, then one of its factors. A block takes each group of lines. */
const void *cuda_split_kernel(void);

/* ---- split_multiply.cu ---- */

enum { TILE_SIDE = 128, STEP_BYTES = 2 * TILE_SIDE / SLAB_LINES * SLAB_BYTES };

/* The steps that a block holds at once, and its bytes of shared memory. */
enum { HOPPER_STAGES = 6, HOPPER_ROOM = HOPPER_STAGES * STEP_BYTES + 128 };
enum { PLAIN_STAGES = 3, PLAIN_ROOM = PLAIN_STAGES * STEP_BYTES };

/* The product. A block takes each tile, and stores the results that are not doubtful. */
const void *cuda_multiply_slabs_kernel(void);

/* ---- split_mend.cu ---- */

enum { SQUARE_SIDE = 64 };

/* The product. A block takes each square, and makes its doubtful results from the floats. */
const void *cuda_mend_kernel(void);

#ifdef __cplusplus
}
#endif

#endif
