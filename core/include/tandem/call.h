/* Call records and the primitives that they ask for. Part of <tandem/backend.h>.
 *
 * The core has checked everything by the time a module sees a record:
 *
 * - Some output has elements. No output overlaps itself or another operand, except as noted below.
 * - Strides are in elements and may be negative or 0. An axis of extent 1 has stride 0, so an
 *   operand that broadcasts is indexed like any other. TDM_GEMM alone differs.
 * - Data is aligned to its element, and no more than that.
 */
#ifndef TANDEM_CALL_H
#define TANDEM_CALL_H

#include <tandem/program.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Each comment lists the operands in order, then the attributes. Data is TDM_F32 or TDM_F64 and
 * indices are TDM_I32 or TDM_I64, unless stated. */
typedef enum tdm_primitive {
    /* The program's outputs, then its inputs, of any types; inputs may be immediates.
     *
     * All have the rank of `domain`, at least 1, and on each axis its extent or 1. The last
     * `reduced_rank` axes are reduced: there outputs, and inputs read after the reduction, have
     * extent 1. A program that reduces has at least one kept and one reduced axis, and only a
     * reduced extent can be 0. Axes are merged where possible. Kept axes are ordered by the first
     * output's strides, which are positive, with the least last; reduced axes by an input's.
     *
     * An output may be exactly an input that no step before a reduction reads, so load an element
     * of every input before storing that of any output. A program that does not reduce may follow
     * another write to the user's tensors, so it should need no scratch, which could fail. */
    TDM_MAP,

    /* out (indices), in; sign. They have one rank, at least 2. The work runs along the last axis,
     * where `in` has elements and `out` has extent 1. A sign of -1 asks for the least, and 1 for
     * the greatest. */
    TDM_ARGMAX,

    /* out, in: one shape, of rank 2 or more, and perhaps the same view. The work runs along the
     * last axis. A line that holds NaN or +inf, or only -inf, gives NaN throughout. */
    TDM_SOFTMAX,

    /* loss (rows), gradient (rows x classes), logits (likewise), labels (rows); scale.
     * `gradient` may be exactly `logits`, and classes may be 0. A row that gives NaN under
     * TDM_SOFTMAX gives a NaN loss and gradient, unless it has no label. */
    TDM_SOFTMAX_CROSS_ENTROPY,

    /* out (batch x m x n), a (batch x m x k), b (batch x k x n); alpha, beta. alpha and k are not
     * 0. Batch strides have any sign, and are 0 where a factor repeats. Each matrix is as BLAS
     * wants it, whatever its extents: either strides[2] == 1 and strides[1] >= shape[2], which
     * always holds for `out`, or else strides[1] == 1 and strides[2] >= shape[1] > 1.
     *
     * The factors may also be both TDM_F16 or both TDM_BF16, with `out` of that type or TDM_F32.
     * All is then done in float, and only the result is rounded to a narrow type. */
    TDM_GEMM,

    /* out, in, indices: out[i, j..] = in[indices[i, j..], j..]. They have one rank, at least 2.
     * `indices` broadcasts to `out`; where it is constant along j.., whole slices move. The data
     * has any one type, and in.shape[0] may be 0. */
    TDM_GATHER,

    /* out, in, indices; alpha: out[indices[i, j..], j..] += alpha in[i, j..]. As above, but
     * `indices` broadcasts to `in`, which has elements, and out.shape[0] may be 0. The terms of one
     * element are summed pairwise or in a wider type. */
    TDM_SCATTER_ADD,

    /* out, rng; low, high. `rng` is a vector of two TDM_I64, seed and draw, which the core
     * advances. `out` has rank 1 or more, with its axes in the user's order. low and high are exact
     * in its type, low < high, and their difference is finite there. */
    TDM_UNIFORM,

    /* out, rng; mean, stddev. */
    TDM_NORMAL,

    /* out (a vector of indices), rng. */
    TDM_PERMUTATION,

    /* out (TDM_F32 or TDM_U8), rng; drop, value: 0 where the float uniform in [0, 1) at that
     * position is below `drop`, and else `value`. `drop` is exact in float, and `value` in `out`.
     */
    TDM_MASK,

    /* out (a packed vector of indices): 0, 1, 2, ... */
    TDM_IOTA,

    /* As TDM_SOFTMAX, for (in - max) - log(sum). */
    TDM_LOG_SOFTMAX,

    /* out (TDM_I64, packed, lines x k), in (lines x n, with neighbours along a line): the positions
     * of each line's k greatest values, NaN first and equals by position. k is at most n. */
    TDM_TOP_K,

    /* As TDM_SCATTER_ADD, but it assigns data of any one type, and the last i wins. */
    TDM_SCATTER,

    /* out, in, starts, stops: out[i, j..] = the sum of in[k, j..] for starts[i] <= k < stops[i],
     * pairwise or in a wider type. The first two have one rank, at least 2, and in.shape[0] may be
     * 0. The last two are vectors of TDM_I64. The bad index of a range is its start if that is
     * negative, and else its stop - 1. */
    TDM_SUM_RANGES,

    /* a (batch x n x n, each packed by columns), whose upper triangles are 0 and stay so. Replaces
     * each by its Cholesky factor. One whose factor lacks a positive and finite diagonal is a
     * fault, and becomes NaN throughout. */
    TDM_CHOLESKY,

    /* x (batch x n x m), a (batch x n x n, lower triangular), each packed by columns. Replaces x by
     * the y with a y = x. A 0 on the diagonal is a fault, and makes that x NaN throughout. So is a
     * subnormal number, since a BLAS multiplies by its reciprocal, which may overflow. */
    TDM_SOLVE_TRIANGULAR,

    /* From here on, vectors are packed.
     *
     * sorted, order (TDM_I32), keys; bits: sorted[i] = keys[order[i]], rising, with equals in their
     * first order. The keys are indices below 2^bits, and `sorted` has their type. */
    TDM_SORT,

    /* out, sorted, keys, all vectors of indices: out[i] is how many of `sorted`, which never falls
     * and may be empty, lie below keys[i]. */
    TDM_SEARCH,

    /* out (a vector of indices), flags (a vector of TDM_U8): the positions of the flags that are
     * not 0, rising. `out` has exactly that many elements. */
    TDM_NONZERO,

    /* A sparse matrix is three vectors: offsets (TDM_I32), indices and values. Row i has the
     * entries offsets[i] <= e < offsets[i + 1], the offsets start at 0, and there is at least one
     * entry. Indices are in range, and rise within a row unless the pattern's id is 0. In a dense
     * matrix here, neighbours along a row are neighbours in memory.
     *
     * out (m x n), offsets, indices, values, b (k x n); alpha, beta: out = alpha a b + beta out,
     * where alpha is not 0. Runs of up to TDM_LONGEST_RUN terms may be added in turn, and the runs
     * are summed pairwise or in a wider type. */
    TDM_SPARSE_GEMM,

    /* out (TDM_I32), offsets, values: for each row the entry e with the greatest value, by the rule
     * of TDM_ARGMAX, or -1 if it has none. */
    TDM_SPARSE_ARGMAX,

    /* out, rows, cols (all vectors), a (m x k), b (n x k); alpha, beta, where alpha and k are not
     * 0: out[e] = alpha (row rows[e] of a) . (row cols[e] of b) + beta out[e]. */
    TDM_SAMPLED_GEMM,

    /* offsets, then the offsets and indices of a, then those of b: the offsets of the product a b.
     * All are TDM_I32, and indices rise within a row. The product has at least one term, and at
     * most TDM_MAX_ENTRIES. */
    TDM_PRODUCT_COUNT,

    /* indices, values, offsets, then all three vectors of a, and of b: the rest of that
     * product. */
    TDM_PRODUCT_FILL,

    /* sums, squares (both packed vectors of TDM_F64), in (outer x channels x inner), centres (a
     * vector of the type of `in`, with any stride): for each channel, the sums of d and of d d,
     * where d = in - centre. `in` has elements. All is done in double, and data of that type is
     * summed pairwise. */
    TDM_DEVIATIONS,

    /* From here on, a call has a `window`. Images have rank 5, and patches have rank 8: batch,
     * channels, three axes of taps and three of positions. Every operand has elements.
     *
     * patches, in: each tap's element, or 0 where it lies outside. */
    TDM_UNFOLD,

    /* out, patches; alpha, beta: out = alpha (the sum of the taps that lie on each element) + beta
     * out, where alpha is not 0. */
    TDM_FOLD,

    /* out, in: the leader among the taps of each window that lie inside, by the rule of TDM_ARGMAX.
     * `out` gets its value, or -inf; or if it is TDM_I32, its tap's row-major number, or -1. */
    TDM_MAX_POOL,

    /* out, in; alpha: alpha times the sum of those taps. A window has at most TDM_LONGEST_RUN. */
    TDM_SUM_POOL,

    /* out, gradient, leaders (TDM_I32, shaped like `gradient`); beta: out = (the sum of `gradient`
     * over the windows whose leading tap lies on each element) + beta out. */
    TDM_UNPOOL,

    /* out, in, kernels, as in tdm_convolve() with shared kernels, alpha 1 and beta 0. All three
     * have rank 5, start at a multiple of TDM_CONVOLUTION_ALIGNMENT, and are packed: in row-major
     * order, or with axis 1 moved to the end if the call says `channels_last`. The core makes a
     * convolution out of other primitives if the back end declines it. */
    TDM_CONVOLVE,

    /* out, gradient, kernels, likewise. */
    TDM_CONVOLVE_INPUT_GRADIENT,

    /* out, in, gradient, likewise. */
    TDM_CONVOLVE_KERNEL_GRADIENT,

    /* out, in, weights, bias; activation: out = activation(in weights + bias), with no window. The
     * first three are as in TDM_GEMM, with a batch of 1. `bias` is a packed vector of n, of the
     * type of `out`, and the activation is TDM_ACTIVATION_NONE or TDM_ACTIVATION_RELU. The core
     * makes it of TDM_GEMM and TDM_MAP if the back end declines it. */
    TDM_LINEAR,
} tdm_primitive;

#define TDM_LONGEST_RUN 128
#define TDM_CONVOLUTION_ALIGNMENT 16 /* bytes */

typedef struct tdm_operand {
    void *data; /* element (0, 0, ..) in the back end's memory; never read if there is none */
    tdm_dtype type;
    int32_t rank;
    int64_t shape[TDM_MAX_RANK];
    int64_t strides[TDM_MAX_RANK];
    double value; /* of an immediate, which is TDM_F64 and has no data */
    bool immediate;
} tdm_operand;

/* Tap t at position p lies on element p stride + t dilation - padding, which does not overflow. The
 * first three are positive. The operands say how many positions there are. */
typedef struct tdm_window_axis {
    int64_t taps, stride, dilation, padding;
} tdm_window_axis;

#define TDM_MAX_ATTRIBUTES 8

typedef struct tdm_call {
    size_t size; /* of this struct */
    tdm_primitive primitive;
    const char *function; /* the public function that the user called; lives for ever */
    uint64_t number;      /* of this record in its context, from 1 */
    int32_t output_count; /* outputs come first */
    int32_t operand_count;
    const tdm_operand *operands;
    double attributes[TDM_MAX_ATTRIBUTES];

    /* For TDM_MAP. */
    const tdm_program *program;
    tdm_dtype working_type; /* TDM_F32, TDM_F64 or TDM_I64; immediates are exact in the last */
    int32_t rank;
    int32_t reduced_rank;
    int64_t domain[TDM_MAX_RANK];

    /* For a scatter of rank 2 that moves whole rows: no index but -1 repeats. Such a call may
     * follow another write to `out`, so it should need no scratch, which could fail. */
    bool distinct;

    /* For each sparse operand, the id of its offsets and indices, or 0 if they will not come again.
     * An id is never reused in a process. It names their contents, and not their addresses. */
    uint64_t patterns[2];
    int64_t product_cols; /* for TDM_PRODUCT_COUNT and TDM_PRODUCT_FILL; fits TDM_I32 */

    tdm_window_axis window[TDM_MAX_WINDOW_RANK];
    int64_t groups;     /* for a convolution */
    bool channels_last; /* likewise */

    /* Unless this is 0, the record is a list for `map_list`: a TDM_MAP of rank 1 that does not
     * reduce, over several members that do not overlap. `operands` has those of each member in
     * turn, and `operand_count` counts them all. Each is a vector of its member's length, with
     * stride 1 even if that is 1, or else a value that all members share, with stride 0. Members
     * differ only in their lengths, which are not 0, and in where their vectors lie. */
    int64_t member_count;
} tdm_call;

/* How far two right results of a primitive may lie apart. Integers are always equal. */
typedef enum tdm_comparison {
    /* Not at all. */
    TDM_COMPARE_EXACT,
    /* As the steps of the call's program allow. */
    TDM_COMPARE_PROGRAM,
    /* By the rounding of a sum. The call on the absolute values of its data and attributes gives
     * the size of the terms. */
    TDM_COMPARE_SUM,
    /* By the rounding of exp(x - max) / sum, over the last axis of operand `terms_operand`. */
    TDM_COMPARE_EXPONENTIAL,
    /* By a few roundings, at the size of the result and of the attributes. */
    TDM_COMPARE_ROUNDED,
    /* As the logarithms of results that compare by TDM_COMPARE_EXPONENTIAL. */
    TDM_COMPARE_LOGARITHM,
    /* As far as the problem's condition takes them, if each solves t out = (out as it was) to
     * rounding. t is the lower triangle of operand `terms_operand`; if that is `out` itself, the
     * equation is t t' = (out as it was). */
    TDM_COMPARE_RESIDUAL,
    /* By the rounding of two sums in double, of some terms and of their squares. */
    TDM_COMPARE_MOMENTS,
} tdm_comparison;

typedef struct tdm_primitive_info {
    const char *name;
    const char *const *operands;   /* names, ending in NULL; none where a program decides */
    const char *const *attributes; /* likewise */
    tdm_comparison comparison;
    int32_t terms_operand; /* a sum has at most as many terms as this operand has positions */
    int32_t terms_axis;    /* on this axis; -1 is the last */
    bool pairwise;         /* the terms are added pairwise or in a wider type, and not in turn */
    bool updates;          /* the outputs are read as well, unless there is a beta of 0 */
    bool ragged; /* sums differ in length, which the call on ones gives; see TDM_SPARSE_GEMM */
    uint32_t terms_axes; /* if not 0, a bit for each of several axes that replace `terms_axis` */
} tdm_primitive_info;

/* NULL past the last primitive that this core knows. */
const tdm_primitive_info *tdm_describe_primitive(tdm_primitive primitive);

#ifdef __cplusplus
}
#endif

#endif
