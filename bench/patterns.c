/* Makes the sparse matrices, on the device. patterns.py does the same for the peers. */
#include "bench/bench.h"

enum { STENCIL_POINTS = 5 };

/* Entry e is point e % 5 of row e / 5. A point beyond the edge of the grid falls on the centre. */
static void place_stencil(tdm_tensor rows, tdm_tensor cols, struct size size)
{
    tdm_tensor row = tdm_groups(rows, 0, STENCIL_POINTS);
    tdm_tensor point = tdm_groups(cols, 0, STENCIL_POINTS);
    tdm_tensor width = tdm_scalar((double)size.grid_width), order = tdm_scalar((double)size.rows);
    tdm_iota(row, 0);
    tdm_iota(point, 1);
    tdm_eval(point,
             "row = a; point = b; width = c; order = d;"
             "point == 0 && row >= width ? row - width :"
             "point == 1 && row % width > 0 ? row - 1 :"
             "point == 3 && row % width < width - 1 ? row + 1 :"
             "point == 4 && row < order - width ? row + width : row",
             TDM_LIST(row, point, width, order));
}

void draw_power_law(tdm_context *ctx, tdm_tensor out, tdm_tensor rng, int64_t order)
{
    tdm_tensor uniform = tdm_zeros(ctx, TDM_F64, out.rank, out.shape);
    tdm_uniform(uniform, rng, 0, 1);
    tdm_eval(out, "a * a * a * a * b", TDM_LIST(uniform, tdm_scalar((double)order)));
    tdm_free(uniform);
}

tdm_sparse make_sparse(tdm_context *ctx, enum pattern pattern, struct size size)
{
    int64_t order = size.rows;
    int64_t count = order * (pattern == STENCIL ? STENCIL_POINTS : DRAWS_PER_ROW);
    tdm_tensor rng = tdm_rng(ctx, 2); /* not the seed of the dense operands */
    tdm_tensor rows = tdm_vector(ctx, TDM_I32, count), cols = tdm_vector(ctx, TDM_I32, count);
    tdm_tensor values = tdm_vector(ctx, TDM_F32, count);
    if (pattern == STENCIL) {
        place_stencil(rows, cols, size);
    } else {
        draw_power_law(ctx, rows, rng, order);
        draw_power_law(ctx, cols, rng, order);
    }
    tdm_normal(values, rng, 0, 1);
    tdm_sparse matrix = tdm_sparse_from_coo(ctx, TDM_CSR, order, order, rows, cols, values);
    tdm_free(values);
    tdm_free(cols);
    tdm_free(rows);
    tdm_free(rng);
    return matrix;
}
