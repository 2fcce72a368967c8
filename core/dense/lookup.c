/* Single elements by their coordinates: a gather or a scatter at their offsets in memory. */
#include "core/check.h"
#include "core/dense/index.h"
#include "core/formula/map.h"
#include "core/temporary.h"
#include "core/tensor/geometry.h"

static tdm_status check_coordinates(const tdm_operand *at, const tdm_operand *table,
                                    const char *list_name, const tdm_operand *list)
{
    TRY(check_rank(list_name, list, 1));
    const int64_t wanted[] = {list->shape[0], table->rank};
    if (at->rank != 2 || at->shape[0] != wanted[0] || at->shape[1] != wanted[1])
        return tdm_fail(TDM_ERR_SHAPE, "at has shape %s, but %s of shape %s from %s needs %s",
                        shape_of(at).text, list_name, shape_of(list).text, shape_of(table).text,
                        numbers_text(2, wanted).text);
    return TDM_OK;
}

/* Flattens the table, and makes the offsets into it: -1 for an element that lacks a coordinate. */
static tdm_status make_offsets(request *r, tdm_operand *offsets, tdm_operand *table, tdm_operand at)
{
    const tdm_operand whole = *table;
    int64_t origin = 0;
    *table = flattened(whole, 0, &origin);

    tdm_operand ones, exists;
    TRY(prepare_indices(r, "at", &at));
    TRY(make_vector(r, offsets, TDM_I64, at.shape[0]));
    TRY(make_vector(r, &exists, TDM_U8, at.shape[0]));
    TRY(make_ones(r, &ones, TDM_U8, 1));
    TRY(fill_operand(r, offsets, (double)origin));

    /* A gather from an axis of ones checks each coordinate, and reports a bad one as it is. */
    for (int axis = 0; axis < whole.rank; axis++) {
        tdm_operand coordinates = part_of(at, 1, axis, 1);
        coordinates.rank = 1;
        ones.shape[0] = whole.shape[axis];
        TRY(gather_operand(r, &exists, &ones, 0, &coordinates));
        TRY(COMPUTE(r, "a >= 0 && b ? a + c * d : -1", *offsets, *offsets, exists, coordinates,
                    immediate((double)whole.strides[axis])));
    }
    return TDM_OK;
}

static tdm_status lookup(request *r, const tdm_operand *out, tdm_operand in, const tdm_operand *at)
{
    TRY(check_same_type("in", &in, "out", out));
    TRY(check_coordinates(at, &in, "out", out));
    tdm_operand offsets;
    TRY(make_offsets(r, &offsets, &in, *at));
    return gather_operand(r, out, &in, 0, &offsets);
}

tdm_status tdm_lookup(tdm_tensor out, tdm_tensor in, tdm_tensor at)
{
    request r = {.function = __func__};
    tdm_operand list = take_output(&r, "out", &out);
    tdm_operand table = take_input(&r, "in", &in);
    tdm_operand coordinates = take_input(&r, "at", &at);
    if (r.status == TDM_OK)
        r.status = lookup(&r, &list, table, &coordinates);
    return finish(&r);
}

static tdm_status add_at(request *r, tdm_operand out, double alpha, const tdm_operand *in,
                         const tdm_operand *at)
{
    TRY(check_real("out", &out));
    TRY(check_same_type("in", in, "out", &out));
    TRY(check_coordinates(at, &out, "in", in));
    tdm_operand offsets;
    TRY(make_offsets(r, &offsets, &out, *at));
    return scatter_add_operand(r, &out, alpha, in, 0, &offsets);
}

tdm_status tdm_add_at(tdm_tensor out, double alpha, tdm_tensor in, tdm_tensor at)
{
    request r = {.function = __func__};
    tdm_operand table = take_output(&r, "out", &out);
    tdm_operand list = take_input(&r, "in", &in);
    tdm_operand coordinates = take_input(&r, "at", &at);
    if (r.status == TDM_OK)
        r.status = add_at(&r, table, alpha, &list, &coordinates);
    return finish(&r);
}
