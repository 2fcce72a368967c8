/* Inputs come to the host only once a result is suspect, unless the call may overwrite them. A
 * formula's elements are judged one by one, and any other call as a whole. */
#include "plugins/finite/inquest.h"

#include <stdlib.h>

#include "backends/common/element.h"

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

/* What can reach one output of a formula as a value, and not only decide a condition. */
typedef struct sources {
    uint32_t inputs; /* a bit for each */
    bool has_bad_literal;
} sources;

static sources find_sources(const inquest *q, int output)
{
    const tdm_program *program = q->call->program;
    bool reaches[TDM_MAX_FORMULA_STEPS] = {false};
    reaches[program->results[output]] = true;

    sources found = {0};
    for (int i = program->step_count - 1; i >= 0; i--) {
        const tdm_step *step = &program->steps[i];
        bool gives_truth = step->opcode == TDM_OP_NOT ||
                           (step->opcode >= TDM_OP_LESS && step->opcode <= TDM_OP_OR);
        if (!reaches[i] || gives_truth)
            continue;
        if (step->opcode == TDM_OP_INPUT)
            found.inputs |= 1U << step->integer;
        if (step->opcode == TDM_OP_LITERAL)
            found.has_bad_literal |= is_bad(q, step->real);
        for (int j = step->opcode == TDM_OP_SELECT; j < 3 && step->arguments[j] >= 0; j++)
            reaches[step->arguments[j]] = true;
    }
    return found;
}

/* Looks at an input along `axis` and the axes after it. */
static bool has_bad_term(const inquest *q, const mirror *in, int64_t place, int axis)
{
    if (axis == in->twin.rank)
        return is_bad(q, load_real(in->host.data, in->twin.type, place));
    for (int64_t i = 0; i < in->twin.shape[axis]; i++)
        if (has_bad_term(q, in, place + i * in->twin.strides[axis], axis + 1))
            return true;
    return false;
}

static bool is_element_fed_badly(const inquest *q, sources s, const int64_t *position)
{
    const tdm_call *call = q->call;
    bool is_badly_fed = s.has_bad_literal;
    for (int i = 0; s.inputs >> i && !is_badly_fed; i++) {
        const mirror *in = &q->operands[call->output_count + i];
        if (!(s.inputs >> i & 1))
            continue;
        is_badly_fed = in->twin.immediate
                           ? is_bad(q, in->twin.value)
                           : in->count > 0 && has_bad_term(q, in, mirror_place(in, position),
                                                           call->rank - call->reduced_rank);
    }
    return is_badly_fed;
}

/* ---- Results ---- */

/* Starts at a place that is bad. */
static void find_unexcused(const inquest *q, int output, int64_t place, finding *f)
{
    const mirror *out = &q->operands[output];
    if (!q->call->program && is_fed_badly(q))
        return;

    const sources s = q->call->program ? find_sources(q, output) : (sources){0};
    for (; place < out->count; place = find_bad(q, out, q->result.data, place + 1)) {
        mirror_position(out, place, f->position);
        if (!is_element_fed_badly(q, s, f->position)) {
            f->output = output;
            f->value = load_real(q->result.data, out->twin.type, place);
            return;
        }
    }
}

static tdm_status examine(inquest *q, int output, finding *f)
{
    const mirror *out = &q->operands[output];
    if (is_integer_type(out->twin.type))
        return TDM_OK;
    tdm_status status = mirror_fetch(out, q->backend, &q->result, &q->window);
    int64_t place = status == TDM_OK ? find_bad(q, out, q->result.data, 0) : out->count;
    if (place == out->count)
        return status;

    for (int i = 0; i < q->call->operand_count && status == TDM_OK; i++)
        status = fetch(q, i);
    if (status == TDM_OK)
        find_unexcused(q, output, place, f);
    return status;
}

tdm_status inquest_end(inquest *q, finding *f)
{
    tdm_status status = TDM_OK;
    f->output = -1;
    for (int i = 0; i < q->call->output_count && f->output < 0 && status == TDM_OK; i++)
        status = examine(q, i, f);
    return status;
}

void inquest_free(inquest *q)
{
    for (int i = 0; i < MAX_OPERANDS; i++)
        free(q->operands[i].host.data);
    free(q->result.data);
    free(q->window.data);
}
