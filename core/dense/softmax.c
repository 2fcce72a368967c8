/* Softmax and its logarithm, and their gradients. */
#include "core/dense/softmax.h"

#include "core/check.h"
#include "core/formula/map.h"
#include "core/temporary.h"
#include "core/tensor/arrangement.h"
#include "core/tensor/geometry.h"

tdm_status softmax(request *r, tdm_primitive primitive, tdm_operand out, tdm_operand in, int axis)
{
    TRY(check_floating("in", &in));
    TRY(check_alike("out", &out, "in", &in));
    TRY(check_axis(&axis, in.rank));
    if (count_of(&out) == 0)
        return TDM_OK;

    if (in.type != computing_type(in.type)) {
        TRY(replace_by_copy(r, &in, computing_type(in.type)));
        TRY(softmax(r, primitive, in, in, axis));
        return copy_operand(r, &out, &in);
    }
    if (!same_view(&in, &out))
        TRY(keep_apart(r, &in, &out));
    tdm_operand operands[] = {out, in};
    put_axis_last(operands, 2, &out, axis);
    return issue_simple(r, primitive, 2, operands, 0);
}

static tdm_status normalize(const char *function, tdm_primitive primitive, const tdm_tensor *out,
                            const tdm_tensor *in, int axis)
{
    request r = {.function = function};
    tdm_operand result = take_output(&r, "out", out);
    tdm_operand source = take_input(&r, "in", in);
    if (r.status == TDM_OK)
        r.status = softmax(&r, primitive, result, source, axis);
    return finish(&r);
}

tdm_status tdm_softmax(tdm_tensor out, tdm_tensor in, int axis)
{
    return normalize(__func__, TDM_SOFTMAX, &out, &in, axis);
}

tdm_status tdm_log_softmax(tdm_tensor out, tdm_tensor in, int axis)
{
    return normalize(__func__, TDM_LOG_SOFTMAX, &out, &in, axis);
}

/* Both read the result as a and its gradient as b. The second has the first's totals as c. */
typedef struct gradient_formulas {
    const char *total, *gradient;
} gradient_formulas;

static tdm_status softmax_gradient(request *r, gradient_formulas formulas, const tdm_operand *out,
                                   const tdm_operand *y, const tdm_operand *g, int axis)
{
    TRY(check_floating("result", y));
    TRY(check_alike("out", out, "result", y));
    TRY(check_alike("gradient", g, "result", y));
    TRY(check_axis(&axis, y->rank));
    if (count_of(out) == 0)
        return TDM_OK;

    tdm_operand totals = part_of(*y, axis, 0, 1);
    TRY(make_temporary(r, &totals, &totals, computing_type(y->type)));
    TRY(COMPUTE(r, formulas.total, totals, *y, *g));
    return COMPUTE(r, formulas.gradient, *out, *y, *g, totals);
}

static tdm_status differentiate(const char *function, gradient_formulas formulas,
                                const tdm_tensor tensors[3], int axis)
{
    request r = {.function = function};
    tdm_operand out = take_output(&r, "out", &tensors[0]);
    tdm_operand result = take_input(&r, "result", &tensors[1]);
    tdm_operand gradient = take_input(&r, "gradient", &tensors[2]);
    if (r.status == TDM_OK)
        r.status = softmax_gradient(&r, formulas, &out, &result, &gradient, axis);
    return finish(&r);
}

tdm_status tdm_softmax_gradient(tdm_tensor out, tdm_tensor result, tdm_tensor gradient, int axis)
{
    return differentiate(__func__, (gradient_formulas){"sum(a * b)", "a * (b - c)"},
                         (tdm_tensor[]){out, result, gradient}, axis);
}

tdm_status tdm_log_softmax_gradient(tdm_tensor out, tdm_tensor result, tdm_tensor gradient,
                                    int axis)
{
    return differentiate(__func__, (gradient_formulas){"sum(b)", "b - exp(a) * c"},
                         (tdm_tensor[]){out, result, gradient}, axis);
}
