/* TDM_CONVOLVE and its gradients. */
#include "backends/reference/window.h"

/* A term joins an element of each of the three. The output's gets the product of the other two. */
static void add_terms(running_sum *sums, const tdm_call *call, const int64_t *at)
{
    const convolution_parts x = parts_of_convolution(call);
    const tdm_operand *result = x.result, *image = x.image, *kernels = x.kernels;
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
    return reference_sum_terms(call, parts_of_convolution(call).result, add_terms, 1, 0);
}
