/* How a sample writes a sparse matrix. */
#ifndef TESTS_PORTING_SPARSE_TEXT_H
#define TESTS_PORTING_SPARSE_TEXT_H

#include "tests/conformance/array.h"

typedef struct sparse_arrays {
    tdm_sparse_format format;
    int64_t shape[2];
    array rows, cols, values; /* of each entry */
} sparse_arrays;

/* The formats are "csr", "csc", "rows" and "columns". Reads the first word of `text`. */
tdm_sparse_format parse_format(const char *text);
const char *format_name(tdm_sparse_format format);

bool is_sparse_text(const char *text);

/* Reads a format, a shape and three vectors, as parse_array() does:
 *
 *     "csr 3x4|i64 2: 0 2|i64 2: 3 1|2: 0.5 -1"
 */
sparse_arrays parse_sparse(const char *text, tdm_dtype real);
void free_sparse_arrays(sparse_arrays *s);

#endif
