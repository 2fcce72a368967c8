/* TDM_ARGMAX and TDM_TOP_K. */
#include <stdlib.h>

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

typedef struct entry {
    double value;
    int64_t position;
} entry;

static int by_rank(const void *left, const void *right)
{
    const entry *x = left;
    const entry *y = right;
    if (!isnan(x->value) != !isnan(y->value))
        return isnan(x->value) ? -1 : 1;
    if (x->value > y->value || x->value < y->value)
        return x->value > y->value ? -1 : 1;
    return x->position < y->position ? -1 : 1;
}

tdm_status reference_top_k(tdm_layer *self, const tdm_call *call)
{
    const tdm_operand *out = &call->operands[0];
    const tdm_operand *in = &call->operands[1];
    void *memory = NULL;
    tdm_status status = tdm_scratch(self, in->shape[1] * sizeof(entry), &memory);
    entry *entries = memory;

    for (int64_t row = 0; row < in->shape[0] && status == TDM_OK; row++) {
        line x = line_through(in, (int64_t[TDM_MAX_RANK]){row}, 1);
        for (int64_t i = 0; i < x.length; i++)
            entries[i] = (entry){get(&x, i), i};
        qsort(entries, x.length, sizeof *entries, by_rank);
        for (int64_t i = 0; i < out->shape[1]; i++)
            store_integer(out->data, out->type, row * out->shape[1] + i, entries[i].position);
    }
    return status;
}
