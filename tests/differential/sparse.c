/* The operations of <tandem/sparse.h>. */
#include "tests/differential/step.h"

enum {
    FROM_COO,
    FROM_CSR,
    FROM_CSC,
    FROM_ROWS,
    FROM_COLUMNS,
    FROM_DENSE,
    FROM_DIAGONAL,
    ONE_HOT,
    SELECTION,
    CLONE,
    CONVERT,
    PRUNE,
    SLICE,
    CONCATENATE,
    RESHAPE,
    UNION,
    INTERSECTION,
    PRODUCT,
    GEMM_ROWS,
    GEMM_COLUMNS,

    /* These make no matrix. */
    COORDINATES,
    OFFSETS,
    INDICES,
    TO_DENSE,
    DIAGONAL,
    COPY_ENTRIES,
    EVAL_ENTRIES,
    MASK_ENTRIES,
    SAMPLED_GEMM,
    SPARSE_GEMM,
    GEMM_SPARSE,
    SPARSE_GEMV,
    SPARSE_AXPBY,
    SPARSE_SUM,
    SPARSE_DOT,
    SPARSE_NORM,
    SPARSE_ARGMAX,
    SPARSE_ALL_CLOSE,
};

/* A matrix of m x n to import, and z = m + 1. */
static void relate_import(step *s)
{
    bind_extent(s, 'z', extent_of(s, 'm') + 1);
    extent_of(s, 'n');
}

static void relate_diagonal(step *s)
{
    int64_t m = extent_of(s, 'm');
    bind_extent(s, 'd', m < extent_of(s, 'n') ? m : extent_of(s, 'n'));
}

static const operation operations[] = {
    {"tdm_sparse_from_coo", FROM_COO, "= J:e[m J:e[n R:e", relate_import},
    {"tdm_sparse_from_csr", FROM_CSR, "= I:z^e I:e[n R:e", relate_import},
    {"tdm_sparse_from_csc", FROM_CSC, "= I:z^e I:e[n R:e", relate_import},
    {"tdm_sparse_from_rows", FROM_ROWS, "= J:e[m R:en", relate_import},
    {"tdm_sparse_from_columns", FROM_COLUMNS, "= J:e[n R:me", relate_import},
    {"tdm_sparse_from_dense", FROM_DENSE, "= R:mn"},
    {"tdm_sparse_from_diagonal", FROM_DIAGONAL, "= R:n"},
    {"tdm_sparse_one_hot", ONE_HOT, "= J:m<n", relate_import},
    {"tdm_sparse_selection", SELECTION, "= J:m<n R:m", relate_import},
    {"tdm_sparse_clone_to", CLONE, "= S:mn"},
    {"tdm_sparse_convert", CONVERT, "= S:mn"},
    {"tdm_sparse_prune", PRUNE, "= S:mn"},
    {"tdm_sparse_slice", SLICE, "= S:mn ; uu"},
    {"tdm_sparse_concatenate", CONCATENATE, "= S:mn S:mn"},
    {"tdm_sparse_reshape", RESHAPE, "= S:mn"},
    {"tdm_sparse_add", UNION, "= S:mn S:mn ; ss"},
    {"tdm_sparse_multiply", INTERSECTION, "= S:mn S:mn"},
    {"tdm_sparse_product", PRODUCT, "= S:mk S:kn"},
    {"tdm_sparse_gemm_rows", GEMM_ROWS, "= S:mk R:kn ; s"},
    {"tdm_gemm_sparse_columns", GEMM_COLUMNS, "= R:mk S:kn ; s"},

    {"tdm_sparse_coordinates", COORDINATES, "I:V I:V = S:mn"},
    {"tdm_sparse_offsets", OFFSETS, "I:o = S:mn"},
    {"tdm_sparse_indices", INDICES, "I:x = S:mn"},
    {"tdm_sparse_to_dense", TO_DENSE, "T:mn = S:mn"},
    {"tdm_sparse_diagonal", DIAGONAL, "R:d = S:mn", relate_diagonal},
    {"tdm_sparse_copy", COPY_ENTRIES, "S:mn = S:mn"},
    {"tdm_sparse_eval", EVAL_ENTRIES, "S:mn = R:mn~?", NULL, "a * b + 1"},
    {"tdm_sparse_apply_mask", MASK_ENTRIES, "S:mn = J:mn~[2"},
    {"tdm_sampled_gemm", SAMPLED_GEMM, "S:mn = R:mk R:kn ; ss"},
    {"tdm_sparse_gemm", SPARSE_GEMM, "R:mn = S:mk R:kn ; ss"},
    {"tdm_gemm_sparse", GEMM_SPARSE, "R:mn = R:mk S:kn ; ss"},
    {"tdm_sparse_gemv", SPARSE_GEMV, "R:m = S:mk R:k ; ss"},
    {"tdm_sparse_axpby", SPARSE_AXPBY, "R:mn = S:mn ; ss"},
    {"tdm_sparse_sum", SPARSE_SUM, "R:11 = S:mn"},
    {"tdm_sparse_sum", SPARSE_SUM, "R:m1 = S:mn"},
    {"tdm_sparse_dot", SPARSE_DOT, "R:1n = S:mn R:mn~"},
    {"tdm_sparse_norm", SPARSE_NORM, "R:m1~ = S:mn ; p"},
    {"tdm_sparse_argmax", SPARSE_ARGMAX, "I:m@1 = S:mn"},
    {"tdm_sparse_argmax", SPARSE_ARGMAX, "I:@1n = S:mn"},
    {"tdm_sparse_all_close", SPARSE_ALL_CLOSE, "I:1 = S:mn S:mn ; uu"},
};

static tdm_sparse slice_by_shares(tdm_sparse a, int axis, const double *shares)
{
    int64_t stop = (int64_t)(shares[0] * (double)a.shape[axis]);
    return tdm_sparse_slice(a, axis, (int64_t)(shares[1] * (double)stop), stop);
}

static tdm_sparse make_matrix(const step *s, const operands *o)
{
    const tdm_tensor *t = o->dense;
    const double *x = s->numbers;
    tdm_sparse a = o->sparse[0];
    tdm_sparse b = o->sparse[1];
    int64_t m = s->letters['m'].extents[0];
    int64_t n = s->letters['n'].extents[0];
    tdm_sparse_format format = TDM_CSR + s->choice % 4;
    tdm_dtype type = TDM_F32 + s->choice % 2;
    int axis = s->choice % 2;

    switch (s->operation->function) {
    case FROM_COO: return tdm_sparse_from_coo(o->ctx, format, m, n, t[0], t[1], t[2]);
    case FROM_CSR: return tdm_sparse_from_csr(o->ctx, m, n, t[0], t[1], t[2]);
    case FROM_CSC: return tdm_sparse_from_csc(o->ctx, n, m, t[0], t[1], t[2]);
    case FROM_ROWS: return tdm_sparse_from_rows(o->ctx, m, n, t[0], t[1]);
    case FROM_COLUMNS: return tdm_sparse_from_columns(o->ctx, m, n, t[0], t[1]);
    case FROM_DENSE: return tdm_sparse_from_dense(format, t[0]);
    case FROM_DIAGONAL: return tdm_sparse_from_diagonal(t[0]);
    case ONE_HOT: return tdm_sparse_one_hot(type, n, t[0]);
    case SELECTION: return tdm_sparse_selection(n, t[0], t[1]);
    case CLONE: return tdm_sparse_clone_to(o->ctx, type, a);
    case CONVERT: return tdm_sparse_convert(format, a);
    case PRUNE: return tdm_sparse_prune(a);
    case SLICE: return slice_by_shares(a, axis, x);
    case CONCATENATE: return tdm_sparse_concatenate(2, o->sparse, axis);
    case RESHAPE: return axis ? tdm_sparse_reshape(a, n, m) : tdm_sparse_reshape(a, 1, m * n);
    case UNION: return tdm_sparse_add(x[0], a, x[1], b);
    case INTERSECTION: return tdm_sparse_multiply(a, b);
    case PRODUCT: return tdm_sparse_product(a, b);
    case GEMM_ROWS: return tdm_sparse_gemm_rows(x[0], a, t[0]);
    default: return tdm_gemm_sparse_columns(x[0], t[0], a);
    }
}

static tdm_status call_sparse(const step *s, operands *o)
{
    const tdm_tensor *t = o->dense;
    const double *x = s->numbers;
    tdm_sparse a = o->sparse[0];
    tdm_sparse b = o->sparse[1];

    switch (s->operation->function) {
    case COORDINATES: return tdm_sparse_coordinates(t[0], t[1], a);
    case OFFSETS: return tdm_sparse_offsets(t[0], a);
    case INDICES: return tdm_sparse_indices(t[0], a);
    case TO_DENSE: return tdm_sparse_to_dense(t[0], a);
    case DIAGONAL: return tdm_sparse_diagonal(t[0], a);
    case COPY_ENTRIES: return tdm_sparse_copy(a, b);
    case EVAL_ENTRIES: return tdm_sparse_eval(a, s->operation->formula, 1, t);
    case MASK_ENTRIES: return tdm_sparse_apply_mask(a, t[0]);
    case SAMPLED_GEMM: return tdm_sampled_gemm(a, x[0], t[0], t[1], x[1]);
    case SPARSE_GEMM: return tdm_sparse_gemm(t[0], x[0], a, t[1], x[1]);
    case GEMM_SPARSE: return tdm_gemm_sparse(t[0], x[0], t[1], a, x[1]);
    case SPARSE_GEMV: return tdm_sparse_gemv(t[0], x[0], a, t[1], x[1]);
    case SPARSE_AXPBY: return tdm_sparse_axpby(t[0], x[0], a, x[1]);
    case SPARSE_SUM: return tdm_sparse_sum(t[0], a);
    case SPARSE_DOT: return tdm_sparse_dot(t[0], a, t[1]);
    case SPARSE_NORM: return tdm_sparse_norm(t[0], a, x[0]);
    case SPARSE_ARGMAX: return tdm_sparse_argmax(t[0], a, s->axis);
    case SPARSE_ALL_CLOSE: return tdm_sparse_all_close(t[0], a, b, x[0], x[1]);
    default: return keep_matrix(o, make_matrix(s, o));
    }
}

const family sparse_family = {operations, sizeof operations / sizeof *operations, call_sparse};
