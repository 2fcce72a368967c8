/* Planning a program for one call: which steps are uniform, and where the others leave values. */
#include "backends/cpu/map.h"

#include <string.h>

enum { LEAST_CAPACITY = 64 };

static double cost_of(tdm_opcode opcode)
{
    if (opcode == TDM_OP_REMAINDER || opcode == TDM_OP_POW)
        return 64;
    if ((opcode >= TDM_OP_EXP && opcode <= TDM_OP_SIGMOID) || opcode == TDM_OP_LOGSUMEXP)
        return 16;
    return opcode == TDM_OP_DIVIDE || opcode == TDM_OP_SQRT ? 4 : 1;
}

/* An input with no elements is not uniform, since it must never be read. */
static bool is_one_value(const tdm_operand *input)
{
    if (input->immediate)
        return true;
    for (int axis = 0; axis < input->rank; axis++)
        if (input->strides[axis] != 0 || input->shape[axis] == 0)
            return false;
    return true;
}

static void trace_uses(map_plan *plan)
{
    const tdm_program *program = plan->call->program;

    for (int at = 0; at < program->step_count; at++) {
        const tdm_step *step = &program->steps[at];
        bool uniform = step->opcode == TDM_OP_INPUT ? is_one_value(&plan->inputs[step->integer])
                                                    : at != program->reduction;
        for (int i = 0; i < 3 && step->arguments[i] >= 0; i++) {
            plan->steps[step->arguments[i]].last_use = (int16_t)at;
            uniform = uniform && plan->steps[step->arguments[i]].uniform;
        }
        plan->steps[at] = (map_step){(int16_t)at, MAP_NONE, MAP_NONE, MAP_NONE, uniform, false};
        plan->cost += uniform ? 0 : cost_of(step->opcode);
    }

    for (int output = 0; output < program->output_count; output++)
        plan->steps[program->results[output]].last_use = TDM_MAX_FORMULA_STEPS;
}

static bool is_load(const map_plan *plan, int at)
{
    return plan->call->program->steps[at].opcode == TDM_OP_INPUT && !plan->steps[at].uniform;
}

static bool is_operation(const map_plan *plan, int at)
{
    const tdm_program *program = plan->call->program;
    return !plan->steps[at].uniform && !is_load(plan, at) && at != program->reduction;
}

/* Inputs are read in place, so a step may write straight to an output only if no later step needs
 * what was there. An output that is also an input is in the cache already, and is not streamed. */
static void plan_output(map_plan *plan, int output)
{
    const tdm_program *program = plan->call->program;
    const tdm_operand *out = &plan->call->operands[output];
    int result = program->results[output];
    bool direct = is_operation(plan, result) && out->type == plan->kernels->type;
    bool streams = cpu_should_stream(out);

    for (int at = 0; at < program->step_count; at++) {
        if (!is_load(plan, at) || plan->inputs[program->steps[at].integer].data != out->data)
            continue;
        streams = false;
        direct = direct && plan->steps[at].last_use <= result;
        plan->steps[at].copied = plan->steps[at].last_use == TDM_MAX_FORMULA_STEPS;
    }

    plan->streams[output] = streams;
    if (direct && !streams && plan->steps[result].output == MAP_NONE)
        plan->steps[result].output = (int16_t)output;
}

/* Each input keeps its buffer, where a broadcast tile can stay. Operations take turns. */
static void assign_buffers(map_plan *plan)
{
    const tdm_program *program = plan->call->program;
    int16_t vacant[TDM_MAX_FORMULA_STEPS];
    int vacancies = 0;

    for (int at = 0; at < program->step_count; at++)
        if (is_load(plan, at))
            plan->steps[at].buffer = (int16_t)plan->buffer_count++;

    for (int at = 0; at < program->step_count; at++) {
        if (!is_operation(plan, at))
            continue;
        const int32_t *arguments = program->steps[at].arguments;
        for (int i = 0; i < 3 && arguments[i] >= 0; i++) {
            map_step *argument = &plan->steps[arguments[i]];
            if (argument->last_use == at && is_operation(plan, arguments[i])) {
                vacant[vacancies++] = argument->buffer;
                argument->last_use = MAP_NONE; /* in case it is an argument twice */
            }
        }
        plan->steps[at].buffer = (int16_t)(vacancies ? vacant[--vacancies] : plan->buffer_count++);
    }
}

static map_stage schedule_stage(map_plan *plan, int start, int first, int end)
{
    map_stage stage = {start, start, start};
    for (int at = first; at < end; at++)
        if (is_load(plan, at))
            plan->schedule[stage.end++] = (int16_t)at;
    stage.first_operation = stage.end;
    for (int at = first; at < end; at++)
        if (is_operation(plan, at))
            plan->schedule[stage.end++] = (int16_t)at;
    return stage;
}

/* Memory would idle while a tile is computed, so the slowest steps each fetch one input's next. */
static void assign_prefetches(map_plan *plan, map_stage stage)
{
    const tdm_step *steps = plan->call->program->steps;

    for (int load = stage.first; load < stage.first_operation; load++) {
        int slowest = MAP_NONE;
        for (int i = stage.first_operation; i < stage.end; i++) {
            int at = plan->schedule[i];
            if (plan->steps[at].fetches == MAP_NONE &&
                (slowest == MAP_NONE || cost_of(steps[at].opcode) > cost_of(steps[slowest].opcode)))
                slowest = at;
        }
        if (slowest != MAP_NONE)
            plan->steps[slowest].fetches = plan->schedule[load];
    }
}

tdm_status map_analyse(const tdm_layer *self, const tdm_call *call, map_plan *plan)
{
    const tdm_program *program = call->program;
    for (int at = 0; at < program->step_count; at++)
        if (program->steps[at].opcode > TDM_OP_NORM)
            return tdm_fail(TDM_ERR_UNSUPPORTED, "the cpu back end lacks opcode %d",
                            (int)program->steps[at].opcode);

    plan->call = call;
    plan->kernels = cpu_kernels_for(self, call->working_type);
    plan->inputs = call->operands + call->output_count;
    plan->buffer_count = 0;
    plan->cost = call->output_count;

    trace_uses(plan);
    for (int output = 0; output < call->output_count; output++)
        plan_output(plan, output);
    assign_buffers(plan);
    plan->terms = schedule_stage(plan, 0, 0, program->reduction);
    plan->results =
        schedule_stage(plan, plan->terms.end, program->reduction + 1, program->step_count);
    assign_prefetches(plan, program->reduction < 0 ? plan->results : plan->terms);
    return TDM_OK;
}

int64_t map_capacity(const map_plan *plan, int64_t bytes)
{
    int64_t fitting = bytes / (greatest(1, plan->buffer_count) * plan->kernels->size);
    return INT64_C(1) << (63 - __builtin_clzll(greatest(LEAST_CAPACITY, fitting)));
}

static void compute_uniform(const map_plan *plan, const tdm_step *step, void *value)
{
    const cpu_kernels *kernels = plan->kernels;
    bool integral = kernels->type == TDM_I64;

    if (step->opcode == TDM_OP_LITERAL) {
        const void *literal = integral ? (const void *)&step->integer : &step->real;
        kernels->convert_from(value, literal, integral ? TDM_I64 : TDM_F64, 1);
    } else if (step->opcode == TDM_OP_INPUT) {
        const tdm_operand *input = &plan->inputs[step->integer];
        if (input->immediate && integral)
            memcpy(value, &(int64_t){(int64_t)input->value}, sizeof(int64_t));
        else
            kernels->convert_from(value, input->immediate ? &input->value : input->data,
                                  input->type, 1);
    } else {
        cpu_values arguments[3] = {0};
        for (int i = 0; i < 3 && step->arguments[i] >= 0; i++)
            arguments[i] =
                (cpu_values){plan->uniforms + (int64_t)step->arguments[i] * CPU_LINE, true};
        kernels->operate(&(cpu_operation){step->opcode, 1, value, arguments[0], arguments[1],
                                          arguments[2], NULL});
    }
}

tdm_status map_prepare(tdm_layer *self, map_plan *plan, int parts, int64_t area, int extra_arrays)
{
    const tdm_program *program = plan->call->program;
    int64_t uniform_bytes = (int64_t)program->step_count * CPU_LINE;
    plan->buffer_bytes = round_up(area * plan->kernels->size, CPU_LINE);
    int64_t bytes = uniform_bytes +
                    (plan->buffer_count + MAP_SPARE_BUFFERS + extra_arrays) * plan->buffer_bytes;

    tdm_status status = cpu_borrow_rooms(self, parts, bytes, &plan->rooms);
    if (status != TDM_OK)
        return status;

    plan->uniforms = plan->rooms.memory + bytes - uniform_bytes;
    for (int at = 0; at < program->step_count; at++) {
        if (plan->steps[at].uniform) {
            char *line = plan->uniforms + (int64_t)at * CPU_LINE;
            compute_uniform(plan, &program->steps[at], line);
            plan->kernels->spread(line, line);
        }
    }
    return TDM_OK;
}
