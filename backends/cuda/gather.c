/* TDM_GATHER. */
#include "backends/cuda/index.h"

tdm_status cuda_gather(cuda_device *device, const tdm_call *call)
{
    tdm_operand operands[OPERAND_COUNT];
    indexing by = take_indexed_axis(device, call, IN, operands);
    const tdm_operand *out = &operands[OUT];

    launch_plan plan;
    plan_begin(&plan, operands, OPERAND_COUNT, OUT);
    plan_axes(&plan, out->shape, first_axes(out->rank), 0);
    plan_packs(&plan, pack_width(out->type), GATHER_UNROLL);
    return cuda_launch(device, cuda_gather_kernel(tdm_dtype_size(out->type)), &plan, &by);
}
