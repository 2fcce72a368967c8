/* Arithmetic on sizes. */
#ifndef BACKENDS_COMMON_INTEGERS_H
#define BACKENDS_COMMON_INTEGERS_H

#include <stdint.h>

static inline int64_t divide_up(int64_t dividend, int64_t by)
{
    return (dividend + by - 1) / by;
}

static inline int64_t round_up(int64_t number, int64_t multiple)
{
    return divide_up(number, multiple) * multiple;
}

static inline int64_t smaller(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t larger(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

#endif
