/* Inputs come to the host only once a result is suspect, unless the call may overwrite them. A
 * formula's elements are judged one by one, and any other call as a whole. */
#include "plugins/finite/inquest.h"

#include <stdlib.h>

#include "backends/common/element.h"
#include "plugins/common/analysis.h"

static bool is_bad(const inquest *q, double value)
{
    return q->allows_infinities ? isnan(value) : !isfinite(value);
}

/* The first bad place from `start` on in a copy of the operand, or else its count. */
static int64_t find_bad(const inquest *q, const mirror *m, const void *data, int64_t start)
{
    if (is_integer_type(m->twin.type))
        return m->count;
    while (start < m->count && !is_bad(q, load_real(data, m->twin.type, start)))
        start++;
    return start;
}

static tdm_status fetch(inquest *q, int operand)
{
    mirror *m = &q->operands[operand];
    if (q->fetched[operand] || !is_read(q->call, operand))
        return TDM_OK;
    q->fetched[operand] = true;
    return mirror_fetch(m, q->backend, &m->host, &q->window);
}

static bool may_be_overwritten(const tdm_call *call, int operand)
{
    for (int i = 0; i < call->output_count; i++)
        if (stretches_meet(stretch_of(&call->operands[i]), stretch_of(&call->operands[operand])))
            return true;
    return false;
}

tdm_status inquest_begin(inquest *q, const tdm_call *call)
{
    q->call = call;
    tdm_status status = check_known(call);
    for (int i = 0; i < call->operand_count && status == TDM_OK; i++) {
        mirror_plan(&q->operands[i], &call->operands[i]);
        q->fetched[i] = false;
        if (i < call->output_count)
            status = mirror_prepare(&q->operands[i], &q->result, &q->window);
        if (status == TDM_OK && may_be_overwritten(call, i))
            status = fetch(q, i);
    }
    return status;
}

/* ---- Excuses ---- */

static bool is_fed_badly(const inquest *q)
{
    for (int i = 0; i < TDM_MAX_ATTRIBUTES; i++)
        if (is_bad(q, q->call->attributes[i]))
            return true;
    for (int i = 0; i < q->call->operand_count; i++) {
        const mirror *m = &q->operands[i];
        if (q->fetched[i] && find_bad(q, m, m->host.data, 0) < m->count)
            return true;
    }
    return false;
}

/* A step inherits from the inputs only through values that are themselves bad. So a branch that is
 * not taken excuses nothing, and nor does exp(-inf). */
typedef struct lineage {
    analysis analysis;
    const inquest *inquest;
    bool inherits[TDM_MAX_FORMULA_STEPS];
    bool has_inheriting_term;
} lineage;

static bool may_be_bad(const inquest *q, range r)
{
    return r.nan || (range_has_numbers(r) && (is_bad(q, r.low) || is_bad(q, r.high)));
}

static bool may_take(range condition, bool truth)
{
    if (truth)
        return condition.nan || condition.low != 0 || condition.high != 0;
    return condition.low <= 0 && condition.high >= 0;
}

/* A number that overflows as it takes the working type was no bad input. */
static bool may_start_bad(const inquest *q, const tdm_step *step)
{
    if (step->opcode != TDM_OP_INPUT)
        return step->opcode == TDM_OP_LITERAL && is_bad(q, step->real);
    const tdm_operand *in = &q->call->operands[q->call->output_count + step->integer];
    return !in->immediate || is_bad(q, in->value);
}

static void follow_step(analysis *a, int number)
{
    lineage *l = (lineage *)a;
    const tdm_program *program = a->call->program;
    const int32_t *arguments = program->steps[number].arguments;
    bool is_select = program->steps[number].opcode == TDM_OP_SELECT;

    bool inherits = may_start_bad(l->inquest, &program->steps[number]) ||
                    (number == program->reduction && l->has_inheriting_term);
    for (int i = is_select; i < 3 && arguments[i] >= 0; i++)
        if (!is_select || may_take(a->ranges[arguments[0]], i == 1))
            inherits |= l->inherits[arguments[i]];
    l->inherits[number] = inherits && may_be_bad(l->inquest, a->ranges[number]);
    if (program->reduction >= 0 && number == program->steps[program->reduction].arguments[0])
        l->has_inheriting_term |= l->inherits[number];
}

/* The first place of an output that is bad and inherits nothing, or else its count. */
static int64_t find_newborn(inquest *q, int output, int64_t place)
{
    mirror *operands[MAX_OPERANDS];
    for (int i = 0; i < q->call->operand_count; i++)
        operands[i] = &q->operands[i];
    lineage l = {{.call = q->call, .operands = operands, .note_step = follow_step}, .inquest = q};
    analysis_begin(&l.analysis);

    const mirror *out = operands[output];
    for (; place < out->count; place = find_bad(q, out, q->result.data, place + 1)) {
        l.has_inheriting_term = false;
        if (!l.inherits[analyse(&l.analysis, output, place)])
            break;
    }
    return place;
}

/* ---- Results ---- */

static void locate(const inquest *q, const mirror *m, int64_t place, finding *f)
{
    mirror_position(m, place, f->position);
    f->address = address_in(&m->source, f->position);
    f->value = load_real(q->result.data, m->twin.type, place);
}

/* Leaves the values in `result`. */
static tdm_status scan(inquest *q, const mirror *m, int64_t *place)
{
    *place = m->count;
    if (is_integer_type(m->twin.type))
        return TDM_OK;
    tdm_status status = mirror_fetch(m, q->backend, &q->result, &q->window);
    if (status == TDM_OK)
        *place = find_bad(q, m, q->result.data, 0);
    return status;
}

tdm_status inquest_examine(inquest *q, int output, finding *f)
{
    const mirror *out = &q->operands[output];
    int64_t first = 0;
    *f = (finding){.output = output};
    tdm_status status = scan(q, out, &first);
    for (int i = 0; first < out->count && i < q->call->operand_count && status == TDM_OK; i++)
        status = fetch(q, i);
    if (status != TDM_OK || first == out->count)
        return status;

    int64_t newborn = first; /* as it must be, if the work is in integers */
    if (!q->call->program)
        newborn = is_fed_badly(q) ? out->count : first;
    else if (q->call->working_type != TDM_I64)
        newborn = find_newborn(q, output, first);
    f->is_newborn = newborn < out->count;
    locate(q, out, f->is_newborn ? newborn : first, f);
    return TDM_OK;
}

tdm_status inquest_search(inquest *q, const tdm_operand *values, finding *f)
{
    mirror m;
    int64_t place = 0;
    *f = (finding){0};
    mirror_plan(&m, values);
    tdm_status status = scan(q, &m, &place);
    if (place < m.count)
        locate(q, &m, place, f);
    return status;
}

void inquest_free(inquest *q)
{
    for (int i = 0; i < MAX_OPERANDS; i++)
        free(q->operands[i].host.data);
    free(q->result.data);
    free(q->window.data);
}
