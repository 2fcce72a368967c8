/* Gather, the scatters and range sums, one line along the first axis at a time. */
#include <string.h>

#include "backends/reference/reference.h"

typedef struct indexing {
    tdm_layer *self;
    const tdm_call *call;
    line out;
    line in;
    line indices;
} indexing;

static indexing lines_through(tdm_layer *self, const tdm_call *call, const int64_t *position)
{
    return (indexing){self, call, line_through(&call->operands[0], position, 0),
                      line_through(&call->operands[1], position, 0),
                      line_through(&call->operands[2], position, 0)};
}

/* Index number `i`, into `target`; -1 for none. */
static int64_t index_into(const indexing *x, const line *target, int64_t i)
{
    int64_t index = load_integer(x->indices.data, x->indices.type, offset_in(&x->indices, i));
    return reference_checked_index(x->self, x->call, index, target->length);
}

static void gather(const indexing *x)
{
    int64_t size = (int64_t)tdm_dtype_size(x->out.type);
    for (int64_t i = 0; i < x->out.length; i++) {
        char *to = (char *)x->out.data + size * offset_in(&x->out, i);
        int64_t index = index_into(x, &x->in, i);
        if (index < 0)
            memset(to, 0, size);
        else
            memcpy(to, (const char *)x->in.data + size * offset_in(&x->in, index), size);
    }
}

tdm_status reference_gather(tdm_layer *self, const tdm_call *call)
{
    const tdm_operand *out = &call->operands[0];

    int64_t position[TDM_MAX_RANK] = {0};
    do {
        indexing x = lines_through(self, call, position);
        gather(&x);
    } while (advance(position, out->shape, 1, out->rank));
    return TDM_OK;
}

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
