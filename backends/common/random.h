/* What every back end must agree on to give the same random values. Valid C and CUDA.
 *
 * Block b of a draw is Philox4x32-10 with the seed as its key and (b, draw) as its counter, low
 * words first. A block gives four floats or two doubles, for consecutive row-major positions.
 */
#ifndef BACKENDS_COMMON_RANDOM_H
#define BACKENDS_COMMON_RANDOM_H

#include "backends/common/portable.h"

#include <stdint.h>

typedef struct random_block {
    uint32_t words[4];
} random_block;

/* Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3" (2011). */
PORTABLE random_block philox(uint64_t seed, uint64_t draw, uint64_t block)
{
    random_block x = {
        {(uint32_t)block, (uint32_t)(block >> 32), (uint32_t)draw, (uint32_t)(draw >> 32)}};
    uint32_t key_low = (uint32_t)seed;
    uint32_t key_high = (uint32_t)(seed >> 32);

    for (int round = 0; round < 10; round++) {
        uint64_t first = (uint64_t)0xD2511F53U * x.words[0];
        uint64_t second = (uint64_t)0xCD9E8D57U * x.words[2];
        x.words[0] = (uint32_t)(second >> 32) ^ x.words[1] ^ key_low;
        x.words[1] = (uint32_t)second;
        x.words[2] = (uint32_t)(first >> 32) ^ x.words[3] ^ key_high;
        x.words[3] = (uint32_t)first;
        key_low += 0x9E3779B9U;
        key_high += 0xBB67AE85U;
    }
    return x;
}

/* In [0, 1). A uniform is fma(high - low, u, low), at most the value just below `high`. */
PORTABLE float unit_float(uint32_t word)
{
    return (float)(word >> 8) * 0x1p-24F;
}

PORTABLE double unit_double(uint32_t low, uint32_t high)
{
    return (double)(((uint64_t)high << 32 | low) >> 11) * 0x1p-53;
}

/* In (0, 1], and finer near 0, where the tails of a normal come from.
 *
 * Normals come in pairs, by Box and Muller: mean + stddev sqrt(-2 log r) times cos(2 pi u), then
 * times sin(2 pi u). A pair's first word (two, for doubles) gives r here, and the rest gives u. */
PORTABLE float radial_float(uint32_t word)
{
    return (float)(word | 1U) * 0x1p-32F;
}

PORTABLE double radial_double(uint32_t low, uint32_t high)
{
    return unit_double(low, high) + 0x1p-53;
}

/* A permutation needs no sort and no memory: a Feistel network shuffles a somewhat larger range,
 * and is applied until the value lands in ours. */
enum { FEISTEL_ROUNDS = 8 };

/* A network on few bits is biased, and one on the exact range makes only even permutations. */
PORTABLE int feistel_half_bits(uint64_t length)
{
    int half_bits = 4;
    while (half_bits < 32 && (length + 1) >> (2 * half_bits) != 0)
        half_bits++;
    return half_bits;
}

/* Element `position` of a random permutation of `length`. */
PORTABLE uint64_t permuted(uint64_t seed, uint64_t draw, uint64_t length, uint64_t position)
{
    int half_bits = feistel_half_bits(length);
    uint64_t half_mask = ((uint64_t)1 << half_bits) - 1;

    uint64_t value = position;
    do {
        uint64_t left = value >> half_bits;
        uint64_t right = value & half_mask;
        for (uint64_t round = 0; round < FEISTEL_ROUNDS; round++) {
            uint64_t mixed = left ^ (philox(seed, draw, round << 32 | right).words[0] & half_mask);
            left = right;
            right = mixed;
        }
        value = left << half_bits | right;
    } while (value >= length);
    return value;
}

#endif
