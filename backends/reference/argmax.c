/* TDM_ARGMAX. */
#include "backends/reference/reference.h"

int64_t reference_leader(const line *x, double sign)
{
    int64_t best = 0;
    for (int64_t i = 0; i < x->length; i++) {
        if (isnan(get(x, i)))
            return i;
        if (sign * get(x, i) > sign * get(x, best))
            best = i;
    }
    return best;
}

tdm_status reference_argmax(tdm_layer *self, const tdm_call *call)
{
    (void)self;
    const tdm_operand *out = &call->operands[0];
    const tdm_operand *in = &call->operands[1];
    int last = in->rank - 1;

    int64_t position[TDM_MAX_RANK] = {0};
    do {
        line x = line_through(in, position, last);
        store_integer(out->data, out->type, offset_of(out, position),
                      reference_leader(&x, call->attributes[0]));
    } while (advance(position, in->shape, 0, last));
    return TDM_OK;
}
