/* TDM_DEVIATIONS, as one reduction. */
#include "backends/cuda/cuda.h"

enum { SUMS, SQUARES, IN, CENTRES, OPERANDS };

/* A reduction wants operands of one rank, with the kept axis first. */
static tdm_operand channels_first(const tdm_operand *x)
{
    const int64_t *shape = x->shape, *strides = x->strides;
    if (x->rank == 1)
        return (tdm_operand){x->data, x->type, 3, {shape[0], 1, 1}, .strides = {strides[0]}};
    return (tdm_operand){x->data,
                         x->type,
                         3,
                         {shape[1], shape[0], shape[2]},
                         .strides = {strides[1], strides[0], strides[2]}};
}

tdm_status cuda_deviations(cuda_device *device, const tdm_call *call)
{
    tdm_operand x[OPERANDS];
    for (int i = 0; i < OPERANDS; i++)
        x[i] = channels_first(&call->operands[i]);

    launch_plan plan;
    plan_begin(&plan, x, OPERANDS, IN);
    const reduction_kernel kernel = {plan_reduction_axes(&plan, x[IN].shape, 3, 2),
                                     pack_width(x[IN].type), REDUCTION_UNROLL,
                                     1U << IN | 1U << CENTRES, TDM_F64};
    plan_reduction(&plan, &kernel, device->processors);
    return cuda_launch(device, cuda_deviations_kernel(x[IN].type, kernel.by_columns), &plan, NULL);
}
