/* Vectors of `number`, which the including file defines along with its unsigned `number_bits`. */
#ifndef BACKENDS_CPU_KERNELS_VECTOR_H
#define BACKENDS_CPU_KERNELS_VECTOR_H

#include "backends/cpu/kernels/isa.h"

enum { SIZE = sizeof(number), LANES = CHUNK / SIZE };

typedef number vector __attribute__((vector_size(CHUNK)));

/* A vector's bits. Also the result of a comparison, with all ones for true. */
typedef number_bits bitwise __attribute__((vector_size(CHUNK)));

INLINE vector splat(number value)
{
    return value - (vector){0}; /* adding would lose the sign of -0 */
}

INLINE vector load(const number *from)
{
    return (vector)load_chunk(from);
}

INLINE void store(number *to, vector x)
{
    store_chunk(to, (chunk)x);
}

INLINE vector load_first(const number *from, int64_t count, vector rest)
{
    return (vector)load_part(from, count * SIZE, (chunk)rest);
}

INLINE void store_first(number *to, int64_t count, vector x)
{
    store_part(to, count * SIZE, (chunk)x);
}

INLINE vector zip(vector x, vector y, int half)
{
    return (vector)interleave((chunk)x, (chunk)y, half, SIZE);
}

INLINE bitwise choose_bits(bitwise condition, bitwise x, bitwise y)
{
    return (condition & x) | (~condition & y);
}

INLINE vector choose(bitwise condition, vector x, vector y)
{
    return (vector)choose_bits(condition, (bitwise)x, (bitwise)y);
}

static void spread(void *line, const void *value)
{
    bitwise repeated = (bitwise){0} + *(const number_bits __attribute__((may_alias)) *)value;
    for (int at = 0; at < CPU_LINE / SIZE; at += LANES)
        store((number *)line + at, (vector)repeated);
}

#endif
