/* TDM_SORT, TDM_SEARCH and TDM_NONZERO. */
#include "backends/reference/reference.h"

#include <stdlib.h>

typedef struct entry {
    int64_t key, position;
} entry;

static int by_key(const void *left, const void *right)
{
    const entry *x = left;
    const entry *y = right;
    if (x->key != y->key)
        return x->key < y->key ? -1 : 1;
    return x->position < y->position ? -1 : 1;
}

tdm_status reference_sort(tdm_layer *self, const tdm_call *call)
{
    const tdm_operand *sorted = &call->operands[0];
    const tdm_operand *order = &call->operands[1];
    const tdm_operand *keys = &call->operands[2];
    void *memory = NULL;
    tdm_status status = tdm_scratch(self, keys->shape[0] * sizeof(entry), &memory);
    if (status != TDM_OK)
        return status;

    entry *entries = memory;
    for (int64_t i = 0; i < keys->shape[0]; i++)
        entries[i] = (entry){integer_at(keys, i), i};
    qsort(entries, keys->shape[0], sizeof *entries, by_key);
    for (int64_t i = 0; i < keys->shape[0]; i++) {
        store_integer(sorted->data, sorted->type, i, entries[i].key);
        store_integer(order->data, order->type, i, entries[i].position);
    }
    return TDM_OK;
}

static int64_t count_below(const tdm_operand *sorted, int64_t key)
{
    int64_t low = 0;
    for (int64_t high = sorted->shape[0]; low < high;) {
        int64_t middle = low + (high - low) / 2;
        if (integer_at(sorted, middle) < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

tdm_status reference_search(tdm_layer *self, const tdm_call *call)
{
    (void)self;
    const tdm_operand *out = &call->operands[0];
    for (int64_t i = 0; i < out->shape[0]; i++)
        store_integer(out->data, out->type, i,
                      count_below(&call->operands[1], integer_at(&call->operands[2], i)));
    return TDM_OK;
}

tdm_status reference_nonzero(tdm_layer *self, const tdm_call *call)
{
    (void)self;
    const tdm_operand *out = &call->operands[0];
    const tdm_operand *flags = &call->operands[1];
    for (int64_t i = 0, count = 0; i < flags->shape[0]; i++)
        if (integer_at(flags, i) != 0)
            store_integer(out->data, out->type, count++, i);
    return TDM_OK;
}
