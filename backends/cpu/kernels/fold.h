/* Folding rows to one value each, in an order that depends on their length alone.
 * The including file defines add(), maximum(), minimum(), LEAST and GREATEST first. */
#ifndef BACKENDS_CPU_KERNELS_FOLD_H
#define BACKENDS_CPU_KERNELS_FOLD_H

#include "backends/cpu/kernels/vector.h"

/* A row this long is folded in one loop, where each of four accumulators takes eight vectors. */
enum { LEAF = 32 * LANES };

/* From this length on, each accumulator takes a quarter of the row, since memory serves four
 * streams faster than one. */
enum { QUARTERED = (128 << 10) / SIZE };

/* How far ahead of the loop to fetch, in elements. */
enum { FOLD_AHEAD = 4096 / SIZE };

/* With AVX-512, the hint can cost Zen 4 two fifths of its speed. Zen 5 needs it. */
INLINE void fetch_early(const number *later)
{
#ifdef __AVX512F__
    if (__builtin_cpu_is("amdfam19h"))
        return;
#endif
    __builtin_prefetch(later);
}

INLINE vector identity_of(tdm_opcode opcode)
{
    return splat(opcode == TDM_OP_ADD ? 0 : opcode == TDM_OP_MAXIMUM ? LEAST : GREATEST);
}

INLINE vector combine(tdm_opcode opcode, vector x, vector y)
{
    if (opcode == TDM_OP_ADD)
        return add(x, y);
    return opcode == TDM_OP_MAXIMUM ? maximum(x, y) : minimum(x, y);
}

INLINE vector fold_short(tdm_opcode opcode, const number *row, int64_t count)
{
    vector total = identity_of(opcode);
    int64_t at = 0;
    for (; at + LANES <= count; at += LANES) {
        fetch_early(row + at + FOLD_AHEAD);
        total = combine(opcode, total, load(row + at));
    }
    if (at < count) {
        fetch_early(row + at + FOLD_AHEAD);
        total = combine(opcode, total, load_first(row + at, count - at, identity_of(opcode)));
    }
    return total;
}

/* The accumulators take vectors that lie `apart`, and move on by `step`. */
INLINE vector fold_four(tdm_opcode opcode, const number *row, int64_t count, int64_t apart,
                        int64_t step)
{
    const vector none = identity_of(opcode);
    vector totals[4] = {none, none, none, none};
    for (int64_t at = 0; at < count; at += step) {
#pragma GCC unroll 4
        for (int64_t i = 0; i < 4; i++) {
            fetch_early(row + at + i * apart + FOLD_AHEAD / 4 * step / LANES);
            totals[i] = combine(opcode, totals[i], load(row + at + i * apart));
        }
    }
    return combine(opcode, combine(opcode, totals[0], totals[1]),
                   combine(opcode, totals[2], totals[3]));
}

INLINE vector fold_leaf(tdm_opcode opcode, const number *row, int64_t count, int64_t quarter)
{
    return quarter > 0 ? fold_four(opcode, row, count, quarter, LANES)
                       : fold_four(opcode, row, count, LANES, 4L * LANES);
}

/* `count` is a multiple of four vectors. Unless `quarter` is 0, it counts within each quarter. */
static vector fold_long(tdm_opcode opcode, const number *row, int64_t count, int64_t quarter)
{
    if (count > (quarter > 0 ? LEAF / 4 : LEAF)) {
        int64_t half = (count / (4L * LANES) + 1) / 2 * 4 * LANES;
        vector first = fold_long(opcode, row, half, quarter);
        return combine(opcode, first, fold_long(opcode, row + half, count - half, quarter));
    }
    switch (opcode) {
    case TDM_OP_ADD: return fold_leaf(TDM_OP_ADD, row, count, quarter);
    case TDM_OP_MAXIMUM: return fold_leaf(TDM_OP_MAXIMUM, row, count, quarter);
    default: return fold_leaf(TDM_OP_MINIMUM, row, count, quarter);
    }
}

INLINE vector fold_to_vector(tdm_opcode opcode, const number *row, int64_t count)
{
    if (count <= 8L * LANES)
        return fold_short(opcode, row, count);
    int64_t quarter = count >= QUARTERED ? count / 4 & -(4 * LANES) : 0;
    int64_t whole = quarter > 0 ? 4 * quarter : count & -(4 * LANES);
    return combine(opcode, fold_long(opcode, row, quarter > 0 ? quarter : whole, quarter),
                   fold_short(opcode, row + whole, count - whole));
}

/* Folds x and y to half their length, and interleaves what is left of them. */
INLINE vector halve(tdm_opcode opcode, vector x, vector y)
{
    return combine(opcode, zip(x, y, 0), zip(x, y, 1));
}

/* Lane i of the result is the fold of totals[i]. */
INLINE vector fold_lanes(tdm_opcode opcode, vector *totals)
{
#pragma GCC unroll 4
    for (int round = 1; round <= __builtin_ctz(LANES); round++) {
        int half = LANES >> round;
#pragma GCC unroll 8
        for (int i = 0; i < half; i++)
            totals[i] = halve(opcode, totals[i], totals[i + half]);
    }
    return totals[0];
}

/* LANES rows that are each shorter than a vector. Unrolled, their totals stay in registers. */
INLINE vector fold_narrow_rows(tdm_opcode opcode, const number *in, int64_t cols)
{
    vector totals[LANES];
#pragma GCC unroll 16
    for (int i = 0; i < LANES; i++)
        totals[i] = fold_short(opcode, in + i * cols, cols);
    return fold_lanes(opcode, totals);
}

/* Rows are taken LANES at a time where possible, so that they share the shuffles. */
INLINE void fold_rows_by(tdm_opcode opcode, number *out, const number *in, int64_t rows,
                         int64_t cols)
{
    int64_t row = 0;
    for (; row + LANES <= rows && cols < LANES; row += LANES)
        store(out + row, fold_narrow_rows(opcode, in + row * cols, cols));

    for (; row + LANES <= rows; row += LANES) {
        vector totals[LANES];
        for (int i = 0; i < LANES; i++)
            totals[i] = fold_to_vector(opcode, in + (row + i) * cols, cols);
        store(out + row, fold_lanes(opcode, totals));
    }

    for (; row < rows; row++) {
        vector total = fold_to_vector(opcode, in + row * cols, cols);
        for (int half = LANES / 2; half > 0; half /= 2)
            total = halve(opcode, total, total);
        out[row] = total[0];
    }
}

static void fold_rows(tdm_opcode opcode, void *out, const void *in, int64_t rows, int64_t cols)
{
    switch (opcode) {
    case TDM_OP_ADD: fold_rows_by(TDM_OP_ADD, out, in, rows, cols); break;
    case TDM_OP_MAXIMUM: fold_rows_by(TDM_OP_MAXIMUM, out, in, rows, cols); break;
    default: fold_rows_by(TDM_OP_MINIMUM, out, in, rows, cols); break;
    }
}

static void identity(void *line, tdm_opcode opcode)
{
    number value = identity_of(opcode)[0];
    spread(line, &value);
}

#endif
