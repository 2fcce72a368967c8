/* TDM_MAP, which runs a program one element at a time.
 *
 * Float is computed in double and rounded after each step. Double has more than twice the digits,
 * so + - * / and sqrt come out with the bits that float arithmetic gives.
 */
#include "backends/reference/reference.h"

typedef union value {
    double real;     /* when working in float or double */
    int64_t integer; /* in int64 */
} value;

typedef struct machine {
    const tdm_call *call;
    int64_t position[TDM_MAX_RANK];
    value values[TDM_MAX_FORMULA_STEPS];
} machine;

static value from_real(tdm_dtype working_type, double real)
{
    if (working_type == TDM_I64)
        return (value){.integer = saturate(real, INT64_MIN, INT64_MAX)};
    return (value){.real = working_type == TDM_F32 ? (float)real : real};
}

static value from_integer(tdm_dtype working_type, int64_t integer)
{
    if (working_type == TDM_I64)
        return (value){.integer = integer};
    return (value){.real = working_type == TDM_F32 ? (float)integer : (double)integer};
}

static value load(const machine *m, const tdm_operand *in)
{
    tdm_dtype working_type = m->call->working_type;
    if (in->immediate)
        return from_real(working_type, in->value);

    int64_t at = offset_of(in, m->position);
    if (is_integer_type(in->type))
        return from_integer(working_type, load_integer(in->data, in->type, at));
    return from_real(working_type, load_real(in->data, in->type, at));
}

/* A call works in int64 only if all of its tensors hold integers. */
static void store(const machine *m, const tdm_operand *out, value x)
{
    int64_t at = offset_of(out, m->position);
    if (m->call->working_type == TDM_I64)
        store_integer(out->data, out->type, at, x.integer);
    else
        store_real(out->data, out->type, at, x.real);
}

static value apply(tdm_dtype working_type, tdm_opcode opcode, value x, value y, value z)
{
    if (working_type == TDM_I64)
        return (value){.integer = reference_integer_step(opcode, x.integer, y.integer, z.integer)};
    return from_real(working_type, reference_real_step(opcode, x.real, y.real, z.real));
}

static value argument(const machine *m, const tdm_step *step, int which)
{
    return step->arguments[which] < 0 ? (value){0} : m->values[step->arguments[which]];
}

static value evaluate(const machine *m, const tdm_step *step)
{
    const tdm_call *call = m->call;
    if (step->opcode == TDM_OP_INPUT)
        return load(m, &call->operands[call->output_count + step->integer]);
    if (step->opcode == TDM_OP_LITERAL && call->working_type == TDM_I64)
        return (value){.integer = step->integer};
    if (step->opcode == TDM_OP_LITERAL)
        return from_real(call->working_type, step->real);
    return apply(call->working_type, step->opcode, argument(m, step, 0), argument(m, step, 1),
                 argument(m, step, 2));
}

static void run_steps(machine *m, int first, int end)
{
    for (int i = first; i < end; i++)
        m->values[i] = evaluate(m, &m->call->program->steps[i]);
}

/* ---- Reductions, over the last axes of the domain ---- */

static bool has_terms(const machine *m)
{
    for (int axis = 0; axis < m->call->rank; axis++)
        if (m->call->domain[axis] == 0)
            return false;
    return true;
}

static bool next_term(machine *m)
{
    const tdm_call *call = m->call;
    return advance(m->position, call->domain, call->rank - call->reduced_rank, call->rank);
}

static value term(machine *m)
{
    const tdm_program *program = m->call->program;
    run_steps(m, 0, program->reduction);
    return argument(m, &program->steps[program->reduction], 0);
}

static value fold(machine *m, tdm_opcode opcode, double identity)
{
    tdm_dtype working_type = m->call->working_type;
    value result = from_real(working_type, identity);
    for (bool more = has_terms(m); more; more = next_term(m))
        result = apply(working_type, opcode, result, term(m), (value){0});
    return result;
}

static double real_sum(machine *m)
{
    running_sum sum = {0};
    for (bool more = has_terms(m); more; more = next_term(m))
        add_term(&sum, term(m).real);
    return total(sum);
}

static double log_sum_exp(machine *m)
{
    double greatest = fold(m, TDM_OP_MAXIMUM, -INFINITY).real;
    if (!isfinite(greatest))
        return greatest;

    running_sum sum = {0};
    do
        add_term(&sum, exp(term(m).real - greatest));
    while (next_term(m));
    return greatest + log(total(sum));
}

static double norm(machine *m)
{
    double greatest = 0;
    for (bool more = has_terms(m); more; more = next_term(m))
        greatest = reference_real_step(TDM_OP_MAXIMUM, greatest, fabs(term(m).real), 0);
    if (greatest == 0 || !isfinite(greatest))
        return greatest;

    running_sum sum = {0};
    do
        add_term(&sum, pow(term(m).real / greatest, 2));
    while (next_term(m));
    return greatest * sqrt(total(sum));
}

static value reduce(machine *m, tdm_opcode opcode)
{
    tdm_dtype working_type = m->call->working_type;
    switch (opcode) {
    case TDM_OP_MAX: return fold(m, TDM_OP_MAXIMUM, -INFINITY);
    case TDM_OP_MIN: return fold(m, TDM_OP_MINIMUM, INFINITY);
    case TDM_OP_LOGSUMEXP: return from_real(working_type, log_sum_exp(m));
    case TDM_OP_NORM: return from_real(working_type, norm(m));
    default:
        return working_type == TDM_I64 ? fold(m, TDM_OP_ADD, 0)
                                       : from_real(working_type, real_sum(m));
    }
}

tdm_status reference_map(tdm_layer *self, const tdm_call *call)
{
    (void)self;
    const tdm_program *program = call->program;
    for (int i = 0; i < program->step_count; i++)
        if (program->steps[i].opcode > TDM_OP_NORM)
            return tdm_fail(TDM_ERR_UNSUPPORTED, "the reference back end lacks opcode %d",
                            (int)program->steps[i].opcode);

    machine m = {.call = call};
    int reduction = program->reduction;
    do {
        if (reduction >= 0)
            m.values[reduction] = reduce(&m, program->steps[reduction].opcode);
        run_steps(&m, reduction + 1, program->step_count);
        for (int i = 0; i < call->output_count; i++)
            store(&m, &call->operands[i], m.values[program->results[i]]);
    } while (advance(m.position, call->domain, 0, call->rank - call->reduced_rank));
    return TDM_OK;
}
