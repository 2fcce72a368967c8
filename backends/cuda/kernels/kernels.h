/* The kernels that are built with the module. Each function returns one for cuda_launch(), and its
 * comment lists the views of the plan, then the second parameter if there is one. Data is TDM_F32
 * or TDM_F64, and a pack is PACK_BYTES of it. */
#ifndef BACKENDS_CUDA_KERNELS_KERNELS_H
#define BACKENDS_CUDA_KERNELS_KERNELS_H

#include "backends/cuda/kernels/geometry.h"

#include <tandem/backend.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The packs in a slot. */
enum { REDUCTION_UNROLL = 4, NORMALIZE_UNROLL = 2, GATHER_UNROLL = 2, RANDOM_UNROLL = 4 };

/* How many blocks a reduction aims for on each multiprocessor. */
enum { REDUCTION_BLOCKS = 4 };

/* The device's note of the smallest bad index of the earliest call with any. All zero if none. */
typedef struct fault_record {
    uint64_t check;
    uint64_t shortfall; /* INT64_MAX less the index */
    int64_t extent;
    const char *function;
    tdm_fault_kind kind;
} fault_record;

/* What a kernel needs to read indices and to report bad ones. */
typedef struct index_check {
    fault_record *record;
    uint64_t number; /* from 1, and new for each call */
    int64_t extent;
    const char *function;
    tdm_dtype type;
    tdm_fault_kind kind;
} index_check;

/* ---- argmax.cu ---- */

typedef struct searching {
    tdm_dtype position_type;
    float sign; /* of the values to compare */
} searching;

/* out, in; searching. */
const void *cuda_argmax_kernel(tdm_dtype type, bool by_columns);

/* ---- deviations.cu ---- */

/* sums, squares, in, centres. */
const void *cuda_deviations_kernel(tdm_dtype type, bool by_columns);

/* ---- top_k.cu: these take a ranking and no plan ---- */

typedef struct ranking {
    const void *values;
    const int64_t *positions; /* of the values, laid out alike; NULL if they are a whole line */
    int64_t lines, length, pitch;
    int64_t k;
    int64_t *best_positions;

    /* A warp takes each segment of a line, for a k of up to its width. */
    int64_t segments, segment_length;
    void *best_values; /* or NULL */

    /* A greater k takes a sort, of `count` values from position `first` of the lines. */
    struct sort_entry *entries;
    int64_t first, count;
} ranking;

const void *cuda_top_segments_kernel(tdm_dtype type);

/* A thread to each entry: these key it by its value, and then by its line. The last has a thread to
 * each of the best positions. */
const void *cuda_key_values_kernel(tdm_dtype type);
const void *cuda_key_lines_kernel(void);
const void *cuda_take_best_kernel(void);

/* ---- softmax.cu ---- */

enum { MAX_LINE_THREADS = 1024, MAX_LINE_PACKS = 8, MAX_LINE_BLOCKS = 8 };

typedef enum softmax_form { SHARES, LOGARITHMS, CROSS_ENTROPY } softmax_form;

typedef struct labelling {
    index_check labels;
    double scale;
} labelling;

/* Whole lines in registers, a team along x to each, with one slot of `packs` to a thread.
 * `packs` is 2, 3, 4 or 8. out, in; or, for cross-entropy: gradient, logits, loss, labels;
 * labelling. */
const void *cuda_softmax_kernel(tdm_dtype type, int packs, softmax_form form);

/* The lines of a stage, if they are not of whole packs. out, in. */
const void *cuda_short_softmax_kernel(tdm_dtype type, softmax_form form);

/* Other lines take a pass for their peaks and sums, and one to normalize. The views of both are
 * out, in, peaks, factors, and the first also takes the softmax_form. Between them, factors holds
 * 1 / sum, or log(sum). */
const void *cuda_softmax_totals_kernel(tdm_dtype type, bool by_columns);
const void *cuda_softmax_normalize_kernel(tdm_dtype type, softmax_form form);

/* Cross-entropy adds a kernel before the second pass, which stores the loss and scales the factor,
 * and one after it, which takes the scale off at the label. A thread takes a position.
 * gradient, logits, loss, labels, peaks, factors; labelling. */
const void *cuda_loss_kernel(tdm_dtype type);
const void *cuda_onehot_kernel(tdm_dtype type);

/* ---- fault.cu ---- */

/* One thread, with a fault_record *. Gives a fault the number of no call. */
const void *cuda_seal_kernel(void);

/* ---- gather.cu ---- */

/* The indexed axis is left out of the view that is indexed, and has this stride there. */
typedef struct indexing {
    index_check indices;
    int64_t stride;
} indexing;

/* out, in, indices; indexing. */
const void *cuda_gather_kernel(size_t element_size);

/* ---- ranges.cu ---- */

/* out, in, starts, stops, all as positions, with a team along x to each; indexing. */
const void *cuda_sum_ranges_kernel(tdm_dtype type);

/* These take the vector's address and its int64_t length, and no plan. */
const void *cuda_iota_kernel(tdm_dtype type);

/* ---- factor.cu ---- */

/* A block to each matrix of a batch: looks at a triangle's diagonal, and on a fault reports it and
 * makes that matrix of `out` NaN. */
typedef struct vetting {
    index_check fault;
    void *out;
    int64_t out_area;
    const void *triangles;
    int64_t order, triangle_stride;
    const int *failures; /* of cuSOLVER, for a factor; NULL for a solve */
} vetting;

/* This takes a vetting and no plan. */
const void *cuda_vet_kernel(tdm_dtype type);

/* ---- sort.cu ---- */

enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };
enum { SORT_ROUND = 8 * BLOCK_THREADS }; /* the entries that a block places at once */

typedef struct __attribute__((aligned(PACK_BYTES))) sort_entry {
    uint64_t key;
    int64_t value;
} sort_entry;

/* One stable pass over a digit of the keys. A block takes `span` entries. */
typedef struct sort_pass {
    const sort_entry *from;
    sort_entry *to;
    uint32_t *counts; /* blocks x DIGITS */
    int64_t count;
    int64_t span;
    int32_t shift;
} sort_pass;

/* These take a sort_pass and no plan. */
const void *cuda_count_digits_kernel(void);
const void *cuda_place_digits_kernel(void);

/* ---- scatter.cu ---- */

enum { RUN_BITS = 4, MAX_RUN_LEVELS = 15 };

/* Each position has an index and an entry, and the slots are the slice that it moves. A key is the
 * index, below the number of its line of positions; its value is the slice's offset in `in`.
 *
 * A run of level l is an aligned group of 2^(l RUN_BITS) sorted entries with one key. Its slices
 * are summed ahead of time, so that no thread has a long sum to make. */
typedef struct scattering {
    indexing target;
    double alpha;
    sort_entry *entries;
    divisor line_length; /* of the indexed axis */
    int32_t index_bits;
    int32_t level;         /* to sum now; in the last kernel, the highest there is */
    bool entries_are_fast; /* neighbouring threads take neighbouring entries, and not slots */
    divisor fast_extent;   /* the number of whichever they take */
    void *runs[MAX_RUN_LEVELS + 1];
} scattering;

/* out, in, indices; scattering. A slot has 1 or 2 `packs`, and in the last kernel of a sum a thread
 * takes that many entries. */
const void *cuda_scatter_keys_kernel(void);
const void *cuda_scatter_runs_kernel(tdm_dtype type, int packs);
const void *cuda_scatter_add_kernel(tdm_dtype type, int packs);
const void *cuda_scatter_kernel(size_t element_size);

/* The same where no index repeats, with `in` as the lead. They read only `target` and alpha. */
const void *cuda_place_kernel(size_t element_size);
const void *cuda_place_add_kernel(tdm_dtype type);

/* ---- random.cu ---- */

typedef struct drawing {
    const int64_t *seed;
    const int64_t *draw;
    double offset;  /* low, the mean, or a mask's drop */
    double scale;   /* high - low, the standard deviation, or a mask's value */
    double ceiling; /* the greatest value to give */
} drawing;

/* out, and as the lead its row-major positions, with no data; drawing. */
const void *cuda_uniform_kernel(tdm_dtype type);
const void *cuda_normal_kernel(tdm_dtype type);

/* The same, with packs of four TDM_F32 or TDM_U8. */
const void *cuda_mask_kernel(tdm_dtype type);

/* The same, with slots of one TDM_I32 or TDM_I64. */
const void *cuda_permutation_kernel(tdm_dtype type);

#ifdef __cplusplus
}
#endif

#endif
