/* Compares a result with that of the same call in double. Rounding is then the very thing to be
 * measured, so the rule is plain: an element must keep half the digits of its type. One that is
 * smaller than the output's mean magnitude is judged at that size, since any product of mixed signs
 * has a few elements that cancel. */
#include "backends/common/element.h"
#include "plugins/common/precision.h"
#include "plugins/crosscheck/compare.h"

static double mean_magnitude(const void *data, tdm_dtype type, int64_t count)
{
    double mean = 0;
    for (int64_t i = 0; i < count; i++) {
        double magnitude = fabs(load_real(data, type, i));
        mean += magnitude < INFINITY ? magnitude / (double)count : 0;
    }
    return mean;
}

static void judge_digits(const trial *t, int output, verdict *v)
{
    const mirror *m = t->operands[output];
    const outcome *o = &t->outcomes[output];
    double least_size = fmax(mean_magnitude(o->second.data, m->remote_type, m->count),
                             precision_of(m->twin.type).least_normal);
    double allowed =
        sqrt(fmax(precision_of(m->twin.type).roundoff, precision_of(TDM_F32).roundoff));

    for (difference d = {.output = output}; d.place < m->count; d.place++) {
        d.first = load_real(o->first.data, m->twin.type, d.place);
        d.second = load_real(o->second.data, m->remote_type, d.place);
        if (d.first == d.second || (isnan(d.first) && isnan(d.second)))
            continue;

        double size = isfinite(d.second) ? fmax(fabs(d.second), least_size) : least_size;
        d.error = isfinite(d.first) && isfinite(d.second) ? fabs(d.first - d.second) : INFINITY;
        d.tolerance = allowed * size;
        v->relative_error = fmax(v->relative_error, d.error < size ? d.error / size : 1);
        weigh(v, &d);
    }
}

verdict compare_digits(const trial *t)
{
    verdict v = {0};
    for (int output = 0; output < t->call->output_count; output++)
        judge_digits(t, output, &v);
    return v;
}
