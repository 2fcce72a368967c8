/* Conversions between a floating working type and every stored type, by the rules of
 * backends/common/element.h. */
#ifndef BACKENDS_CPU_KERNELS_REAL_CONVERT_H
#define BACKENDS_CPU_KERNELS_REAL_CONVERT_H

#include "backends/common/element.h"
#include "backends/cpu/kernels/convert.h"
#include "backends/cpu/kernels/maths.h"

typedef uint16_t halves __attribute__((vector_size(2 * LANES)));

/* How a 16-bit floating type sits in the working type. */
typedef struct half_format {
    int shift;                /* between the two fractions */
    number_bits least_normal; /* in 16 bits */
    number_bits infinity;     /* likewise */
    number_bits rebias;       /* the difference of the biases, in the wide exponent's place */
    vector anchor;            /* the wide number whose last place is the least narrow subnormal */
} half_format;

INLINE half_format format_of(tdm_dtype type)
{
    int fraction_bits = type == TDM_F16 ? F16_FRACTION_BITS : BF16_FRACTION_BITS;
    int top_exponent = 0x7FFF >> fraction_bits;
    int shift = FRACTION_BITS - fraction_bits;
    number_bits rebias = (number_bits)(BIAS - top_exponent / 2) << FRACTION_BITS;
    return (half_format){
        .shift = shift,
        .least_normal = (number_bits)1 << fraction_bits,
        .infinity = (number_bits)top_exponent << fraction_bits,
        .rebias = rebias,
        .anchor = (vector)((bitwise){0} + rebias + ((number_bits)(1 + shift) << FRACTION_BITS)),
    };
}

INLINE vector widen_vector(halves narrowed, half_format format)
{
    bitwise x = __builtin_convertvector(narrowed, bitwise);
    bitwise magnitude = x & 0x7FFF;
    bitwise subnormal = (bitwise)((vector)((bitwise)format.anchor + magnitude) - format.anchor);

    bitwise wide = (magnitude << format.shift) + format.rebias;
    wide |= (bitwise)(magnitude >= format.infinity) & (bitwise)splat(INFINITY);
    wide = choose_bits((bitwise)(magnitude < format.least_normal), subnormal, wide);
    return (vector)(wide | x >> 15 << (8 * SIZE - 1));
}

INLINE halves narrow_vector(vector x, half_format format)
{
    bitwise magnitude = (bitwise)vector_abs(x);
    bitwise subnormal = (bitwise)((vector)magnitude + format.anchor) - (bitwise)format.anchor;
    bitwise is_subnormal =
        (bitwise)(magnitude < (format.least_normal << format.shift) + format.rebias);

    /* Just under half a place, and the last bit that stays, round ties to even. */
    bitwise nudge = (magnitude >> format.shift & 1) + (((number_bits)1 << (format.shift - 1)) - 1);
    bitwise result = (magnitude - format.rebias + nudge) >> format.shift;
    result =
        choose_bits((bitwise)(result > format.infinity), (bitwise){0} + format.infinity, result);
    result = choose_bits(is_subnormal, subnormal, result) | (bitwise)x >> (8 * SIZE - 1) << 15;
    return __builtin_convertvector(choose_bits(is_nan(x), (bitwise){0} + 0x7FFF, result), halves);
}

static void widen_all(number *out, const uint16_t *in, half_format format, int64_t count)
{
    halves x = {0};
    int64_t at = 0;
    for (; at + LANES <= count; at += LANES) {
        memcpy(&x, in + at, sizeof x);
        store(out + at, widen_vector(x, format));
    }
    if (at < count) {
        halves last = {0};
        memcpy(&last, in + at, (count - at) * sizeof *in);
        store_first(out + at, count - at, widen_vector(last, format));
    }
}

static void narrow_all(uint16_t *out, const number *in, half_format format, int64_t count)
{
    int64_t at = 0;
    for (; at + LANES <= count; at += LANES) {
        halves x = narrow_vector(load(in + at), format);
        memcpy(out + at, &x, sizeof x);
    }
    if (at < count) {
        halves last = narrow_vector(load_first(in + at, count - at, splat(0)), format);
        memcpy(out + at, &last, (count - at) * sizeof *out);
    }
}

/* saturate() with no branch and no int64, which only AVX-512 can convert to. */
INLINE int32_t saturate_to_int(double value, double least, double most)
{
    value = isnan(value) ? 0 : value;
    value = value < least ? least : value;
    return (int32_t)(value > most ? most : value);
}

/* NOLINTBEGIN(bugprone-branch-clone): it does not look inside an OpenMP loop. */
static void convert_from(void *out, const void *in, tdm_dtype in_type, int64_t count)
{
    switch (in_type) {
    case TDM_F32: CONVERT(number, float, x);
    case TDM_F64: CONVERT(number, double, x);
    case TDM_I32: CONVERT(number, int32_t, x);
    case TDM_I64: CONVERT(number, int64_t, x);
    case TDM_U8: CONVERT(number, uint8_t, x);
    default: widen_all(out, in, format_of(in_type), count);
    }
}

static void convert_to(void *out, tdm_dtype out_type, const void *in, int64_t count)
{
    switch (out_type) {
    case TDM_F32: CONVERT(float, number, x);
    case TDM_F64: CONVERT(double, number, x);
    case TDM_I32: CONVERT(int32_t, number, saturate_to_int(x, INT32_MIN, INT32_MAX));
    case TDM_I64: CONVERT(int64_t, number, saturate(x, INT64_MIN, INT64_MAX));
    case TDM_U8: CONVERT(uint8_t, number, saturate_to_int(x, 0, UINT8_MAX));
    default: narrow_all(out, in, format_of(out_type), count);
    }
}
/* NOLINTEND(bugprone-branch-clone) */

#endif
