/* TDM_COMPARE_SUM. The tolerance follows from the terms, which terms.c measures.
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
#include "backends/common/window.h"
#include "plugins/common/precision.h"
#include "plugins/crosscheck/terms.h"

enum { SCALING_ROUNDINGS = 8 }; /* of products and attributes, on both back ends together */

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

/* ---- The verdict ---- */

/* A convolution may skip its padding or multiply by it, which differs if a weight is not finite. */
static bool may_spoil_padding(const trial *t)
{
    const mirror *weights = t->operands[t->info->terms_operand];
    for (int64_t i = 0; is_convolution(t->call) && i < weights->count; i++)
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
