/* The values of backends/common/random.h, with one block of Philox in each 64-bit lane. */
#ifndef BACKENDS_CPU_KERNELS_RANDOM_H
#define BACKENDS_CPU_KERNELS_RANDOM_H

#include "backends/cpu/kernels/maths.h"

enum { VALUES_PER_BLOCK = 16 / SIZE };

/* The bits of 2 LANES consecutive values, which alternate between the two. */
typedef struct random_bits {
    bitwise even, odd;
} random_bits;

INLINE bitwise join_words(chunk low, chunk high)
{
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    if (SIZE == 4)
        return (bitwise)((high & UINT32_MAX) | low << 32);
#endif
    return (bitwise)((low & UINT32_MAX) | high << 32);
}

/* A word is the low half of its lane. The high half is never used, so it is never cleared. */
INLINE random_bits philox_vector(const cpu_draw *draw, int64_t position)
{
    static const uint64_t lanes[] = {0, 1, 2, 3, 4, 5, 6, 7};
    chunk block = load_chunk(lanes) + (uint64_t)position / VALUES_PER_BLOCK;
    chunk number_of_draw = (chunk){0} + draw->number;
    chunk words[4] = {block, block >> 32, number_of_draw, number_of_draw >> 32};
    uint64_t key_low = draw->seed;
    uint64_t key_high = draw->seed >> 32;

#pragma GCC unroll 10
    for (int round = 0; round < 10; round++) {
        chunk first = multiply_words(words[0], 0xD2511F53U);
        chunk second = multiply_words(words[2], 0xCD9E8D57U);
        words[0] = second >> 32 ^ words[1] ^ key_low;
        words[1] = second;
        words[2] = first >> 32 ^ words[3] ^ key_high;
        words[3] = first;
        key_low += 0x9E3779B9U;
        key_high += 0xBB67AE85U;
    }

    if (SIZE == 4)
        return (random_bits){join_words(words[0], words[2]), join_words(words[1], words[3])};
    return (random_bits){join_words(words[0], words[1]), join_words(words[2], words[3])};
}

INLINE vector unit_vector(bitwise x)
{
    return __builtin_convertvector(x >> BY_PRECISION(8, 11), vector) *
           BY_PRECISION(0x1p-24F, 0x1p-53);
}

INLINE vector radial_vector(bitwise x)
{
    return BY_PRECISION(__builtin_convertvector(x | 1, vector) * 0x1p-32F,
                        unit_vector(x) + 0x1p-53);
}

INLINE void store_alternating(number *to, vector even, vector odd)
{
    store(to, zip(even, odd, 0));
    store(to + LANES, zip(even, odd, 1));
}

static void uniform(void *out, const cpu_draw *draw, int64_t first_batch, int64_t batches)
{
    cpu_draw own = *draw;
    number low = (number)own.parameters[0];
    number high = (number)own.parameters[1];
    vector width = splat(high - low);
    vector top = splat(BY_PRECISION(nextafterf, nextafter)(high, low));

    for (int64_t at = 0; at < batches * CPU_RANDOM_BATCH; at += 2L * LANES) {
        random_bits x = philox_vector(&own, first_batch * CPU_RANDOM_BATCH + at);
        vector even = vector_fma(width, unit_vector(x.even), splat(low));
        vector odd = vector_fma(width, unit_vector(x.odd), splat(low));
        store_alternating((number *)out + at, minimum(top, even), minimum(top, odd));
    }
}

/* In stages that pass their results through `out`: a call to SLEEF spills every register, and short
 * loops let the processor overlap their rounds. */
static void normal(void *out, const cpu_draw *draw, int64_t first_batch, int64_t batches)
{
    cpu_draw own = *draw;
    number mean = (number)own.parameters[0];
    number deviation = (number)own.parameters[1];
    number *values = out;
    int64_t count = batches * CPU_RANDOM_BATCH;

    for (int64_t at = 0; at < count; at += 2L * LANES) {
        random_bits x = philox_vector(&own, first_batch * CPU_RANDOM_BATCH + at);
        store(values + at, radial_vector(x.even));
        store(values + at + LANES, unit_vector(x.odd));
    }
    for (int64_t at = 0; at < count; at += 2L * LANES)
        store(values + at, vector_sqrt(-2 * vector_log(load(values + at))));
    for (int64_t at = 0; at < count; at += 2L * LANES) {
        vector cosine;
        vector sine;
        vector_turn(load(values + at + LANES), &cosine, &sine);
        vector radius = load(values + at);
        store_alternating(values + at, mean + deviation * (radius * cosine),
                          mean + deviation * (radius * sine));
    }
}

#endif
