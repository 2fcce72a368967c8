/* Arithmetic between rows and one value for each of them. */
#ifndef BACKENDS_CPU_KERNELS_SOFTMAX_H
#define BACKENDS_CPU_KERNELS_SOFTMAX_H

#include "backends/cpu/kernels/vector.h"

INLINE void adjust_rows(bool scales, number *out, const number *in, const number *values,
                        int64_t rows, int64_t cols)
{
    for (int64_t row = 0; row < rows; row++, in += cols, out += cols) {
        vector value = splat(values[row]);
        int64_t col = 0;
        for (; col + LANES <= cols; col += LANES) {
            vector x = load(in + col);
            store(out + col, scales ? x * value : x - value);
        }
        if (col < cols) {
            vector x = load_first(in + col, cols - col, splat(0));
            store_first(out + col, cols - col, scales ? x * value : x - value);
        }
    }
}

static void shift_rows(void *out, const void *in, const void *values, int64_t rows, int64_t cols)
{
    adjust_rows(false, out, in, values, rows, cols);
}

static void scale_rows(void *out, const void *in, const void *values, int64_t rows, int64_t cols)
{
    adjust_rows(true, out, in, values, rows, cols);
}

#endif
