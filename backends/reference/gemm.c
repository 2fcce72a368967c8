/* TDM_GEMM and TDM_LINEAR. */
#include "backends/reference/reference.h"

static double dot(const line *x, const line *y)
{
    running_sum sum = {0};
    for (int64_t i = 0; i < x->length; i++)
        add_term(&sum, get(x, i) * get(y, i));
    return total(sum);
}

tdm_status reference_gemm(tdm_layer *self, const tdm_call *call)
{
    (void)self;
    const tdm_operand *out = &call->operands[0];
    const tdm_operand *a = &call->operands[1];
    const tdm_operand *b = &call->operands[2];
    double alpha = call->attributes[0];
    double beta = call->attributes[1];

    int64_t position[TDM_MAX_RANK] = {0};
    do {
        line row = line_through(a, position, 2);
        line column = line_through(b, position, 1);
        int64_t at = offset_of(out, position);

        double result = alpha * dot(&row, &column);
        if (beta != 0)
            result += beta * load_real(out->data, out->type, at);
        store_real(out->data, out->type, at, result);
    } while (advance(position, out->shape, 0, out->rank));
    return TDM_OK;
}

tdm_status reference_linear(tdm_layer *self, const tdm_call *call)
{
    (void)self;
    const tdm_operand *out = &call->operands[0];
    const tdm_operand *in = &call->operands[1];
    const tdm_operand *weights = &call->operands[2];
    const tdm_operand *bias = &call->operands[3];
    bool rectifies = call->attributes[0] == TDM_ACTIVATION_RELU;

    int64_t position[TDM_MAX_RANK] = {0};
    do {
        line row = line_through(in, position, 2);
        line column = line_through(weights, position, 1);

        double result = dot(&row, &column) + load_real(bias->data, bias->type, position[2]);
        if (rectifies && result < 0)
            result = 0;
        store_real(out->data, out->type, offset_of(out, position), result);
    } while (advance(position, out->shape, 0, out->rank));
    return TDM_OK;
}
