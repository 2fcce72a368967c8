/* TDM_DEVIATIONS. */
#include "backends/reference/reference.h"

tdm_status reference_deviations(tdm_layer *self, const tdm_call *call)
{
    (void)self;
    const tdm_operand *in = &call->operands[2];
    const line centres = line_through(&call->operands[3], (int64_t[TDM_MAX_RANK]){0}, 0);

    for (int64_t channel = 0; channel < centres.length; channel++) {
        running_sum sum = {0}, squares = {0};
        for (int64_t outer = 0; outer < in->shape[0]; outer++) {
            const line x = line_through(in, (int64_t[TDM_MAX_RANK]){outer, channel}, 2);
            for (int64_t i = 0; i < x.length; i++) {
                double deviation = get(&x, i) - get(&centres, channel);
                add_term(&sum, deviation);
                add_term(&squares, deviation * deviation);
            }
        }
        store_real(call->operands[0].data, TDM_F64, channel, total(sum));
        store_real(call->operands[1].data, TDM_F64, channel, total(squares));
    }
    return TDM_OK;
}
