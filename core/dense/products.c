/* Products with vectors, symmetric products and Khatri-Rao's. */
#include "core/check.h"
#include "core/dense/gemm.h"
#include "core/dense/triangle.h"
#include "core/formula/map.h"
#include "core/temporary.h"
#include "core/tensor/geometry.h"

/* A symmetric product goes by at most this many bands of rows, none thinner than that. Only the
 * squares on the diagonal are computed in full. */
enum { MOST_BANDS = 8, LEAST_BAND = 256 };

/* Makes the last axis the rows, or the columns, of a matrix. */
static tdm_status as_matrix(const char *name, tdm_operand *x, bool column)
{
    if (x->rank < 1 || x->rank == TDM_MAX_RANK)
        return tdm_fail(TDM_ERR_SHAPE, "%s has shape %s; it must have rank 1 to %d", name,
                        shape_of(x).text, TDM_MAX_RANK - 1);
    int64_t length = x->shape[x->rank - 1];
    *x = split_axis(*x, x->rank - 1, column ? length : 1, column ? 1 : length);
    return TDM_OK;
}

static tdm_status gemv(request *r, tdm_operand *x, double alpha, double beta)
{
    static const char *const names[] = {"the column out", "a", "the column x"};
    TRY(as_matrix("out", &x[OUT], true));
    TRY(as_matrix("x", &x[B], true));
    TRY(check_product(x, names));
    return run_product(r, x, alpha, beta);
}

tdm_status tdm_gemv(tdm_tensor out, double alpha, tdm_tensor a, tdm_tensor x, double beta)
{
    request r = {.function = __func__};
    tdm_operand operands[PRODUCT_OPERANDS];
    operands[OUT] = take_output(&r, "out", &out);
    operands[A] = take_input(&r, "a", &a);
    operands[B] = take_input(&r, "x", &x);
    if (r.status == TDM_OK)
        r.status = gemv(&r, operands, alpha, beta);
    return finish(&r);
}

static tdm_status ger(request *r, tdm_operand *x, double alpha, double beta)
{
    static const char *const names[] = {"out", "the column x", "the row y"};
    TRY(as_matrix("x", &x[A], true));
    TRY(as_matrix("y", &x[B], false));
    TRY(check_product(x, names));
    return run_product(r, x, alpha, beta);
}

tdm_status tdm_ger(tdm_tensor out, double alpha, tdm_tensor x, tdm_tensor y, double beta)
{
    request r = {.function = __func__};
    tdm_operand operands[PRODUCT_OPERANDS];
    operands[OUT] = take_output(&r, "out", &out);
    operands[A] = take_input(&r, "x", &x);
    operands[B] = take_input(&r, "y", &y);
    if (r.status == TDM_OK)
        r.status = ger(&r, operands, alpha, beta);
    return finish(&r);
}

/* ---- Symmetric products ---- */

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

/* ---- Khatri-Rao: a p x 1 x n operand times a 1 x q x n one ---- */

static tdm_operand as_left(const tdm_operand *x)
{
    return split_axis(*x, 0, rows_of(x), 1);
}

static tdm_operand as_right(const tdm_operand *x)
{
    return split_axis(*x, 0, 1, rows_of(x));
}

/* Checks the three, and splits the rows of the product. */
static tdm_status split_product(const char *name, tdm_operand *both, const tdm_operand *a,
                                const tdm_operand *b)
{
    TRY(check_real("a", a));
    TRY(check_same_type("b", b, "a", a));
    TRY(check_same_type(name, both, "a", a));
    TRY(check_rank("a", a, 2));
    TRY(check_same_off_axis("b", b, "a", a, 0));

    int64_t rows = 0;
    if (__builtin_mul_overflow(rows_of(a), rows_of(b), &rows) || both->rank != 2 ||
        rows_of(both) != rows || cols_of(both) != cols_of(a))
        return tdm_fail(TDM_ERR_SHAPE, "a of shape %s and b of shape %s do not give %s's %s",
                        shape_of(a).text, shape_of(b).text, name, shape_of(both).text);
    *both = split_axis(*both, 0, rows_of(a), rows_of(b));
    return TDM_OK;
}

tdm_status tdm_khatri_rao(tdm_tensor out, tdm_tensor a, tdm_tensor b)
{
    request r = {.function = __func__};
    tdm_operand both = take_output(&r, "out", &out);
    tdm_operand left = take_input(&r, "a", &a);
    tdm_operand right = take_input(&r, "b", &b);
    if (r.status == TDM_OK)
        r.status = split_product("out", &both, &left, &right);
    if (r.status == TDM_OK)
        r.status = COMPUTE(&r, "a * b", both, as_left(&left), as_right(&right));
    return finish(&r);
}

static tdm_status khatri_rao_gradient(request *r, const tdm_operand *at_a, const tdm_operand *at_b,
                                      tdm_operand a, const tdm_operand *b, tdm_operand gradient)
{
    TRY(split_product("gradient", &gradient, &a, b));
    TRY(check_alike("a_gradient", at_a, "a", &a));
    TRY(check_alike("b_gradient", at_b, "b", b));
    TRY(check_disjoint("a_gradient", at_a, "b_gradient", at_b));
    TRY(keep_apart(r, &a, at_a));
    TRY(keep_apart(r, &gradient, at_a));

    TRY(COMPUTE(r, "sum(a * b)", as_left(at_a), gradient, as_right(b)));
    return COMPUTE(r, "sum(a * b)", as_right(at_b), gradient, as_left(&a));
}

tdm_status tdm_khatri_rao_gradient(tdm_tensor a_gradient, tdm_tensor b_gradient, tdm_tensor a,
                                   tdm_tensor b, tdm_tensor gradient)
{
    request r = {.function = __func__};
    tdm_operand at_a = take_output(&r, "a_gradient", &a_gradient);
    tdm_operand at_b = take_output(&r, "b_gradient", &b_gradient);
    tdm_operand left = take_input(&r, "a", &a);
    tdm_operand right = take_input(&r, "b", &b);
    tdm_operand both = take_input(&r, "gradient", &gradient);
    if (r.status == TDM_OK)
        r.status = khatri_rao_gradient(&r, &at_a, &at_b, left, &right, both);
    return finish(&r);
}
