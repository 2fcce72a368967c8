/* TDM_SCATTER and TDM_SCATTER_ADD. */
#include "backends/reference/index.h"

#include <string.h>

static void scatter(const indexing *x)
{
    int64_t size = (int64_t)tdm_dtype_size(x->out.type);
    for (int64_t i = 0; i < x->in.length; i++) {
        int64_t index = index_into(x, &x->out, i);
        if (index >= 0)
            memcpy((char *)x->out.data + size * offset_in(&x->out, index),
                   (const char *)x->in.data + size * offset_in(&x->in, i), size);
    }
}

tdm_status reference_scatter(tdm_layer *self, const tdm_call *call)
{
    const tdm_operand *in = &call->operands[1];

    int64_t position[TDM_MAX_RANK] = {0};
    do {
        indexing x = lines_through(self, call, position);
        scatter(&x);
    } while (advance(position, in->shape, 1, in->rank));
    return TDM_OK;
}

static void add_distinct(const indexing *x, double alpha)
{
    for (int64_t i = 0; i < x->in.length; i++) {
        int64_t index = index_into(x, &x->out, i);
        if (index >= 0)
            put(&x->out, index, get(&x->out, index) + alpha * get(&x->in, i));
    }
}

/* `sums` has room for a line of the output. Only the elements that an index names are touched. */
static void scatter_add(const indexing *x, double alpha, running_sum *sums)
{
    for (int64_t i = 0; i < x->in.length; i++) {
        int64_t index = index_into(x, &x->out, i);
        if (index >= 0)
            sums[index] = (running_sum){get(&x->out, index), 0};
    }
    for (int64_t i = 0; i < x->in.length; i++) {
        int64_t index = index_into(x, &x->out, i);
        if (index >= 0) {
            add_term(&sums[index], alpha * get(&x->in, i));
            put(&x->out, index, total(sums[index]));
        }
    }
}

tdm_status reference_scatter_add(tdm_layer *self, const tdm_call *call)
{
    const tdm_operand *out = &call->operands[0];
    const tdm_operand *in = &call->operands[1];

    void *sums = NULL;
    size_t bytes = (out->shape[0] + 1) * sizeof(running_sum);
    tdm_status status = call->distinct ? TDM_OK : tdm_scratch(self, bytes, &sums);
    if (status != TDM_OK)
        return status;

    int64_t position[TDM_MAX_RANK] = {0};
    do {
        indexing x = lines_through(self, call, position);
        if (call->distinct)
            add_distinct(&x, call->attributes[0]);
        else
            scatter_add(&x, call->attributes[0], sums);
    } while (advance(position, in->shape, 1, in->rank));
    return TDM_OK;
}
