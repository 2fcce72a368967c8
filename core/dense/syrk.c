#include "core/dense/syrk.h"

#include "core/check.h"
#include "core/dense/gemm.h"
#include "core/dense/triangle.h"
#include "core/formula/map.h"
#include "core/temporary.h"
#include "core/tensor/geometry.h"

/* A symmetric product goes by at most this many bands of rows, none thinner than that. Only the
 * squares on the diagonal are computed in full. */
enum { MOST_BANDS = 8, LEAST_BAND = 256 };

static tdm_operand block_of(const tdm_operand *x, int64_t row, int64_t rows, int64_t col,
                            int64_t cols)
{
    return part_of(part_of(*x, x->rank - 2, row, rows), x->rank - 1, col, cols);
}

tdm_status update_lower(request *r, const tdm_operand *out, double alpha, tdm_operand a,
                        double beta)
{
    int64_t order = rows_of(out);
    int64_t width = (order + MOST_BANDS - 1) / MOST_BANDS;
    width = width > LEAST_BAND ? width : order < LEAST_BAND ? order : LEAST_BAND;

    tdm_operand room = block_of(out, 0, width, 0, width);
    tdm_operand row;
    tdm_operand col;
    TRY(prepare_factor(r, &a, out));
    TRY(make_temporary(r, &room, &room, computing_type(out->type)));
    TRY(make_coordinates(r, &row, &col, &room));

    for (int64_t start = 0; start < order; start += width) {
        int64_t rows = order - start < width ? order - start : width;
        tdm_operand band = block_of(&a, start, rows, 0, cols_of(&a));
        tdm_operand above = block_of(&a, 0, start, 0, cols_of(&a));
        tdm_operand left = block_of(out, start, rows, 0, start);
        tdm_operand square = block_of(out, start, rows, start, rows);
        tdm_operand full = block_of(&room, 0, rows, 0, rows);

        TRY(run_product(r, (tdm_operand[]){left, band, transposed(above)}, alpha, beta));
        TRY(run_product(r, (tdm_operand[]){full, band, transposed(band)}, alpha, 0));
        TRY(COMPUTE(r, beta == 0 ? "c >= d ? b : a" : "c >= d ? b + e * a : a", square, square,
                    full, block_of(&row, 0, rows, 0, 1), block_of(&col, 0, 1, 0, rows),
                    immediate(beta)));
    }
    return TDM_OK;
}

static tdm_status syrk(request *r, const tdm_operand *out, tdm_triangle triangle, double alpha,
                       const tdm_operand *a, double beta)
{
    static const char *const names[] = {"out", "a", "its transpose"};
    TRY(check_triangle(triangle));
    TRY(check_least_rank("a", a, 2));
    TRY(check_product((tdm_operand[]){*out, *a, transposed(*a)}, names));
    if (count_of(out) == 0)
        return TDM_OK;

    tdm_operand turned = triangle == TDM_LOWER ? *out : transposed(*out);
    return update_lower(r, &turned, alpha, *a, beta);
}

tdm_status tdm_syrk(tdm_tensor out, tdm_triangle triangle, double alpha, tdm_tensor a, double beta)
{
    request r = {.function = __func__};
    tdm_operand result = take_output(&r, "out", &out);
    tdm_operand factor = take_input(&r, "a", &a);
    if (r.status == TDM_OK)
        r.status = syrk(&r, &result, triangle, alpha, &factor, beta);
    return finish(&r);
}
