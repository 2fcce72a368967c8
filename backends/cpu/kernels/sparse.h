/* The kernels of products with a sparse matrix. */
#ifndef BACKENDS_CPU_KERNELS_SPARSE_H
#define BACKENDS_CPU_KERNELS_SPARSE_H

#include "backends/cpu/kernels/maths.h"

INLINE int64_t index_at(cpu_indices indices, int64_t entry)
{
    return indices.wide ? ((const int64_t *)indices.data)[entry]
                        : ((const int32_t *)indices.data)[entry];
}

INLINE number add_lanes(vector x)
{
#pragma GCC unroll 4
    for (int lanes = LANES; lanes > 1; lanes /= 2)
        x = zip(x, x, 0) + zip(x, x, 1);
    return x[0];
}

INLINE number scaled(double alpha, number sum, double beta, const number *old)
{
    return beta == 0 ? (number)alpha * sum : (number)alpha * sum + (number)beta * *old;
}

/* ---- Times a vector: a row's entries fill the lanes ---- */

enum { ENTRIES_AHEAD = 512 };

INLINE number term_at(const cpu_sparse_product *p, int64_t entry)
{
    const number *x = p->b.data;
    return ((const number *)p->values)[entry] * x[index_at(p->indices, entry) * p->b.row_stride];
}

/* Four at a time, since a short row is bound by its branches. */
INLINE number dot_few(const cpu_sparse_product *p, int64_t first, int64_t end)
{
    number sum = 0;
    int64_t e = first;
    for (; e + 4 <= end; e += 4)
        sum += (term_at(p, e) + term_at(p, e + 1)) + (term_at(p, e + 2) + term_at(p, e + 3));
    for (; e < end; e++)
        sum += term_at(p, e);
    return sum;
}

/* Only the widest gathers beat separate loads. */
INLINE vector gather_lanes(const cpu_sparse_product *p, int64_t first)
{
    const number *x = p->b.data;
#ifdef vector_gather
    if (CHUNK == 64 && !p->indices.wide && p->b.row_stride == 1)
        return vector_gather(x, (const int32_t *)p->indices.data + first);
#endif
    vector lanes;
#pragma GCC unroll 16
    for (int lane = 0; lane < LANES; lane++)
        lanes[lane] = x[index_at(p->indices, first + lane) * p->b.row_stride];
    return lanes;
}

INLINE number dot_lanes(cpu_sparse_product p, int64_t first, int64_t end)
{
    vector sums = splat(0);
    for (; first + LANES <= end; first += LANES)
        sums = multiply_add(load((const number *)p.values + first), gather_lanes(&p, first), sums);
    return add_lanes(sums) + dot_few(&p, first, end);
}

static number dot_many(const cpu_sparse_product *p, int64_t first, int64_t end)
{
    if (end - first > (int64_t)TDM_LONGEST_RUN * LANES) {
        int64_t middle = first + (end - first) / 2;
        return dot_many(p, first, middle) + dot_many(p, middle, end);
    }
    if (p->indices.wide || p->b.row_stride != 1)
        return dot_lanes(*p, first, end);
    cpu_sparse_product usual = *p;
    usual.indices.wide = false;
    usual.b.row_stride = 1;
    return dot_lanes(usual, first, end);
}

/* Stops at a row that is worth a gather. With no call in it, the loop keeps to registers. */
INLINE row_cut dot_short_rows(cpu_sparse_product p, row_cut at, int64_t end_row)
{
    for (; at.row < end_row; at.row++) {
        int32_t end = p.offsets[at.row + 1];
        if (end - at.entry >= 2 * LANES)
            break;
        __builtin_prefetch((const int32_t *)p.indices.data + at.entry + ENTRIES_AHEAD);
        __builtin_prefetch((const number *)p.values + at.entry + ENTRIES_AHEAD);
        number *out = (number *)p.out.data + at.row * p.out.row_stride;
        *out = scaled(p.alpha, dot_few(&p, at.entry, end), p.beta, out);
        at.entry = end;
    }
    return at;
}

static __attribute__((noinline)) row_cut dot_usual_rows(const cpu_sparse_product *p, row_cut at,
                                                        int64_t end_row)
{
    cpu_sparse_product usual = *p;
    usual.indices.wide = false;
    usual.b.row_stride = 1;
    if (usual.beta != 0)
        return dot_short_rows(usual, at, end_row);
    usual.beta = 0; /* which the compiler can now fold away */
    return dot_short_rows(usual, at, end_row);
}

static void dot_rows(const cpu_sparse_product *p, row_cut at, int64_t end_row)
{
    bool is_usual = !p->indices.wide && p->b.row_stride == 1;
    for (;; at.row++) {
        at = is_usual ? dot_usual_rows(p, at, end_row) : dot_short_rows(*p, at, end_row);
        if (at.row == end_row)
            return;
        int32_t end = p->offsets[at.row + 1];
        number *out = (number *)p->out.data + at.row * p->out.row_stride;
        *out = scaled(p->alpha, dot_many(p, at.entry, end), p->beta, out);
        at.entry = end;
    }
}

/* ---- Times a matrix: a strip of a row of the output stays in registers ---- */

enum { STRIP_VECTORS = CHUNK == 64 ? 4 : 8, STRIP_WIDTH = STRIP_VECTORS * LANES };

/* So many entries take as long as a row of b takes to come from memory. */
enum { ROWS_AHEAD = 32 };

typedef struct strip {
    vector sums[STRIP_VECTORS];
} strip;

/* `width` columns from `col` on, in so many vectors. Masked stores can be slow, so if there are
 * several vectors, the last steps back to overlap its neighbour. */
typedef struct strip_place {
    int64_t col, width, vectors;
} strip_place;

INLINE int64_t start_in_strip(strip_place at, int64_t v)
{
    return v > 0 && v == at.vectors - 1 ? at.width - LANES : v * LANES;
}

INLINE bool is_masked(strip_place at)
{
    return at.vectors == 1 && at.width < LANES;
}

INLINE vector load_strip(const number *row, strip_place at, int64_t v)
{
    return is_masked(at) ? load_first(row, at.width, splat(0)) : load(row + start_in_strip(at, v));
}

INLINE strip add_run(const cpu_sparse_product *p, strip_place at, int64_t first, int64_t end)
{
    const number *b = (const number *)p->b.data + at.col;
    strip s = {0};
    for (int64_t entry = first; entry < end; entry++) {
        int64_t later = entry + ROWS_AHEAD < p->entries ? entry + ROWS_AHEAD : entry;
        const number *ahead = b + index_at(p->indices, later) * p->b.row_stride;
        const number *row = b + index_at(p->indices, entry) * p->b.row_stride;
        vector value = splat(((const number *)p->values)[entry]);
        __builtin_prefetch(ahead + at.width - 1);
#pragma GCC unroll 8
        for (int64_t v = 0; v < STRIP_VECTORS; v++) {
            if (v < at.vectors && v * CHUNK % CPU_LINE == 0)
                __builtin_prefetch(ahead + v * LANES);
            if (v < at.vectors)
                s.sums[v] = multiply_add(value, load_strip(row, at, v), s.sums[v]);
        }
    }
    return s;
}

static strip add_runs(const cpu_sparse_product *p, strip_place at, int64_t first, int64_t end)
{
    if (end - first <= TDM_LONGEST_RUN)
        return at.vectors == STRIP_VECTORS
                   ? add_run(p, (strip_place){at.col, at.width, STRIP_VECTORS}, first, end)
                   : add_run(p, at, first, end);
    int64_t middle = first + (end - first) / 2;
    strip left = add_runs(p, at, first, middle);
    strip right = add_runs(p, at, middle, end);
    for (int v = 0; v < STRIP_VECTORS; v++)
        left.sums[v] += right.sums[v];
    return left;
}

INLINE void multiply_strip(const cpu_sparse_product *p, const cpu_sparse_product *original,
                           strip_place at, number *out, int64_t first, int64_t end)
{
    strip s = end - first <= TDM_LONGEST_RUN ? add_run(p, at, first, end)
                                             : add_runs(original, at, first, end);

    /* All is read before anything is stored, because of the overlap. */
#pragma GCC unroll 8
    for (int64_t v = 0; v < STRIP_VECTORS; v++) {
        s.sums[v] *= (number)p->alpha;
        if (v < at.vectors && p->beta != 0)
            s.sums[v] += (number)p->beta * load_strip(out, at, v);
    }
#pragma GCC unroll 8
    for (int64_t v = 0; v < STRIP_VECTORS; v++) {
        if (v >= at.vectors)
            break;
        if (is_masked(at))
            store_first(out, at.width, s.sums[v]);
        else if (p->streams)
            stream_chunk(out + v * LANES, (chunk)s.sums[v]);
        else
            store(out + start_in_strip(at, v), s.sums[v]);
    }
}

/* Works on a copy, which no store can change, so that it stays in registers. `vectors` are those of
 * what the whole strips leave of a row. */
INLINE void strip_rows(cpu_sparse_product p, const cpu_sparse_product *original, row_cut from,
                       row_cut to, int64_t vectors)
{
    int64_t whole = p.width / STRIP_WIDTH * STRIP_WIDTH;
    strip_place rest = {whole, p.width - whole, vectors};

    int64_t first = from.entry;
    for (int64_t row = from.row; row < to.row; row++) {
        int64_t end = p.offsets[row + 1];
        number *out = (number *)p.out.data + row * p.out.row_stride;
        for (int64_t col = 0; col < whole; col += STRIP_WIDTH)
            multiply_strip(&p, original, (strip_place){col, STRIP_WIDTH, STRIP_VECTORS}, out + col,
                           first, end);
        if (vectors > 0)
            multiply_strip(&p, original, rest, out + whole, first, end);
        first = end;
    }
}

static void multiply_sparse(const cpu_sparse_product *p, row_cut from, row_cut to)
{
    int64_t vectors = (p->width % STRIP_WIDTH + LANES - 1) / LANES;
    if (p->width == 1)
        dot_rows(p, from, to.row);
    else if (vectors == STRIP_VECTORS)
        strip_rows(*p, p, from, to, STRIP_VECTORS);
    else
        strip_rows(*p, p, from, to, vectors);
}

/* ---- At a pattern ---- */

enum { SAMPLES_AHEAD = 8 };

INLINE number dot_packed(const number *x, const number *y, int64_t count)
{
    const int64_t pair = 2L * LANES;
    vector even = splat(0), odd = splat(0);
    int64_t at = 0;
    for (; at + pair <= count; at += pair) {
        even = multiply_add(load(x + at), load(y + at), even);
        odd = multiply_add(load(x + at + LANES), load(y + at + LANES), odd);
    }
    if (at + LANES <= count) {
        even = multiply_add(load(x + at), load(y + at), even);
        at += LANES;
    }
    if (at < count)
        odd = multiply_add(load_first(x + at, count - at, splat(0)),
                           load_first(y + at, count - at, splat(0)), odd);
    return add_lanes(even + odd);
}

static void multiply_sampled(const cpu_sampled_product *p, int64_t first, int64_t end)
{
    const number *a = p->a.data;
    const number *b = p->b.data;
    number *out = p->out;
    for (int64_t entry = first; entry < end; entry++) {
        int64_t later = entry + SAMPLES_AHEAD < end ? entry + SAMPLES_AHEAD : entry;
        __builtin_prefetch(a + index_at(p->rows, later) * p->a.row_stride);
        __builtin_prefetch(b + index_at(p->cols, later) * p->b.row_stride);
        number sum = dot_packed(a + index_at(p->rows, entry) * p->a.row_stride,
                                b + index_at(p->cols, entry) * p->b.row_stride, p->k);
        out[entry] = scaled(p->alpha, sum, p->beta, &out[entry]);
    }
}

#endif
