/* The functions of <tandem/sparse.h>. */
#include "tests/misuse/rows.h"

#define FORMAT choice(TDM_CSR, TDM_STORED_COLUMNS, 0)

/* A matrix that nothing else in the call has to fit. */
#define ANY_MATRIX SPARSE("2? 3?", REAL | VAST)

static void constructor_rows(void)
{
    const unsigned indices = INTEGER | HOST_ARRAY, values = REAL | HOST_ARRAY;
    ROW(tdm_host_array, TYPE(TDM_F32), number(2, ZERO | VAST | GREATEST), LIST(float, 1, 2));
    ROW(tdm_sparse_from_coo, context(), FORMAT, number(2, 0), number(3, VAST), IN("i32 2", indices),
        IN("i32 2", indices), IN("2", values));
    ROW(tdm_sparse_from_csr, context(), number(2, 0), number(3, VAST), IN("i32 3 = 0 1 2", indices),
        IN("i32 2", indices), IN("2", values));
    ROW(tdm_sparse_from_csc, context(), number(3, VAST), number(2, 0), IN("i32 3 = 0 1 2", indices),
        IN("i32 2", indices), IN("2", values));
    ROW(tdm_sparse_from_rows, context(), number(4, VAST), number(3, 0), IN("i32 2", indices),
        IN("2 3", values));
    ROW(tdm_sparse_from_columns, context(), number(3, 0), number(4, VAST), IN("i32 2", indices),
        IN("3 2", values));

    ROW(tdm_sparse_zeros, context(), TYPE(TDM_F32), FORMAT, number(2, ZERO),
        number(3, ZERO | VAST));
    ROW(tdm_sparse_from_dense, FORMAT, IN("2? 3?", REAL));
    ROW(tdm_sparse_from_diagonal, IN("3?", REAL));
    ROW(tdm_sparse_one_hot, TYPE(TDM_F32), number(3, VAST), IN("i32 2?", INTEGER));
    ROW(tdm_sparse_selection, number(3, VAST), IN("i32 2", INTEGER), IN("2", REAL));
    ROW(tdm_sparse_zeros_like, ANY_MATRIX);
    ROW(tdm_sparse_clone, ANY_MATRIX);
    ROW(tdm_sparse_clone_to, context(), TYPE(TDM_F32), SPARSE("2? 3?", REAL | VAST | FOREIGN));
    ROW(tdm_sparse_free, sparse_owner(ANY_MATRIX));
    ROW_BY(tdm_sparse_valid, tdm_sparse_valid(ANY_MATRIX));
}

static void pattern_rows(void)
{
    ROW(tdm_sparse_transpose, ANY_MATRIX);
    ROW(tdm_sparse_values, ANY_MATRIX);
    ROW(tdm_sparse_coordinates, OUT("i64 2", POSITION), OUT("i64 2", POSITION), ANY_MATRIX);
    ROW(tdm_sparse_offsets, OUT("i64 3", POSITION), SPARSE("2 3?", REAL | VAST));
    ROW(tdm_sparse_indices, OUT("i64 2", POSITION), ANY_MATRIX);
    ROW(tdm_sparse_to_dense, OUT("2 3", ANY_TYPE), SPARSE("2 3", REAL));
    ROW(tdm_sparse_diagonal, OUT("2", ANY_TYPE), SPARSE("2 3?", REAL | VAST));

    ROW(tdm_sparse_convert, FORMAT, ANY_MATRIX);
    ROW(tdm_sparse_prune, ANY_MATRIX);
    ROW(tdm_sparse_slice, ANY_MATRIX, axis(1, 2), number(1, ZERO), number(2, 0));
    ROW(tdm_sparse_concatenate, length(2, 0),
        LIST(tdm_sparse, SPARSE("2 3?", VAST), SPARSE("2 4?", VAST)), axis(1, 2));
    ROW(tdm_sparse_reshape, SPARSE("2 3", REAL), number(3, 0), number(2, 0));
    ROW(tdm_sparse_add, 2, SPARSE("2 3"), 3, SPARSE("2 3"));
    ROW(tdm_sparse_multiply, SPARSE("2 3"), SPARSE("2 3"));
    ROW(tdm_sparse_product, SPARSE("2? 3", VAST), SPARSE("3 4?", VAST));
}

static void arithmetic_rows(void)
{
    ROW(tdm_sparse_copy, SPARSE("2 3", REAL), SPARSE("2 3", REAL));
    ROW(tdm_sparse_eval, SPARSE("2 3", REAL), formula("a * b"), length(1, 0),
        LIST(tdm_tensor, IN("2 3", VALUE)));
    ROW(tdm_sparse_apply_mask, SPARSE("2 3", REAL), IN("2 3", VALUE));
    ROW(tdm_sampled_gemm, SPARSE("2 4"), 2, IN("2 3"), IN("3 4"), 3);

    ROW(tdm_sparse_gemm, OUT("2 4"), 2, SPARSE("2 3"), IN("3 4"), 3);
    ROW(tdm_gemm_sparse, OUT("2 4"), 2, IN("2 3"), SPARSE("3 4"), 3);
    ROW(tdm_sparse_gemv, OUT("2"), 2, SPARSE("2 3"), IN("3"), 3);
    ROW(tdm_sparse_gemm_rows, 2, SPARSE("2? 3", VAST), IN("3 4?"));
    ROW(tdm_gemm_sparse_columns, 2, IN("2? 3"), SPARSE("3 4?", VAST));
    ROW(tdm_sparse_axpby, OUT("2 3"), 2, SPARSE("2 3"), 3);

    const unsigned total = ANY_TYPE | FEWER_AXES;
    ROW(tdm_sparse_sum, OUT("2 1", total), SPARSE("2 3?", REAL | VAST));
    ROW(tdm_sparse_dot, OUT("2 1", total), SPARSE("2 3", REAL), IN("2 3", VALUE));
    ROW(tdm_sparse_norm, OUT("2 1", total), SPARSE("2 3?", REAL | VAST), magnitude(2, GREATEST));
    ROW(tdm_sparse_argmax, OUT("i64 2 1", POSITION), SPARSE("2 3?", REAL | VAST), axis(1, 2));
    ROW(tdm_sparse_all_close, OUT("1", total), SPARSE("2 3", REAL), SPARSE("2 3", REAL),
        magnitude(0.1, GREATEST), magnitude(0.2, GREATEST));
}

void sparse_rows(void)
{
    constructor_rows();
    pattern_rows();
    arithmetic_rows();
}
