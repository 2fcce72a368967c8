/* Products with vectors, as products of matrices. */
#include "core/dense/gemm.h"
#include "core/tensor/geometry.h"

/* Makes the last axis the rows, or the columns, of a matrix. */
static tdm_status as_matrix(const char *name, tdm_operand *x, bool column)
{
    if (x->rank < 1 || x->rank == TDM_MAX_RANK)
        return tdm_fail(TDM_ERR_SHAPE, "%s has shape %s; it must have rank 1 to %d", name,
                        shape_of(x).text, TDM_MAX_RANK - 1);
    int64_t length = x->shape[x->rank - 1];
    *x = split_axis(*x, x->rank - 1, column ? length : 1, column ? 1 : length);
    return TDM_OK;
}

static tdm_status gemv(request *r, tdm_operand *x, double alpha, double beta)
{
    static const char *const names[] = {"the column out", "a", "the column x"};
    TRY(as_matrix("out", &x[OUT], true));
    TRY(as_matrix("x", &x[B], true));
    TRY(check_product(x, names));
    return run_product(r, x, alpha, beta);
}

tdm_status tdm_gemv(tdm_tensor out, double alpha, tdm_tensor a, tdm_tensor x, double beta)
{
    request r = {.function = __func__};
    tdm_operand operands[PRODUCT_OPERANDS];
    operands[OUT] = take_output(&r, "out", &out);
    operands[A] = take_input(&r, "a", &a);
    operands[B] = take_input(&r, "x", &x);
    if (r.status == TDM_OK)
        r.status = gemv(&r, operands, alpha, beta);
    return finish(&r);
}

static tdm_status ger(request *r, tdm_operand *x, double alpha, double beta)
{
    static const char *const names[] = {"out", "the column x", "the row y"};
    TRY(as_matrix("x", &x[A], true));
    TRY(as_matrix("y", &x[B], false));
    TRY(check_product(x, names));
    return run_product(r, x, alpha, beta);
}

tdm_status tdm_ger(tdm_tensor out, double alpha, tdm_tensor x, tdm_tensor y, double beta)
{
    request r = {.function = __func__};
    tdm_operand operands[PRODUCT_OPERANDS];
    operands[OUT] = take_output(&r, "out", &out);
    operands[A] = take_input(&r, "x", &x);
    operands[B] = take_input(&r, "y", &y);
    if (r.status == TDM_OK)
        r.status = ger(&r, operands, alpha, beta);
    return finish(&r);
}
