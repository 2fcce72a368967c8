/* TDM_COMPARE_RESIDUAL. Two right solutions of a badly conditioned problem can lie far apart, so
 * each is put back into its own equation. Element (i, j) is the last unknown of
 *
 *     t[i, 0] y[0, j] + .. + t[i, i] y[i, j] = b[i, j],
 *
 * or, in a factor, of row j of t times row i. The tolerance is the one that makes the difference's
 * share that of the greater residual.
 */
#include "backends/common/element.h"
#include "plugins/crosscheck/compare.h"
#include "plugins/crosscheck/precision.h"

enum { FIXED_ROUNDINGS = 16 };

/* A row or a column of one matrix. */
typedef struct line {
    const void *data;
    tdm_dtype type;
    int64_t start, stride;
} line;

static line line_of(const mirror *m, const void *data, int64_t matrix, int axis, int64_t across)
{
    int64_t position[TDM_MAX_RANK] = {matrix};
    position[3 - axis] = across;
    return (line){data, m->twin.type, mirror_place(m, position), m->twin.strides[axis]};
}

/* A library may multiply by the inverses of small blocks, whose errors are not bound by the size of
 * each term. So the bound takes the greatest unknown. */
static double residual_share(line weights, line unknowns, int64_t terms, double wanted)
{
    long double sum = 0;
    double weight = 0;
    double greatest = 0;
    for (int64_t k = 0; k < terms; k++) {
        double t = load_real(weights.data, weights.type, weights.start + k * weights.stride);
        double y = load_real(unknowns.data, unknowns.type, unknowns.start + k * unknowns.stride);
        sum += (long double)t * y;
        weight += fabs(t);
        greatest = fabs(y) > greatest ? fabs(y) : greatest;
    }

    precision p = precision_of(weights.type);
    long double allowed = (FIXED_ROUNDINGS + sqrt((double)terms)) *
                          (weight * (p.roundoff * (long double)greatest + p.least) + p.least);
    return (double)(fabsl(sum - wanted) / allowed);
}

static double share_in(const trial *t, const buffer *result, const int64_t *at, double wanted)
{
    const mirror *out = t->operands[0];
    const mirror *triangle = t->operands[t->info->terms_operand];
    if (triangle == out)
        return residual_share(line_of(out, result->data, at[0], 2, at[2]),
                              line_of(out, result->data, at[0], 2, at[1]), at[2] + 1, wanted);
    return residual_share(line_of(triangle, triangle->host.data, at[0], 2, at[1]),
                          line_of(out, result->data, at[0], 1, at[2]), at[1] + 1, wanted);
}

static double residual_tolerance(void *state, const difference *d)
{
    const trial *t = state;
    const mirror *out = t->operands[0];
    int64_t at[TDM_MAX_RANK];
    mirror_position(out, d->place, at);
    if (t->info->terms_operand == 0 && at[2] > at[1])
        return 0;

    /* Once a solve has met an infinity or NaN, its order of work decides where they spread. */
    double wanted = load_real(out->host.data, out->twin.type, d->place);
    double first = share_in(t, &t->outcomes[0].first, at, wanted);
    double second = share_in(t, &t->outcomes[0].second, at, wanted);
    if (!isfinite(first) || !isfinite(second))
        return !isfinite(first) && !isfinite(second) ? INFINITY : 0;
    return d->error > 0 ? d->error / fmax(first, second) : INFINITY;
}

verdict compare_residual(const trial *t)
{
    return judge(t, residual_tolerance, (void *)t);
}
