/* TDM_GEMM. */
#include "backends/reference/reference.h"

double reference_dot(const line *x, const line *y)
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

        double result = alpha * reference_dot(&row, &column);
        if (beta != 0)
            result += beta * load_real(out->data, out->type, at);
        store_real(out->data, out->type, at, result);
    } while (advance(position, out->shape, 0, out->rank));
    return TDM_OK;
}
