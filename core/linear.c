/* A product with a bias and an activation. */
#include "core/check.h"
#include "core/gemm.h"
#include "core/geometry.h"
#include "core/map.h"
#include "core/temporary.h"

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

static tdm_status linear(request *r, tdm_operand *x, tdm_operand bias, tdm_activation activation)
{
    TRY(check_linear(x, &bias, activation));
    TRY(keep_apart(r, &bias, &x[OUT]));
    TRY(run_product(r, x, 1, 0));
    return COMPUTE(r, formulas[activation], x[OUT], x[OUT], bias);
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
