/* Reductions over the entries: of the whole matrix as a vector of values, or of each row. */
#include "core/dense/reduce.h"

#include "core/sparse/dense.h"
#include "core/sparse/gemm.h"

#include <math.h>

/* Turns both, if need be, so that `out` is a column with an element for each row of s. */
static tdm_status face_rows(tdm_operand *out, sparse *s, const char *name)
{
    const tdm_operand outline = outline_of(s);
    if (out->rank == 2 && out->shape[0] == outline.shape[0] && out->shape[1] == 1)
        return TDM_OK;
    if (out->rank != 2 || out->shape[0] != 1 || out->shape[1] != outline.shape[1])
        return tdm_fail(TDM_ERR_SHAPE,
                        "out has shape %s; to hold a reduction of %s's %s, it needs one element, "
                        "or that shape with 1 on the axis to reduce",
                        shape_of(out).text, name, shape_of(&outline).text);
    *out = transposed(*out);
    *s = flipped(*s);
    return TDM_OK;
}

/* The entry with the greatest value in each row, or -1. */
static tdm_status find_leaders(request *r, tdm_operand *made, const compressed *rows)
{
    TRY(make_vector(r, made, TDM_I32, rows->offsets.shape[0] - 1));
    if (count_of(&rows->values) == 0)
        return fill_operand(r, made, -1);
    return issue(r, &(tdm_call){.primitive = TDM_SPARSE_ARGMAX,
                                .output_count = 1,
                                .operand_count = 3,
                                .operands = (tdm_operand[]){*made, rows->offsets, rows->values},
                                .patterns = {rows->id}});
}

static tdm_dtype wider(tdm_dtype real, const tdm_operand *other)
{
    return other->type == TDM_F64 && !other->immediate ? TDM_F64 : real;
}

/* ---- Sums ---- */

static tdm_status sum(request *r, tdm_operand out, sparse s, const char *name)
{
    if (count_of(&out) == 1)
        return COMPUTE(r, "sum(a)", out, s.values);
    TRY(face_rows(&out, &s, name));
    if (wider(s.values.type, &out) != s.values.type)
        TRY(replace_by_copy(r, &s.values, TDM_F64));

    compressed rows;
    tdm_operand totals;
    TRY(compress(r, &rows, &s));
    TRY(sum_rows(r, &totals, &rows, extent_of(&s, 1)));
    return copy_operand(r, &out, &totals);
}

tdm_status tdm_sparse_sum(tdm_tensor out, tdm_sparse in)
{
    request r = {.function = __func__};
    const tdm_operand result = take_output(&r, "out", &out);
    const sparse s = take_sparse(&r, "in", &in);
    if (r.status == TDM_OK)
        r.status = sum(&r, result, s, "in");
    return finish(&r);
}

static tdm_status dot(request *r, const tdm_operand *out, sparse a, tdm_operand b)
{
    TRY(check_broadcasts("b", &b, "a", &a));
    TRY(take_at_entries(r, &b, &a));
    TRY(DERIVE(r, &a.values, wider(wider(a.values.type, &b), out), "a * b", a.values, b));
    return sum(r, *out, a, "a");
}

tdm_status tdm_sparse_dot(tdm_tensor out, tdm_sparse a, tdm_tensor b)
{
    request r = {.function = __func__};
    const tdm_operand result = take_output(&r, "out", &out);
    const sparse s = take_sparse(&r, "a", &a);
    const tdm_operand dense = take_value(&r, "b", &b);
    if (r.status == TDM_OK)
        r.status = dot(&r, &result, s, dense);
    return finish(&r);
}

/* ---- Norms ---- */

/* Dividing each row by its greatest magnitude keeps the powers in range. */
static tdm_status scaled_norms(request *r, const tdm_operand *out, compressed rows, int64_t cols,
                               double p)
{
    tdm_operand scales, divisors, totals;
    TRY(find_leaders(r, &scales, &rows));
    TRY(pick(r, &scales, &rows.values, &scales));
    const tdm_operand column = laid_along(scales, 2, 0);
    if (p == INFINITY)
        return copy_operand(r, out, &column);

    TRY(COMPUTE(r, "a > 0 && a < inf ? a : 1", scales, scales));
    TRY(expand_offsets(r, &divisors, &rows.offsets, rows.values.shape[0]));
    TRY(pick(r, &divisors, &scales, &divisors));
    TRY(COMPUTE(r, p == 2 ? "x = a / b; x * x" : "pow(a / b, c)", rows.values, rows.values,
                divisors, immediate(p)));
    TRY(sum_rows(r, &totals, &rows, cols));
    return COMPUTE(r, p == 2 ? "b * sqrt(a)" : "b * pow(a, c)", *out, totals, column,
                   immediate(1 / p));
}

static tdm_status sparse_norm(request *r, tdm_operand out, sparse s, double p)
{
    TRY(check_order_of_norm(p));
    if (count_of(&out) == 1)
        return norm(r, &out, &s.values, p);
    TRY(face_rows(&out, &s, "in"));

    const char *terms = p == 0 ? "a != 0" : p < 1 ? "pow(abs(a), b)" : "abs(a)";
    compressed rows;
    tdm_operand totals;
    TRY(DERIVE(r, &s.values, wider(s.values.type, &out), terms, s.values, immediate(p)));
    TRY(compress(r, &rows, &s));
    if (p > 1)
        return scaled_norms(r, &out, rows, extent_of(&s, 1), p);
    TRY(sum_rows(r, &totals, &rows, extent_of(&s, 1)));
    return p == 0 || p == 1 ? copy_operand(r, &out, &totals)
                            : COMPUTE(r, "pow(a, b)", out, totals, immediate(1 / p));
}

tdm_status tdm_sparse_norm(tdm_tensor out, tdm_sparse in, double p)
{
    request r = {.function = __func__};
    const tdm_operand result = take_output(&r, "out", &out);
    const sparse s = take_sparse(&r, "in", &in);
    if (r.status == TDM_OK)
        r.status = sparse_norm(&r, result, s, p);
    return finish(&r);
}

/* ---- Argmax ---- */

static tdm_status argmax(request *r, tdm_operand out, sparse s, int axis)
{
    const tdm_operand outline = outline_of(&s);
    TRY(check_axis(&axis, 2));
    TRY(check_leaders(&out, &outline, axis));
    if (axis == 0) {
        out = transposed(out);
        s = flipped(s);
    }

    compressed rows;
    tdm_operand leaders, columns;
    TRY(compress(r, &rows, &s));
    TRY(find_leaders(r, &leaders, &rows));
    TRY(pick(r, &columns, &rows.indices, &leaders));
    return COMPUTE(r, "a < 0 ? -1 : b", out, laid_along(leaders, 2, 0), laid_along(columns, 2, 0));
}

tdm_status tdm_sparse_argmax(tdm_tensor out, tdm_sparse in, int axis)
{
    request r = {.function = __func__};
    const tdm_operand result = take_output(&r, "out", &out);
    const sparse s = take_sparse(&r, "in", &in);
    if (r.status == TDM_OK)
        r.status = argmax(&r, result, s, axis);
    return finish(&r);
}
