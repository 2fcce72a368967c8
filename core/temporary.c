#include "core/temporary.h"

#include "core/check.h"
#include "core/formula/map.h"
#include "core/runtime/context.h"
#include "core/tensor/arrangement.h"
#include "core/tensor/geometry.h"
#include "core/tensor/overlap.h"

#include <string.h>

tdm_status allocate_temporary(request *r, tdm_operand *x)
{
    size_t bytes = 0;
    if (__builtin_mul_overflow(count_of(x), tdm_dtype_size(x->type), &bytes))
        return tdm_fail(TDM_ERR_MEMORY, "out of memory for a copy of shape %s", shape_of(x).text);
    return tdm_scratch(r->context->top, bytes, &x->data);
}

void end_temporary(request *r, const tdm_operand *x)
{
    block *b = detach_scratch(r->context, x->data);
    if (b)
        pool_give(&r->context->pool, b);
}

static tdm_status make_in_order(request *r, tdm_operand *made, const tdm_operand *model,
                                tdm_dtype type, const axis_list *order)
{
    tdm_operand shaped = {.type = type, .rank = model->rank};
    memcpy(shaped.shape, model->shape, sizeof shaped.shape);
    *made = packed_in_order(shaped, order->axes);
    return allocate_temporary(r, made);
}

tdm_status make_temporary(request *r, tdm_operand *made, const tdm_operand *model, tdm_dtype type)
{
    const axis_list order = axes_except(model->rank, -1);
    return make_in_order(r, made, model, type, &order);
}

tdm_status make_temporary_like(request *r, tdm_operand *made, const tdm_operand *model,
                               tdm_dtype type)
{
    axis_list order = axes_except(model->rank, -1);
    sort_axes(&order, model);
    return make_in_order(r, made, model, type, &order);
}

tdm_status make_vector(request *r, tdm_operand *made, tdm_dtype type, int64_t length)
{
    return make_temporary(r, made, &(tdm_operand){.rank = 1, .shape = {length}}, type);
}

tdm_status make_positions(request *r, tdm_operand *made, const tdm_operand *model, int axis)
{
    tdm_operand vector;
    TRY(make_vector(r, &vector, position_type(model->shape[axis]), model->shape[axis]));
    *made = laid_along(vector, model->rank, axis);
    return vector.shape[0] > 0 ? issue_simple(r, TDM_IOTA, 1, &vector, 0) : TDM_OK;
}

tdm_status make_ones(request *r, tdm_operand *made, tdm_dtype type, int64_t length)
{
    TRY(make_vector(r, made, type, 1));
    TRY(fill_operand(r, made, 1));
    made->shape[0] = length;
    return TDM_OK;
}

tdm_status replace_by_copy(request *r, tdm_operand *x, tdm_dtype type)
{
    const tdm_operand original = *x;
    TRY(make_temporary(r, x, &original, type));
    return copy_operand(r, x, &original);
}

/* Like replace_by_copy(), but what x only repeats is copied once, and repeated again. */
static tdm_status replace_by_small_copy(request *r, tdm_operand *x, tdm_dtype type)
{
    const tdm_operand original = *x;
    collapse_repeats(x, 0, x->rank);
    TRY(replace_by_copy(r, x, type));
    for (int i = 0; i < original.rank; i++)
        x->shape[i] = original.shape[i];
    return TDM_OK;
}

tdm_status keep_apart(request *r, tdm_operand *in, const tdm_operand *out)
{
    return overlaps(in, out) ? replace_by_small_copy(r, in, in->type) : TDM_OK;
}

tdm_status separate(request *r, tdm_operand *out, tdm_operand *in)
{
    if (count_of(out) < count_of(in) && overlaps(in, out))
        return make_temporary(r, out, out, out->type);
    return keep_apart(r, in, out);
}

tdm_status prepare_indices(request *r, const char *name, tdm_operand *x)
{
    TRY(check_integer(name, x));
    return x->type == TDM_U8 ? replace_by_small_copy(r, x, TDM_I32) : TDM_OK;
}
