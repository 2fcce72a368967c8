/* The functions of <math.h> on vectors: SLEEF's on x86-64, and else the C library's by lanes. */
#ifndef BACKENDS_CPU_KERNELS_MATHS_H
#define BACKENDS_CPU_KERNELS_MATHS_H

#include "backends/cpu/kernels/vector.h"

#include <math.h>

enum { FRACTION_BITS = BY_PRECISION(23, 52), BIAS = BY_PRECISION(127, 1023) };

INLINE vector vector_abs(vector x)
{
    return (vector)((bitwise)x & ~(bitwise)splat((number)-0.0));
}

INLINE bitwise is_nan(vector x)
{
    vector itself = x;
    return (bitwise)(x != itself);
}

INLINE vector by_lanes(number (*function)(number), vector x)
{
    for (int lane = 0; lane < LANES; lane++)
        x[lane] = function(x[lane]);
    return x;
}

INLINE vector by_lane_pairs(number (*function)(number, number), vector x, vector y)
{
    for (int lane = 0; lane < LANES; lane++)
        x[lane] = function(x[lane], y[lane]);
    return x;
}

/* SLEEF's fmod is undefined where the quotient is huge, and the result must be exact. */
#define vector_fmod(x, y) by_lane_pairs(BY_PRECISION(fmodf, fmod), x, y)

#if defined(FOR_AVX512) || defined(FOR_AVX2)

#include <sleef.h>

#ifdef FOR_AVX512
#define BY_WIDTH(f16, d8, f8, d4) BY_PRECISION(f16, d8)
#else
#define BY_WIDTH(f16, d8, f8, d4) BY_PRECISION(f8, d4)
#endif

/* clang-format off */
#define vector_sqrt  BY_WIDTH(_mm512_sqrt_ps, _mm512_sqrt_pd, _mm256_sqrt_ps, _mm256_sqrt_pd)
#define vector_fma   BY_WIDTH(_mm512_fmadd_ps, _mm512_fmadd_pd, _mm256_fmadd_ps, _mm256_fmadd_pd)
#define vector_floor(x) \
    BY_WIDTH(_mm512_floor_ps(x), _mm512_floor_pd(x), _mm256_floor_ps(x), _mm256_floor_pd(x))
#define vector_gather(x, at) \
    BY_WIDTH(_mm512_i32gather_ps((__m512i)load_chunk(at), x, SIZE), \
             _mm512_i32gather_pd(_mm256_loadu_si256((const __m256i_u *)(at)), x, SIZE), \
             _mm256_i32gather_ps(x, (__m256i)load_chunk(at), SIZE), \
             _mm256_i32gather_pd(x, _mm_loadu_si128((const __m128i_u *)(at)), SIZE))

#define sleef_expm1  BY_WIDTH(Sleef_expm1f16_u10avx512f,    Sleef_expm1d8_u10avx512f, \
                              Sleef_expm1f8_u10avx2,        Sleef_expm1d4_u10avx2)
#define vector_log   BY_WIDTH(Sleef_logf16_u10avx512f,      Sleef_logd8_u10avx512f, \
                              Sleef_logf8_u10avx2,          Sleef_logd4_u10avx2)
#define sleef_log1p  BY_WIDTH(Sleef_log1pf16_u10avx512f,    Sleef_log1pd8_u10avx512f, \
                              Sleef_log1pf8_u10avx2,        Sleef_log1pd4_u10avx2)
#define vector_erf   BY_WIDTH(Sleef_erff16_u10avx512f,      Sleef_erfd8_u10avx512f, \
                              Sleef_erff8_u10avx2,          Sleef_erfd4_u10avx2)
#define sleef_pow    BY_WIDTH(Sleef_powf16_u10avx512f,      Sleef_powd8_u10avx512f, \
                              Sleef_powf8_u10avx2,          Sleef_powd4_u10avx2)
#define sleef_turn   BY_WIDTH(Sleef_sincospif16_u35avx512f, Sleef_sincospid8_u35avx512f, \
                              Sleef_sincospif8_u35avx2,     Sleef_sincospid4_u35avx2)

/* The plain sine and cosine pick one method for all lanes, so a neighbour could change a result. */
#define vector_sin   BY_WIDTH(Sleef_finz_sinf16_u10avx512f, Sleef_finz_sind8_u10avx512f, \
                              Sleef_finz_sinf8_u10avx2,     Sleef_finz_sind4_u10avx2)
#define vector_cos   BY_WIDTH(Sleef_finz_cosf16_u10avx512f, Sleef_finz_cosd8_u10avx512f, \
                              Sleef_finz_cosf8_u10avx2,     Sleef_finz_cosd4_u10avx2)
/* clang-format on */

/* Fused only where that is fast. */
#define multiply_add vector_fma

/* The instructions give y if either is NaN, so a NaN in x is kept by hand. */
#ifdef FOR_AVX512
#define not_nan(x) BY_PRECISION(_mm512_cmp_ps_mask, _mm512_cmp_pd_mask)(x, x, _CMP_ORD_Q)
#define keeping_nan(instruction, x, y) instruction(x, not_nan(x), x, y)
#else
#define keeping_nan(instruction, x, y) choose(is_nan(x), x, instruction(x, y))
#endif

INLINE vector maximum(vector x, vector y)
{
    return keeping_nan(
        BY_WIDTH(_mm512_mask_max_ps, _mm512_mask_max_pd, _mm256_max_ps, _mm256_max_pd), x, y);
}

INLINE vector minimum(vector x, vector y)
{
    return keeping_nan(
        BY_WIDTH(_mm512_mask_min_ps, _mm512_mask_min_pd, _mm256_min_ps, _mm256_min_pd), x, y);
}

/* SLEEF's log1p overflows near the top of the range, where adding 1 changes nothing anyway. */
INLINE vector vector_log1p(vector x)
{
    bitwise huge = (bitwise)(x > 0x1p100F);
    vector result = sleef_log1p(x);
    return true_words((chunk)huge) ? choose(huge, vector_log(x), result) : result;
}

/* In double, SLEEF's exponentials overflow two millionths too soon. Returns the lanes of a result
 * that the C library should do again. */
INLINE bitwise may_be_early(vector result)
{
    return SIZE == sizeof(double) ? (bitwise)(vector_abs(result) == INFINITY) : (bitwise){0};
}

INLINE vector vector_expm1(vector x)
{
    vector result = sleef_expm1(x);
    bitwise early = may_be_early(result);
    if (!true_words((chunk)early))
        return result;
    return choose(early, by_lanes(BY_PRECISION(expm1f, expm1), x), result);
}

INLINE vector vector_pow(vector x, vector y)
{
    vector result = sleef_pow(x, y);
    bitwise early = may_be_early(result);
    if (!true_words((chunk)early))
        return result;
    return choose(early, by_lane_pairs(BY_PRECISION(powf, pow), x, y), result);
}

/* The cosine and sine of 2 pi `turns`. */
INLINE void vector_turn(vector turns, vector *cosine, vector *sine)
{
    __typeof__(sleef_turn(turns)) both = sleef_turn(2 * turns);
    *sine = both.x;
    *cosine = both.y;
}

#else

#define vector_sqrt(x) by_lanes(BY_PRECISION(sqrtf, sqrt), x)
#define vector_floor(x) by_lanes(BY_PRECISION(floorf, floor), x)
#define vector_expm1(x) by_lanes(BY_PRECISION(expm1f, expm1), x)
#define vector_log(x) by_lanes(BY_PRECISION(logf, log), x)
#define vector_log1p(x) by_lanes(BY_PRECISION(log1pf, log1p), x)
#define vector_sin(x) by_lanes(BY_PRECISION(sinf, sin), x)
#define vector_cos(x) by_lanes(BY_PRECISION(cosf, cos), x)
#define vector_erf(x) by_lanes(BY_PRECISION(erff, erf), x)
#define vector_pow(x, y) by_lane_pairs(BY_PRECISION(powf, pow), x, y)
#define multiply_add(x, y, z) ((x) * (y) + (z))

INLINE vector maximum(vector x, vector y)
{
    return choose((bitwise)(x > y) | is_nan(x), x, y);
}

INLINE vector minimum(vector x, vector y)
{
    return choose((bitwise)(x < y) | is_nan(x), x, y);
}

INLINE vector vector_fma(vector x, vector y, vector z)
{
    for (int lane = 0; lane < LANES; lane++)
        x[lane] = BY_PRECISION(fmaf, fma)(x[lane], y[lane], z[lane]);
    return x;
}

/* Whole quarter turns are taken out exactly, before pi brings in its rounding. */
INLINE void vector_turn(vector turns, vector *cosine, vector *sine)
{
    vector quarters = vector_floor(4 * turns + (number)0.5);
    vector angle = (4 * turns - quarters) * (number)M_PI_2;
    vector near_cosine = vector_cos(angle);
    vector near_sine = vector_sin(angle);

    bitwise odd = (bitwise)((quarters == 1) | (quarters == 3));
    vector sign = choose((bitwise)((quarters == 2) | (quarters == 3)), splat(-1), splat(1));
    *cosine = sign * choose(odd, -near_sine, near_cosine);
    *sine = sign * choose(odd, near_cosine, near_sine);
}

#endif

#endif
