#include "core/tensor/geometry.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

bool countable(int rank, const int64_t *shape)
{
    int64_t count = 1;
    for (int i = 0; i < rank; i++)
        if (shape[i] < 0 || (shape[i] > 0 && __builtin_mul_overflow(count, shape[i], &count)))
            return false;
    return true;
}

int64_t product(int rank, const int64_t *shape)
{
    int64_t count = 1;
    for (int i = 0; i < rank; i++)
        count *= shape[i];
    return count;
}

bool lies_within(const tdm_tensor *t, int64_t bytes)
{
    int64_t size = size_of(t->type);
    if (size == 0 || t->rank < 0 || t->rank > TDM_MAX_RANK)
        return false;

    for (int i = 0; i < t->rank; i++)
        if (t->shape[i] <= 0)
            return countable(t->rank, t->shape);

    int64_t count = 1, first = t->offset, last = t->offset;
    for (int i = 0; i < t->rank; i++) {
        int64_t reach = 0;
        if (__builtin_mul_overflow(count, t->shape[i], &count) ||
            __builtin_mul_overflow(t->strides[i], t->shape[i] - 1, &reach) ||
            (reach < 0 ? __builtin_add_overflow(first, reach, &first)
                       : __builtin_add_overflow(last, reach, &last)))
            return false;
    }
    return first >= 0 && last < bytes >> __builtin_ctzll(size);
}

tdm_operand operand_of(const tdm_tensor *t, void *storage_memory)
{
    tdm_operand x;
    clear_operand(&x, storage_memory, t->type, t->rank);
    bool empty = false;
    for (int i = 0; i < t->rank; i++) {
        x.shape[i] = t->shape[i];
        x.strides[i] = t->shape[i] == 1 ? 0 : t->strides[i];
        empty |= t->shape[i] == 0;
    }
    if (empty)
        memset(x.strides, 0, sizeof x.strides);
    else
        x.data = (char *)x.data + t->offset * size_of(t->type);
    return x;
}

tdm_operand immediate(double value)
{
    tdm_operand x;
    clear_operand(&x, NULL, TDM_F64, 0);
    x.value = value;
    x.immediate = true;
    return x;
}

int64_t count_of(const tdm_operand *x)
{
    return product(x->rank, x->shape);
}

void set_packed_strides(int rank, const int64_t *shape, int64_t *strides)
{
    int64_t stride = 1;
    for (int i = rank - 1; i >= 0; i--) {
        strides[i] = stride;
        stride *= shape[i] > 0 ? shape[i] : 1;
    }
}

bool is_packed(const tdm_operand *x)
{
    int64_t stride = 1;
    for (int i = x->rank - 1; i >= 0; i--) {
        if (x->shape[i] > 1 && x->strides[i] != stride)
            return false;
        stride *= x->shape[i] > 0 ? x->shape[i] : 1;
    }
    return true;
}

bool same_shape(const tdm_operand *x, const tdm_operand *y)
{
    return x->rank == y->rank && memcmp(x->shape, y->shape, x->rank * sizeof(int64_t)) == 0;
}

bool same_view(const tdm_operand *x, const tdm_operand *y)
{
    return x->data == y->data && x->type == y->type && same_shape(x, y) &&
           memcmp(x->strides, y->strides, x->rank * sizeof(int64_t)) == 0;
}

bool broadcasts_to(const tdm_operand *x, int rank, const int64_t *shape)
{
    for (int back = 1; back <= x->rank; back++) {
        int64_t extent = x->shape[x->rank - back];
        if (extent != 1 && (back > rank || extent != shape[rank - back]))
            return false;
    }
    return true;
}

void set_rank(tdm_operand *x, int rank)
{
    int added = rank - x->rank;
    if (added == 0)
        return;

    const tdm_operand old = *x;
    for (int i = 0; i < rank; i++) {
        x->shape[i] = i < added ? 1 : old.shape[i - added];
        x->strides[i] = i < added ? 0 : old.strides[i - added];
    }
    x->rank = rank;
}

void advance(tdm_operand *x, int axis, int64_t positions)
{
    if (x->strides[axis] != 0)
        x->data = (char *)x->data + positions * x->strides[axis] * size_of(x->type);
}

/* Restores what operand_of() promises. */
static tdm_operand settled(tdm_operand x)
{
    bool empty = count_of(&x) == 0;
    for (int i = 0; i < x.rank; i++)
        if (empty || x.shape[i] == 1)
            x.strides[i] = 0;
    return x;
}

tdm_operand part_of(tdm_operand x, int axis, int64_t start, int64_t count)
{
    if (count > 0)
        advance(&x, axis, start);
    x.shape[axis] = count;
    return settled(x);
}

tdm_operand reversed(tdm_operand x, int axis)
{
    advance(&x, axis, x.shape[axis] - 1);
    x.strides[axis] = -x.strides[axis];
    return x;
}

tdm_operand with_axes_swapped(tdm_operand x, int first, int second)
{
    tdm_operand swapped = x;
    swapped.shape[first] = x.shape[second];
    swapped.shape[second] = x.shape[first];
    swapped.strides[first] = x.strides[second];
    swapped.strides[second] = x.strides[first];
    return swapped;
}

tdm_operand split_axis(tdm_operand x, int axis, int64_t outer, int64_t inner)
{
    for (int i = x.rank++; i > axis; i--) {
        x.shape[i] = x.shape[i - 1];
        x.strides[i] = x.strides[i - 1];
    }
    x.shape[axis] = outer;
    x.strides[axis] *= inner;
    x.shape[axis + 1] = inner;
    return settled(x);
}

tdm_operand as_vector(tdm_operand x)
{
    int64_t count = count_of(&x);
    return (tdm_operand){x.data, x.type, 1, {count}, .strides = {count > 1}};
}

tdm_operand with_last_axis(tdm_operand x)
{
    x.shape[x.rank] = 1;
    x.strides[x.rank++] = 0;
    return x;
}

tdm_operand packed_in_order(tdm_operand x, const int *order)
{
    int64_t stride = 1;
    for (int i = x.rank - 1; i >= 0; i--) {
        x.strides[order[i]] = stride;
        stride *= x.shape[order[i]];
    }
    x.data = NULL;
    return settled(x);
}

tdm_operand laid_along(tdm_operand vector, int rank, int axis)
{
    tdm_operand laid = vector;
    laid.rank = rank;
    for (int i = 0; i < rank; i++) {
        laid.shape[i] = i == axis ? vector.shape[0] : 1;
        laid.strides[i] = i == axis ? vector.strides[0] : 0;
    }
    return laid;
}

tdm_operand flattened(tdm_operand x, int first, int64_t *origin)
{
    int64_t length = 1;
    *origin = 0;
    for (int i = first; i < x.rank; i++) {
        int64_t reach = x.strides[i] * (x.shape[i] - 1);
        length += llabs(reach);
        if (reach < 0) {
            *origin -= reach;
            x = reversed(x, i);
        }
    }
    x.shape[first] = product(x.rank - first, x.shape + first) == 0 ? 0 : length;
    x.strides[first] = 1;
    x.rank = first + 1;
    return settled(x);
}

int64_t rows_of(const tdm_operand *x)
{
    return x->shape[x->rank - 2];
}

int64_t cols_of(const tdm_operand *x)
{
    return x->shape[x->rank - 1];
}

tdm_operand transposed(tdm_operand x)
{
    return with_axes_swapped(x, x.rank - 2, x.rank - 1);
}

void collapse_repeats(tdm_operand *x, int first, int stop)
{
    for (int i = first; i < stop; i++)
        if (x->strides[i] == 0 && x->shape[i] > 1)
            x->shape[i] = 1;
}

shape_text numbers_text(int count, const int64_t *numbers)
{
    shape_text list = {"["};
    size_t used = 1;
    for (int i = 0; i < count; i++)
        used += tdm_format(list.text + used, sizeof list.text - used, "%s%" PRId64, i ? ", " : "",
                           numbers[i]);
    list.text[used] = ']';
    return list;
}

shape_text shape_of(const tdm_operand *x)
{
    return numbers_text(x->rank, x->shape);
}
