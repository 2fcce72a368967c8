#include "plugins/common/analysis.h"

#include "backends/common/element.h"

static const mirror *input_of(const analysis *a, const tdm_step *step)
{
    return a->operands[a->call->output_count + step->integer];
}

static range load_input(const analysis *a, const mirror *in)
{
    tdm_dtype working_type = a->call->working_type;
    if (in->twin.immediate)
        return range_of(in->twin.value, working_type);

    int64_t place = mirror_place(in, a->position);
    if (in->twin.type == TDM_I64)
        return range_of(load_integer(in->host.data, TDM_I64, place), working_type);
    return range_of(load_real(in->host.data, in->twin.type, place), working_type);
}

static range evaluate(const analysis *a, const tdm_step *step)
{
    if (step->opcode == TDM_OP_INPUT)
        return load_input(a, input_of(a, step));
    if (step->opcode == TDM_OP_LITERAL)
        return range_of(step->real, a->call->working_type);

    const range *arguments[3];
    for (int i = 0; i < 3; i++)
        arguments[i] = step->arguments[i] < 0 ? NULL : &a->ranges[step->arguments[i]];
    return range_apply(step->opcode, arguments, a->call->working_type);
}

static void set_range(analysis *a, int step, range found)
{
    a->ranges[step] = found;
    if (a->note_step)
        a->note_step(a, step);
}

void analysis_begin(analysis *a)
{
    const tdm_program *program = a->call->program;
    for (int i = 0; i < program->step_count; i++) {
        const tdm_step *step = &program->steps[i];
        bool varies = i == program->reduction;
        if (step->opcode == TDM_OP_INPUT)
            varies = !input_of(a, step)->twin.immediate && input_of(a, step)->count != 1;
        for (int j = 0; j < 3; j++)
            varies |= step->arguments[j] >= 0 && a->varies[step->arguments[j]];

        a->varies[i] = varies;
        if (!varies)
            set_range(a, i, evaluate(a, step));
    }
}

static void run_steps(analysis *a, int first, int end)
{
    for (int i = first; i < end; i++)
        if (a->varies[i])
            set_range(a, i, evaluate(a, &a->call->program->steps[i]));
}

/* Adds the terms along `axis` and the axes after it. */
static void add_terms(analysis *a, range_reduction *r, int axis)
{
    const tdm_program *program = a->call->program;
    if (axis == a->call->rank) {
        run_steps(a, 0, program->reduction);
        reduction_add(r, a->ranges[program->steps[program->reduction].arguments[0]]);
        return;
    }
    for (a->position[axis] = 0; a->position[axis] < a->call->domain[axis]; a->position[axis]++)
        add_terms(a, r, axis + 1);
    a->position[axis] = 0;
}

int analyse(analysis *a, int output, int64_t place)
{
    const tdm_program *program = a->call->program;
    mirror_position(a->operands[output], place, a->position);
    if (program->reduction >= 0) {
        range_reduction r = reduction_begin(program->steps[program->reduction].opcode);
        add_terms(a, &r, a->call->rank - a->call->reduced_rank);
        set_range(a, program->reduction, reduction_result(&r, a->call->working_type));
    }
    run_steps(a, program->reduction + 1, program->step_count);
    return program->results[output];
}
