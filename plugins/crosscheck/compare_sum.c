/* TDM_COMPARE_SUM. The second back end measures the terms, by running variations on the call.
 *
 * Each addition errs by at most u times its partial sum. Cut n terms, taken in turn, into runs of
 * sqrt(n): a partial sum is at most the one where its run begins plus the size of that run, so
 *
 *     error <= u (sqrt(n) size of all terms + n mean size of the partial sums at the cuts).
 *
 * That is far below the usual u n (size of all terms) when signs are mixed. The partial sums take
 * a call each, so the result stands in for them unless that would mean a mismatch.
 *
 * Terms on several axes, as in a convolution, have two usual orders: with the first of those axes
 * outermost, or innermost. The partial sums of both count.
 *
 * Where sums are ragged, as in a sparse product, the call on ones gives each element its own n.
 *
 * A BLAS may scale a factor by alpha before it multiplies, and that may underflow or overflow.
 *
 * A narrow product is a float one whose result is rounded once more, so it is measured in float. A
 * ReLU brings no two results further apart, so it is left out.
 */
#include "backends/common/element.h"
#include "plugins/common/precision.h"
#include "plugins/crosscheck/compare.h"

enum {
    MAX_CUTS = 32,
    SCALING_ROUNDINGS = 8, /* of products and attributes, on both back ends together */
};

typedef struct sum_bounds {
    const trial *trial;
    int64_t terms;
    double size_roundings;    /* that apply to the size of the terms */
    double partial_roundings; /* and to that of the partial sums */
    double term_error;
    bool partials_measured;
    bool padding_may_be_nan;
    bool factor_may_overflow;
    double underflows;
    double least_scale; /* a sum may be this much greater before the attributes apply */
} sum_bounds;

static tdm_dtype summing_type(tdm_dtype type)
{
    return type == TDM_F16 || type == TDM_BF16 ? TDM_F32 : type;
}

/* What the short cuts of both back ends may add to each term. */
static double term_error(const trial *t)
{
    return tdm_layer_term_error(t->first, t->call) + tdm_layer_term_error(t->second, t->call);
}

/* The roundings of full size that a term may meet, on both back ends together. */
static double size_roundings(const tdm_primitive_info *info, int64_t terms)
{
    double n = (double)terms;
    if (!info->ragged)
        return info->pairwise ? 2 * pairwise_roundings(terms) : sqrt(n);
    return 2 * (info->pairwise ? fmin(n, TDM_LONGEST_RUN + pairwise_roundings(terms)) : n);
}

static double least_scale(const trial *t)
{
    double scale = 1;
    for (int i = 0; i < TDM_MAX_ATTRIBUTES; i++)
        if (t->call->attributes[i] != 0)
            scale = fmin(scale, fabs(t->call->attributes[i]));
    return scale;
}

static sum_bounds bounds_of(const trial *t, int64_t terms)
{
    sum_bounds b = {.trial = t, .terms = terms, .least_scale = least_scale(t)};
    double n = (double)terms;
    b.size_roundings = SCALING_ROUNDINGS + size_roundings(t->info, terms);
    b.term_error = term_error(t);
    b.partial_roundings = t->info->pairwise || t->info->ragged ? 0 : n;
    b.underflows = (n + SCALING_ROUNDINGS) * fmax(1, attribute_size(t));
    return b;
}

static double sum_tolerance(void *state, const difference *d)
{
    const sum_bounds *b = state;
    const outcome *o = &b->trial->outcomes[d->output];
    tdm_dtype stored_type = b->trial->operands[d->output]->twin.type;
    tdm_dtype type = summing_type(stored_type);
    precision p = precision_of(type), stored = precision_of(stored_type);

    if (b->padding_may_be_nan && (isnan(d->first) || isnan(d->second)))
        return INFINITY;

    /* With terms this great, the order of adding decides what overflows. */
    double size = load_real(o->term_sizes.data, type, d->place);
    bool finite = isfinite(d->first) && isfinite(d->second);
    if (!finite && (b->factor_may_overflow || size >= p.greatest / 2 * b->least_scale))
        return INFINITY;
    if (!(size <= p.greatest))
        return finite ? p.greatest : 0;

    double partial = result_size(b->trial, d);
    if (b->partials_measured)
        partial = fmax(partial, 2 * ((const double *)o->partial_sizes.data)[d->place]);
    partial = partial < size ? partial : size;
    double narrowing =
        type == stored_type ? 0 : 2 * stored.roundoff * result_size(b->trial, d) + stored.least;
    return (p.roundoff * b->size_roundings + b->term_error) * size +
           p.roundoff * b->partial_roundings * partial + p.least * b->underflows + narrowing;
}

static double ragged_tolerance(void *state, const difference *d)
{
    const trial *t = state;
    tdm_dtype type = t->operands[d->output]->twin.type;
    double terms = load_real(t->outcomes[d->output].term_counts.data, type, d->place);
    sum_bounds b = bounds_of(t, saturate(terms, 0, INT64_MAX));
    return sum_tolerance(&b, d);
}

/* ---- The size and the number of the terms ---- */

typedef enum measure { SIZES, COUNTS } measure;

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

static bool is_scaled_product(const trial *t)
{
    return t->call->primitive == TDM_GEMM && fabs(t->call->attributes[0]) != 1;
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

static tdm_status measure_terms(trial *t, measure wanted)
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

static tdm_status measure_partials(trial *t, int64_t terms)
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

/* A convolution may skip its padding or multiply by it, which differs if a weight is not finite. */
static bool may_spoil_padding(const trial *t)
{
    const mirror *weights = t->operands[t->info->terms_operand];
    for (int64_t i = 0; t->call->groups > 0 && i < weights->count; i++)
        if (!isfinite(load_real(weights->host.data, weights->twin.type, i)))
            return true;
    return false;
}

static bool may_overflow_when_scaled(const trial *t, const mirror *factor)
{
    double alpha = fabs(t->call->attributes[0]);
    double limit = precision_of(factor->remote_type).greatest / alpha;
    for (int64_t i = 0; alpha > 1 && i < factor->count; i++) {
        double magnitude = fabs(load_real(factor->host.data, factor->twin.type, i));
        if (magnitude >= limit && magnitude < INFINITY)
            return true;
    }
    return false;
}

static tdm_status measure_and_judge(trial *t, verdict *v)
{
    tdm_status status = measure_terms(t, SIZES);
    if (status == TDM_OK && t->info->ragged)
        status = measure_terms(t, COUNTS);
    if (status != TDM_OK)
        return status;
    if (t->info->ragged) {
        *v = judge(t, ragged_tolerance, t);
        return TDM_OK;
    }

    sum_bounds b = bounds_of(t, term_count(t));
    b.padding_may_be_nan = may_spoil_padding(t);
    b.factor_may_overflow = is_scaled_product(t) && (may_overflow_when_scaled(t, t->operands[1]) ||
                                                     may_overflow_when_scaled(t, t->operands[2]));
    *v = judge(t, sum_tolerance, &b);

    /* No partial sum is greater than the size of the terms, which limits what they can excuse. */
    if (v->bad_count == 0 || v->share > 1 + b.partial_roundings / b.size_roundings)
        return TDM_OK;
    status = measure_partials(t, b.terms);
    if (status != TDM_OK)
        return status;
    b.partials_measured = true;
    *v = judge(t, sum_tolerance, &b);
    return TDM_OK;
}

tdm_status compare_sum(trial *t, verdict *v)
{
    mirror *const *first = t->operands, *const *end = first + t->call->operand_count;
    tdm_status status = TDM_OK;
    for (mirror *const *m = first; m < end && status == TDM_OK; m++)
        status = mirror_reserve(*m, t->second, summing_type((*m)->twin.type));
    if (status == TDM_OK)
        status = measure_and_judge(t, v);

    /* The report reads the second's results by this type. */
    for (mirror *const *m = first; m < end; m++)
        (*m)->remote_type = (*m)->twin.type;
    return status;
}
