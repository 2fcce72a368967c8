/* TDM_IOTA and TDM_SUM_RANGES. */
#include "backends/reference/reference.h"

tdm_status reference_iota(tdm_layer *self, const tdm_call *call)
{
    (void)self;
    const tdm_operand *out = &call->operands[0];
    for (int64_t i = 0; i < out->shape[0]; i++)
        store_integer(out->data, out->type, i, i);
    return TDM_OK;
}

static double sum_range(tdm_layer *self, const tdm_call *call, const line *x, int64_t start,
                        int64_t stop)
{
    if (start < stop && (start < 0 || stop > x->length)) {
        reference_note_fault(self, call, TDM_FAULT_INDEX, start < 0 ? start : stop - 1, x->length);
        return 0;
    }
    running_sum sum = {0};
    for (int64_t k = start; k < stop; k++)
        add_term(&sum, get(x, k));
    return total(sum);
}

tdm_status reference_sum_ranges(tdm_layer *self, const tdm_call *call)
{
    const tdm_operand *out = &call->operands[0];
    const tdm_operand *starts = &call->operands[2];
    const tdm_operand *stops = &call->operands[3];

    int64_t position[TDM_MAX_RANK] = {0};
    do {
        line x = line_through(&call->operands[1], position, 0);
        int64_t start = load_integer(starts->data, TDM_I64, offset_of(starts, position));
        int64_t stop = load_integer(stops->data, TDM_I64, offset_of(stops, position));
        store_real(out->data, out->type, offset_of(out, position),
                   sum_range(self, call, &x, start, stop));
    } while (advance(position, out->shape, 0, out->rank));
    return TDM_OK;
}
