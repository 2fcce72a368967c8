/* TDM_COMPARE_PROGRAM. For an element that differs, runs the program on ranges. Both results lie in
 * the last range if the back ends are right, so its width is the tolerance. */
#include "backends/common/element.h"
#include "plugins/crosscheck/compare.h"
#include "plugins/crosscheck/precision.h"
#include "plugins/crosscheck/range.h"

typedef struct analysis {
    const trial *trial;
    const tdm_call *call;
    int64_t position[TDM_MAX_RANK];
    range ranges[TDM_MAX_FORMULA_STEPS];
    bool varies[TDM_MAX_FORMULA_STEPS]; /* from one element to the next; the rest are run once */
} analysis;

static const mirror *input_of(const analysis *a, const tdm_step *step)
{
    return a->trial->operands[a->call->output_count + step->integer];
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

static void run_constant_steps(analysis *a)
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
            a->ranges[i] = evaluate(a, step);
    }
}

static void run_steps(analysis *a, int first, int end)
{
    for (int i = first; i < end; i++)
        if (a->varies[i])
            a->ranges[i] = evaluate(a, &a->call->program->steps[i]);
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

static void run_program(analysis *a)
{
    const tdm_program *program = a->call->program;
    if (program->reduction >= 0) {
        range_reduction r = reduction_begin(program->steps[program->reduction].opcode);
        add_terms(a, &r, a->call->rank - a->call->reduced_rank);
        a->ranges[program->reduction] = reduction_result(&r, a->call->working_type);
    }
    run_steps(a, program->reduction + 1, program->step_count);
}

static double stored_value(double value, tdm_dtype type)
{
    union {
        double f64;
        float f32;
        int64_t i64;
        int32_t i32;
        uint16_t narrow;
        uint8_t u8;
    } cell = {0};
    store_real(&cell, type, 0, value);
    return load_real(&cell, type, 0);
}

static range stored_range(range r, tdm_dtype type)
{
    range stored = RANGE_EMPTY;
    if (range_has_numbers(r)) {
        range_include(&stored, stored_value(r.low, type), TDM_F64);
        range_include(&stored, stored_value(r.high, type), TDM_F64);
    }
    if (r.nan)
        range_include(&stored, stored_value(NAN, type), TDM_F64);
    return stored;
}

static double program_tolerance(void *state, const difference *d)
{
    analysis *a = state;
    const mirror *out = a->trial->operands[d->output];
    mirror_position(out, d->place, a->position);
    run_program(a);

    range r = stored_range(a->ranges[a->call->program->results[d->output]], out->twin.type);
    if (isnan(d->first) || isnan(d->second))
        return r.nan && range_has_numbers(r) ? INFINITY : 0;
    if (!range_is_wide(r))
        return 0;
    return fmax(distance(r.low, r.high, precision_of(out->twin.type).greatest), DBL_TRUE_MIN);
}

verdict compare_program(const trial *t)
{
    if (t->call->working_type == TDM_I64)
        return judge(t, NULL, NULL);

    analysis a = {.trial = t, .call = t->call};
    run_constant_steps(&a);
    return judge(t, program_tolerance, &a);
}
