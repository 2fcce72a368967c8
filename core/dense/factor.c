/* Cholesky factors, triangular solves and inverses. The work is done in temporaries that are packed
 * by columns, as LAPACK wants them, so any view and any overlap costs just the copies. */
#include "core/check.h"
#include "core/dense/gemm.h"
#include "core/dense/syrk.h"
#include "core/dense/triangle.h"
#include "core/formula/map.h"
#include "core/temporary.h"
#include "core/tensor/geometry.h"

static tdm_status make_by_columns(request *r, tdm_operand *made, const tdm_operand *model)
{
    tdm_operand turned = transposed(*model);
    TRY(make_temporary(r, &turned, &turned, model->type));
    *made = transposed(turned);
    return TDM_OK;
}

static tdm_status copy_lower(request *r, tdm_operand *made, const tdm_operand *in)
{
    TRY(make_by_columns(r, made, in));
    return keep_lower(r, made, in);
}

/* Such a temporary as a batch of `count`, where neighbouring matrices join side by side. */
static tdm_operand as_batch(const tdm_operand *x, int64_t count)
{
    int64_t area = count_of(x) / count;
    tdm_tensor batch = {.type = x->type,
                        .rank = 3,
                        .shape = {count, rows_of(x), area / rows_of(x)},
                        .strides = {area, 1, rows_of(x)}};
    return operand_of(&batch, x->data);
}

static int64_t count_matrices(const tdm_operand *x)
{
    return product(x->rank - 2, x->shape);
}

/* An upper triangle, with both its axes reversed, is a lower one. */
static tdm_operand turned_to_lower(tdm_operand x, tdm_triangle triangle)
{
    return triangle == TDM_LOWER ? x : reversed(reversed(x, x.rank - 1), x.rank - 2);
}

/* Both are such temporaries. Each matrix of `lower` serves an equal run of those of x. */
static tdm_status solve_in_place(request *r, const tdm_operand *x, const tdm_operand *lower)
{
    int64_t count = count_matrices(lower);
    const tdm_operand operands[] = {as_batch(x, count), as_batch(lower, count)};
    return issue_simple(r, TDM_SOLVE_TRIANGULAR, 2, operands, 0);
}

/* These two replace x by a new temporary. The second needs it to be one already. */

static tdm_status factor(request *r, tdm_operand *x)
{
    const tdm_operand in = *x;
    TRY(copy_lower(r, x, &in));
    tdm_operand batch = as_batch(x, count_matrices(x));
    return issue_simple(r, TDM_CHOLESKY, 1, &batch, 0);
}

static tdm_status invert_lower(request *r, tdm_operand *x)
{
    const tdm_operand lower = *x;
    tdm_operand row;
    tdm_operand col;
    TRY(make_by_columns(r, x, &lower));
    TRY(make_coordinates(r, &row, &col, x));
    TRY(COMPUTE(r, "a == b", *x, row, col));
    return solve_in_place(r, x, &lower);
}

/* ---- Functions of one square matrix, which has elements ---- */

typedef tdm_status square_function(request *r, const tdm_operand *out, tdm_operand x);

static tdm_status cholesky(request *r, const tdm_operand *out, tdm_operand x)
{
    TRY(factor(r, &x));
    return keep_lower(r, out, &x);
}

static tdm_status inverse_cholesky(request *r, const tdm_operand *out, tdm_operand x)
{
    TRY(factor(r, &x));
    TRY(invert_lower(r, &x));
    return keep_lower(r, out, &x);
}

/* With W the inverse of the factor, it is W' W, and that goes where the factor was. */
static tdm_status invert_positive_definite(request *r, const tdm_operand *out, tdm_operand x)
{
    TRY(factor(r, &x));
    const tdm_operand inverse = x;
    TRY(invert_lower(r, &x));
    TRY(update_lower(r, &inverse, 1, transposed(x), 0));
    return mirror_lower(r, out, &inverse);
}

static tdm_status invert_triangular(request *r, const tdm_operand *out, tdm_operand x)
{
    tdm_operand inverse;
    TRY(copy_lower(r, &inverse, &x));
    TRY(invert_lower(r, &inverse));
    return keep_lower(r, out, &inverse);
}

static tdm_status check_and_run(request *r, square_function *function, tdm_operand out,
                                tdm_operand in, tdm_triangle triangle)
{
    TRY(check_triangle(triangle));
    TRY(check_real("in", &in));
    TRY(check_square("in", &in));
    TRY(check_alike("out", &out, "in", &in));
    if (count_of(&out) == 0)
        return TDM_OK;
    out = turned_to_lower(out, triangle);
    return function(r, &out, turned_to_lower(in, triangle));
}

static tdm_status take_square(const char *name, square_function *function, const tdm_tensor *out,
                              const tdm_tensor *in, tdm_triangle triangle)
{
    request r = {.function = name};
    tdm_operand result = take_output(&r, "out", out);
    tdm_operand source = take_input(&r, "in", in);
    if (r.status == TDM_OK)
        r.status = check_and_run(&r, function, result, source, triangle);
    return finish(&r);
}

tdm_status tdm_cholesky(tdm_tensor out, tdm_tensor in)
{
    return take_square(__func__, cholesky, &out, &in, TDM_LOWER);
}

tdm_status tdm_inverse_cholesky(tdm_tensor out, tdm_tensor in)
{
    return take_square(__func__, inverse_cholesky, &out, &in, TDM_LOWER);
}

tdm_status tdm_invert_positive_definite(tdm_tensor out, tdm_tensor in)
{
    return take_square(__func__, invert_positive_definite, &out, &in, TDM_LOWER);
}

tdm_status tdm_invert_triangular(tdm_tensor out, tdm_tensor in, tdm_triangle triangle)
{
    return take_square(__func__, invert_triangular, &out, &in, triangle);
}

/* ---- Solving ---- */

static tdm_status solve(request *r, tdm_operand out, tdm_operand a, tdm_triangle triangle,
                        tdm_operand b)
{
    static const char *const names[] = {"b", "a", "out"};
    TRY(check_triangle(triangle));
    TRY(check_square("a", &a));
    TRY(check_alike("out", &out, "b", &b));
    TRY(check_real_product((tdm_operand[]){b, a, out}, names));
    if (count_of(&out) == 0)
        return TDM_OK;

    int rows_axis = out.rank - 2;
    set_rank(&a, out.rank);
    collapse_repeats(&a, 0, rows_axis);

    /* The axes along which `a` repeats go inside the others, so no triangle is copied twice. */
    for (int axis = 0, outer = 0; axis < rows_axis; axis++) {
        if (a.shape[axis] > 1) {
            out = with_axes_swapped(out, outer, axis);
            b = with_axes_swapped(b, outer, axis);
            a = with_axes_swapped(a, outer++, axis);
        }
    }
    a = turned_to_lower(a, triangle);
    if (triangle == TDM_UPPER) {
        out = reversed(out, rows_axis);
        b = reversed(b, rows_axis);
    }

    tdm_operand lower;
    tdm_operand x;
    TRY(copy_lower(r, &lower, &a));
    TRY(make_by_columns(r, &x, &b));
    TRY(copy_operand(r, &x, &b));
    TRY(solve_in_place(r, &x, &lower));
    return copy_operand(r, &out, &x);
}

tdm_status tdm_solve_triangular(tdm_tensor out, tdm_tensor a, tdm_triangle triangle, tdm_tensor b)
{
    request r = {.function = __func__};
    tdm_operand result = take_output(&r, "out", &out);
    tdm_operand matrix = take_input(&r, "a", &a);
    tdm_operand sides = take_input(&r, "b", &b);
    if (r.status == TDM_OK)
        r.status = solve(&r, result, matrix, triangle, sides);
    return finish(&r);
}
