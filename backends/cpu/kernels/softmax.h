/* Arithmetic between rows and one value for each of them. */
#ifndef BACKENDS_CPU_KERNELS_SOFTMAX_H
#define BACKENDS_CPU_KERNELS_SOFTMAX_H

#include "backends/cpu/kernels/exponential.h"

typedef enum adjustment { SHIFT, SCALE, EXPONENTIATE } adjustment;

INLINE vector adjusted(adjustment how, vector x, vector value)
{
    return how == SCALE ? x * value : how == SHIFT ? x - value : vector_exp(x - value);
}

/* A row's last vector steps back to overlap its neighbour, since masked stores can be slow. It is
 * read first, as `out` may be `in`. */
INLINE void adjust_rows(adjustment how, number *out, const number *in, const number *values,
                        int64_t rows, int64_t cols, const number *wanted_soon)
{
    for (int64_t row = 0; row < rows; row++, in += cols, out += cols) {
        vector value = splat(values[row]);
        if (cols < LANES) {
            store_first(out, cols, adjusted(how, load_first(in, cols, value), value));
            continue;
        }
        vector last = load(in + cols - LANES);
        for (int64_t col = 0; col < cols - LANES; col += LANES) {
            if (how == EXPONENTIATE) /* which leaves time to fetch */
                __builtin_prefetch(wanted_soon + row * cols + col, 0, 2);
            store(out + col, adjusted(how, load(in + col), value));
        }
        store(out + cols - LANES, adjusted(how, last, value));
    }
}

static void shift_rows(void *out, const void *in, const void *values, int64_t rows, int64_t cols)
{
    adjust_rows(SHIFT, out, in, values, rows, cols, NULL);
}

/* Short rows that end within a vector would waste many lanes of exp, so they are joined first. */
static void exponentiate_rows(void *out, const void *in, const void *values, int64_t rows,
                              int64_t cols)
{
    const number *next_tile = (const number *)in + rows * cols;
    if (cols % LANES != 0 && cols < 8L * LANES) {
        shift_rows(out, in, values, rows, cols);
        adjust_rows(EXPONENTIATE, out, out, &(number){0}, 1, rows * cols, next_tile);
    } else {
        adjust_rows(EXPONENTIATE, out, in, values, rows, cols, next_tile);
    }
}

static void scale_rows(void *out, const void *in, const void *values, int64_t rows, int64_t cols)
{
    adjust_rows(SCALE, out, in, values, rows, cols, NULL);
}

#endif
