/* TDM_UNFOLD, TDM_FOLD, TDM_MAX_POOL, TDM_SUM_POOL and TDM_UNPOOL. */
#include "backends/reference/window.h"

#include <stdlib.h>

tdm_status reference_sum_terms(const tdm_call *call, const tdm_operand *source, term_adder *add,
                               double alpha, double beta)
{
    const tdm_operand *out = &call->operands[0];
    size_t count = 1;
    for (int axis = 0; axis < IMAGE_RANK; axis++)
        count *= out->shape[axis];
    running_sum *sums = calloc(count, sizeof *sums);
    if (!sums)
        return tdm_fail(TDM_ERR_MEMORY, "out of host memory");

    int64_t at[TDM_MAX_RANK] = {0};
    do
        add(sums, call, at);
    while (advance(at, source->shape, 0, source->rank));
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

static void add_tap(running_sum *sums, const tdm_call *call, const int64_t *at)
{
    const tdm_operand *out = &call->operands[0], *patches = &call->operands[1];
    int64_t element[TDM_MAX_RANK] = {at[BATCH], at[CHANNEL]};
    if (find_element(element, call, out, at + SPACE, at + IMAGE_RANK))
        add_term(&sums[place_in(out, element)], load_at(patches, at));
}

tdm_status reference_fold(tdm_layer *self, const tdm_call *call)
{
    (void)self;
    return reference_sum_terms(call, &call->operands[1], add_tap, call->attributes[0],
                               call->attributes[1]);
}

/* ---- Pooling ---- */

typedef struct window_summary {
    running_sum sum;
    double greatest;
    int64_t leader;
} window_summary;

static bool next_tap(const tdm_call *call, int64_t *tap)
{
    const tdm_window_axis *w = call->window;
    return advance(tap, (int64_t[]){w[0].taps, w[1].taps, w[2].taps}, 0, SPATIAL_RANK);
}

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

tdm_status reference_max_pool(tdm_layer *self, const tdm_call *call)
{
    (void)self;
    const tdm_operand *out = &call->operands[0];
    int64_t at[TDM_MAX_RANK] = {0};
    do {
        window_summary s = summarize(call, &call->operands[1], at);
        store_at(out, at, out->type == TDM_I32 ? (double)s.leader : s.greatest);
    } while (advance(at, out->shape, 0, IMAGE_RANK));
    return TDM_OK;
}

tdm_status reference_sum_pool(tdm_layer *self, const tdm_call *call)
{
    (void)self;
    const tdm_operand *out = &call->operands[0];
    int64_t at[TDM_MAX_RANK] = {0};
    do
        store_at(out, at, call->attributes[0] * total(summarize(call, &call->operands[1], at).sum));
    while (advance(at, out->shape, 0, IMAGE_RANK));
    return TDM_OK;
}

static void add_leading_tap(running_sum *sums, const tdm_call *call, const int64_t *at)
{
    const tdm_operand *out = &call->operands[0], *gradient = &call->operands[1];
    const tdm_window_axis *w = call->window;
    int64_t leader = (int64_t)load_at(&call->operands[2], at);
    const int64_t tap[] = {leader / w[2].taps / w[1].taps, leader / w[2].taps % w[1].taps,
                           leader % w[2].taps};
    int64_t element[TDM_MAX_RANK] = {at[BATCH], at[CHANNEL]};
    if (leader >= 0 && find_element(element, call, out, tap, at + SPACE))
        add_term(&sums[place_in(out, element)], load_at(gradient, at));
}

tdm_status reference_unpool(tdm_layer *self, const tdm_call *call)
{
    (void)self;
    return reference_sum_terms(call, &call->operands[1], add_leading_tap, 1, call->attributes[0]);
}
