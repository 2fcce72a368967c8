/* TDM_TOP_K. */
#include "backends/reference/reference.h"

#include <stdlib.h>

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
