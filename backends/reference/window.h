/* What the primitives that slide a window share. Each visits every tap of every window once. */
#ifndef BACKENDS_REFERENCE_WINDOW_H
#define BACKENDS_REFERENCE_WINDOW_H

#include "backends/common/window.h"
#include "backends/reference/reference.h"

static inline double load_at(const tdm_operand *x, const int64_t *position)
{
    return load_real(x->data, x->type, offset_of(x, position));
}

static inline void store_at(const tdm_operand *x, const int64_t *position, double value)
{
    store_real(x->data, x->type, offset_of(x, position), value);
}

/* Sets the spatial axes of `element` to where a tap lies, and returns whether that is inside. */
static inline bool find_element(int64_t *element, const tdm_call *call, const tdm_operand *image,
                                const int64_t *tap, const int64_t *position)
{
    bool inside = true;
    for (int i = 0; i < SPATIAL_RANK; i++) {
        const tdm_window_axis *w = &call->window[i];
        element[SPACE + i] = position[i] * w->stride + tap[i] * w->dilation - w->padding;
        inside &= element[SPACE + i] >= 0 && element[SPACE + i] < image->shape[SPACE + i];
    }
    return inside;
}

/* ---- Sums, one for each element of an output of rank 5 ---- */

static inline int64_t place_in(const tdm_operand *x, const int64_t *position)
{
    int64_t place = 0;
    for (int axis = 0; axis < IMAGE_RANK; axis++)
        place = place * x->shape[axis] + position[axis];
    return place;
}

/* Adds the terms that come from position `at` of an operand. */
typedef void term_adder(running_sum *sums, const tdm_call *call, const int64_t *at);

/* out = alpha (the terms of every position of `source`) + beta out. */
tdm_status reference_sum_terms(const tdm_call *call, const tdm_operand *source, term_adder *add,
                               double alpha, double beta);

#endif
