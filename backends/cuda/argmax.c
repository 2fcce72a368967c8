/* TDM_ARGMAX, as a reduction. */
#include "backends/cuda/cuda.h"

tdm_status cuda_argmax(cuda_device *device, const tdm_call *call)
{
    const tdm_operand *in = &call->operands[1];
    launch_plan plan;
    plan_begin(&plan, call->operands, 2, 1);
    bool by_columns = plan_plain_reduction(&plan, device->processors);
    return cuda_launch(device, cuda_argmax_kernel(in->type, by_columns), &plan,
                       &(searching){call->operands[0].type, (float)call->attributes[0]});
}
