/* Two elements meet where a sum of strides times bounded counts hits a target. That is a knapsack
 * problem, but views nest so regularly that a search from the largest stride soon ends. */
#include "core/tensor/overlap.h"

#include "core/tensor/geometry.h"

#include <stdlib.h>

enum { SEARCH_STEPS = 1 << 14 };

typedef struct term {
    int64_t stride; /* positive */
    int64_t most;   /* times that it can be taken */
} term;

typedef struct term_list {
    int count;
    term terms[2 * TDM_MAX_RANK + 1]; /* by falling stride */
} term_list;

static void add_term(term_list *list, term added)
{
    int at = list->count++;
    for (; at > 0 && list->terms[at - 1].stride < added.stride; at--)
        list->terms[at] = list->terms[at - 1];
    list->terms[at] = added;
}

/* The terms count in units of `unit` bytes, which divides the size of an element. */
static void add_axes(term_list *list, const tdm_operand *x, size_t unit)
{
    int64_t units = (int64_t)(tdm_dtype_size(x->type) / unit);
    for (int i = 0; i < x->rank; i++)
        if (x->strides[i] != 0)
            add_term(list, (term){llabs(x->strides[i]) * units, x->shape[i] - 1});
    if (units > 1)
        add_term(list, (term){1, units - 1});
}

/* Without this, two blocks of one matrix would be searched row by row. */
static void join_equal_strides(term_list *list)
{
    int kept = 0;
    for (int i = 0; i < list->count; i++) {
        if (kept > 0 && list->terms[kept - 1].stride == list->terms[i].stride)
            list->terms[kept - 1].most += list->terms[i].most;
        else
            list->terms[kept++] = list->terms[i];
    }
    list->count = kept;
}

static int64_t greatest_sum(const term *terms, int count)
{
    int64_t sum = 0;
    for (int i = 0; i < count; i++)
        sum += terms[i].stride * terms[i].most;
    return sum;
}

static int64_t common_divisor(int64_t a, int64_t b)
{
    return b == 0 ? a : common_divisor(b, a % b);
}

static bool can_sum_to(int64_t target, const term *terms, int count, int *steps_left)
{
    if (count == 0 || target <= 0)
        return target == 0;

    int64_t divisor = terms[0].stride;
    for (int i = 1; i < count; i++)
        divisor = common_divisor(divisor, terms[i].stride);
    if (target % divisor != 0)
        return false;

    int64_t rest = greatest_sum(terms + 1, count - 1);
    int64_t times = target / terms->stride < terms->most ? target / terms->stride : terms->most;
    for (; times >= 0 && target - times * terms->stride <= rest; times--)
        if (--*steps_left < 0 ||
            can_sum_to(target - times * terms->stride, terms + 1, count - 1, steps_left))
            return true;
    return false;
}

byte_range range_of(const tdm_operand *x)
{
    int64_t first = 0, last = 0;
    for (int i = 0; i < x->rank; i++) {
        int64_t reach = x->strides[i] * (x->shape[i] - 1);
        first += reach < 0 ? reach : 0;
        last += reach < 0 ? 0 : reach;
    }
    uintptr_t data = (uintptr_t)x->data;
    return (byte_range){data + first * size_of(x->type), data + (last + 1) * size_of(x->type)};
}

bool overlaps(const tdm_operand *x, const tdm_operand *y)
{
    if (x->immediate || y->immediate)
        return false;

    byte_range a = range_of(x);
    byte_range b = range_of(y);
    if (a.stop <= b.start || b.stop <= a.start || count_of(x) == 0 || count_of(y) == 0)
        return false;
    size_t size = tdm_dtype_size(x->type);
    if (size > tdm_dtype_size(y->type))
        size = tdm_dtype_size(y->type);

    /* Walk up from x's lowest element and down from y's highest, until they meet. */
    term_list list = {0};
    add_axes(&list, x, size);
    add_axes(&list, y, size);
    join_equal_strides(&list);
    int steps_left = SEARCH_STEPS;
    return can_sum_to((int64_t)((b.stop - a.start) / size) - 1, list.terms, list.count,
                      &steps_left);
}

bool overlaps_itself(const tdm_operand *x)
{
    if (is_packed(x) || count_of(x) == 0)
        return false;
    for (int i = 0; i < x->rank; i++)
        if (x->strides[i] == 0 && x->shape[i] > 1)
            return true;

    term_list axes = {0};
    add_axes(&axes, x, tdm_dtype_size(x->type));
    int steps_left = SEARCH_STEPS;

    /* Can one or more steps along an axis be undone by steps, either way, along the finer ones? */
    for (int first = 0; first < axes.count; first++) {
        term_list moves = axes;
        term *terms = moves.terms + first;
        int count = moves.count - first;
        int64_t target = greatest_sum(terms + 1, count - 1) - terms->stride;

        terms->most--;
        for (int i = 1; i < count; i++)
            terms[i].most *= 2;
        if (can_sum_to(target, terms, count, &steps_left))
            return true;
    }
    return false;
}
