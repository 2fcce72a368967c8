/* Each layout is a view of a packed parent, made with the public view functions. */
#include "tests/conformance/layout.h"

#include <string.h>

/* In elements, so a multiple of 256 bytes in every type. */
enum { GUARD = 256, ROW_ALIGNMENT = 16 };

const char *layout_name(layout how)
{
    static const char *const names[] = {
        [PACKED] = "packed",         [SHIFTED] = "shifted",   [PADDED] = "padded",
        [SLICED] = "sliced",         [STRIDED] = "strided",   [REVERSED] = "reversed",
        [TRANSPOSED] = "transposed", [PERMUTED] = "permuted", [ONE_ROW] = "one row",
        [ONE_COLUMN] = "one column",
    };
    return names[how];
}

static layout possible(const array *a, layout how)
{
    bool too_few_axes = a->rank < (how == TRANSPOSED ? 2 : 1);
    return a->count == 0 || too_few_axes ? PACKED : how;
}

static int64_t parent_extent(const array *a, layout how, int axis)
{
    int last = a->rank - 1;
    int64_t extent = a->shape[axis];
    switch (how) {
    case PADDED: return axis == last ? (extent / ROW_ALIGNMENT + 1) * ROW_ALIGNMENT : extent;
    case SLICED: return extent + (axis == last ? 3 : 1);
    case TRANSPOSED: return axis >= last - 1 ? a->shape[2 * last - 1 - axis] : extent;
    case PERMUTED: return a->shape[last - axis];
    case ONE_ROW: return axis == 0 ? 1 : extent;
    case ONE_COLUMN: return axis == last ? 1 : extent;
    default: return extent;
    }
}

int64_t room_for(const array *a, layout how)
{
    how = possible(a, how);
    int64_t span = how == STRIDED ? 2 : 1;
    for (int axis = 0; axis < a->rank; axis++)
        span *= parent_extent(a, how, axis);
    return GUARD + span + GUARD;
}

static tdm_tensor parent_in(tdm_tensor storage, const array *a, layout how)
{
    int64_t shift = how == SHIFTED;
    tdm_tensor run = tdm_slice(storage, 0, GUARD + shift, room_for(a, how) - GUARD + shift);
    if (how == STRIDED)
        run = tdm_windows(run, 0, 1, 2);

    int64_t shape[TDM_MAX_RANK] = {0};
    for (int axis = 0; axis < a->rank; axis++)
        shape[axis] = parent_extent(a, how, axis);
    return tdm_reshape(run, a->rank, shape);
}

tdm_tensor view_in(tdm_tensor storage, const array *a, layout how)
{
    how = possible(a, how);
    tdm_tensor view = parent_in(storage, a, how);

    int backwards[TDM_MAX_RANK] = {0};
    for (int axis = 0; axis < a->rank; axis++) {
        backwards[axis] = a->rank - 1 - axis;
        if (how == PADDED)
            view = tdm_slice(view, axis, 0, a->shape[axis]);
        if (how == SLICED)
            view = tdm_slice(view, axis, 1, 1 + a->shape[axis]);
        if (how == REVERSED)
            view = tdm_reverse(view, axis);
    }

    switch (how) {
    case TRANSPOSED: return tdm_transpose(view);
    case PERMUTED: return tdm_permute(view, a->rank, backwards);
    case ONE_ROW:
    case ONE_COLUMN: return tdm_broadcast(view, a->rank, a->shape);
    default: return view;
    }
}

/* The number of elements, from any multiple of it on, that lie side by side in storage. */
static int64_t run_length(const tdm_tensor *view)
{
    int64_t length = 1;
    for (int axis = view->rank - 1; axis >= 0; axis--) {
        if (view->shape[axis] != 1 && view->strides[axis] != length)
            break;
        length *= view->shape[axis];
    }
    return length;
}

static int64_t offset_of(const tdm_tensor *view, int64_t i)
{
    int64_t offset = view->offset;
    for (int axis = view->rank - 1; axis >= 0; axis--) {
        offset += i % view->shape[axis] * view->strides[axis];
        i /= view->shape[axis];
    }
    return offset;
}

void write_through(void *image, const tdm_tensor *view, const array *a)
{
    size_t size = tdm_dtype_size(a->type);
    for (int64_t i = 0, run = run_length(view); i < a->count; i += run)
        memcpy((char *)image + size * offset_of(view, i), (char *)a->data + size * i, size * run);
}

void read_through(array *a, const void *image, const tdm_tensor *view)
{
    size_t size = tdm_dtype_size(a->type);
    for (int64_t i = 0, run = run_length(view); i < a->count; i += run)
        memcpy((char *)a->data + size * i, (const char *)image + size * offset_of(view, i),
               size * run);
}
