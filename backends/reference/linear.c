/* TDM_LINEAR. */
#include "backends/reference/reference.h"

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

        double result =
            reference_dot(&row, &column) + load_real(bias->data, bias->type, position[2]);
        if (rectifies && result < 0)
            result = 0;
        store_real(out->data, out->type, offset_of(out, position), result);
    } while (advance(position, out->shape, 0, out->rank));
    return TDM_OK;
}
