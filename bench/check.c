/* Checks a case's result against the reference back end. The back end under test makes the very
 * call that is timed; the reference, being slow, repeats a sample spread over all of it. */
#include <err.h>
#include <math.h>

#include "bench/bench.h"

/* Counts back from the end, so that the ragged edge of an odd size is in the sample. */
tdm_tensor thin_out(tdm_tensor t, int axis, int64_t stride)
{
    return tdm_select(tdm_windows(tdm_reverse(t, axis), axis, 1, stride), axis + 1, 0);
}

static tdm_tensor sample(const struct bench_case *c, const tdm_tensor *operands, int operand)
{
    int axis = sampled_axis(c, operand);
    return axis < 0 ? operands[operand] : thin_out(operands[operand], axis, c->stride);
}

tdm_tensor copy_to(tdm_context *ctx, tdm_tensor t)
{
    tdm_tensor copy = tdm_zeros(ctx, t.type, t.rank, t.shape);
    tdm_copy(copy, t);
    return copy;
}

static double value_of(const char *reduction, tdm_tensor a, tdm_tensor b)
{
    double value = NAN;
    tdm_tensor result = tdm_vector(tdm_context_of(a), TDM_F64, 1);
    if (tdm_eval(result, reduction, TDM_LIST(a, b)) == TDM_OK)
        tdm_read_scalar(&value, result);
    tdm_free(result);
    return value;
}

bool is_near(const struct bench_case *c, int operand, tdm_tensor seen, tdm_tensor expected)
{
    tdm_tensor copy = copy_to(tdm_context_of(expected), seen);
    double error = value_of("max(abs(a - b))", copy, expected);
    double limit = c->tolerance * value_of("max(abs(a))", expected, expected);
    tdm_free(copy);
    if (!(error <= limit))
        warnx("%s: operand %d is off by %g, and %g is allowed", c->name, operand, error, limit);
    return error <= limit;
}

/* The first row is the reference's, and the whole has a normal's variance, to six deviations. */
bool is_normal(tdm_context *reference, const struct bench_case *c, const struct operands *operands)
{
    if (call_case(c, operands) != TDM_OK)
        return false;
    tdm_tensor x = operands->dense[0];
    tdm_tensor row = tdm_vector(reference, x.type, x.shape[1]);
    tdm_tensor rng = tdm_rng(reference, 0);
    double count = (double)tdm_count(x);
    bool good = tdm_normal(row, rng, 0, 1) == TDM_OK && is_near(c, 0, tdm_select(x, 0, 0), row) &&
                fabs(value_of("sum(a * b)", x, x) / count - 1) < 6 * sqrt(2 / count);
    tdm_free(rng);
    tdm_free(row);
    return good;
}

/* Some rows of L L' are those of the input. */
bool is_factor(tdm_context *reference, const struct bench_case *c, const struct operands *operands)
{
    if (call_case(c, operands) != TDM_OK)
        return false;
    tdm_tensor factor = copy_to(reference, operands->dense[0]);
    tdm_tensor rows = copy_to(reference, sample(c, operands->dense, 0));
    bool good = tdm_gemm(rows, 1, rows, tdm_transpose(factor), 0) == TDM_OK &&
                is_near(c, 0, sample(c, operands->dense, 1), rows);
    tdm_free(rows);
    tdm_free(factor);
    return good;
}

bool agrees_with(tdm_context *reference, const struct bench_case *c,
                 const struct operands *operands)
{
    if (c->verify)
        return c->verify(reference, c, operands);

    int count = operand_count(c);
    struct operands copies = {0};
    for (int i = 0; i < count; i++)
        copies.dense[i] =
            copy_to(reference, c->coupled ? operands->dense[i] : sample(c, operands->dense, i));
    if (c->pattern)
        copies.sparse = tdm_sparse_clone_to(reference, operands->sparse.type, operands->sparse);

    bool agrees = call_case(c, operands) == TDM_OK && call_case(c, &copies) == TDM_OK;
    for (int i = 0; agrees && i < c->outputs; i++)
        agrees = is_near(c, i, sample(c, operands->dense, i),
                         c->coupled ? sample(c, copies.dense, i) : copies.dense[i]);

    free_operands(c, &copies);
    return agrees;
}
