/* The position of the greatest value along an axis. */
#include "backends/cuda/device.h"

tdm_status cuda_argmax(cuda_device *device, const tdm_call *call)
{
    const tdm_operand *in = &call->operands[1];
    launch_plan plan;
    plan_begin(&plan, call->operands, 2, 1);
    bool by_columns = plan_reduction_axes(&plan, in->shape, in->rank, 1);
    plan_reduction(&plan, by_columns, pack_width(in->type), REDUCTION_UNROLL, device->processors);
    return cuda_launch(device, cuda_argmax_kernel(in->type, by_columns), &plan,
                       &call->operands[0].type);
}
