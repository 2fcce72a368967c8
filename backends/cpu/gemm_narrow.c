/* One thread's product of narrow factors. A tile of the output stays in float while slabs of the
 * factors are widened and multiplied into it, so it is rounded only once. */
#include "backends/cpu/gemm.h"

enum { TILE_SIDE = 384, SLAB_DEPTH = 256 };

int64_t gemm_widening_bytes(const cpu_product *p)
{
    int64_t rows = smaller(p->m, TILE_SIDE), cols = smaller(p->n, TILE_SIDE);
    return ((rows + 1) * cols + (rows + cols) * smaller(p->k, SLAB_DEPTH)) * (int64_t)sizeof(float);
}

/* Packs a matrix as floats, by rows or by columns as it lies. */
static cpu_grid widen(const cpu_kernels *kernels, float *room, cpu_grid from, tdm_dtype type,
                      int64_t rows, int64_t cols)
{
    if (from.col_stride != 1)
        return cpu_flipped(widen(kernels, room, cpu_flipped(from), type, cols, rows));

    int64_t at_once = from.row_stride == cols ? rows : 1;
    for (int64_t row = 0; row < rows; row += at_once)
        kernels->convert_from(room + row * cols, gemm_from(from, type, row, 0).data, type,
                              at_once * cols);
    return (cpu_grid){room, cols, 1};
}

static void store_tile(const cpu_kernels *kernels, const gemm_order *tile, const float *sums)
{
    const cpu_product *p = &tile->product;
    int64_t at_once = p->out.row_stride == p->n ? p->m : 1;
    for (int64_t row = 0; row < p->m; row += at_once)
        kernels->convert_to(gemm_from(p->out, tile->out_type, row, 0).data, tile->out_type,
                            sums + row * p->n, at_once * p->n);
}

static void multiply_tile(const cpu_multiplier *multiplier, const gemm_order *tile, int part,
                          float *room)
{
    const cpu_kernels *kernels = cpu_kernels_for(multiplier->self, TDM_F32);
    const cpu_product *p = &tile->product;
    int64_t depth = divide_up(p->k, divide_up(p->k, SLAB_DEPTH));
    float *sums = room, *bias = sums + p->m * p->n, *a = bias + p->n, *b = a + p->m * depth;

    if (p->beta != 0)
        widen(kernels, sums, p->out, tile->out_type, p->m, p->n);
    cpu_product slab = {0};
    for (int64_t term = 0; term < p->k; term += depth) {
        slab = gemm_terms(*p, term, depth);
        slab.type = TDM_F32;
        slab.out = (cpu_grid){sums, p->n, 1};
        slab.a = widen(kernels, a, slab.a, p->type, slab.m, slab.k);
        slab.b = widen(kernels, b, slab.b, p->type, slab.k, slab.n);
        gemm_run_part(multiplier, &slab, part);
    }

    if (tile->bias) {
        kernels->convert_from(bias, tile->bias, tile->out_type, p->n);
        kernels->add_bias(&slab, bias, tile->rectifies);
    }
    store_tile(kernels, tile, sums);
}

void gemm_by_widening(const cpu_multiplier *multiplier, const gemm_order *order, int part,
                      float *room)
{
    for (int64_t row = 0; row < order->product.m; row += TILE_SIDE) {
        for (int64_t col = 0; col < order->product.n; col += TILE_SIDE) {
            gemm_order tile = gemm_block(*order, row, TILE_SIDE, col, TILE_SIDE);
            multiply_tile(multiplier, &tile, part, room);
        }
    }
}
