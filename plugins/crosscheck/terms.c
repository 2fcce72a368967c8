#include "plugins/crosscheck/terms.h"

#include "backends/common/element.h"
#include "plugins/common/precision.h"

enum { MAX_CUTS = 32 };

/* ---- The size and the number of the terms ---- */

/* NaN and infinities become 0. They must show in both results, whatever the other terms are. Any
 * other number but 0 becomes `least` or more. */
static inline void take_magnitudes(void *to, const void *from, tdm_dtype type, int64_t count,
                                   double least)
{
    for (int64_t i = 0; i < count; i++) {
        double magnitude = fabs(load_real(from, type, i));
        magnitude = magnitude > 0 && magnitude < least ? least : magnitude;
        store_real(to, summing_type(type), i, magnitude < INFINITY ? magnitude : 0);
    }
}

/* Scaled or cut short, a factor below this size is rounded as coarsely as one of this size. */
static double least_factor(const trial *t, tdm_dtype type)
{
    double least_normal = precision_of(type).least_normal;
    if (is_scaled_product(t))
        return fmin(1, least_normal / fmin(1, fabs(t->call->attributes[0])));
    return term_error(t) > 0 ? least_normal : 0;
}

static tdm_status send_variation(trial *t, const mirror *m, measure wanted)
{
    tdm_status status = buffer_reserve(&t->spare, m->count * tdm_dtype_size(m->remote_type));
    if (status != TDM_OK)
        return status;

    double least = least_factor(t, m->remote_type);
    if (wanted == COUNTS)
        for (int64_t i = 0; i < m->count; i++)
            store_real(t->spare.data, m->remote_type, i, 1);
    else if (m->twin.type == TDM_F32) /* named, so that the compiler makes a tight loop of it */
        take_magnitudes(t->spare.data, m->host.data, TDM_F32, m->count, least);
    else
        take_magnitudes(t->spare.data, m->host.data, m->twin.type, m->count, least);
    return mirror_send(m, t->second, &t->spare);
}

tdm_status measure_terms(trial *t, measure wanted)
{
    double attributes[TDM_MAX_ATTRIBUTES];
    for (int i = 0; i < TDM_MAX_ATTRIBUTES; i++) {
        double given = t->call->attributes[i];
        attributes[i] = wanted == SIZES && isfinite(given) ? fabs(given) : given != 0;
    }

    tdm_status status = TDM_OK;
    for (int i = 0; i < t->call->operand_count && status == TDM_OK; i++)
        if (trial_reads(t, i) && !is_integer_type(t->operands[i]->twin.type))
            status = send_variation(t, t->operands[i], wanted);
    if (status == TDM_OK)
        status = trial_run(t, attributes);
    for (int i = 0; i < t->call->output_count && status == TDM_OK; i++) {
        outcome *o = &t->outcomes[i];
        status = mirror_receive(t->operands[i], t->second,
                                wanted == SIZES ? &o->term_sizes : &o->term_counts);
    }
    return status;
}

/* ---- The size of the partial sums ---- */

/* The axes go round from `outermost`. */
static int64_t term_number(const trial *t, const mirror *m, int64_t place, int outermost)
{
    int64_t number = 0;
    for (int i = 0; i < m->twin.rank; i++) {
        int axis = (outermost + i) % m->twin.rank;
        if (holds_terms(t, axis))
            number = number * m->twin.shape[axis] + mirror_coordinate(m, place, axis);
    }
    return number;
}

/* Runs the call with all but its first `kept` terms set to 0. */
static tdm_status run_first_terms(trial *t, int64_t kept, int outermost)
{
    const mirror *m = t->operands[t->info->terms_operand];
    tdm_status status = trial_restore(t, t->call->operand_count);
    if (status == TDM_OK)
        status = trial_convert(t, m);
    if (status != TDM_OK)
        return status;

    for (int64_t place = 0; place < m->count; place++)
        if (term_number(t, m, place, outermost) >= kept)
            store_real(t->spare.data, m->remote_type, place, 0);

    static const double no_activation[TDM_MAX_ATTRIBUTES] = {TDM_ACTIVATION_NONE};
    status = mirror_send(m, t->second, &t->spare);
    if (status != TDM_OK)
        return status;
    return trial_run(t, t->call->primitive == TDM_LINEAR ? no_activation : t->call->attributes);
}

/* Adds the magnitudes of an output to their mean over the cuts. */
static tdm_status add_partials(trial *t, int output, int cuts, bool is_first)
{
    const mirror *m = t->operands[output];
    buffer *sizes = &t->outcomes[output].partial_sizes;
    tdm_status status = buffer_reserve(sizes, m->count * sizeof(double));
    if (status == TDM_OK)
        status = mirror_receive(m, t->second, &t->spare);

    double *means = sizes->data;
    for (int64_t i = 0; i < m->count && status == TDM_OK; i++)
        means[i] =
            (is_first ? 0 : means[i]) + fabs(load_real(t->spare.data, m->remote_type, i)) / cuts;
    return status;
}

tdm_status measure_partials(trial *t, int64_t terms)
{
    int cuts = (int)fmin(MAX_CUTS, ceil(sqrt((double)terms)));
    uint32_t axes = t->info->terms_axes;
    tdm_status status = TDM_OK;
    for (int run = 0; run < (axes ? 2 : 1) * cuts && status == TDM_OK; run++) {
        int outermost = run < cuts ? 0 : __builtin_ctz(axes) + 1;
        status = run_first_terms(t, terms * (run % cuts) / cuts, outermost);
        for (int i = 0; i < t->call->output_count && status == TDM_OK; i++)
            status = add_partials(t, i, cuts, run == 0);
    }
    return status;
}
