/* The tour's stops in <tandem/sparse.h>. */
#include "tests/faults/stops.h"

void walk_sparse_import(trip *t)
{
    tdm_tensor rows = INDICES(t, 3, 8), cols = INDICES(t, 2, 8), values = FLOATS(t, 8);
    tdm_tensor dense = FLOATS(t, 3, 2), offsets = INDICES(t, 1, 4);
    tdm_sparse s = SPARSE(t, tdm_sparse_from_coo(t->ctx, TDM_CSR, 3, 2, rows, cols, values));
    STEP(t, tdm_sparse_offsets(offsets, s));
    STEP(t, tdm_sparse_coordinates(tdm_slice(rows, 0, 0, s.entries),
                                   tdm_slice(cols, 0, 0, s.entries), s));
    SPARSE(t, tdm_sparse_from_csr(t->ctx, 3, 2, offsets, tdm_slice(cols, 0, 0, s.entries),
                                  tdm_sparse_values(s)));
    SPARSE(t, tdm_sparse_from_rows(t->ctx, 3, 2, tdm_slice(rows, 0, 0, 3), dense));
    STEP(t, tdm_sparse_to_dense(dense, s));
    SPARSE(t, tdm_sparse_from_dense(TDM_CSC, dense));
    SPARSE(t, tdm_sparse_from_diagonal(values));
    SPARSE(t, tdm_sparse_one_hot(TDM_F32, 3, rows));
}

void walk_sparse_patterns(trip *t)
{
    tdm_sparse a = make_sparse(t, TDM_CSR, 4, 6), b = make_sparse(t, TDM_CSC, 4, 6);
    tdm_sparse sum = SPARSE(t, tdm_sparse_add(1, a, 0, b));
    SPARSE(t, tdm_sparse_prune(sum));
    SPARSE(t, tdm_sparse_multiply(sum, b));
    SPARSE(t, tdm_sparse_convert(TDM_STORED_ROWS, a));
    SPARSE(t, tdm_sparse_slice(a, 1, 1, 5));
    SPARSE(t, tdm_sparse_concatenate(2, (tdm_sparse[]){a, b}, 1));
    SPARSE(t, tdm_sparse_reshape(a, 8, 3));
}

void walk_sparse_values(trip *t)
{
    tdm_sparse a = make_sparse(t, TDM_CSR, 4, 6);
    tdm_tensor x = FLOATS(t, 4, 6), square = FLOATS(t, 6, 6);
    tdm_sparse b = SPARSE(t, tdm_sparse_clone(a));
    STEP(t, tdm_sparse_eval(b, "a * b", TDM_LIST(x)));
    STEP(t, tdm_sampled_gemm(a, 1, x, square, 1));
    STEP(t, tdm_sparse_axpby(x, 2, a, 0.5));
    tdm_sparse rows = make_sparse(t, TDM_STORED_ROWS, 4, 6);
    STEP(t, tdm_sparse_copy(rows, b));
    STEP(t, tdm_open(&t->peer, "reference", ""));
    SPARSE(t, tdm_sparse_clone_to(t->peer, TDM_F64, a));
}

void walk_sparse_products(trip *t)
{
    tdm_sparse s = make_sparse(t, TDM_CSR, 4, 6);
    tdm_tensor x = FLOATS(t, 6, 4), y = FLOATS(t, 4, 4);
    STEP(t, tdm_sparse_gemm(y, 1, s, x, 0.5));
    STEP(t, tdm_gemm_sparse(tdm_transpose(x), 1, y, s, 1));
    STEP(t, tdm_sparse_gemv(tdm_select(y, 0, 0), 1, s, tdm_select(x, 1, 0), 0));
    SPARSE(t, tdm_sparse_gemm_rows(1, tdm_sparse_transpose(s), y));
    SPARSE(t, tdm_sparse_product(s, tdm_sparse_transpose(s)));
}

void walk_sparse_reductions(trip *t)
{
    tdm_sparse s = make_sparse(t, TDM_CSR, 4, 6);
    tdm_tensor x = FLOATS(t, 4, 6), column = FLOATS(t, 4, 1), verdict = FLOATS(t, 1);
    STEP(t, tdm_sparse_sum(tdm_slice(x, 0, 0, 1), s));
    STEP(t, tdm_sparse_dot(column, s, x));
    STEP(t, tdm_sparse_norm(tdm_slice(x, 1, 0, 1), s, 2));
    tdm_tensor best = INDICES(t, 6, 4, 1);
    STEP(t, tdm_sparse_argmax(best, s, 1));
    STEP(t, tdm_sparse_all_close(verdict, s, s, 0, 0));
}
