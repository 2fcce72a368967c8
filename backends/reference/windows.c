/* The primitives that slide a window. Each visits every tap of every window once. */
#include <stdlib.h>

#include "backends/common/window.h"
#include "backends/reference/reference.h"

static double load_at(const tdm_operand *x, const int64_t *position)
{
    return load_real(x->data, x->type, offset_of(x, position));
}

static void store_at(const tdm_operand *x, const int64_t *position, double value)
{
    store_real(x->data, x->type, offset_of(x, position), value);
}

static bool next_tap(const tdm_call *call, int64_t *tap)
{
    const tdm_window_axis *w = call->window;
    return advance(tap, (int64_t[]){w[0].taps, w[1].taps, w[2].taps}, 0, SPATIAL_RANK);
}

/* Sets the spatial axes of `element` to where a tap lies, and returns whether that is inside. */
static bool find_element(int64_t *element, const tdm_call *call, const tdm_operand *image,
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

static int64_t place_in(const tdm_operand *x, const int64_t *position)
{
    int64_t place = 0;
    for (int axis = 0; axis < IMAGE_RANK; axis++)
        place = place * x->shape[axis] + position[axis];
    return place;
}

static running_sum *begin_sums(const tdm_operand *out)
{
    size_t count = 1;
    for (int axis = 0; axis < IMAGE_RANK; axis++)
        count *= out->shape[axis];
    return calloc(count, sizeof(running_sum));
}

static tdm_status store_sums(const tdm_operand *out, double alpha, running_sum *sums, double beta)
{
    int64_t at[TDM_MAX_RANK] = {0};
    do {
        double result = alpha * total(sums[place_in(out, at)]);
        store_at(out, at, beta == 0 ? result : result + beta * load_at(out, at));
    } while (advance(at, out->shape, 0, IMAGE_RANK));
    free(sums);
    return TDM_OK;
}

/* ---- Patches ---- */

tdm_status reference_unfold(tdm_layer *self, const tdm_call *call)
{
    (void)self;
    const tdm_operand *patches = &call->operands[0], *in = &call->operands[1];
    int64_t at[TDM_MAX_RANK] = {0};
    do {
        int64_t element[TDM_MAX_RANK] = {at[BATCH], at[CHANNEL]};
        bool inside = find_element(element, call, in, at + SPACE, at + IMAGE_RANK);
        store_at(patches, at, inside ? load_at(in, element) : 0);
    } while (advance(at, patches->shape, 0, PATCHES_RANK));
    return TDM_OK;
}

tdm_status reference_fold(tdm_layer *self, const tdm_call *call)
{
    (void)self;
    const tdm_operand *out = &call->operands[0], *patches = &call->operands[1];
    running_sum *sums = begin_sums(out);
    if (!sums)
        return tdm_fail(TDM_ERR_MEMORY, "out of memory");

    int64_t at[TDM_MAX_RANK] = {0};
    do {
        int64_t element[TDM_MAX_RANK] = {at[BATCH], at[CHANNEL]};
        if (find_element(element, call, out, at + SPACE, at + IMAGE_RANK))
            add_term(&sums[place_in(out, element)], load_at(patches, at));
    } while (advance(at, patches->shape, 0, PATCHES_RANK));
    return store_sums(out, call->attributes[0], sums, call->attributes[1]);
}

/* ---- Pooling ---- */

typedef struct window_summary {
    running_sum sum;
    double greatest;
    int64_t leader;
} window_summary;

static window_summary summarize(const tdm_call *call, const tdm_operand *in, const int64_t *at)
{
    window_summary s = {.greatest = -INFINITY, .leader = -1};
    int64_t element[TDM_MAX_RANK] = {at[BATCH], at[CHANNEL]}, tap[SPATIAL_RANK] = {0}, number = 0;
    do {
        if (find_element(element, call, in, tap, at + SPACE)) {
            double value = load_at(in, element);
            add_term(&s.sum, value);
            if (s.leader < 0 || value > s.greatest || (isnan(value) && !isnan(s.greatest))) {
                s.greatest = value;
                s.leader = number;
            }
        }
        number++;
    } while (next_tap(call, tap));
    return s;
}

tdm_status reference_pool(tdm_layer *self, const tdm_call *call)
{
    (void)self;
    const tdm_operand *out = &call->operands[0];
    int64_t at[TDM_MAX_RANK] = {0};
    do {
        window_summary s = summarize(call, &call->operands[1], at);
        if (call->primitive == TDM_SUM_POOL)
            store_at(out, at, call->attributes[0] * total(s.sum));
        else
            store_at(out, at, out->type == TDM_I32 ? (double)s.leader : s.greatest);
    } while (advance(at, out->shape, 0, IMAGE_RANK));
    return TDM_OK;
}

tdm_status reference_unpool(tdm_layer *self, const tdm_call *call)
{
    (void)self;
    const tdm_operand *out = &call->operands[0], *gradient = &call->operands[1];
    const tdm_window_axis *w = call->window;
    running_sum *sums = begin_sums(out);
    if (!sums)
        return tdm_fail(TDM_ERR_MEMORY, "out of memory");

    int64_t at[TDM_MAX_RANK] = {0};
    do {
        int64_t leader = (int64_t)load_at(&call->operands[2], at);
        const int64_t tap[] = {leader / w[2].taps / w[1].taps, leader / w[2].taps % w[1].taps,
                               leader % w[2].taps};
        int64_t element[TDM_MAX_RANK] = {at[BATCH], at[CHANNEL]};
        if (leader >= 0 && find_element(element, call, out, tap, at + SPACE))
            add_term(&sums[place_in(out, element)], load_at(gradient, at));
    } while (advance(at, gradient->shape, 0, IMAGE_RANK));
    return store_sums(out, 1, sums, call->attributes[0]);
}

/* ---- Convolution ---- */

/* A term joins an element of each of the three. The output's gets the product of the other two. */
static void add_terms(running_sum *sums, const tdm_call *call, const tdm_operand *result,
                      const tdm_operand *image, const tdm_operand *kernels, const int64_t *at)
{
    int64_t group = at[CHANNEL] / (kernels->shape[0] / call->groups);
    int64_t weight[TDM_MAX_RANK] = {at[CHANNEL]};
    do {
        int64_t element[TDM_MAX_RANK] = {at[BATCH],
                                         group * kernels->shape[CHANNEL] + weight[CHANNEL]};
        bool inside = find_element(element, call, image, weight + SPACE, at + SPACE);
        if (call->primitive == TDM_CONVOLVE)
            add_term(&sums[place_in(result, at)],
                     (inside ? load_at(image, element) : 0) * load_at(kernels, weight));
        else if (call->primitive == TDM_CONVOLVE_KERNEL_GRADIENT)
            add_term(&sums[place_in(kernels, weight)],
                     (inside ? load_at(image, element) : 0) * load_at(result, at));
        else if (inside)
            add_term(&sums[place_in(image, element)],
                     load_at(result, at) * load_at(kernels, weight));
    } while (advance(weight, kernels->shape, CHANNEL, IMAGE_RANK));
}

tdm_status reference_convolve(tdm_layer *self, const tdm_call *call)
{
    (void)self;
    const convolution_parts parts = parts_of_convolution(call);
    running_sum *sums = begin_sums(&call->operands[0]);
    if (!sums)
        return tdm_fail(TDM_ERR_MEMORY, "out of memory");

    int64_t at[TDM_MAX_RANK] = {0};
    do
        add_terms(sums, call, parts.result, parts.image, parts.kernels, at);
    while (advance(at, parts.result->shape, 0, IMAGE_RANK));
    return store_sums(&call->operands[0], 1, sums, 0);
}
