/* TDM_COMPARE_RESIDUAL. Two right solutions of a badly conditioned problem can lie far apart, so
 * each is put back into its own equation. Element (i, j) is the last unknown of
 *
 *     t[i, 0] y[0, j] + .. + t[i, i] y[i, j] = b[i, j],
 *
 * or, in a factor, of row j of t times row i. The tolerance is the one that makes the difference's
 * share that of the greater residual.
 */
#include "backends/common/element.h"
#include "plugins/common/precision.h"
#include "plugins/crosscheck/compare.h"

#include <stdlib.h>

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

static double value_at(line x, int64_t k)
{
    return load_real(x.data, x.type, x.start + k * x.stride);
}

typedef struct residual {
    double share;            /* of what rounding allows */
    double greatest_unknown; /* in magnitude */
} residual;

/* A library may multiply by the inverses of small blocks, whose errors are not bound by the size of
 * each term. So the bound takes the greatest unknown. */
static residual residual_of(line weights, line unknowns, int64_t terms, double wanted)
{
    long double sum = 0;
    double weight = 0;
    double greatest = 0;
    for (int64_t k = 0; k < terms; k++) {
        double t = value_at(weights, k);
        double y = value_at(unknowns, k);
        sum += (long double)t * y;
        weight += fabs(t);
        greatest = fabs(y) > greatest ? fabs(y) : greatest;
    }

    precision p = precision_of(weights.type);
    long double allowed = (FIXED_ROUNDINGS + sqrt((double)terms)) *
                          (weight * (p.roundoff * (long double)greatest + p.least) + p.least);
    return (residual){(double)(fabsl(sum - wanted) / allowed), greatest};
}

static residual residual_in(const trial *t, const buffer *result, const int64_t *at, double wanted)
{
    const mirror *out = t->operands[0];
    const mirror *triangle = t->operands[t->info->terms_operand];
    if (triangle == out)
        return residual_of(line_of(out, result->data, at[0], 2, at[2]),
                           line_of(out, result->data, at[0], 2, at[1]), at[2] + 1, wanted);
    return residual_of(line_of(triangle, triangle->host.data, at[0], 2, at[1]),
                       line_of(out, result->data, at[0], 1, at[2]), at[1] + 1, wanted);
}

/* ---- Where rounding decides whether there is a result at all ---- */

/* Replaces x by the y with S S' y = x, where S is the factor with rows of length 1. */
static void solve_scaled(const mirror *m, const void *factor, int64_t matrix, double *x)
{
    int64_t order = m->twin.shape[1];
    double *lengths = x + order;
    for (int64_t i = 0; i < order; i++) {
        line row = line_of(m, factor, matrix, 2, i);
        lengths[i] = sqrt(value_at(line_of(m, m->host.data, matrix, 2, i), i));
        x[i] *= lengths[i];
        for (int64_t k = 0; k < i; k++)
            x[i] -= value_at(row, k) * x[k];
        x[i] /= value_at(row, i);
    }
    for (int64_t i = order - 1; i >= 0; i--) {
        line row = line_of(m, factor, matrix, 2, i);
        x[i] /= value_at(row, i);
        for (int64_t k = 0; k < i; k++)
            x[k] -= value_at(row, k) * x[i];
        x[i] *= lengths[i];
    }
}

/* Scaled to a unit diagonal, a matrix may fail to factor if its least eigenvalue is near rounding.
 * Inverse iteration comes down to that value from above. `x` has room for two vectors. */
static bool is_barely_definite(const mirror *m, const void *factor, int64_t matrix, double *x)
{
    enum { ITERATIONS = 4 };
    int64_t order = m->twin.shape[1];
    for (int64_t i = 0; i < order; i++)
        x[i] = sin((double)i + 1) / sqrt((double)order);

    double growth = 0;
    for (int iteration = 0; iteration < ITERATIONS; iteration++) {
        solve_scaled(m, factor, matrix, x);
        growth = 0;
        for (int64_t i = 0; i < order; i++)
            growth = hypot(growth, x[i]);
        for (int64_t i = 0; i < order; i++)
            x[i] /= growth;
    }
    double rounding = 2 * (double)(FIXED_ROUNDINGS + order) * precision_of(m->twin.type).roundoff;
    return !(growth * rounding < 1);
}

static int64_t count_nans(const mirror *m, const void *data, int64_t matrix)
{
    int64_t count = 0;
    for (int64_t col = 0; col < m->twin.shape[2]; col++)
        for (int64_t row = 0; row < m->twin.shape[1]; row++)
            count += isnan(value_at(line_of(m, data, matrix, 1, col), row)) != 0;
    return count;
}

/* What is known of one matrix of the batch, once a result there has been finite on one side only.
 */
typedef struct brink {
    const trial *trial;
    buffer vectors;
    int64_t matrix;
    bool may_fail;       /* to factor, as it did on one side */
    double heaviest_row; /* of a solve's triangle: the sum of its magnitudes, and at least 1 */
} brink;

static bool one_side_failed_fairly(const brink *b)
{
    const mirror *m = b->trial->operands[0];
    const outcome *o = &b->trial->outcomes[0];
    int64_t area = m->twin.shape[1] * m->twin.shape[2];
    int64_t first = count_nans(m, o->first.data, b->matrix);
    int64_t second = count_nans(m, o->second.data, b->matrix);
    const buffer *factor = first == 0 && second == area   ? &o->first
                           : first == area && second == 0 ? &o->second
                                                          : NULL;
    return factor && is_barely_definite(m, factor->data, b->matrix, b->vectors.data);
}

static double find_heaviest_row(const mirror *triangle, int64_t matrix)
{
    double heaviest = 1;
    for (int64_t i = 0; i < triangle->twin.shape[1]; i++) {
        double weight = 0;
        for (int64_t k = 0; k <= i; k++)
            weight += fabs(value_at(line_of(triangle, triangle->host.data, matrix, 2, i), k));
        heaviest = fmax(heaviest, weight);
    }
    return heaviest;
}

/* Whether the other side may lack this value, for which `found` is the residual. */
static bool may_be_lost(brink *b, int64_t matrix, residual found)
{
    const double overflow_margin = 1024;
    const trial *t = b->trial;
    const mirror *triangle = t->operands[t->info->terms_operand];
    bool is_factor = t->info->terms_operand == 0;
    if (matrix != b->matrix) {
        b->matrix = matrix;
        b->may_fail = is_factor && one_side_failed_fairly(b);
        b->heaviest_row = is_factor ? 0 : find_heaviest_row(triangle, matrix);
    }

    double limit = precision_of(triangle->twin.type).greatest / overflow_margin;
    return found.share <= 1 && (b->may_fail || found.greatest_unknown * b->heaviest_row > limit);
}

static double residual_tolerance(void *state, const difference *d)
{
    brink *b = state;
    const trial *t = b->trial;
    const mirror *out = t->operands[0];
    int64_t at[TDM_MAX_RANK];
    mirror_position(out, d->place, at);
    if (t->info->terms_operand == 0 && at[2] > at[1])
        return (d->first == 0 || d->second == 0) && may_be_lost(b, at[0], (residual){0}) ? INFINITY
                                                                                         : 0;

    double wanted = load_real(out->host.data, out->twin.type, d->place);
    residual first = residual_in(t, &t->outcomes[0].first, at, wanted);
    residual second = residual_in(t, &t->outcomes[0].second, at, wanted);
    if (isfinite(first.share) && isfinite(second.share))
        return d->error > 0 ? d->error / fmax(first.share, second.share) : INFINITY;

    /* Once a solve has met an infinity or NaN, its order of work decides where they spread. */
    if (!isfinite(first.share) && !isfinite(second.share))
        return INFINITY;
    return may_be_lost(b, at[0], isfinite(first.share) ? first : second) ? INFINITY : 0;
}

tdm_status compare_residual(const trial *t, verdict *v)
{
    brink b = {.trial = t, .matrix = -1};
    tdm_status status =
        buffer_reserve(&b.vectors, 2 * t->operands[0]->twin.shape[1] * sizeof(double));
    if (status == TDM_OK)
        *v = judge(t, residual_tolerance, &b);
    free(b.vectors.data);
    return status;
}
