/* Reading and writing one element of host memory, by the library's rules of conversion. */
#ifndef BACKENDS_COMMON_ELEMENT_H
#define BACKENDS_COMMON_ELEMENT_H

#include <math.h>
#include <tandem/tandem.h>

/* Both narrow types are a sign, an exponent and a fraction in 16 bits. */
enum { F16_FRACTION_BITS = 10, BF16_FRACTION_BITS = 7 };

static inline double widen(uint16_t bits, int fraction_bits)
{
    int top_exponent = 0x7FFF >> fraction_bits;
    int exponent = (bits & 0x7FFF) >> fraction_bits;
    int fraction = bits & ((1 << fraction_bits) - 1);
    int least_power = 1 - top_exponent / 2 - fraction_bits;

    double magnitude = fraction != 0 ? NAN : INFINITY;
    if (exponent == 0)
        magnitude = ldexp(fraction, least_power);
    else if (exponent < top_exponent)
        magnitude = ldexp(fraction + (1 << fraction_bits), least_power + exponent - 1);
    return bits & 0x8000 ? -magnitude : magnitude;
}

static inline uint16_t narrow(double value, int fraction_bits)
{
    int top_exponent = 0x7FFF >> fraction_bits;
    int bias = top_exponent / 2;
    int sign = signbit(value) ? 0x8000 : 0;
    double magnitude = fabs(value);

    if (isnan(value))
        return 0x7FFF;
    if (magnitude >= ldexp(2, bias))
        return (uint16_t)(sign | top_exponent << fraction_bits);

    /* The leading bit, and any carry from rounding, add into the exponent's field. */
    int power = magnitude < ldexp(1, 1 - bias) ? 1 - bias : ilogb(magnitude);
    int significand = (int)rint(ldexp(magnitude, fraction_bits - power));
    return (uint16_t)(sign | (((power + bias - 1) << fraction_bits) + significand));
}

static inline int64_t saturate(double value, int64_t least, int64_t most)
{
    if (isnan(value))
        return 0;
    if (value <= (double)least)
        return least;
    return value >= (double)most ? most : (int64_t)value;
}

static inline bool is_integer_type(tdm_dtype type)
{
    return type == TDM_I32 || type == TDM_I64 || type == TDM_U8;
}

static inline int64_t load_integer(const void *data, tdm_dtype type, int64_t at)
{
    if (type == TDM_I64)
        return ((const int64_t *)data)[at];
    return type == TDM_I32 ? ((const int32_t *)data)[at] : ((const uint8_t *)data)[at];
}

static inline void store_integer(void *data, tdm_dtype type, int64_t at, int64_t value)
{
    if (type == TDM_I64)
        ((int64_t *)data)[at] = value;
    else if (type == TDM_I32)
        ((uint32_t *)data)[at] = (uint32_t)value;
    else
        ((uint8_t *)data)[at] = (uint8_t)value;
}

static inline double load_real(const void *data, tdm_dtype type, int64_t at)
{
    switch (type) {
    case TDM_F32: return ((const float *)data)[at];
    case TDM_F64: return ((const double *)data)[at];
    case TDM_F16: return widen(((const uint16_t *)data)[at], F16_FRACTION_BITS);
    case TDM_BF16: return widen(((const uint16_t *)data)[at], BF16_FRACTION_BITS);
    default: return (double)load_integer(data, type, at);
    }
}

static inline void store_real(void *data, tdm_dtype type, int64_t at, double value)
{
    switch (type) {
    case TDM_F32: ((float *)data)[at] = (float)value; break;
    case TDM_F64: ((double *)data)[at] = value; break;
    case TDM_F16: ((uint16_t *)data)[at] = narrow(value, F16_FRACTION_BITS); break;
    case TDM_BF16: ((uint16_t *)data)[at] = narrow(value, BF16_FRACTION_BITS); break;
    case TDM_I32: store_integer(data, type, at, saturate(value, INT32_MIN, INT32_MAX)); break;
    case TDM_I64: store_integer(data, type, at, saturate(value, INT64_MIN, INT64_MAX)); break;
    case TDM_U8: store_integer(data, type, at, saturate(value, 0, UINT8_MAX)); break;
    }
}

#endif
