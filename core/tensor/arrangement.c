#include "core/tensor/arrangement.h"

#include <stdlib.h>

axis_list axes_except(int rank, int left_out)
{
    axis_list list = {0};
    for (int axis = 0; axis < rank; axis++)
        if (axis != left_out)
            list.axes[list.count++] = axis;
    return list;
}

void sort_axes(axis_list *list, const tdm_operand *x)
{
    for (int i = 1; i < list->count; i++) {
        int axis = list->axes[i];
        int at = i;
        for (; at > 0 && llabs(x->strides[list->axes[at - 1]]) < llabs(x->strides[axis]); at--)
            list->axes[at] = list->axes[at - 1];
        list->axes[at] = axis;
    }
}

static int innermost(const axis_list *list)
{
    return list->axes[list->count - 1];
}

static bool can_merge(const arrangement *a, int outer, int inner)
{
    for (int i = 0; i < a->operand_count; i++) {
        const int64_t *strides = a->operands[i].strides;
        if (strides[outer] != strides[inner] * a->domain[inner])
            return false;
    }
    return true;
}

static void begin_axis(arrangement *a)
{
    a->extents[a->rank] = 1;
    a->sources[a->rank].count = 0;
    a->rank++;
}

int append_axes(arrangement *a, const axis_list *group)
{
    int first = a->rank;
    begin_axis(a);

    for (int i = 0; i < group->count; i++) {
        int axis = group->axes[i];
        if (a->domain[axis] == 1 && group->count > 1)
            continue;

        const axis_list *latest = &a->sources[a->rank - 1];
        if (latest->count > 0 && !can_merge(a, innermost(latest), axis))
            begin_axis(a);
        axis_list *sources = &a->sources[a->rank - 1];
        sources->axes[sources->count++] = axis;
        a->extents[a->rank - 1] *= a->domain[axis];
    }
    return a->rank - first;
}

static int64_t new_extent(const arrangement *a, const tdm_operand *x, int axis)
{
    const axis_list *sources = &a->sources[axis];
    if (sources->count == 1)
        return x->shape[sources->axes[0]];

    for (int i = 0; i < sources->count; i++)
        if (x->shape[sources->axes[i]] != 1)
            return a->extents[axis];
    return 1;
}

void apply_arrangement(const arrangement *a)
{
    for (int i = 0; i < a->operand_count; i++) {
        tdm_operand *x = &a->operands[i];
        const tdm_operand old = *x;

        x->rank = a->rank;
        for (int axis = 0; axis < a->rank; axis++) {
            const axis_list *sources = &a->sources[axis];
            x->shape[axis] = new_extent(a, &old, axis);
            x->strides[axis] = sources->count > 0 ? old.strides[innermost(sources)] : 0;
        }
    }
}

static void isolate_axis(tdm_operand *operands, int count, const tdm_operand *lead, int axis,
                         bool last)
{
    axis_list alone = {1, {axis}};
    axis_list others = axes_except(lead->rank, axis);
    sort_axes(&others, lead);

    arrangement a = {.operands = operands, .operand_count = count, .domain = lead->shape};
    append_axes(&a, last ? &others : &alone);
    append_axes(&a, last ? &alone : &others);
    apply_arrangement(&a);
}

void put_axis_last(tdm_operand *operands, int count, const tdm_operand *lead, int axis)
{
    isolate_axis(operands, count, lead, axis, true);
}

void put_axis_first(tdm_operand *operands, int count, const tdm_operand *lead, int axis)
{
    isolate_axis(operands, count, lead, axis, false);
}
