/* TDM_UNIFORM, TDM_NORMAL, TDM_PERMUTATION and TDM_MASK. The generator stays on the device. */
#include "backends/cuda/cuda.h"

#include <math.h>

/* Walking the row-major positions as a second, leading view keeps the axes in the user's order. */
static tdm_status draw(cuda_device *device, const tdm_call *call, const void *kernel, int width,
                       drawing from)
{
    const tdm_operand *out = &call->operands[0];
    tdm_operand operands[2] = {*out, {.type = out->type, .rank = out->rank}};
    int64_t count = 1;
    for (int axis = out->rank - 1; axis >= 0; axis--) {
        operands[1].strides[axis] = count;
        count *= out->shape[axis];
    }

    const tdm_operand *rng = &call->operands[1];
    from.seed = rng->data;
    from.draw = from.seed + rng->strides[0];

    launch_plan plan;
    plan_begin(&plan, operands, 2, 1);
    plan_axes(&plan, out->shape, first_axes(out->rank), 0);
    plan_packs(&plan, width, call->primitive == TDM_PERMUTATION ? 1 : RANDOM_UNROLL);
    return cuda_launch(device, kernel, &plan, &from);
}

tdm_status cuda_uniform(cuda_device *device, const tdm_call *call)
{
    tdm_dtype type = call->operands[0].type;
    double low = call->attributes[0];
    double high = call->attributes[1];
    drawing from = {.offset = low, .scale = high - low, .ceiling = nextafter(high, low)};
    if (type == TDM_F32) {
        from.scale = (float)high - (float)low;
        from.ceiling = nextafterf((float)high, (float)low);
    }
    return draw(device, call, cuda_uniform_kernel(type), pack_width(type), from);
}

tdm_status cuda_normal(cuda_device *device, const tdm_call *call)
{
    tdm_dtype type = call->operands[0].type;
    drawing from = {
        .offset = call->attributes[0], .scale = call->attributes[1], .ceiling = INFINITY};
    return draw(device, call, cuda_normal_kernel(type), pack_width(type), from);
}

tdm_status cuda_mask(cuda_device *device, const tdm_call *call)
{
    drawing from = {.offset = call->attributes[0], .scale = call->attributes[1]};
    return draw(device, call, cuda_mask_kernel(call->operands[0].type), pack_width(TDM_F32), from);
}

tdm_status cuda_permutation(cuda_device *device, const tdm_call *call)
{
    return draw(device, call, cuda_permutation_kernel(call->operands[0].type), 1, (drawing){0});
}
