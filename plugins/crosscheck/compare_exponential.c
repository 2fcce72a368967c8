/* TDM_COMPARE_EXPONENTIAL: results made from the shares p = exp(x - max) / sum of a line.
 *
 * An output shaped like x holds shares, perhaps shifted and then scaled by an attribute. An output
 * with one element to a line holds the logarithm of one, so there a relative error is absolute.
 * So do all the elements under TDM_COMPARE_LOGARITHM.
 */
#include "backends/common/element.h"
#include "plugins/common/precision.h"
#include "plugins/crosscheck/compare.h"

enum {
    EXP_ROUNDINGS = 20,    /* 4 ulp above the line and below, a division and a rescaling */
    GAP_ROUNDINGS = 3,     /* of x - max, each of which exp() turns into a relative error */
    RESULT_ROUNDINGS = 10, /* a logarithm, a shift and a scale */
};

typedef struct line_cache {
    const trial *trial;
    const mirror *terms;
    int axis;
    double line_roundings;
    double scale;

    int64_t start; /* the place of the line that the rest describes, or -1 */
    double greatest;
    double sum;
} line_cache;

static double term_at(const line_cache *line, int64_t i)
{
    const mirror *m = line->terms;
    return load_real(m->host.data, m->twin.type, line->start + i * m->twin.strides[line->axis]);
}

static void load_line(line_cache *line, int64_t start)
{
    int64_t length = line->terms->twin.shape[line->axis];
    line->start = start;
    line->greatest = -INFINITY;
    line->sum = 0;
    for (int64_t i = 0; i < length; i++)
        line->greatest = fmax(line->greatest, term_at(line, i));
    for (int64_t i = 0; i < length; i++)
        line->sum += exp(term_at(line, i) - line->greatest);
}

/* The error of the share at a position, in units of roundoff. */
static double share_error(line_cache *line, int64_t *position)
{
    int64_t i = position[line->axis];
    position[line->axis] = 0;
    int64_t start = mirror_place(line->terms, position);
    if (start != line->start)
        load_line(line, start);

    double gap = line->greatest - term_at(line, i);
    double share = exp(-gap) / line->sum;
    return share > 0 ? share * (line->line_roundings + GAP_ROUNDINGS * gap) : 0;
}

static double exponential_tolerance(void *state, const difference *d)
{
    line_cache *line = state;
    const mirror *out = line->trial->operands[d->output];
    precision p = precision_of(out->twin.type);

    double error = p.roundoff * line->line_roundings;
    if (out->twin.rank == line->terms->twin.rank &&
        line->trial->info->comparison == TDM_COMPARE_EXPONENTIAL) {
        int64_t position[TDM_MAX_RANK];
        mirror_position(out, d->place, position);
        /* A vector exp() may give 0 for a subnormal. */
        error = line->scale * (p.roundoff * share_error(line, position) + p.least_normal);
    }
    return 2 * (error + p.roundoff * RESULT_ROUNDINGS * result_size(line->trial, d) + p.least);
}

verdict compare_exponential(const trial *t)
{
    line_cache line = {.trial = t, .terms = t->operands[t->info->terms_operand], .start = -1};
    line.axis = line.terms->twin.rank - 1;
    line.scale = attribute_size(t);

    /* Weighted by their shares, the gaps in the sum average less than log(length). */
    int64_t length = line.terms->twin.shape[line.axis];
    line.line_roundings =
        EXP_ROUNDINGS + pairwise_roundings(length) + GAP_ROUNDINGS * log1p((double)length);
    return judge(t, exponential_tolerance, &line);
}
