/* Reductions of ranges, in whatever order a back end may take the terms. */
#include "plugins/common/precision.h"
#include "plugins/common/range.h"

range_reduction reduction_begin(tdm_opcode opcode)
{
    double identity = opcode == TDM_OP_MAX ? -INFINITY : opcode == TDM_OP_MIN ? INFINITY : 0;
    reduction_end end = {.total = identity, .greatest = -INFINITY};
    return (range_reduction){.opcode = opcode, .low = end, .high = end};
}

static void add_exponential(reduction_end *end, double term)
{
    if (term > end->greatest) {
        end->total = end->total * expl((long double)end->greatest - term) + 1;
        end->greatest = term;
    } else if (isfinite(term)) {
        end->total += exp(term - end->greatest);
    }
}

static void add_to_end(reduction_end *end, tdm_opcode opcode, double term)
{
    switch (opcode) {
    case TDM_OP_MAX: end->total = term > end->total ? term : end->total; break;
    case TDM_OP_MIN: end->total = term < end->total ? term : end->total; break;
    case TDM_OP_LOGSUMEXP: add_exponential(end, term); break;
    case TDM_OP_NORM: end->total = hypotl(end->total, term); break;
    default: end->total += term; break;
    }
}

void reduction_add(range_reduction *r, range term)
{
    r->count++;
    r->nan_possible |= term.nan;
    if (!range_has_numbers(term)) {
        r->nan_certain = true;
        return;
    }

    if (r->opcode == TDM_OP_NORM)
        term = (range){fmax(0, fmax(term.low, -term.high)), fmax(-term.low, term.high), term.nan};
    add_to_end(&r->low, r->opcode, term.low);
    add_to_end(&r->high, r->opcode, term.high);
    if (term.high > 0 && term.low < INFINITY)
        r->positive += term.high;
    if (term.low < 0 && term.high > -INFINITY)
        r->negative -= term.low;
}

static range sum_range(const range_reduction *r, tdm_dtype type)
{
    long double low = r->low.total;
    long double high = r->high.total;
    if (isnan(low) && isnan(high))
        return range_of(NAN, type);

    precision p = precision_of(type);
    long double relative = p.roundoff * pairwise_roundings(r->count) + LDBL_EPSILON * r->count;
    long double error = relative * (r->positive + r->negative);
    range result = RANGE_EMPTY;
    range_include(&result, isinf(low) ? low : low - error, type);
    range_include(&result, isinf(high) ? high : high + error, type);

    /* The terms of one sign may overflow before the others bring the sum back. */
    if (r->positive * (1 + relative) > p.greatest)
        range_include(&result, INFINITY, type);
    if (r->negative * (1 + relative) > p.greatest)
        range_include(&result, -INFINITY, type);
    result.nan |= result.low == -INFINITY && result.high == INFINITY;
    return result;
}

/* The sum's relative error becomes an absolute one. Weighted by their shares, the terms lie less
 * than log(count) below the greatest, which bounds what rounding those gaps can do. */
static void include_logsumexp(range *result, const reduction_end *end, int64_t count,
                              tdm_dtype type)
{
    const double fixed_roundings = 20; /* 4 ulp of exp() and of a rescaling, and as much here */
    const double gap_roundings = 12;   /* of a gap, and 4 ulp of the logarithm */
    if (!isfinite(end->greatest)) {
        range_include(result, end->greatest, type);
        return;
    }

    long double value = end->greatest + logl(end->total);
    long double roundings = fixed_roundings + pairwise_roundings(count) +
                            gap_roundings * log((double)count) + 2 * fabsl(value);
    range_include(result, value - precision_of(type).roundoff * roundings, type);
    range_include(result, value + precision_of(type).roundoff * roundings, type);
}

/* The root halves the error of the sum, which leaves room for the scaling and the squares. */
static range norm_range(const range_reduction *r, tdm_dtype type)
{
    const double fixed_roundings = 4;
    precision p = precision_of(type);
    long double relative =
        p.roundoff * (fixed_roundings + pairwise_roundings(r->count)) + LDBL_EPSILON * r->count;
    range result = RANGE_EMPTY;
    range_include(&result, r->low.total * (1 - relative), type);
    range_include(&result, r->high.total * (1 + relative), type);
    return result;
}

range reduction_result(const range_reduction *r, tdm_dtype type)
{
    if (r->nan_certain)
        return range_of(NAN, type);

    range result = RANGE_EMPTY;
    if (r->opcode == TDM_OP_SUM) {
        result = sum_range(r, type);
    } else if (r->opcode == TDM_OP_NORM) {
        result = norm_range(r, type);
    } else if (r->opcode == TDM_OP_LOGSUMEXP) {
        include_logsumexp(&result, &r->low, r->count, type);
        include_logsumexp(&result, &r->high, r->count, type);
    } else {
        range_include(&result, r->low.total, type);
        range_include(&result, r->high.total, type);
    }

    /* The sign of a zero depends on the order of the terms. */
    if (result.low == 0)
        result.low = -0.0;
    if (result.high == 0)
        result.high = 0;
    result.nan |= r->nan_possible;
    return result;
}
