/* Finds the elements that differ and weighs each against its tolerance. Equal elements cost only a
 * memcmp(), so tolerances are worked out just where they are needed. */
#include "plugins/crosscheck/compare.h"

#include <string.h>

#include "backends/common/element.h"
#include "plugins/common/precision.h"

enum { SKIP_LENGTH = 16 }; /* elements that one memcmp() may clear */

static double share_of(const difference *d)
{
    if (d->tolerance == INFINITY)
        return 0;
    return d->tolerance > 0 ? d->error / d->tolerance : INFINITY;
}

void weigh(verdict *v, const difference *d)
{
    double share = share_of(d);
    v->bad_count += share > 1;
    if (share > v->share || (share == v->share && d->error > v->worst.error)) {
        v->share = share;
        v->worst = *d;
    }
}

/* Fills in `d` for its output and place, and returns whether the values differ. */
static bool find_difference(const outcome *o, tdm_dtype type, difference *d)
{
    d->first = load_real(o->first.data, type, d->place);
    d->second = load_real(o->second.data, type, d->place);
    if (isnan(d->first) || isnan(d->second)) {
        d->error = INFINITY;
        return !isnan(d->first) || !isnan(d->second);
    }

    d->error = distance(d->first, d->second, precision_of(type).greatest);
    if (type == TDM_I64)
        return load_integer(o->first.data, type, d->place) !=
               load_integer(o->second.data, type, d->place);
    return d->first != d->second || !signbit(d->first) != !signbit(d->second);
}

static void judge_output(const trial *t, int output, tolerance_rule *rule, void *state, verdict *v)
{
    const mirror *m = t->operands[output];
    const outcome *o = &t->outcomes[output];
    size_t size = tdm_dtype_size(m->twin.type);

    /* A program may truncate an inexact value. Elsewhere integers are equal. */
    bool exact = !rule || (is_integer_type(m->twin.type) && !t->call->program);

    for (int64_t start = 0; start < m->count; start += SKIP_LENGTH) {
        int64_t end = m->count - start < SKIP_LENGTH ? m->count : start + SKIP_LENGTH;
        if (memcmp((char *)o->first.data + start * size, (char *)o->second.data + start * size,
                   (end - start) * size) == 0)
            continue;
        for (difference d = {.output = output, .place = start}; d.place < end; d.place++) {
            if (find_difference(o, m->twin.type, &d)) {
                d.tolerance = exact ? 0 : rule(state, &d);
                weigh(v, &d);
            }
        }
    }
}

verdict judge(const trial *t, tolerance_rule *rule, void *state)
{
    verdict v = {0};
    for (int output = 0; output < t->call->output_count; output++)
        judge_output(t, output, rule, state, &v);
    return v;
}

double result_size(const trial *t, const difference *d)
{
    double size = fabs(d->first) < fabs(d->second) ? fabs(d->first) : fabs(d->second);
    double greatest = precision_of(t->operands[d->output]->twin.type).greatest;
    return size < greatest ? size : greatest;
}

double attribute_size(const trial *t)
{
    double size = t->info->attributes[0] ? 0 : 1;
    for (int i = 0; t->info->attributes[i]; i++)
        size = fmax(size, fabs(t->call->attributes[i]));
    return size;
}

int terms_axis(const trial *t)
{
    int axis = t->info->terms_axis;
    return axis < 0 ? axis + t->call->operands[t->info->terms_operand].rank : axis;
}

bool holds_terms(const trial *t, int axis)
{
    return t->info->terms_axes ? t->info->terms_axes >> axis & 1 : axis == terms_axis(t);
}

int64_t term_count(const trial *t)
{
    const tdm_operand *x = &t->call->operands[t->info->terms_operand];
    int64_t count = 1;
    for (int axis = 0; axis < x->rank; axis++)
        count *= holds_terms(t, axis) ? x->shape[axis] : 1;
    return count;
}

static bool outputs_are_identical(const trial *t)
{
    for (int i = 0; i < t->call->output_count; i++) {
        size_t bytes = t->operands[i]->bytes;
        if (bytes > 0 && memcmp(t->outcomes[i].first.data, t->outcomes[i].second.data, bytes) != 0)
            return false;
    }
    return true;
}

tdm_status compare(trial *t, verdict *v)
{
    *v = t->is_widened ? compare_digits(t) : (verdict){0};
    if (t->is_widened || outputs_are_identical(t))
        return TDM_OK;

    switch (t->info->comparison) {
    case TDM_COMPARE_EXACT: *v = judge(t, NULL, NULL); return TDM_OK;
    case TDM_COMPARE_PROGRAM: *v = compare_program(t); return TDM_OK;
    case TDM_COMPARE_SUM: return compare_sum(t, v);
    case TDM_COMPARE_RESIDUAL: return compare_residual(t, v);
    case TDM_COMPARE_LOGARITHM:
    case TDM_COMPARE_EXPONENTIAL: *v = compare_exponential(t); return TDM_OK;
    case TDM_COMPARE_MOMENTS: *v = compare_moments(t); return TDM_OK;
    case TDM_COMPARE_ROUNDED: *v = compare_rounded(t); return TDM_OK;
    }
    return tdm_fail(TDM_ERR_UNSUPPORTED, "comparison %d is unknown", (int)t->info->comparison);
}
