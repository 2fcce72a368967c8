/* One thread's product on Tandem's own kernel. A slab of b is packed into panels that stay in the
 * second-level cache, and a passes over it a few rows at a time, in place if it is row-major. */
#include "backends/cpu/gemm.h"

#include <string.h>

enum { SLAB_BYTES = 512 << 10, SLAB_DEPTH = 256 };

/* The rows of a transposed a that are packed at once: whole squares, and whole strips too. */
enum { BAND = 48 };

static int64_t slab_width(const cpu_kernels *kernels, const cpu_product *p)
{
    return smaller(round_up(p->n, kernels->panel_width), SLAB_BYTES / SLAB_DEPTH / kernels->size);
}

int64_t gemm_packing_bytes(const cpu_kernels *kernels, const cpu_product *p)
{
    return (slab_width(kernels, p) + BAND) * smaller(p->k, SLAB_DEPTH) * kernels->size;
}

/* Returns the end of the panels. */
static char *pack_panels(const cpu_kernels *kernels, const cpu_product *slab, char *panels)
{
    int64_t width = kernels->panel_width;
    for (int64_t col = 0; col < slab->n; col += width) {
        cpu_grid to = {panels, width, 1};
        cpu_grid from = gemm_from(slab->b, slab->type, 0, col);
        if (slab->n - col < width)
            memset(panels, 0, width * slab->k * kernels->size);
        kernels->isa->move(&to, &from, slab->k, smaller(width, slab->n - col), kernels->size);
        panels += width * slab->k * kernels->size;
    }
    return panels;
}

static void multiply_slab(const cpu_kernels *kernels, const cpu_product *slab, char *room)
{
    cpu_grid packed_band = {pack_panels(kernels, slab, room), slab->k, 1};

    for (int64_t row = 0; row < slab->m; row += BAND) {
        cpu_product band = gemm_rows(*slab, row, BAND);
        if (band.a.col_stride != 1) {
            kernels->isa->move(&packed_band, &band.a, band.m, band.k, kernels->size);
            band.a = packed_band;
        }
        kernels->multiply_panels(&band, room);
    }
}

void gemm_by_packing(const cpu_kernels *kernels, const cpu_product *p, char *room)
{
    int64_t width = slab_width(kernels, p);
    int64_t depth = divide_up(p->k, divide_up(p->k, SLAB_DEPTH));

    for (int64_t col = 0; col < p->n; col += width) {
        for (int64_t term = 0; term < p->k; term += depth) {
            cpu_product slab = gemm_terms(gemm_cols(*p, col, width), term, depth);
            multiply_slab(kernels, &slab, room);
        }
    }
}
