/* The positions that a sparse matrix stores. Inside the core a matrix is always stored by rows: CSC
 * and stored columns are transposes. */
#ifndef CORE_SPARSE_PATTERN_H
#define CORE_SPARSE_PATTERN_H

#include "core/sparse/lists.h"

/* The entries of a matrix, row by row. */
typedef struct row_order {
    uint64_t id;
    tdm_operand offsets, indices;
    tdm_operand order; /* where each lies among the values; no data if that is the same */
} row_order;

/* An operand that has no data yet is made on first need, and then kept. */
typedef struct pattern {
    int64_t rows, cols;
    bool whole_rows;
    tdm_operand row_indices; /* of the whole rows, or else of each entry */
    row_order orders[2];     /* of the matrix, and of its transpose */

    int64_t users;
    block *blocks;
} pattern;

typedef struct sparse {
    pattern *pattern;
    bool transposed;
    tdm_operand values; /* a packed vector */
} sparse;

/* A matrix as the primitives take it. */
typedef struct compressed {
    uint64_t id;
    tdm_operand offsets, indices, values;
} compressed;

static inline int64_t extent_of(const sparse *s, int axis)
{
    return axis == s->transposed ? s->pattern->rows : s->pattern->cols;
}

static inline int64_t entries_of(const sparse *s)
{
    return s->values.shape[0];
}

static inline sparse flipped(sparse s)
{
    s.transposed = !s.transposed;
    return s;
}

/* Gives the draft's operands, which are whole temporaries, to a pattern that has one user. */
tdm_status create_pattern(tdm_context *ctx, const pattern *draft, pattern **created);
void release_pattern(tdm_context *ctx, pattern *p);

/* A dense operand of the matrix's shape that has no data, for checks. */
tdm_operand outline_of(const sparse *s);

/* Of a pattern of whole rows: the values, with a row for each of those. */
tdm_operand stored_rows_of(const sparse *s);

/* The row of each entry that the offsets count. */
tdm_status expand_offsets(request *r, tdm_operand *made, const tdm_operand *offsets,
                          int64_t entries);

/* The reverse, from keys in rising order, where row i starts at the key i `step`. */
tdm_status count_offsets(request *r, tdm_operand *made, const tdm_operand *keys, int64_t rows,
                         int64_t step);

/* Vectors of the row and the column of each value, not to be written. */
tdm_status find_coordinates(request *r, tdm_operand at[2], const sparse *s);

/* Works the order out, into temporaries. */
tdm_status order_by_rows(request *r, row_order *made, const sparse *s);

/* The same for a matrix that may come again, so that the order is kept. */
tdm_status compress(request *r, compressed *made, const sparse *s);

/* Narrows a matrix to its rows `start` to `stop` - 1. Only the offsets are copied. Waits. */
tdm_status slice_rows(request *r, compressed *matrix, int64_t start, int64_t stop);

#endif
