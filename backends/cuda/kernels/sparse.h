/* The kernels of sparse matrices, and of the lists that those are made from. Each takes the one
 * struct above it, and no plan. */
#ifndef BACKENDS_CUDA_KERNELS_SPARSE_H
#define BACKENDS_CUDA_KERNELS_SPARSE_H

#include "backends/cuda/kernels/kernels.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A packed vector of TDM_I32 or TDM_I64. */
typedef struct integers {
    void *data;
    int64_t count;
    bool wide;
} integers;

static inline integers integers_of(const tdm_operand *vector)
{
    integers made = {vector->data, vector->shape[0], vector->type == TDM_I64};
    return made;
}

/* ---- keys.cu ---- */

typedef struct key_sorting {
    integers sorted, order, keys;
    sort_entry *entries;
} key_sorting;

/* A thread to each key. */
const void *cuda_list_keys_kernel(void);
const void *cuda_take_sorted_kernel(void);

typedef struct key_search {
    integers out, sorted, keys;
} key_search;

/* Likewise. */
const void *cuda_search_kernel(void);

typedef struct flag_listing {
    integers out;
    const uint8_t *flags;
    int64_t length, span;
    int64_t *counts; /* for each span */
} flag_listing;

/* A warp to each span. */
const void *cuda_count_flags_kernel(void);
const void *cuda_list_flags_kernel(void);

/* ---- sparse_rows.cu ---- */

/* The walk of common/cuts.h is cut into segments, and a tile is some of those. A cut that moves
 * back to the start of a row adds up to a segment's worth to what follows it. */
enum {
    SEGMENT_STEPS = 64,
    TILE_CAPACITY = 5 * BLOCK_THREADS,
    TILE_SEGMENTS = TILE_CAPACITY / SEGMENT_STEPS - 1,
    PIECE_BYTES = 16,
};

typedef struct segment_cut {
    int64_t row;
    int32_t entry;
    uint32_t ticket; /* counts the tiles that are done with a shared row; 0 between calls */
} segment_cut;

typedef struct sparse_walk {
    const int32_t *offsets;
    const void *values;
    int64_t rows, segments;
    segment_cut *cuts; /* at the start of each segment, and at the end */
} sparse_walk;

/* A thread to each cut. */
const void *cuda_cut_kernel(void);

/* Rows that are packed, and `pitch` elements apart. */
typedef struct dense_rows {
    void *data;
    int64_t pitch;
} dense_rows;

typedef struct sparse_job {
    sparse_walk a;
    integers indices;
    dense_rows out, b;
    int64_t width;
    double alpha, beta;
    divisor team; /* threads to a segment */
    void *pieces; /* of split rows: two for each tile, or `width` elements for each segment */
} sparse_job;

/* What a kernel may assume of a job. Each level includes those before it. */
typedef enum sparse_layout {
    ANY_LAYOUT,
    COMPACT_LAYOUT, /* the indices, and the pitch of b in bytes, fit 32 bits */
    ALIGNED_LAYOUT, /* every dense row is made of whole and aligned packs */
} sparse_layout;

/* A block to each tile, for a width of 1. The argmax has only a, `out` and `pieces`. */
const void *cuda_sparse_gemv_kernel(tdm_dtype type, sparse_layout layout);
const void *cuda_sparse_argmax_kernel(tdm_dtype type);

/* ---- sparse_gemm.cu ---- */

enum { JOINED_SEGMENTS = 128 };

/* A team to each segment. A thread takes a pack's worth of each row. */
const void *cuda_sparse_gemm_kernel(tdm_dtype type, sparse_layout layout);

/* Adds the pieces to `out`. A block takes JOINED_SEGMENTS, and along y a warp's width of columns.
 */
const void *cuda_join_pieces_kernel(tdm_dtype type);

typedef struct sampled_job {
    void *out;
    integers rows, cols;
    dense_rows a, b;
    int64_t k;
    double alpha, beta;
} sampled_job;

/* A team along x to each entry. */
const void *cuda_sampled_gemm_kernel(tdm_dtype type, bool aligned);

#ifdef __cplusplus
}
#endif

#endif
