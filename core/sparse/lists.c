#include "core/sparse/lists.h"

#include "core/tensor/transfer.h"

#include <inttypes.h>

tdm_status check_entries(int64_t count)
{
    if (count > TDM_MAX_ENTRIES)
        return tdm_fail(TDM_ERR_SHAPE, "%" PRId64 " entries are more than TDM_MAX_ENTRIES, %d",
                        count, TDM_MAX_ENTRIES);
    return TDM_OK;
}

tdm_status make_counting(request *r, tdm_operand *made, int64_t length)
{
    return make_positions(r, made, &(tdm_operand){.rank = 1, .shape = {length}}, 0);
}

tdm_status make_integer(request *r, tdm_operand *made, int64_t value)
{
    *made = immediate((double)value);
    if (made->value > -0x1p53 && made->value < 0x1p53)
        return TDM_OK;
    TRY(make_vector(r, made, TDM_I64, 1));
    return tdm_layer_upload(r->context->top, made->data, &value, sizeof value);
}

tdm_status join(request *r, tdm_operand *made, tdm_dtype type, const tdm_operand *first,
                const tdm_operand *second)
{
    tdm_operand both = *first;
    both.shape[0] += second->shape[0];
    TRY(make_temporary(r, &both, &both, type));
    const tdm_operand front = part_of(both, 0, 0, first->shape[0]);
    const tdm_operand back = part_of(both, 0, first->shape[0], second->shape[0]);
    TRY(copy_operand(r, &front, first));
    TRY(copy_operand(r, &back, second));
    *made = both;
    return TDM_OK;
}

tdm_status read_integer(request *r, int64_t *value, const tdm_operand *vector, int64_t position)
{
    const tdm_operand element = part_of(*vector, 0, position, 1);
    return read_operand(r, value, &element, TDM_I64);
}

tdm_status read_total(request *r, int64_t *total, const tdm_operand *vector)
{
    tdm_operand sum;
    TRY(make_vector(r, &sum, TDM_I64, 1));
    TRY(COMPUTE(r, "sum(a)", sum, *vector));
    return read_integer(r, total, &sum, 0);
}

static tdm_status list_flags(request *r, const tdm_operand *out, const tdm_operand *flags)
{
    return count_of(out) == 0 ? TDM_OK
                              : issue_simple(r, TDM_NONZERO, 2, (tdm_operand[]){*out, *flags}, 0);
}

tdm_status find_flags(request *r, tdm_operand *made, const tdm_operand *flags)
{
    const tdm_operand all = as_vector(*flags);
    int64_t count = 0;
    TRY(read_total(r, &count, &all));
    TRY(check_entries(count));
    TRY(make_vector(r, made, position_type(all.shape[0]), count));
    return list_flags(r, made, &all);
}

tdm_status count_below(request *r, tdm_operand *made, const tdm_operand *sorted,
                       const tdm_operand *keys)
{
    tdm_operand x[] = {{0}, *sorted, *keys};
    TRY(make_temporary(r, &x[0], keys, position_type(sorted->shape[0] + 1)));
    *made = x[0];
    return count_of(made) == 0 ? TDM_OK : issue_simple(r, TDM_SEARCH, 3, x, 0);
}

tdm_status sort_keys(request *r, tdm_operand *keys, tdm_operand *order, int64_t bound)
{
    const tdm_operand given = *keys;
    TRY(make_temporary(r, keys, &given, given.type));
    TRY(make_temporary(r, order, &given, TDM_I32));
    if (count_of(keys) == 0)
        return TDM_OK;

    int bits = bound > 1 ? 64 - __builtin_clzll(bound - 1) : 0;
    return issue(r, &(tdm_call){.primitive = TDM_SORT,
                                .output_count = 2,
                                .operand_count = 3,
                                .operands = (tdm_operand[]){*keys, *order, given},
                                .attributes = {bits}});
}

/* As sort_keys(), where the keys before `split` are in order, and so are the rest. */
static tdm_status merge_keys(request *r, tdm_operand *keys, tdm_operand *order, int64_t split)
{
    int64_t count = keys->shape[0];
    const tdm_operand first = part_of(*keys, 0, 0, split);
    const tdm_operand second = part_of(*keys, 0, split, count - split);

    /* Where each of the first goes, and then how many of them go before each place. */
    tdm_operand places, targets, earlier;
    TRY(make_counting(r, &places, count + 1));
    TRY(count_below(r, &targets, &second, &first));
    TRY(COMPUTE(r, "a + b", targets, targets, part_of(places, 0, 0, split)));
    TRY(count_below(r, &earlier, &targets, &places));

    TRY(DERIVE(r, order, TDM_I32, "a < b ? a : c - a + d", part_of(earlier, 0, 0, count),
               part_of(earlier, 0, 1, count), part_of(places, 0, 0, count),
               immediate((double)split)));
    return pick(r, keys, keys, order);
}

/* As sort_keys(), but it looks first, since lists often come in order or as two that are. */
static tdm_status order_keys(request *r, tdm_operand *keys, tdm_operand *order, int64_t bound)
{
    int64_t pairs = keys->shape[0] - 1;
    int64_t count = 0;
    tdm_operand falls;
    if (pairs > 0) {
        TRY(DERIVE(r, &falls, TDM_U8, "a > b", part_of(*keys, 0, 0, pairs),
                   part_of(*keys, 0, 1, pairs)));
        TRY(read_total(r, &count, &falls));
    }
    if (count == 0)
        return make_counting(r, order, keys->shape[0]);
    if (count > 1)
        return sort_keys(r, keys, order, bound);

    int64_t fall = 0;
    TRY(find_flags(r, &falls, &falls));
    TRY(read_integer(r, &fall, &falls, 0));
    return merge_keys(r, keys, order, fall + 1);
}

/* The offsets of the runs of equal keys. */
static tdm_status find_runs(request *r, tdm_operand *offsets, const tdm_operand *keys)
{
    int64_t count = keys->shape[0];
    tdm_operand starts;
    TRY(make_vector(r, &starts, TDM_U8, count + 1));
    TRY(fill_operand(r, &starts, 1));
    if (count > 1)
        TRY(COMPUTE(r, "a != b", part_of(starts, 0, 1, count - 1), part_of(*keys, 0, 0, count - 1),
                    part_of(*keys, 0, 1, count - 1)));

    int64_t length = 0;
    TRY(read_total(r, &length, &starts));
    TRY(make_vector(r, offsets, TDM_I32, length));
    return list_flags(r, offsets, &starts);
}

tdm_status group_keys(request *r, grouping *made, const tdm_operand *keys, int64_t bound)
{
    const void *given = keys->data;
    made->keys = *keys;
    TRY(order_keys(r, &made->keys, &made->order, bound));
    TRY(find_runs(r, &made->offsets, &made->keys));

    /* Sorting has made a copy already, which will do if nothing repeats. */
    if (made->keys.data != given && made->offsets.shape[0] > made->keys.shape[0])
        return TDM_OK;
    const tdm_operand starts = part_of(made->offsets, 0, 0, made->offsets.shape[0] - 1);
    return pick(r, &made->keys, &made->keys, &starts);
}
