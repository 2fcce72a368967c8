/* A product with a bias and an activation. */
#include "core/check.h"
#include "core/dense/gemm.h"
#include "core/formula/map.h"
#include "core/runtime/context.h"
#include "core/temporary.h"
#include "core/tensor/geometry.h"

/* Of the product a and the bias b. */
static const char *const formulas[] = {
    [TDM_ACTIVATION_NONE] = "a + b",
    [TDM_ACTIVATION_RELU] = "maximum(a + b, 0)",
    [TDM_ACTIVATION_GELU] = "x = a + b; 0.5 * x * (1 + erf(x * 0.70710678118654752))",
    [TDM_ACTIVATION_SIGMOID] = "sigmoid(a + b)",
    [TDM_ACTIVATION_TANH] = "tanh(a + b)",
};

static tdm_status check_linear(const tdm_operand *x, const tdm_operand *bias,
                               tdm_activation activation)
{
    static const char *const names[PRODUCT_OPERANDS] = {"out", "in", "weights"};
    TRY(check_product(x, names));
    if (!bias->immediate)
        TRY(check_same_type("bias", bias, "out", &x[OUT]));
    if (!broadcasts_to(bias, 1, (int64_t[]){cols_of(&x[OUT])}))
        return tdm_fail(TDM_ERR_SHAPE,
                        "bias has shape %s, which does not broadcast to a row of out's %s",
                        shape_of(bias).text, shape_of(&x[OUT]).text);
    if ((size_t)activation >= sizeof formulas / sizeof *formulas)
        return tdm_fail(TDM_ERR_ARGUMENT, "activation is %d, which is no tdm_activation",
                        (int)activation);
    return TDM_OK;
}

/* Makes one matrix of all the rows of x, if they are evenly spaced. */
static bool join_rows(tdm_operand *x)
{
    int rows = x->rank - 2;
    for (int axis = rows - 1; axis >= 0; axis--) {
        if (x->shape[rows] == 1)
            x->strides[rows] = x->strides[axis];
        else if (x->shape[axis] > 1 && x->strides[axis] != x->shape[rows] * x->strides[rows])
            return false;
        x->shape[rows] *= x->shape[axis];
        x->shape[axis] = 1;
    }
    set_rank(x, 2);
    return true;
}

/* Turns a batch that shares its weights into one product. Returns whether x is one now. */
static bool join_batch(tdm_operand *x)
{
    tdm_operand out = x[OUT], in = x[A];
    if (product(x[B].rank - 2, x[B].shape) != 1 || !join_rows(&out) || !join_rows(&in) ||
        rows_of(&in) != rows_of(&out))
        return false;
    x[OUT] = out;
    x[A] = in;
    set_rank(&x[B], 2);
    return true;
}

static tdm_status run_in_steps(request *r, const tdm_operand *x, const tdm_operand *bias,
                               tdm_activation activation)
{
    tdm_operand sums = x[OUT];
    if (sums.type != computing_type(sums.type))
        TRY(make_temporary_like(r, &sums, &x[OUT], TDM_F32));
    TRY(run_product(r, (tdm_operand[]){sums, x[A], x[B]}, 1, 0));
    return COMPUTE(r, formulas[activation], x[OUT], sums, *bias);
}

static tdm_status run_fused(request *r, tdm_operand *x, const tdm_operand *bias,
                            tdm_activation activation)
{
    TRY(prepare_factor(r, &x[A], &x[OUT]));
    TRY(prepare_factor(r, &x[B], &x[OUT]));
    const tdm_operand operands[] = {batch_of_one(&x[OUT]), batch_of_one(&x[A]), batch_of_one(&x[B]),
                                    as_vector(*bias)};
    tdm_call call = {.size = sizeof call,
                     .primitive = TDM_LINEAR,
                     .function = r->function,
                     .output_count = 1,
                     .operand_count = PRODUCT_OPERANDS + 1,
                     .operands = operands,
                     .attributes = {activation}};

    bool declined = false;
    TRY(tdm_layer_declines(r->context->top, &call, &declined));
    return declined ? run_in_steps(r, x, bias, activation) : issue(r, &call);
}

static tdm_status linear(request *r, tdm_operand *x, tdm_operand bias, tdm_activation activation)
{
    TRY(check_linear(x, &bias, activation));
    if (count_of(&x[OUT]) == 0)
        return TDM_OK;
    TRY(keep_apart(r, &bias, &x[OUT]));

    bool is_whole_row = !bias.immediate && is_packed(&bias) && count_of(&bias) == cols_of(&x[OUT]);
    bool may_fuse = cols_of(&x[A]) > 0 && join_batch(x) && lies_by_rows(&x[OUT]) && is_whole_row &&
                    activation <= TDM_ACTIVATION_RELU;
    return may_fuse ? run_fused(r, x, &bias, activation) : run_in_steps(r, x, &bias, activation);
}

tdm_status tdm_linear(tdm_tensor out, tdm_tensor in, tdm_tensor weights, tdm_tensor bias,
                      tdm_activation activation)
{
    request r = {.function = __func__};
    tdm_operand operands[PRODUCT_OPERANDS];
    operands[OUT] = take_output(&r, "out", &out);
    operands[A] = take_input(&r, "in", &in);
    operands[B] = take_input(&r, "weights", &weights);
    tdm_operand offsets = take_value(&r, "bias", &bias);
    if (r.status == TDM_OK)
        r.status = linear(&r, operands, offsets, activation);
    return finish(&r);
}
