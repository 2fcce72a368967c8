/* The usual numbers of a large file, converted where they lie, several times as fast as by strtod()
 * and to the same bits. Each function returns the end of the number, or NULL for one that it leaves
 * to the C library. The text must end with something that is no part of a number, and seven bytes
 * more must be readable. */
#ifndef CORE_IO_DECIMAL_H
#define CORE_IO_DECIMAL_H

#include <float.h>
#include <string.h>
#include <tandem/tandem.h>

/* So many digits always fit 63 bits, and 10 to this power is exact in 64. */
enum { MOST_DIGITS = 18, MOST_EXPONENT = 27 };

/* Each byte holds a digit, the lowest byte the first. Neighbours join in twos, fours and eights. */
static inline uint64_t join_digits(uint64_t bytes)
{
    uint64_t twos = (10 * bytes + (bytes >> 8)) & 0x00FF00FF00FF00FF;
    uint64_t fours = (100 * twos + (twos >> 16)) & 0x0000FFFF0000FFFF;
    return (10000 * fours + (fours >> 32)) & 0xFFFFFFFF;
}

/* Appends the digits to `number`, which may wrap. */
static inline const unsigned char *take_digits(uint64_t *number, const unsigned char *text)
{
    static const uint32_t powers[] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000};
    const uint64_t each = 0x0101010101010101;
    for (;; text += sizeof(uint64_t)) {
        uint64_t bytes = 0;
        memcpy(&bytes, text, sizeof bytes);
        bytes ^= each * '0';
        uint64_t beyond_nine = (bytes | (bytes + each * (0x80 - 10))) & each * 0x80;
        if (beyond_nine == 0) {
            *number = *number * 100000000 + join_digits(bytes);
            continue;
        }
        int length = __builtin_ctzll(beyond_nine) / 8;
        *number = *number * powers[length] + join_digits(bytes << 8 << 8 * (7 - length));
        return text + length;
    }
}

static inline const unsigned char *take_short_integer(int64_t *value, const unsigned char *text)
{
    uint64_t number = 0;
    const unsigned char *start = text + (*text == '-' || *text == '+');
    const unsigned char *end = take_digits(&number, start);
    if (end == start || end - start > MOST_DIGITS)
        return NULL;
    *value = *text == '-' ? -(int64_t)number : (int64_t)number;
    return end;
}

/* The digits and the power are exact in long double, so their product or quotient is rounded once.
 * Rounding that again goes wrong only if it lies halfway between two results. */
static inline bool scale_digits(double *value, uint64_t digits, int64_t exponent, tdm_dtype type)
{
    static const long double powers[MOST_EXPONENT + 1] = {
        1e0L,  1e1L,  1e2L,  1e3L,  1e4L,  1e5L,  1e6L,  1e7L,  1e8L,  1e9L,
        1e10L, 1e11L, 1e12L, 1e13L, 1e14L, 1e15L, 1e16L, 1e17L, 1e18L, 1e19L,
        1e20L, 1e21L, 1e22L, 1e23L, 1e24L, 1e25L, 1e26L, 1e27L};
    if (LDBL_MANT_DIG < 64 || exponent < -MOST_EXPONENT || exponent > MOST_EXPONENT)
        return false;

    long double wide = (int64_t)digits;
    wide = exponent < 0 ? wide / powers[-exponent] : wide * powers[exponent];
    *value = type == TDM_F32 ? (float)wide : (double)wide;
    long double beyond = wide + (wide - *value);
    return wide == *value || beyond != (type == TDM_F32 ? (float)beyond : (double)beyond);
}

/* Rounds to TDM_F32 or TDM_F64. */
static inline const unsigned char *take_short_real(double *value, const unsigned char *text,
                                                   tdm_dtype type)
{
    uint64_t digits = 0;
    const unsigned char *start = text + (*text == '-' || *text == '+');
    const unsigned char *point = take_digits(&digits, start), *end = point;
    if (*point == '.')
        end = take_digits(&digits, point + 1);

    int64_t places = end - point - (*point == '.'), exponent = 0;
    int64_t length = point - start + places, zeros = 0;
    for (const unsigned char *c = start; length - zeros > MOST_DIGITS && (*c == '0' || c == point);
         c++)
        zeros += c != point;
    if (length == 0 || length - zeros > MOST_DIGITS)
        return NULL;

    if (*end == 'e' || *end == 'E')
        end = take_short_integer(&exponent, end + 1);
    if (!end || !scale_digits(value, digits, exponent - places, type))
        return NULL;
    *value = *text == '-' ? -*value : *value;
    return end;
}

#endif
