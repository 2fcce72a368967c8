/* Planning a program for one call: which steps are uniform, and where the others leave values. */
#include "backends/cpu/map.h"

#include <string.h>

enum { LEAST_CAPACITY = 64 };

/* Shorter rows are better packed, several to a tile. */
enum { LONG_ROW = 2048 };

/* Fewer elements are likely to be in a cache. */
enum { LEAST_PREFETCHED = 1 << 14 };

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

static bool takes_factors(tdm_opcode opcode)
{
    return opcode == TDM_OP_ADD || opcode == TDM_OP_SUBTRACT || opcode == TDM_OP_MULTIPLY ||
           opcode == TDM_OP_DIVIDE;
}

static tdm_status trace_uses(map_plan *plan)
{
    const tdm_program *program = plan->call->program;

    for (int at = 0; at < program->step_count; at++) {
        const tdm_step *step = &program->steps[at];
        if (step->opcode > TDM_OP_NORM)
            return tdm_fail(TDM_ERR_UNSUPPORTED, "the cpu back end lacks opcode %d",
                            (int)step->opcode);

        bool reduces = at == program->reduction;
        bool uniform =
            step->opcode == TDM_OP_INPUT ? is_one_value(&plan->inputs[step->integer]) : !reduces;
        for (int i = 0; i < 3 && step->arguments[i] >= 0; i++) {
            map_step *argument = &plan->steps[step->arguments[i]];
            argument->last_use = (int16_t)at;
            argument->fleeting &= !reduces;
            argument->plain |= !takes_factors(step->opcode);
            uniform &= argument->uniform;
        }
        plan->steps[at] =
            (map_step){(int16_t)at, MAP_NONE, MAP_NONE, MAP_NONE, uniform, .fleeting = true};
        plan->cost += uniform ? 0 : cost_of(step->opcode);
    }

    for (int output = 0; output < program->output_count; output++)
        plan->steps[program->results[output]].fleeting = false;
    return TDM_OK;
}

static bool is_load(const map_plan *plan, int at)
{
    return plan->call->program->steps[at].opcode == TDM_OP_INPUT && !plan->steps[at].uniform;
}

static bool is_operation(const map_plan *plan, int at)
{
    const tdm_program *program = plan->call->program;
    return !plan->steps[at].uniform && !plan->steps[at].scaled &&
           program->steps[at].opcode != TDM_OP_INPUT && at != program->reduction;
}

/* Such products are a third of an optimizer's steps. */
static void find_scaled_inputs(map_plan *plan)
{
    const tdm_program *program = plan->call->program;
    for (int at = 0; at < program->step_count; at++) {
        map_step *product = &plan->steps[at];
        if (program->steps[at].opcode != TDM_OP_MULTIPLY || !product->fleeting || product->plain)
            continue;
        const int32_t *factors = program->steps[at].arguments;
        bool swapped = plan->steps[factors[0]].uniform;
        if (is_load(plan, factors[swapped]) && plan->steps[factors[!swapped]].uniform) {
            map_step *input = &plan->steps[factors[swapped]];
            input->last_use = (int16_t)larger(input->last_use, product->last_use);
            product->scaled = true;
            product->swapped = swapped;
        }
    }
}

static bool lies_ready(const map_plan *plan, const tdm_operand *x)
{
    return x->type == plan->kernels->type && x->strides[x->rank - 1] == 1;
}

/* Inputs are read in place, so a step may write straight to an output only if no later step needs
 * what was there. An output that is also an input is in the cache already, and is not streamed. */
static void plan_output(map_plan *plan, int output)
{
    const tdm_program *program = plan->call->program;
    const tdm_operand *out = &plan->call->operands[output];
    int result = program->results[output];
    map_step *step = &plan->steps[result];
    bool direct =
        is_operation(plan, result) && out->type == plan->kernels->type && step->output == MAP_NONE;
    bool streams = cpu_should_stream(out);

    for (int at = 0; at < program->step_count; at++) {
        if (!is_load(plan, at) || plan->inputs[program->steps[at].integer].data != out->data)
            continue;
        map_step *load = &plan->steps[at];
        load->copied = !load->fleeting;
        direct &= load->last_use <= result && !load->copied;
        streams = false;
    }

    direct &= !streams || step->last_use == result; /* what is streamed is slow to read back */
    plan->streams[output] = streams;
    plan->in_place &= direct && lies_ready(plan, out);
    if (direct)
        step->output = (int16_t)output;
}

static bool commutes(tdm_opcode opcode)
{
    return opcode == TDM_OP_ADD || opcode == TDM_OP_MULTIPLY || opcode == TDM_OP_EQUAL ||
           opcode == TDM_OP_NOT_EQUAL || opcode == TDM_OP_AND || opcode == TDM_OP_OR;
}

/* Lets an operation go on from the one before, and has a uniform argument come second. Returns
 * whether anything but the registers need hold the result of the one before. */
static bool chain(map_plan *plan, int at, int before)
{
    const tdm_step *step = &plan->call->program->steps[at];
    map_step *planned = &plan->steps[at];
    int x = step->arguments[0], y = step->arguments[1];
    planned->swapped =
        commutes(step->opcode) && x != before && (y == before || plan->steps[x].uniform);
    planned->chained = (planned->swapped ? y : x) == before;
    return !planned->chained || x == y || step->arguments[2] == before ||
           plan->steps[before].last_use != at;
}

/* Each input and result keeps its buffer, where a broadcast tile can stay. The rest take turns with
 * the strips. */
static void assign_memory(map_plan *plan, map_stage stage)
{
    int16_t vacant[TDM_MAX_FORMULA_STEPS];
    int vacancies = 0;

    for (int i = stage.first_operation; i < stage.end; i++) {
        int at = plan->schedule[i];
        const int32_t *arguments = plan->call->program->steps[at].arguments;
        for (int k = 0; k < 3 && arguments[k] >= 0; k++) {
            map_step *argument = &plan->steps[arguments[k]];
            if (argument->last_use == at && argument->fleeting && argument->buffer != MAP_NONE &&
                is_operation(plan, arguments[k])) {
                vacant[vacancies++] = argument->buffer;
                argument->last_use = MAP_NONE; /* in case it is an argument twice */
            }
        }

        map_step *step = &plan->steps[at];
        bool stored = i + 1 == stage.end || chain(plan, plan->schedule[i + 1], at);
        if (!step->fleeting)
            step->buffer = (int16_t)plan->buffer_count++;
        else if (stored)
            step->buffer = (int16_t)(vacancies ? vacant[--vacancies] : plan->strip_count++);
    }
}

static map_stage schedule_stage(map_plan *plan, int start, int first, int end)
{
    const tdm_step *steps = plan->call->program->steps;
    map_stage stage = {start, start, start};
    for (int at = first; at < end; at++) {
        if (is_load(plan, at)) {
            plan->schedule[stage.end++] = (int16_t)at;
            plan->steps[at].buffer = (int16_t)plan->buffer_count++;
            plan->in_place &= lies_ready(plan, &plan->inputs[steps[at].integer]);
        }
    }
    stage.first_operation = stage.end;
    for (int at = first; at < end; at++)
        if (is_operation(plan, at))
            plan->schedule[stage.end++] = (int16_t)at;
    return stage;
}

/* Two large inputs keep memory busy by themselves. A lone one does not, and the processor loses
 * track of many. The operations share out the fetching, to spread it evenly over the chain. */
static void plan_fetches(map_plan *plan, map_stage stage)
{
    const tdm_call *call = plan->call;
    double volume = cpu_volume(call->domain, 0, call->rank);
    if (volume < LEAST_PREFETCHED)
        return;

    int16_t large[TDM_MAX_FORMULA_STEPS];
    int count = 0;
    for (int i = stage.first; i < stage.first_operation; i++) {
        const tdm_operand *input = &plan->inputs[call->program->steps[plan->schedule[i]].integer];
        if (cpu_volume(input->shape, 0, input->rank) >= volume)
            large[count++] = plan->schedule[i];
    }

    int length = stage.end - stage.first_operation;
    if (count == 2 || length == 0)
        return;
    for (int i = 0; i < count; i++)
        plan->steps[plan->schedule[stage.first_operation + i * length / count]].fetched = large[i];
}

tdm_status map_analyse(const tdm_layer *self, const tdm_call *call, map_plan *plan)
{
    const tdm_program *program = call->program;
    plan->call = call;
    plan->kernels = cpu_kernels_for(self, call->working_type);
    plan->inputs = call->operands + call->output_count;
    plan->buffer_count = plan->strip_count = 0;
    plan->in_place =
        program->reduction < 0 && (call->rank == 1 || call->domain[call->rank - 1] >= LONG_ROW);
    plan->cost = call->output_count;

    tdm_status status = trace_uses(plan);
    if (status != TDM_OK)
        return status;
    find_scaled_inputs(plan);
    for (int output = 0; output < call->output_count; output++)
        plan_output(plan, output);
    plan->terms = schedule_stage(plan, 0, 0, program->reduction);
    plan->results =
        schedule_stage(plan, plan->terms.end, program->reduction + 1, program->step_count);
    assign_memory(plan, plan->terms);
    assign_memory(plan, plan->results);
    plan_fetches(plan, program->reduction < 0 ? plan->results : plan->terms);
    return TDM_OK;
}

int64_t map_capacity(const map_plan *plan, int64_t bytes)
{
    int64_t fitting = bytes / (larger(1, plan->buffer_count) * plan->kernels->size);
    return INT64_C(1) << (63 - __builtin_clzll(larger(LEAST_CAPACITY, fitting)));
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
                cpu_uniform_line(plan->uniforms + (int64_t)step->arguments[i] * CPU_LINE);
        const cpu_operation operation = {step->opcode, .out = value, .x = arguments[0],
                                         .y = arguments[1], .z = arguments[2]};
        kernels->operate(&operation, 1, 1);
    }
}

tdm_status map_prepare(tdm_layer *self, map_plan *plan, int parts, int64_t area, int extra_arrays)
{
    const tdm_program *program = plan->call->program;
    int64_t uniform_bytes = (int64_t)program->step_count * CPU_LINE;
    plan->area = area;
    plan->buffer_bytes = round_up(area * plan->kernels->size, CPU_LINE);
    int64_t bytes = uniform_bytes + (int64_t)plan->strip_count * CPU_STRIP_BYTES +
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
