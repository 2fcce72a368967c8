/* exp and tanh, within 3 ulp. They are most of a network's arithmetic outside its products, and a
 * call to a library, which spills every vector register, would double their cost. */
#ifndef BACKENDS_CPU_KERNELS_EXPONENTIAL_H
#define BACKENDS_CPU_KERNELS_EXPONENTIAL_H

#include "backends/cpu/kernels/maths.h"

/* exp(x) = 2^n (1 + excess), where n is the integer nearest to x / log(2). */
typedef struct split_power {
    bitwise n;
    vector excess;
} split_power;

INLINE split_power split_exponential(vector x)
{
    /* Adding this rounds to an integer, which is then the sum's low bits. */
    const vector rounder = splat(BY_PRECISION(0x1.8p23F, 0x1.8p52));
    vector rounded = multiply_add(x, splat((number)M_LOG2E), rounder);
    vector n = rounded - rounder;

    /* The first part of log(2) is so short that its product is exact. */
    vector r = multiply_add(n, splat(BY_PRECISION(-0x1.62E4p-1F, -0x1.62E42FEEp-1)), x);
    r = multiply_add(n, splat(BY_PRECISION(-0x1.7F7D1Cp-20F, -0x1.A39EF35793C76p-33)), r);

    /* Taylor's series, as far as it counts where |r| <= log(2) / 2. */
    static const double factorials[] = {
        1, 1, 2, 6, 24, 120, 720, 5040, 40320, 362880, 3628800, 39916800, 479001600, 6227020800};
    enum { DEGREE = BY_PRECISION(7, 13) };
    vector sum = splat((number)(1 / factorials[DEGREE]));
#pragma GCC unroll 16
    for (int k = DEGREE - 1; k >= 2; k--)
        sum = multiply_add(sum, r, splat((number)(1 / factorials[k])));
    return (split_power){(bitwise)rounded - (bitwise)rounder, multiply_add(sum, r * r, r)};
}

INLINE vector power_of_two(bitwise n)
{
    return (vector)((n + BIAS) << FRACTION_BITS);
}

/* 2^n comes in two factors, so that it can overflow and underflow. What is sure to give 0 is kept
 * out, since some processors are slow to underflow. */
INLINE vector vector_exp(vector x)
{
    bitwise wanted = ~(bitwise)(x < BY_PRECISION(-104, -746));
    x = minimum(splat(BY_PRECISION(89, 710)), (vector)((bitwise)x & wanted));
    split_power p = split_exponential(x);
    bitwise half = p.n >> 1; /* its sign is shifted out later */
    vector first = power_of_two(half);
    vector result = multiply_add(p.excess, first, first) * power_of_two(p.n - half);
    return (vector)((bitwise)result & wanted);
}

/* tanh(x) = e / (e + 2), where e = exp(2 x) - 1. It has rounded to 1 well before x is 20. */
INLINE vector vector_tanh(vector x)
{
    vector size = vector_abs(x);
    split_power p = split_exponential(2 * minimum(splat(20), size));
    vector power = power_of_two(p.n);
    vector e = multiply_add(p.excess, power, power - 1);
    return (vector)((bitwise)(e / (e + 2)) | ((bitwise)x ^ (bitwise)size));
}

#endif
