/* Matrix products: from any views to the batches of BLAS matrices that TDM_GEMM promises. */
#include "core/arrangement.h"
#include "core/check.h"
#include "core/geometry.h"
#include "core/map.h"
#include "core/overlap.h"
#include "core/temporary.h"

enum { OUT, A, B, OPERANDS };

/* One matrix of an operand. */
typedef struct matrix {
    int64_t rows, cols;
    int64_t row_stride, col_stride;
} matrix;

static matrix matrix_of(const tdm_operand *x)
{
    int last = x->rank - 1;
    return (matrix){x->shape[last - 1], x->shape[last], x->strides[last - 1], x->strides[last]};
}

static tdm_operand transposed(tdm_operand x)
{
    matrix m = matrix_of(&x);
    x.shape[x.rank - 2] = m.cols;
    x.shape[x.rank - 1] = m.rows;
    x.strides[x.rank - 2] = m.col_stride;
    x.strides[x.rank - 1] = m.row_stride;
    return x;
}

static bool is_row_major(matrix m)
{
    return (m.cols == 1 || m.col_stride == 1) && (m.rows == 1 || m.row_stride >= m.cols);
}

static bool is_column_major(matrix m)
{
    return m.row_stride == 1 && m.col_stride >= m.rows;
}

static tdm_status check_operands(const tdm_operand *x)
{
    static const char *const names[OPERANDS] = {"out", "a", "b"};
    TRY(check_real("out", &x[OUT]));

    for (int i = 0; i < OPERANDS; i++) {
        TRY(check_same_type(names[i], &x[i], "out", &x[OUT]));
        if (x[i].rank < 2)
            return tdm_fail(TDM_ERR_SHAPE, "%s has shape %s; it must have rank 2 or more", names[i],
                            shape_of(&x[i]).text);

        tdm_operand leading = x[i];
        leading.rank -= 2;
        if (!broadcasts_to(&leading, x[OUT].rank - 2, x[OUT].shape))
            return tdm_fail(TDM_ERR_SHAPE,
                            "%s has shape %s, whose leading axes do not broadcast to out's %s",
                            names[i], shape_of(&x[i]).text, shape_of(&x[OUT]).text);
    }

    matrix out = matrix_of(&x[OUT]);
    matrix a = matrix_of(&x[A]);
    matrix b = matrix_of(&x[B]);
    if (a.cols != b.rows || out.rows != a.rows || out.cols != b.cols)
        return tdm_fail(TDM_ERR_SHAPE, "a of shape %s times b of shape %s does not give out's %s",
                        shape_of(&x[A]).text, shape_of(&x[B]).text, shape_of(&x[OUT]).text);
    return TDM_OK;
}

static tdm_status scale(request *r, const tdm_operand *out, double beta)
{
    static const char *const names[] = {"out", "out", "beta"};
    if (beta == 0)
        return fill_operand(r, out, 0);
    tdm_operand operands[] = {*out, *out, immediate(beta)};
    return run_map(r, &(map_job){"a * b", 1, 2, operands, names, false});
}

static tdm_status prepare_factor(request *r, tdm_operand *factor, const tdm_operand *out)
{
    set_rank(factor, out->rank);
    collapse_repeats(factor, 0, factor->rank - 2);

    matrix m = matrix_of(factor);
    if (overlaps(factor, out) || !(is_row_major(m) || is_column_major(m)))
        return replace_by_copy(r, factor, factor->type);
    return TDM_OK;
}

/* BLAS wants sensible strides even along an extent of 1. */
static tdm_operand batch_of(const tdm_operand *leading, int axis, int64_t count, matrix m)
{
    if (is_row_major(m)) {
        m.row_stride = m.rows == 1 ? m.cols : m.row_stride;
        m.col_stride = 1;
    }
    return (tdm_operand){
        .data = leading->data,
        .type = leading->type,
        .rank = 3,
        .shape = {count, m.rows, m.cols},
        .strides = {leading->strides[axis], m.row_stride, m.col_stride},
    };
}

/* A record has one batch axis. Where the leading axes do not merge, the longest is that one, and
 * the others are walked record by record. */
static tdm_status issue_batches(request *r, const tdm_operand *x, double alpha, double beta)
{
    tdm_operand leading[OPERANDS] = {x[OUT], x[A], x[B]};
    axis_list axes = axes_except(x[OUT].rank - 2, -1);
    arrangement a = {.operands = leading, .operand_count = OPERANDS, .domain = x[OUT].shape};
    append_axes(&a, &axes);
    apply_arrangement(&a);

    int longest = 0;
    for (int axis = 1; axis < a.rank; axis++)
        if (a.extents[axis] > a.extents[longest])
            longest = axis;
    int64_t count = a.extents[longest];
    a.extents[longest] = 1;

    for (int64_t record = 0; record < product(a.rank, a.extents); record++) {
        tdm_operand batches[OPERANDS];
        for (int i = 0; i < OPERANDS; i++) {
            tdm_operand start = leading[i];
            for (int64_t axis = 0, rest = record; axis < a.rank; rest /= a.extents[axis++])
                advance(&start, (int)axis, rest % a.extents[axis]);
            batches[i] = batch_of(&start, longest, count, matrix_of(&x[i]));
        }
        TRY(issue(r, &(tdm_call){.primitive = TDM_GEMM,
                                 .output_count = 1,
                                 .operand_count = OPERANDS,
                                 .operands = batches,
                                 .attributes = {alpha, beta}}));
    }
    return TDM_OK;
}

/* `out` is row-major. */
static tdm_status multiply(request *r, tdm_operand out, double alpha, tdm_operand a, tdm_operand b,
                           double beta)
{
    TRY(prepare_factor(r, &a, &out));
    TRY(prepare_factor(r, &b, &out));
    return issue_batches(r, (tdm_operand[]){out, a, b}, alpha, beta);
}

static tdm_status gemm(request *r, const tdm_operand *x, double alpha, double beta)
{
    TRY(check_operands(x));
    if (count_of(&x[OUT]) == 0)
        return TDM_OK;
    if (alpha == 0 || matrix_of(&x[A]).cols == 0)
        return scale(r, &x[OUT], beta);

    if (is_row_major(matrix_of(&x[OUT])))
        return multiply(r, x[OUT], alpha, x[A], x[B], beta);
    tdm_operand turned = transposed(x[OUT]);
    if (is_row_major(matrix_of(&turned)))
        return multiply(r, turned, alpha, transposed(x[B]), transposed(x[A]), beta);

    tdm_operand packed = x[OUT];
    TRY(beta == 0 ? make_temporary(r, &packed, &x[OUT], packed.type)
                  : replace_by_copy(r, &packed, packed.type));
    TRY(multiply(r, packed, alpha, x[A], x[B], beta));
    return copy_operand(r, &x[OUT], &packed);
}

tdm_status tdm_gemm(tdm_tensor out, double alpha, tdm_tensor a, tdm_tensor b, double beta)
{
    request r = {.function = __func__};
    tdm_operand operands[OPERANDS];
    operands[OUT] = take_output(&r, "out", &out);
    operands[A] = take_input(&r, "a", &a);
    operands[B] = take_input(&r, "b", &b);
    if (r.status == TDM_OK)
        r.status = gemm(&r, operands, alpha, beta);
    return finish(&r);
}
