/* Tolerances, from the precision of the type, the length of the sum and the size of the terms. */
#include <float.h>

#include "backends/common/element.h"
#include "tests/conformance/trial.h"

/* In epsilons: one approximate function, and the few roundings around it. */
enum { FEW_STEPS = 8 };

/* Above sqrt(-2 log r) for the least r that 53 bits can give. */
enum { GREATEST_NORMAL = 9 };

bool needs_term_sizes(accuracy rule)
{
    return rule == PAIRWISE || rule == DOT_PRODUCT;
}

static double element(const array *a, int64_t i)
{
    return load_real(a->data, a->type, i);
}

static double extent(const array *a, int axis)
{
    return (double)a->shape[axis < 0 ? a->rank + axis : axis];
}

/* A sum by pairs rounds once for each level of its tree. */
static double tree_error(double terms)
{
    return FEW_STEPS + log2(terms + 1);
}

/* Rounding the argument of exp() costs as many epsilons as that argument is large, which is at most
 * -log p. A sum that keeps a running maximum pays twice. */
static double probability_error(double p, double terms)
{
    return p > 0 ? p * (tree_error(terms) - 2 * log(p)) : 0;
}

static double log_loss_error(const trial *t, int output, double expected, double classes)
{
    double scale = t->call.numbers[0];
    if (output == 0)
        return tree_error(classes) + 2 * expected;

    /* At the label, p - 1 cancels and keeps the error of a p near 1. */
    double p = expected / scale;
    return fabs(scale) * probability_error(p > 0 ? p : 1, classes);
}

/* Long, so that a few times the greatest double is not infinite. */
static long double epsilons(const trial *t, int output, int64_t i)
{
    const array *first_input = &t->operands[t->output_count].values;
    const array *results = &t->expected.outputs[output];
    const array *term_sizes = &t->term_sizes.outputs[output];
    const double *numbers = t->call.numbers;
    double expected = element(results, i);

    switch (t->accuracy) {
    case FOUR_ULP:
        /* The expected value has its own error: a rounding in float, and libm's in double. */
        return (4 + (results->type == TDM_F32 ? 0.5 : 2)) * exp2l(logb(expected));
    case PAIRWISE: return tree_error((double)first_input->count) * element(term_sizes, i);
    case DOT_PRODUCT:
        /* Roundings of random terms add up like a random walk. */
        return (FEW_STEPS + sqrt(extent(first_input, -1))) * element(term_sizes, i);
    case PROBABILITY: return probability_error(expected, extent(first_input, t->call.axis));
    case LOGARITHM: return tree_error(extent(first_input, t->call.axis)) + 2 * fabs(expected);
    case SUBSTITUTED: return 2 * (FEW_STEPS + sqrt(extent(first_input, -1)));
    case LOG_LOSS: return log_loss_error(t, output, expected, extent(first_input, -1));
    case GAUSSIAN: return FEW_STEPS * (fabs(numbers[0]) + GREATEST_NORMAL * numbers[1]);
    case INCREMENT:
        return fabs(expected) +
               2 * FEW_STEPS * fabs(expected - element(&t->operands[output].values, i));
    default: return 0;
    }
}

double tolerance(const trial *t, int output, int64_t i)
{
    if (t->accuracy == EXACT || t->accuracy == EQUAL)
        return 0;

    /* Below the least normal value, errors are no longer relative. */
    if (t->expected.outputs[output].type == TDM_F32)
        return (double)(epsilons(t, output, i) * FLT_EPSILON) + FLT_MIN;
    return (double)(epsilons(t, output, i) * DBL_EPSILON) + DBL_MIN;
}
