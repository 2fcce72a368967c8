/* Test data from a seed. It owes nothing to the generators under test. */
#include <float.h>

#include "backends/common/element.h"
#include "tests/conformance/array.h"

/* Steele, Lea and Flood's SplitMix64. */
static uint64_t next_bits(uint64_t *state)
{
    uint64_t x = *state += 0x9E3779B97F4A7C15U;
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9U;
    x = (x ^ x >> 27) * 0x94D049BB133111EBU;
    return x ^ x >> 31;
}

static double between(uint64_t *state, double low, double high)
{
    return low + (high - low) * 0x1p-53 * (double)(int64_t)(next_bits(state) >> 11);
}

static int64_t below(uint64_t *state, int64_t limit)
{
    return (int64_t)between(state, 0, (double)limit);
}

static bool one_in(uint64_t *state, int64_t odds)
{
    return below(state, odds) == 0;
}

#define ONE_OF(state, choices) (choices)[below(state, sizeof(choices) / sizeof((choices)[0]))]

static double extreme_real(uint64_t *state)
{
    static const double edges[] = {
        0,      0.5,    1,       2,       3,       255,     256,      65504,        65520,
        0x1p31, 0x1p63, FLT_MIN, DBL_MIN, FLT_MAX, DBL_MAX, INFINITY, FLT_TRUE_MIN, NAN};
    static const int exponent_ranges[] = {3, 7, 30, 150, 1075};

    double sign = one_in(state, 2) ? -1 : 1;
    if (one_in(state, 4))
        return sign * ONE_OF(state, edges);

    /* Short fractions fall halfway between the values of a narrower type. */
    int digits = (int)below(state, DBL_MANT_DIG);
    double fraction = ldexp(floor(ldexp(between(state, 1, 2), digits)), -digits);
    int range = ONE_OF(state, exponent_ranges);
    return sign * ldexp(fraction, (int)between(state, -range, range));
}

static int64_t extreme_integer(uint64_t *state)
{
    static const int64_t edges[] = {0,  1,   -1,        31,        32,        63,
                                    64, 255, INT32_MIN, INT32_MAX, INT64_MIN, INT64_MAX};
    if (one_in(state, 3))
        return ONE_OF(state, edges);
    int64_t bits = (int64_t)next_bits(state);
    return bits >> below(state, 64);
}

/* `rarity` makes an event happen about once in each of the array's longest lines. */
static double next_real(recipe *from, int64_t rarity)
{
    static const double hostile[] = {NAN, NAN, INFINITY, -INFINITY, -0.0};
    uint64_t *state = &from->seed;

    if (from->values == CONSTANT)
        return from->parameter;
    if (from->hostile && one_in(state, rarity))
        return ONE_OF(state, hostile);

    switch (from->values) {
    case POSITIVE: return between(state, 0.5, 2);
    case WHOLE: return (double)(below(state, 7) - 3);
    case PEAKS: return one_in(state, rarity / 4 + 2) ? -3 : between(state, -7, -3);
    case LOGITS: return between(state, -130, -70);
    case MASKED: return one_in(state, 8) ? between(state, -130, -70) : -INFINITY;
    case EXTREME: return extreme_real(state);
    default: return between(state, -2, 2);
    }
}

static int64_t next_index(recipe *from)
{
    uint64_t *state = &from->seed;
    int64_t extent = (int64_t)from->parameter;

    /* The last looks like 0 to a back end that drops the high word. */
    const int64_t bad[] = {extent, extent + 1, -2, INT32_MAX, (int64_t)1 << 32};
    if (from->hostile && one_in(state, 8))
        return ONE_OF(state, bad);
    return extent == 0 || one_in(state, 16) ? -1 : below(state, extent);
}

static int64_t next_integer(recipe *from)
{
    switch (from->values) {
    case EXTREME: return extreme_integer(&from->seed);
    case INDICES: return next_index(from);
    case CONSTANT: return (int64_t)from->parameter;
    default: return below(&from->seed, 201) - 100;
    }
}

static double dominant(uint64_t *state, int64_t order, int64_t i)
{
    return i / order % order == i % order ? between(state, 2, 3)
                                          : between(state, -1, 1) / (double)order;
}

/* Leaves room for a norm of many such values. */
static double widest_power(tdm_dtype type)
{
    return (type == TDM_F64 ? DBL_MAX_EXP : FLT_MAX_EXP) - 16;
}

void generate(array *a, recipe from)
{
    int64_t longest = 1;
    for (int axis = 0; axis < a->rank; axis++)
        longest = a->shape[axis] > longest ? a->shape[axis] : longest;

    for (int64_t i = 0; i < a->count; i++) {
        if (is_integer_type(a->type))
            store_integer(a->data, a->type, i, next_integer(&from));
        else if (from.values == DOMINANT)
            store_real(a->data, a->type, i, dominant(&from.seed, a->shape[a->rank - 1], i));
        else if (from.values == SPREAD)
            store_real(a->data, a->type, i,
                       exp2(between(&from.seed, -1, 1) * widest_power(a->type)));
        else
            store_real(a->data, a->type, i, next_real(&from, longest));
    }
}
