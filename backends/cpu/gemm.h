/* TDM_GEMM. The output is cut into blocks for Tandem's threads, and one thread computes each block:
 * with OpenBLAS, or with Tandem's own kernel where OpenBLAS has none that suits the processor. */
#ifndef BACKENDS_CPU_GEMM_H
#define BACKENDS_CPU_GEMM_H

#include "backends/cpu/support/tile.h"

static inline cpu_grid gemm_from(cpu_grid grid, tdm_dtype type, int64_t row, int64_t col)
{
    int64_t offset = row * grid.row_stride + col * grid.col_stride;
    grid.data = (char *)grid.data + offset * cpu_size_of(type);
    return grid;
}

static inline cpu_product gemm_transposed(const cpu_product *p)
{
    return (cpu_product){p->type,
                         p->n,
                         p->m,
                         p->k,
                         p->alpha,
                         p->beta,
                         cpu_flipped(p->out),
                         cpu_flipped(p->b),
                         cpu_flipped(p->a)};
}

/* Parts of a product: at most `count` of its rows, columns or terms, from `first` on. */

static inline cpu_product gemm_rows(cpu_product p, int64_t first, int64_t count)
{
    p.m = smaller(count, p.m - first);
    p.out = gemm_from(p.out, p.type, first, 0);
    p.a = gemm_from(p.a, p.type, first, 0);
    return p;
}

static inline cpu_product gemm_cols(cpu_product p, int64_t first, int64_t count)
{
    p.n = smaller(count, p.n - first);
    p.out = gemm_from(p.out, p.type, 0, first);
    p.b = gemm_from(p.b, p.type, 0, first);
    return p;
}

/* Later terms add to what the first have left. */
static inline cpu_product gemm_terms(cpu_product p, int64_t first, int64_t count)
{
    p.k = smaller(count, p.k - first);
    p.beta = first == 0 ? p.beta : 1;
    p.a = gemm_from(p.a, p.type, 0, first);
    p.b = gemm_from(p.b, p.type, first, 0);
    return p;
}

/* A product as a call may ask for it: perhaps of narrow factors, and perhaps with a bias. */
typedef struct gemm_order {
    cpu_product product; /* whose type is that of the factors */
    tdm_dtype out_type;
    const void *bias; /* of that type, or NULL */
    bool rectifies;
} gemm_order;

static inline gemm_order gemm_block(gemm_order order, int64_t row, int64_t rows, int64_t col,
                                    int64_t cols)
{
    cpu_grid out = gemm_from(order.product.out, order.out_type, row, col);
    order.product = gemm_cols(gemm_rows(order.product, row, rows), col, cols);
    order.product.out = out;
    if (order.bias)
        order.bias = (const char *)order.bias + col * cpu_size_of(order.out_type);
    return order;
}

/* ---- gemm.c ---- */

/* What it takes to run products on all threads, one after another. */
typedef struct cpu_multiplier {
    const tdm_layer *self;
    const cpu_kernels *kernels; /* NULL for OpenBLAS */
    cpu_rooms rooms;
} cpu_multiplier;

/* For products of at most `parts` parts, with no more columns or terms than `largest`. */
tdm_status gemm_prepare(tdm_layer *self, cpu_multiplier *multiplier, const cpu_product *largest,
                        int parts);

/* How many parts `batch` such products are worth. */
int gemm_count_parts(const tdm_layer *self, const cpu_product *p, int64_t batch);

void gemm_run(const cpu_multiplier *multiplier, const cpu_product *p);

/* On the calling thread, which is running that part. */
void gemm_run_part(const cpu_multiplier *multiplier, const cpu_product *p, int part);

/* x is a call's out, a and b. The first gives out = a b for the first matrices of their batch, and
 * the second runs such an order on every one. */
gemm_order gemm_plain_order(const tdm_operand *x);
tdm_status gemm_run_batch(tdm_layer *self, const tdm_operand *x, const gemm_order *first);

/* ---- gemm_narrow.c ---- */

/* The room that gemm_by_widening() needs for this product, or for any part of it. */
int64_t gemm_widening_bytes(const cpu_product *p);

/* As gemm_run_part(), for narrow factors and a multiplier of floats. */
void gemm_by_widening(const cpu_multiplier *multiplier, const gemm_order *order, int part,
                      float *room);

/* ---- gemm_blas.c ---- */

/* Call this first, outside any part. */
void gemm_silence_blas_pool(void);

/* Around each thread's calls of OpenBLAS. The second takes what the first returned. */
int gemm_enter_blas(void);
void gemm_leave_blas(int host_threads);

void gemm_by_blas(const cpu_product *p);

/* ---- gemm_packed.c ---- */

/* The room that gemm_by_packing() needs for this product, or for any part of it. */
int64_t gemm_packing_bytes(const cpu_kernels *kernels, const cpu_product *p);

void gemm_by_packing(const cpu_kernels *kernels, const cpu_product *p, char *room);

#endif
