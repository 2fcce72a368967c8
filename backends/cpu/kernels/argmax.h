/* Finding the greatest value of lines that run along the rows, or down the columns, of a tile. */
#ifndef BACKENDS_CPU_KERNELS_ARGMAX_H
#define BACKENDS_CPU_KERNELS_ARGMAX_H

#include "backends/cpu/kernels/fold.h"
#include "backends/cpu/kernels/maths.h"

/* The first position of `value`, or of any NaN, in a row that holds one. */
INLINE int64_t find(const number *row, int64_t count, number value)
{
    for (int64_t at = 0;; at += LANES) {
        vector x =
            at + LANES <= count ? load(row + at) : load_first(row + at, count - at, splat(0));
        unsigned found = true_words((chunk)((bitwise)(x == value) | is_nan(x)));
        if (found)
            return at + __builtin_ctz(found) / (SIZE / 4);
    }
}

static void argmax_rows(cpu_leaders leaders, const void *in, int64_t rows, int64_t cols,
                        int64_t start)
{
    number *values = leaders.values;
    number greatest[LANES];

    for (int64_t row = 0; row < rows; row++) {
        const number *line = (const number *)in + row * cols;
        if (row % LANES == 0)
            fold_rows(TDM_OP_MAXIMUM, greatest, line, rows - row < LANES ? rows - row : LANES,
                      cols);

        number challenger = greatest[row % LANES];
        if (cpu_beats(challenger, values[row])) {
            values[row] = challenger;
            leaders.positions[row] = start + find(line, cols, challenger);
        }
    }
}

static void argmax_columns(cpu_leaders leaders, const void *in, int64_t rows, int64_t cols,
                           int64_t start)
{
    number *values = leaders.values;

    for (int64_t row = 0; row < rows; row++) {
        const number *line = (const number *)in + row * cols;
#pragma omp simd
        for (int64_t col = 0; col < cols; col++) {
            bool wins = cpu_beats(line[col], values[col]);
            leaders.positions[col] = wins ? start + row : leaders.positions[col];
            values[col] = wins ? line[col] : values[col];
        }
    }
}

static int64_t find_above(const void *in, int64_t count, double threshold)
{
    const number *row = in;
    vector limit = splat((number)threshold);
    for (int64_t at = 0; at < count; at += LANES) {
        __builtin_prefetch(row + at + FOLD_AHEAD);
        vector x = at + LANES <= count ? load(row + at) : load_first(row + at, count - at, limit);
        unsigned found = true_words((chunk) ~(bitwise)(x <= limit));
        if (found)
            return at + __builtin_ctz(found) / (SIZE / 4);
    }
    return count;
}

#endif
