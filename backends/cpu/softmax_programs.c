/* A softmax as three programs of TDM_MAP, for lines of any length and layout. */
#include "backends/cpu/softmax.h"

/* The inputs are `in`, the peaks and the sums. Only a logarithm takes the last of add_terms. */
/* clang-format off */
static const tdm_step find_greatest[] = {
    {TDM_OP_INPUT, {-1, -1, -1}, 0, 0}, {TDM_OP_MAX, {0, -1, -1}, 0, 0},
};
static const tdm_step add_terms[] = {
    {TDM_OP_INPUT, {-1, -1, -1}, 0, 0}, {TDM_OP_INPUT, {-1, -1, -1}, 1, 0},
    {TDM_OP_SUBTRACT, {0, 1, -1}, 0, 0}, {TDM_OP_EXP, {2, -1, -1}, 0, 0},
    {TDM_OP_SUM, {3, -1, -1}, 0, 0}, {TDM_OP_LOG, {4, -1, -1}, 0, 0},
};
static const tdm_step divide_terms[] = {
    {TDM_OP_INPUT, {-1, -1, -1}, 0, 0}, {TDM_OP_INPUT, {-1, -1, -1}, 1, 0},
    {TDM_OP_SUBTRACT, {0, 1, -1}, 0, 0}, {TDM_OP_EXP, {2, -1, -1}, 0, 0},
    {TDM_OP_INPUT, {-1, -1, -1}, 2, 0}, {TDM_OP_DIVIDE, {3, 4, -1}, 0, 0},
};
static const tdm_step subtract_both[] = {
    {TDM_OP_INPUT, {-1, -1, -1}, 0, 0}, {TDM_OP_INPUT, {-1, -1, -1}, 1, 0},
    {TDM_OP_SUBTRACT, {0, 1, -1}, 0, 0},
    {TDM_OP_INPUT, {-1, -1, -1}, 2, 0}, {TDM_OP_SUBTRACT, {2, 3, -1}, 0, 0},
};
/* clang-format on */

/* Runs `steps`, whose last is the result, over the shape of the first input. */
static tdm_status run_program(tdm_layer *self, const tdm_step *steps, int32_t step_count,
                              const tdm_operand *operands, int32_t operand_count)
{
    int32_t result = step_count - 1;
    int32_t reduction = result;
    while (reduction >= 0 && !tdm_describe_opcode(steps[reduction].opcode)->reduces)
        reduction--;
    tdm_program program = {
        .steps = steps,
        .results = &result,
        .step_count = step_count,
        .input_count = operand_count - 1,
        .output_count = 1,
        .reduction = reduction,
    };
    tdm_call call = {
        .output_count = 1,
        .operand_count = operand_count,
        .operands = operands,
        .program = &program,
        .working_type = operands[1].type,
        .rank = operands[1].rank,
        .reduced_rank = reduction >= 0,
    };
    for (int axis = 0; axis < call.rank; axis++)
        call.domain[axis] = operands[1].shape[axis];
    return cpu_map(self, &call);
}

/* Scratch for one value of each line, laid out in the order in which `in` lies in memory. */
static tdm_status reserve_per_line(tdm_layer *self, const tdm_operand *in, tdm_operand *values)
{
    int last = in->rank - 1;
    int fastest = cpu_fastest_axis(in, 0, last, CPU_NO_AXIS);
    *values = (tdm_operand){.type = in->type, .rank = in->rank};
    values->shape[last] = 1;

    int64_t count = in->shape[fastest];
    for (int axis = last - 1; axis >= 0; axis--) {
        values->shape[axis] = in->shape[axis];
        if (in->shape[axis] > 1)
            values->strides[axis] = axis == fastest ? 1 : count;
        count *= axis == fastest ? 1 : in->shape[axis];
    }
    return tdm_scratch(self, count * cpu_size_of(in->type), &values->data);
}

tdm_status softmax_by_programs(tdm_layer *self, const tdm_operand *out, const tdm_operand *in,
                               bool logarithm)
{
    tdm_operand peaks;
    tdm_operand sums;
    tdm_status status = reserve_per_line(self, in, &peaks);
    if (status == TDM_OK)
        status = reserve_per_line(self, in, &sums);
    if (status == TDM_OK)
        status = run_program(self, find_greatest, 2, (tdm_operand[]){peaks, *in}, 2);
    if (status == TDM_OK)
        status =
            run_program(self, add_terms, logarithm ? 6 : 5, (tdm_operand[]){sums, *in, peaks}, 3);
    if (status == TDM_OK)
        status = run_program(self, logarithm ? subtract_both : divide_terms, logarithm ? 5 : 6,
                             (tdm_operand[]){*out, *in, peaks, sums}, 4);
    return status;
}
