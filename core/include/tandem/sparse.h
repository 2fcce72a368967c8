/* Sparse matrices. Part of <tandem/tandem.h>.
 *
 * A sparse matrix is a fixed pattern of stored positions, its entries, and a value for each. The
 * pattern is sorted and has no repeats, and a stored zero is an entry like any other. Data is
 * TDM_F32 or TDM_F64, the same throughout a call, unless stated. Every function takes every format.
 *
 * A function that returns a tdm_sparse makes a new one, but for tdm_sparse_transpose(), and may
 * wait for the queued calls. If it fails, its result is invalid and carries the cause, as a
 * tensor's would.
 */
#ifndef TANDEM_SPARSE_H
#define TANDEM_SPARSE_H

#include <tandem/tensor.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Of a matrix, and of all that one is made from, before repeats add up. TDM_ERR_SHAPE beyond it. */
#define TDM_MAX_ENTRIES 2000000000

typedef enum tdm_sparse_format {
    TDM_CSR = 1,        /* any entries, row by row */
    TDM_CSC,            /* any entries, column by column */
    TDM_STORED_ROWS,    /* some rows, each of them whole */
    TDM_STORED_COLUMNS, /* some columns, likewise */
} tdm_sparse_format;

/* A handle, passed by value. Read the named fields freely, and change none. All zero is invalid. */
typedef struct tdm_sparse {
    tdm_dtype type;
    tdm_sparse_format format;
    int64_t shape[2];
    int64_t entries;

    /* The library's own. */
    uint32_t kind;
    uint32_t slot;
    uint64_t generation;
    uint64_t owner;
    uint64_t reserved[3];
} tdm_sparse;

/* ---- Import ----
 * Each array is a tensor of `ctx`, or a tdm_host_array(). Indices and offsets have any integer type
 * and count from 0. Entries come in any order, and repeats add up. An index out of range, -1 too,
 * or a wrong offset is TDM_ERR_DATA at once, and the message names the first. */

/* A vector in the program's memory, for these functions alone. It owns nothing. */
tdm_tensor tdm_host_array(tdm_dtype type, int64_t length, const void *data);

/* Entry e is values[e], at row_indices[e] and col_indices[e]. All are vectors of one length. */
tdm_sparse tdm_sparse_from_coo(tdm_context *ctx, tdm_sparse_format format, int64_t rows,
                               int64_t cols, tdm_tensor row_indices, tdm_tensor col_indices,
                               tdm_tensor values);

/* Row or column i has the entries offsets[i] <= e < offsets[i + 1], so there is one offset more
 * than rows or columns. They start at 0, never fall, and end at the length of the other two. */
tdm_sparse tdm_sparse_from_csr(tdm_context *ctx, int64_t rows, int64_t cols, tdm_tensor offsets,
                               tdm_tensor indices, tdm_tensor values);
tdm_sparse tdm_sparse_from_csc(tdm_context *ctx, int64_t rows, int64_t cols, tdm_tensor offsets,
                               tdm_tensor indices, tdm_tensor values);

/* Stored rows or columns: number indices[i] is row or column i of the matrix `values`. That may
 * also be a vector, which holds them one after another. */
tdm_sparse tdm_sparse_from_rows(tdm_context *ctx, int64_t rows, int64_t cols, tdm_tensor indices,
                                tdm_tensor values);
tdm_sparse tdm_sparse_from_columns(tdm_context *ctx, int64_t rows, int64_t cols, tdm_tensor indices,
                                   tdm_tensor values);

/* ---- Other constructors ---- */

/* rows x cols, with no entries. */
tdm_sparse tdm_sparse_zeros(tdm_context *ctx, tdm_dtype type, tdm_sparse_format format,
                            int64_t rows, int64_t cols);

/* Stores what is not 0 in the matrix `in`, so NaN and not -0; or the rows or columns that hold such
 * a value. */
tdm_sparse tdm_sparse_from_dense(tdm_sparse_format format, tdm_tensor in);

/* Square and CSR, with an entry for each of a vector's values. */
tdm_sparse tdm_sparse_from_diagonal(tdm_tensor values);

/* CSR, where row i has 1, or weights[i], in column indices[i]. Both are vectors of one length. An
 * index of -1 leaves its row empty, and any other out of range is refused as in an import. */
tdm_sparse tdm_sparse_one_hot(tdm_dtype type, int64_t cols, tdm_tensor indices);
tdm_sparse tdm_sparse_selection(int64_t cols, tdm_tensor indices, tdm_tensor weights);

/* These share the pattern of s, and do not wait. Their values are their own: zeros, or copies. */
tdm_sparse tdm_sparse_zeros_like(tdm_sparse s);
tdm_sparse tdm_sparse_clone(tdm_sparse s);

/* A copy in any context, and either type. */
tdm_sparse tdm_sparse_clone_to(tdm_context *ctx, tdm_dtype type, tdm_sparse s);

/* Ends the matrix, its transposes and the views of its values. TDM_ERR_TENSOR for a transpose. */
tdm_status tdm_sparse_free(tdm_sparse s);

/* Whether the handle is live. The pattern of a live matrix is always sound. */
bool tdm_sparse_valid(tdm_sparse s);

/* ---- Views: no copy, and nothing to free ---- */

/* The transpose of CSR is CSC, and that of stored rows is stored columns, and the reverse. */
tdm_sparse tdm_sparse_transpose(tdm_sparse s);

/* The values, to read or write with any function: a vector in the order of the entries, or the
 * matrix that the stored rows or columns make, in rising order. */
tdm_tensor tdm_sparse_values(tdm_sparse s);

/* ---- Export ----
 * Indices and offsets are TDM_I32 or TDM_I64, wide enough for any that the shape allows, and are
 * copies. */

/* Both outputs are shaped like the values, and get the row and the column of each. */
tdm_status tdm_sparse_coordinates(tdm_tensor row_indices, tdm_tensor col_indices, tdm_sparse s);

/* The arrays that s would be imported from, in its own format: the offsets and indices of CSR or
 * CSC, or the indices of the stored rows or columns, whose offsets are TDM_ERR_ARGUMENT. `out` is a
 * vector of exactly that length. */
tdm_status tdm_sparse_offsets(tdm_tensor out, tdm_sparse s);
tdm_status tdm_sparse_indices(tdm_tensor out, tdm_sparse s);

/* The whole matrix, and its main diagonal as a vector. `out` may have any type. */
tdm_status tdm_sparse_to_dense(tdm_tensor out, tdm_sparse s);
tdm_status tdm_sparse_diagonal(tdm_tensor out, tdm_sparse s);

/* ---- New patterns ----
 * A result has the format of the first matrix given. Where that stores whole rows or columns, zeros
 * fill up each one that has an entry. */

/* The same matrix in any format. */
tdm_sparse tdm_sparse_convert(tdm_sparse_format format, tdm_sparse s);

/* Without the entries that are 0. */
tdm_sparse tdm_sparse_prune(tdm_sparse s);

/* A copy of positions start to stop - 1 of an axis, where 0 <= start <= stop <= extent, or else
 * TDM_ERR_ARGUMENT. */
tdm_sparse tdm_sparse_slice(tdm_sparse s, int axis, int64_t start, int64_t stop);

/* From 1 to INT32_MAX matrices, end to end along `axis`. They have one extent on the other. */
tdm_sparse tdm_sparse_concatenate(size_t count, const tdm_sparse *parts, int axis);

/* The same entries in the same row-major order, where rows x cols is as many positions as s has. */
tdm_sparse tdm_sparse_reshape(tdm_sparse s, int64_t rows, int64_t cols);

/* alpha a + beta b, with the entries of either; and a[i, j] b[i, j], with the entries of both.
 * `a` and `b` have one shape. */
tdm_sparse tdm_sparse_add(double alpha, tdm_sparse a, double beta, tdm_sparse b);
tdm_sparse tdm_sparse_multiply(tdm_sparse a, tdm_sparse b);

/* The matrix product a b, of shapes (m, k) and (k, n), with an entry wherever two entries meet. The
 * rows and columns of `a` number at most TDM_MAX_ENTRIES, or those of `b` if `a` is stored by
 * columns. */
tdm_sparse tdm_sparse_product(tdm_sparse a, tdm_sparse b);

/* ---- New values in the same pattern ---- */

/* Gives each entry of `out` the value that `in` has at its position, or 0. They have one shape,
 * and may differ in type. */
tdm_status tdm_sparse_copy(tdm_sparse out, tdm_sparse in);

/* Gives each entry the result of a formula. In that, a is the entry's value, and b, c, ... are the
 * inputs at its position: "a * b". They are dense or immediate, have any types, and broadcast to
 * the matrix. There is room for one input fewer than in tdm_eval(), and no axis to reduce.
 * Errors are as there. */
tdm_status tdm_sparse_eval(tdm_sparse out, const char *expression, size_t count,
                           const tdm_tensor *inputs);

/* Makes the entries 0 where `mask`, broadcast likewise, is 0. A vector masks columns. */
tdm_status tdm_sparse_apply_mask(tdm_sparse out, tdm_tensor mask);

/* out = alpha a b + beta out, at the entries of `out` alone, with shapes as in
 * tdm_sparse_gemm(). */
tdm_status tdm_sampled_gemm(tdm_sparse out, double alpha, tdm_tensor a, tdm_tensor b, double beta);

/* ---- Products with dense matrices ----
 * Only entries are multiplied, so a NaN opposite no entry has no effect. beta == 0 never reads the
 * output, and alpha == 0 never reads the factors. */

/* out = alpha a b + beta out, of shapes (m, n), (m, k) and (k, n); and the same for vectors `out`
 * of m and `x` of k. */
tdm_status tdm_sparse_gemm(tdm_tensor out, double alpha, tdm_sparse a, tdm_tensor b, double beta);
tdm_status tdm_gemm_sparse(tdm_tensor out, double alpha, tdm_tensor a, tdm_sparse b, double beta);
tdm_status tdm_sparse_gemv(tdm_tensor out, double alpha, tdm_sparse a, tdm_tensor x, double beta);

/* alpha a b, as the stored rows in which `a` has entries, or the stored columns in which `b` has.
 * For an embedding, out = s table, the table's gradient is the first, of s' and out's gradient. */
tdm_sparse tdm_sparse_gemm_rows(double alpha, tdm_sparse a, tdm_tensor b);
tdm_sparse tdm_gemm_sparse_columns(double alpha, tdm_tensor a, tdm_sparse b);

/* out = alpha in + beta out, of one shape, where `in` counts as a factor. With beta == 1, only the
 * positions of entries are touched. */
tdm_status tdm_sparse_axpby(tdm_tensor out, double alpha, tdm_sparse in, double beta);

/* ---- Reductions, over the entries alone ----
 * `out` has one element, or is a matrix with extent 1 on the axis to reduce. */

/* As tdm_sum(), tdm_dot() and tdm_norm(), with `out` and the broadcast `b` of any types. */
tdm_status tdm_sparse_sum(tdm_tensor out, tdm_sparse in);
tdm_status tdm_sparse_dot(tdm_tensor out, tdm_sparse a, tdm_tensor b);
tdm_status tdm_sparse_norm(tdm_tensor out, tdm_sparse in, double p);

/* As tdm_argmax(), so it gives -1 where there is no entry. */
tdm_status tdm_sparse_argmax(tdm_tensor out, tdm_sparse in, int axis);

/* As tdm_all_close(), into one element, with 0 where a matrix has no entry. The two have one shape,
 * and may differ in type. */
tdm_status tdm_sparse_all_close(tdm_tensor out, tdm_sparse a, tdm_sparse b, double relative,
                                double absolute);

#ifdef __cplusplus
}
#endif

#endif
