/* Checks a case's result against the reference back end. The back end under test makes the very
 * call that is timed; the reference, being slow, repeats a sample spread over all of it. */
#include <err.h>
#include <math.h>

#include "bench/bench.h"

/* Counts back from the end, so that the ragged edge of an odd size is in the sample. */
static tdm_tensor sample(const struct bench_case *c, const tdm_tensor *operands, int operand)
{
    tdm_tensor t = operands[operand];
    int axis = sampled_axis(c, operand);
    if (axis < 0)
        return t;
    tdm_tensor windows = tdm_windows(tdm_reverse(t, axis), axis, 1, c->stride);
    t.shape[axis] = -1;
    return tdm_reshape(windows, t.rank, t.shape);
}

static tdm_tensor copy_to(tdm_context *ctx, tdm_tensor t)
{
    tdm_tensor copy = tdm_zeros(ctx, t.type, t.rank, t.shape);
    tdm_copy(copy, t);
    return copy;
}

/* NaN if either holds one. */
static double greatest_difference(tdm_context *ctx, tdm_tensor a, tdm_tensor b)
{
    double difference = NAN;
    tdm_tensor result = tdm_vector(ctx, TDM_F64, 1);
    if (tdm_eval(result, "max(abs(a - b))", 2, (tdm_tensor[]){a, b}) == TDM_OK)
        tdm_read(&difference, sizeof difference, result);
    tdm_free(result);
    return difference;
}

bool agrees_with(tdm_context *reference, const struct bench_case *c, const tdm_tensor *operands)
{
    int count = operand_count(c);
    tdm_tensor copies[MAX_OPERANDS] = {0};
    for (int i = 0; i < count; i++)
        copies[i] = copy_to(reference, sample(c, operands, i));

    bool agrees = c->call(operands) == TDM_OK && c->call(copies) == TDM_OK;
    for (int i = 0; agrees && i < c->outputs; i++) {
        tdm_tensor seen = copy_to(reference, sample(c, operands, i));
        double error = greatest_difference(reference, seen, copies[i]);
        double limit = c->tolerance * greatest_difference(reference, copies[i], tdm_scalar(0));
        agrees = error <= limit;
        if (!agrees)
            warnx("%s: output %d is off by %g, and %g is allowed", c->name, i, error, limit);
        tdm_free(seen);
    }

    for (int i = 0; i < count; i++)
        tdm_free(copies[i]);
    return agrees;
}
