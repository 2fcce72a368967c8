/* Matrix products: from any views to the batches of BLAS matrices that TDM_GEMM promises. */
#include "core/dense/gemm.h"

#include "core/check.h"
#include "core/formula/map.h"
#include "core/temporary.h"
#include "core/tensor/arrangement.h"
#include "core/tensor/geometry.h"
#include "core/tensor/overlap.h"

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

static bool is_row_major(matrix m)
{
    return (m.cols == 1 || m.col_stride == 1) && (m.rows == 1 || m.row_stride >= m.cols);
}

static bool is_column_major(matrix m)
{
    return m.row_stride == 1 && m.col_stride >= m.rows;
}

bool lies_by_rows(const tdm_operand *out)
{
    return is_row_major(matrix_of(out));
}

static tdm_status check_types(const tdm_operand *x, const char *const *names)
{
    TRY(check_floating(names[OUT], &x[OUT]));
    if (x[OUT].type != TDM_F32 || computing_type(x[A].type) != TDM_F32)
        TRY(check_same_type(names[A], &x[A], names[OUT], &x[OUT]));
    return check_same_type(names[B], &x[B], names[A], &x[A]);
}

tdm_status check_product(const tdm_operand x[PRODUCT_OPERANDS],
                         const char *const names[PRODUCT_OPERANDS])
{
    TRY(check_types(x, names));
    for (int i = 0; i < PRODUCT_OPERANDS; i++) {
        TRY(check_least_rank(names[i], &x[i], 2));

        tdm_operand leading = x[i];
        leading.rank -= 2;
        if (!broadcasts_to(&leading, x[OUT].rank - 2, x[OUT].shape))
            return tdm_fail(TDM_ERR_SHAPE,
                            "%s has shape %s, whose leading axes do not broadcast to %s's %s",
                            names[i], shape_of(&x[i]).text, names[OUT], shape_of(&x[OUT]).text);
    }

    if (cols_of(&x[A]) != rows_of(&x[B]) || rows_of(&x[OUT]) != rows_of(&x[A]) ||
        cols_of(&x[OUT]) != cols_of(&x[B]))
        return tdm_fail(TDM_ERR_SHAPE, "%s of shape %s times %s of shape %s does not give %s's %s",
                        names[A], shape_of(&x[A]).text, names[B], shape_of(&x[B]).text, names[OUT],
                        shape_of(&x[OUT]).text);
    return TDM_OK;
}

tdm_status check_real_product(const tdm_operand x[PRODUCT_OPERANDS],
                              const char *const names[PRODUCT_OPERANDS])
{
    TRY(check_real(names[OUT], &x[OUT]));
    for (int i = A; i <= B; i++)
        TRY(check_same_type(names[i], &x[i], names[OUT], &x[OUT]));
    return check_product(x, names);
}

/* Replaces x by a packed temporary, which is left unset unless `copies`. */
static tdm_status repack(request *r, tdm_operand *x, bool copies)
{
    return copies ? replace_by_copy(r, x, x->type) : make_temporary(r, x, x, x->type);
}

static tdm_status stage_factor(request *r, tdm_operand *factor, const tdm_operand *out, bool copies)
{
    set_rank(factor, out->rank);
    collapse_repeats(factor, 0, factor->rank - 2);

    matrix m = matrix_of(factor);
    if (overlaps(factor, out) || !(is_row_major(m) || is_column_major(m)))
        return repack(r, factor, copies);
    return TDM_OK;
}

tdm_status prepare_factor(request *r, tdm_operand *factor, const tdm_operand *out)
{
    return stage_factor(r, factor, out, true);
}

/* BLAS wants sensible strides even along an extent of 1. */
static tdm_operand batch_of(const tdm_operand *first, int64_t count, int64_t stride, matrix m)
{
    if (is_row_major(m)) {
        m.row_stride = m.rows == 1 ? m.cols : m.row_stride;
        m.col_stride = 1;
    }
    return (tdm_operand){
        .data = first->data,
        .type = first->type,
        .rank = 3,
        .shape = {count, m.rows, m.cols},
        .strides = {stride, m.row_stride, m.col_stride},
    };
}

tdm_operand batch_of_one(const tdm_operand *x)
{
    return batch_of(x, 1, 0, matrix_of(x));
}

/* A record has one batch axis. Where the leading axes do not merge, the longest is that one, and
 * the others are walked record by record. */
static tdm_status issue_batches(request *r, const tdm_operand *x, double alpha, double beta)
{
    tdm_operand leading[PRODUCT_OPERANDS] = {x[OUT], x[A], x[B]};
    axis_list axes = axes_except(x[OUT].rank - 2, -1);
    arrangement a = {
        .operands = leading, .operand_count = PRODUCT_OPERANDS, .domain = x[OUT].shape};
    append_axes(&a, &axes);
    apply_arrangement(&a);

    int longest = 0;
    for (int axis = 1; axis < a.rank; axis++)
        if (a.extents[axis] > a.extents[longest])
            longest = axis;
    int64_t count = a.extents[longest];
    a.extents[longest] = 1;

    for (int64_t record = 0; record < product(a.rank, a.extents); record++) {
        tdm_operand batches[PRODUCT_OPERANDS];
        for (int i = 0; i < PRODUCT_OPERANDS; i++) {
            tdm_operand start = leading[i];
            for (int64_t axis = 0, rest = record; axis < a.rank; rest /= a.extents[axis++])
                advance(&start, (int)axis, rest % a.extents[axis]);
            batches[i] = batch_of(&start, count, start.strides[longest], matrix_of(&x[i]));
        }
        TRY(issue(r, &(tdm_call){.primitive = TDM_GEMM,
                                 .output_count = 1,
                                 .operand_count = PRODUCT_OPERANDS,
                                 .operands = batches,
                                 .attributes = {alpha, beta}}));
    }
    return TDM_OK;
}

static bool suits_blas(const tdm_operand *out)
{
    matrix m = matrix_of(out);
    return is_row_major(m) || is_row_major((matrix){m.cols, m.rows, m.col_stride, m.row_stride});
}

/* Gives the same product with a row-major output, and factors that BLAS can take. */
static tdm_status stage(request *r, tdm_operand *staged, const tdm_operand *x, double beta,
                        bool copies)
{
    bool is_turned = !lies_by_rows(&x[OUT]) && suits_blas(&x[OUT]);
    staged[OUT] = is_turned ? transposed(x[OUT]) : x[OUT];
    staged[A] = is_turned ? transposed(x[B]) : x[A];
    staged[B] = is_turned ? transposed(x[A]) : x[B];
    if (!suits_blas(&x[OUT]))
        TRY(repack(r, &staged[OUT], copies && beta != 0));
    TRY(stage_factor(r, &staged[A], &staged[OUT], copies));
    return stage_factor(r, &staged[B], &staged[OUT], copies);
}

tdm_status rehearse_product(request *r, const tdm_operand x[PRODUCT_OPERANDS], double alpha)
{
    tdm_operand staged[PRODUCT_OPERANDS];
    return alpha == 0 || cols_of(&x[A]) == 0 ? TDM_OK : stage(r, staged, x, 0, false);
}

tdm_status run_product(request *r, const tdm_operand x[PRODUCT_OPERANDS], double alpha, double beta)
{
    if (count_of(&x[OUT]) == 0)
        return TDM_OK;
    if (alpha == 0 || cols_of(&x[A]) == 0)
        return scale_output(r, &x[OUT], beta);

    tdm_operand staged[PRODUCT_OPERANDS];
    TRY(stage(r, staged, x, beta, true));
    TRY(issue_batches(r, staged, alpha, beta));
    return suits_blas(&x[OUT]) ? TDM_OK : copy_operand(r, &x[OUT], &staged[OUT]);
}

tdm_status tdm_gemm(tdm_tensor out, double alpha, tdm_tensor a, tdm_tensor b, double beta)
{
    static const char *const names[PRODUCT_OPERANDS] = {"out", "a", "b"};
    request r = {.function = __func__};
    tdm_operand operands[PRODUCT_OPERANDS];
    operands[OUT] = take_output(&r, "out", &out);
    operands[A] = take_input(&r, "a", &a);
    operands[B] = take_input(&r, "b", &b);
    if (r.status == TDM_OK)
        r.status = check_product(operands, names);
    if (r.status == TDM_OK)
        r.status = run_product(&r, operands, alpha, beta);
    return finish(&r);
}
