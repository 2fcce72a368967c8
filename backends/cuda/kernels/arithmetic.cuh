/* The library's conversions, and the operations whose rules are not those of C++. */
#pragma once

#include "backends/cuda/kernels/cursor.cuh"

struct F16 {
    uint16_t bits;
};

struct BF16 {
    uint16_t bits;
};

template <class Real> INLINE Real infinity()
{
    return Real(__int_as_float(0x7F800000));
}

template <class Real> INLINE Real not_a_number()
{
    return Real(__int_as_float(0x7FFFFFFF));
}

template <class Value> INLINE Value greatest()
{
    return infinity<Value>();
}

template <> INLINE int64_t greatest()
{
    return 0x7FFFFFFFFFFFFFFF;
}

template <class Value> INLINE Value least()
{
    return -infinity<Value>();
}

template <> INLINE int64_t least()
{
    return -greatest<int64_t>() - 1;
}

/* ---- From a stored type to a working type ---- */

template <class Stored> INLINE Stored widen(Stored x)
{
    return x;
}

INLINE float widen(F16 x)
{
    float wide;
    asm("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"(x.bits));
    return wide;
}

INLINE float widen(BF16 x)
{
    return __uint_as_float(uint32_t(x.bits) << 16);
}

/* ---- And back ---- */

template <class Stored, class Value> INLINE void assign(Stored &out, Value x)
{
    out = Stored(x);
}

/* The device's conversions saturate, but not all of them turn NaN into 0. */
template <class Value> INLINE void assign(int64_t &out, Value x)
{
    out = x == x ? int64_t(x) : 0;
}

INLINE void assign(int32_t &out, float x)
{
    out = __float2int_rz(x);
}

INLINE void assign(int32_t &out, double x)
{
    out = x == x ? __double2int_rz(x) : 0;
}

INLINE void assign(uint8_t &out, float x)
{
    out = uint8_t(min(__float2uint_rz(x), 255U));
}

INLINE void assign(uint8_t &out, double x)
{
    out = x == x ? uint8_t(min(__double2uint_rz(x), 255U)) : 0;
}

INLINE void assign(F16 &out, float x)
{
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(out.bits) : "f"(x));
}

INLINE void assign(F16 &out, double x)
{
    asm("cvt.rn.f16.f64 %0, %1;" : "=h"(out.bits) : "d"(x));
}

INLINE void assign(BF16 &out, float x)
{
    uint32_t bits = __float_as_uint(x);
    out.bits = x == x ? uint16_t((bits + 0x7FFF + (bits >> 16 & 1)) >> 16) : 0x7FFF;
}

/* Rounding to an odd float first keeps the second rounding from meeting a false tie. */
INLINE void assign(BF16 &out, double x)
{
    float truncated = __double2float_rz(x);
    assign(out, __uint_as_float(__float_as_uint(truncated) | (truncated != x)));
}

/* ---- Operations ---- */

template <class Value> INLINE Value maximum(Value x, Value y)
{
    return x > y || x != x ? x : y;
}

template <class Value> INLINE Value minimum(Value x, Value y)
{
    return x < y || x != x ? x : y;
}

template <class Real> INLINE Real sigmoid(Real x)
{
    return 1 / (1 + exp(-x));
}

INLINE int64_t integer_remainder(int64_t x, int64_t y)
{
    return y == 0 || y == -1 ? 0 : x % y;
}

INLINE int64_t shift_left(int64_t x, uint64_t places)
{
    return places > 63 ? 0 : uint64_t(x) << places;
}

INLINE int64_t shift_right(int64_t x, uint64_t places)
{
    return x >> (places > 63 ? 63 : places);
}
