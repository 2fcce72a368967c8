/* Khatri-Rao's product and its gradient, as a p x 1 x n operand times a 1 x q x n one. */
#include "core/check.h"
#include "core/formula/map.h"
#include "core/temporary.h"
#include "core/tensor/geometry.h"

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
