/* Operands in the tested context, each with its twin on the host, and comparisons of the two. */
#ifndef TESTS_SPARSE_OPERANDS_H
#define TESTS_SPARSE_OPERANDS_H

#include "tests/common/case.h"
#include "tests/sparse/model.h"

/* A matrix of random values in a random layout, among guard elements. */
typedef struct dense {
    array twin; /* of doubles */
    tdm_tensor storage;
    tdm_tensor view;
    const char *layout;
} dense;

dense input(tdm_dtype type, int64_t rows, int64_t cols);

/* Its twin is already multiplied by beta. If that is 0, the view holds NaN. */
dense output(tdm_dtype type, int64_t rows, int64_t cols, double beta);

/* The only row, as a vector. */
tdm_tensor row_of(const dense *d);

/* An element of the twin, which broadcasts. */
static inline double *cell(const dense *d, int64_t row, int64_t col)
{
    const int64_t *shape = d->twin.shape;
    return (double *)d->twin.data + (shape[0] == 1 ? 0 : row) * shape[1] +
           (shape[1] == 1 ? 0 : col);
}

/* Asserts that a call succeeds, makes `out` equal to its twin, and leaves the guards alone. */
#define expect_dense(call, out) check_dense(#call, call, out)
void check_dense(const char *what, tdm_status status, const dense *out);

/* Asserts that `s` holds `m` as the format stores it. The first takes a new matrix, and owns it. */
#define expect_new(s, format, m) check_sparse(#s, own_sparse(s), format, m)
#define expect_sparse(s, format, m) check_sparse(#s, s, format, m)
void check_sparse(const char *what, tdm_sparse s, tdm_sparse_format format, model m);

tdm_sparse upload(tdm_dtype type, tdm_sparse_format format, model m);

/* From a dense matrix as tensor_from() reads it, where -0 stands for a stored zero. */
model model_from(const char *text);
tdm_sparse sparse_from(tdm_sparse_format format, const char *text);

/* A field of the entries, as an array in the case's memory. */
array positions_of(model m, int axis);
array values_of(model m, tdm_dtype type);

int64_t *read_integers(tdm_tensor t);

#endif
