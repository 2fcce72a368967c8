/* The kernel of a product: a patch of the output stays in registers while its terms are added. */
#ifndef BACKENDS_CPU_KERNELS_GEMM_H
#define BACKENDS_CPU_KERNELS_GEMM_H

#include "backends/cpu/kernels/maths.h"

/* A patch fills three quarters of the registers, of which AVX-512 has 32 and the others 16. */
enum { PATCH_ROWS = 6, PATCH_VECTORS = CHUNK == 64 ? 4 : 2, PANEL_WIDTH = PATCH_VECTORS * LANES };

typedef struct patch {
    const number *a[PATCH_ROWS]; /* a short patch repeats its last row */
    const number *panel;
    number *out;
    int64_t rows, cols;
} patch;

static void store_patch(const cpu_product *p, const patch *at, vector sums[][PATCH_VECTORS])
{
    number alpha = (number)p->alpha;
    number beta = (number)p->beta;
    bool reads = p->beta != 0;
    int64_t cols = at->cols;

    for (int64_t row = 0; row < at->rows; row++) {
        number *out = at->out + row * p->out.row_stride;
        int64_t col = 0;
        for (; col + LANES <= cols; col += LANES) {
            vector x = alpha * sums[row][col / LANES];
            store(out + col, reads ? x + beta * load(out + col) : x);
        }
        if (col < cols) {
            vector x = alpha * sums[row][col / LANES];
            store_first(out + col, cols - col,
                        reads ? x + beta * load_first(out + col, cols - col, splat(0)) : x);
        }
    }
}

/* A narrow patch has fewer `vectors`. */
INLINE void multiply_patch(const cpu_product *p, const patch *at, int64_t vectors)
{
    vector sums[PATCH_ROWS][PATCH_VECTORS];
#pragma GCC unroll 24
    for (int i = 0; i < PATCH_ROWS * PATCH_VECTORS; i++)
        sums[i / PATCH_VECTORS][i % PATCH_VECTORS] = splat(0);

    const number *panel = at->panel;
    for (int64_t term = 0; term < p->k; term++, panel += PANEL_WIDTH) {
        vector b[PATCH_VECTORS];
#pragma GCC unroll 4
        for (int64_t v = 0; v < vectors; v++)
            b[v] = load(panel + v * LANES);
#pragma GCC unroll 6
        for (int row = 0; row < PATCH_ROWS; row++) {
#pragma GCC unroll 4
            for (int64_t v = 0; v < vectors; v++)
                sums[row][v] = multiply_add(splat(at->a[row][term]), b[v], sums[row][v]);
        }
    }

    /* Only a copy has its address taken, so that the sums themselves need never leave registers. */
    vector results[PATCH_ROWS][PATCH_VECTORS];
#pragma GCC unroll 24
    for (int i = 0; i < PATCH_ROWS * PATCH_VECTORS; i++)
        results[i / PATCH_VECTORS][i % PATCH_VECTORS] = sums[i / PATCH_VECTORS][i % PATCH_VECTORS];
    store_patch(p, at, results);
}

static void multiply_any_patch(const cpu_product *p, const patch *at)
{
    for (int64_t row = 0; row < at->rows; row++)
        for (int64_t col = 0; col < at->cols; col += CPU_LINE / SIZE)
            __builtin_prefetch(at->out + row * p->out.row_stride + col, 1);

    if (at->cols <= LANES)
        multiply_patch(p, at, 1);
    else if (at->cols <= PANEL_WIDTH / 2)
        multiply_patch(p, at, PATCH_VECTORS / 2);
    else
        multiply_patch(p, at, PATCH_VECTORS);
}

static void multiply_panels(const cpu_product *p, const void *panels)
{
    for (int64_t row = 0; row < p->m; row += PATCH_ROWS) {
        patch at = {.rows = p->m - row < PATCH_ROWS ? p->m - row : PATCH_ROWS};
        for (int64_t i = 0; i < PATCH_ROWS; i++)
            at.a[i] = (const number *)p->a.data +
                      (row + (i < at.rows ? i : at.rows - 1)) * p->a.row_stride;

        for (int64_t col = 0; col < p->n; col += PANEL_WIDTH) {
            at.panel = (const number *)panels + col * p->k;
            at.out = (number *)p->out.data + row * p->out.row_stride + col;
            at.cols = p->n - col < PANEL_WIDTH ? p->n - col : PANEL_WIDTH;
            multiply_any_patch(p, &at);
        }
    }
}

static void add_bias(const cpu_product *p, const void *bias, bool rectifies)
{
    const number *offsets = bias;
    const vector lowest = splat(rectifies ? 0 : -INFINITY);
    int64_t whole = p->n & -LANES, rest = p->n - whole;
    vector last_offsets = rest > 0 ? load_first(offsets + whole, rest, splat(0)) : splat(0);

    for (int64_t row = 0; row < p->m; row++) {
        number *out = (number *)p->out.data + row * p->out.row_stride;
        for (int64_t col = 0; col < whole; col += LANES)
            store(out + col, maximum(load(out + col) + load(offsets + col), lowest));
        if (rest > 0)
            store_first(out + whole, rest,
                        maximum(load_first(out + whole, rest, splat(0)) + last_offsets, lowest));
    }
}

#endif
