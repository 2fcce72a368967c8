/* TDM_COMPARE_MOMENTS: the sums of some terms and of their squares. */
#include "backends/common/element.h"
#include "plugins/common/precision.h"
#include "plugins/crosscheck/compare.h"

/* The terms of the first sum add up to at most the root of their number times the second, which
 * bounds nothing once it has overflowed. */
static double moments_tolerance(void *state, const difference *d)
{
    const double in_each_term = 3;
    const trial *t = state;
    const outcome *second_sums = &t->outcomes[1];
    precision p = precision_of(TDM_F64);
    double terms = (double)term_count(t);
    double squares = fmin(load_real(second_sums->first.data, TDM_F64, d->place),
                          load_real(second_sums->second.data, TDM_F64, d->place));
    if (d->output == 0 && !(squares < INFINITY))
        return INFINITY;
    if (isnan(d->first) || isnan(d->second))
        return 0;

    squares = fmin(squares, p.greatest) + terms * p.least;
    double size = d->output == 0 ? sqrt(terms) * sqrt(squares) : squares;
    bool is_pairwise = t->call->operands[t->info->terms_operand].type == TDM_F64;
    double roundings = is_pairwise ? pairwise_roundings(term_count(t)) : terms;
    return 2 * (roundings + in_each_term) * p.roundoff * size + terms * p.least;
}

verdict compare_moments(trial *t)
{
    return judge(t, moments_tolerance, t);
}
