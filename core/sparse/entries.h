/* Lists of entries, through which one pattern becomes another. An entry's key is its row-major
 * position. The matrix that is stored has a list's rows as its rows, or as its columns if the
 * format says so. */
#ifndef CORE_SPARSE_ENTRIES_H
#define CORE_SPARSE_ENTRIES_H

#include "core/sparse/handle.h"

typedef struct entry_list {
    int64_t rows, cols;
    tdm_operand keys, values;
} entry_list;

/* origin + at[0] cols + at[1], and the reverse for an origin of 0. */
tdm_status make_keys(request *r, tdm_operand *made, const tdm_operand at[2], int64_t cols,
                     int64_t origin);
tdm_status split_keys(request *r, tdm_operand at[2], const tdm_operand *keys, int64_t cols);

/* In the order of the values, so the keys rise unless s is transposed. */
tdm_status list_entries(request *r, entry_list *made, const sparse *s);

/* Leaves out the entries whose flag is 0. */
tdm_status keep_flagged(request *r, entry_list *list, const tdm_operand *flags);

/* Publishes a list whose keys rise, and whose values are a whole temporary. */
tdm_status store_entries(request *r, tdm_sparse *made, tdm_sparse_format format,
                         const entry_list *list);

/* Publishes any list, and adds up its repeats. */
tdm_status assemble_entries(request *r, tdm_sparse *made, tdm_sparse_format format,
                            entry_list list);

/* The same for whole rows: row indices[i] of `rows` is row i of `values`. */
tdm_status assemble_rows(request *r, tdm_sparse *made, bool by_columns, int64_t rows,
                         const tdm_operand *indices, const tdm_operand *values);

/* Publishes what is not 0 in a dense matrix. */
tdm_status from_dense(request *r, tdm_sparse *made, tdm_sparse_format format, tdm_operand in);

/* Publishes whole temporaries that are in order already. */
tdm_status store_rows(request *r, tdm_sparse *made, bool by_columns, int64_t rows,
                      tdm_operand indices, const tdm_operand *values);
tdm_status store_compressed(request *r, tdm_sparse *made, tdm_sparse_format format, int64_t cols,
                            const compressed *matrix);

#endif
