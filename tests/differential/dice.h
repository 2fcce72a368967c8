/* Random choices that follow from a seed and a stream alone. */
#ifndef TESTS_DIFFERENTIAL_DICE_H
#define TESTS_DIFFERENTIAL_DICE_H

#include "backends/common/random.h"

#include <stdbool.h>

typedef struct dice {
    uint64_t seed, stream, throws;
} dice;

static inline double between(dice *d, double low, double high)
{
    random_block bits = philox(d->seed, d->stream, d->throws++);
    return low + (high - low) * unit_double(bits.words[0], bits.words[1]);
}

/* From 0 to limit - 1, or 0 if there is no such number. */
static inline int64_t below(dice *d, int64_t limit)
{
    return (int64_t)between(d, 0, (double)limit);
}

static inline bool one_in(dice *d, int64_t odds)
{
    return below(d, odds) == 0;
}

#define ONE_OF(d, array) ((array)[below(d, sizeof(array) / sizeof *(array))])

#endif
