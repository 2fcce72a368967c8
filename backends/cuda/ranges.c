/* TDM_IOTA and TDM_SUM_RANGES. */
#include "backends/cuda/index.h"

tdm_status cuda_iota(cuda_device *device, const tdm_call *call)
{
    const tdm_operand *out = &call->operands[0];
    return cuda_launch_grid(device, cuda_iota_kernel(out->type), linear_grid(out->shape[0]),
                            &out->data, &out->shape[0]);
}

/* The ranges are on the device, so this guesses that they share the axis out between them. A team
 * pays where their terms are neighbours, or where a thread to each would leave the GPU idle. */
static int range_team(const tdm_operand *out, const tdm_operand *in, int64_t results)
{
    enum { TERMS_PER_THREAD = 4, THREADS_TO_FILL = 1 << 17 };
    int64_t team = power_of_two_above(in->shape[0] / out->shape[0] / TERMS_PER_THREAD);
    if (fastest_axis(in) != 0)
        team = smaller(team, power_of_two_above(THREADS_TO_FILL / results));
    return (int)smaller(team, BLOCK_THREADS);
}

tdm_status cuda_sum_ranges(cuda_device *device, const tdm_call *call)
{
    tdm_operand operands[OPERAND_COUNT + 1];
    indexing by = take_indexed_axis(device, call, IN, operands);
    operands[OPERAND_COUNT] = call->operands[OPERAND_COUNT];
    const tdm_operand *out = &operands[OUT];
    for (int k = INDICES; k <= OPERAND_COUNT; k++)
        for (int axis = 1; axis < out->rank; axis++)
            operands[k].strides[axis] = 0;

    launch_plan plan;
    plan_begin(&plan, operands, OPERAND_COUNT + 1, OUT);
    plan_axes(&plan, out->shape, 0, first_axes(out->rank));
    int64_t results = plan.arguments.shape.positions;
    int team = range_team(out, &call->operands[IN], results);
    int teams = BLOCK_THREADS / team;
    plan.grid = (launch_grid){{divide_up(results, teams), 1}, {team, teams}};
    return cuda_launch(device, cuda_sum_ranges_kernel(out->type), &plan, &by);
}
