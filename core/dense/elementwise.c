/* The named elementwise functions: each is a formula. */
#include "core/check.h"
#include "core/formula/evaluate.h"
#include "core/temporary.h"
#include "core/tensor/geometry.h"

tdm_status tdm_fill(tdm_tensor out, double value)
{
    static const char *const names[] = {"out", "value"};
    return evaluate(__func__, (map_job){"a", 1, 1, .names = names, .width = NEVER_WRAPS}, &out,
                    (tdm_tensor[]){tdm_scalar(value)});
}

static tdm_status iota(request *r, const tdm_operand *out, int axis)
{
    TRY(check_axis(&axis, out->rank));
    if (count_of(out) == 0)
        return TDM_OK;

    tdm_operand positions;
    TRY(make_positions(r, &positions, out, axis));
    return copy_operand(r, out, &positions);
}

tdm_status tdm_iota(tdm_tensor out, int axis)
{
    request r = {.function = __func__};
    tdm_operand result = take_output(&r, "out", &out);
    if (r.status == TDM_OK)
        r.status = iota(&r, &result, axis);
    return finish(&r);
}

tdm_status tdm_add(tdm_tensor out, tdm_tensor a, tdm_tensor b)
{
    return evaluate_binary(__func__, "a + b", &out, &a, &b);
}

tdm_status tdm_subtract(tdm_tensor out, tdm_tensor a, tdm_tensor b)
{
    return evaluate_binary(__func__, "a - b", &out, &a, &b);
}

tdm_status tdm_multiply(tdm_tensor out, tdm_tensor a, tdm_tensor b)
{
    return evaluate_binary(__func__, "a * b", &out, &a, &b);
}

tdm_status tdm_divide(tdm_tensor out, tdm_tensor a, tdm_tensor b)
{
    return evaluate_binary(__func__, "a / b", &out, &a, &b);
}

tdm_status tdm_maximum(tdm_tensor out, tdm_tensor a, tdm_tensor b)
{
    return evaluate_binary(__func__, "maximum(a, b)", &out, &a, &b);
}

tdm_status tdm_minimum(tdm_tensor out, tdm_tensor a, tdm_tensor b)
{
    return evaluate_binary(__func__, "minimum(a, b)", &out, &a, &b);
}

tdm_status tdm_exp(tdm_tensor out, tdm_tensor in)
{
    return evaluate_unary(__func__, "exp(a)", &out, &in);
}

tdm_status tdm_log(tdm_tensor out, tdm_tensor in)
{
    return evaluate_unary(__func__, "log(a)", &out, &in);
}

tdm_status tdm_sigmoid(tdm_tensor out, tdm_tensor in)
{
    return evaluate_unary(__func__, "sigmoid(a)", &out, &in);
}

tdm_status tdm_tanh(tdm_tensor out, tdm_tensor in)
{
    return evaluate_unary(__func__, "tanh(a)", &out, &in);
}

tdm_status tdm_axpby(tdm_tensor out, double alpha, tdm_tensor in, double beta)
{
    static const char *const names[] = {"out", "alpha", "in", "beta", "out"};
    map_job job = {beta == 0 ? "a * b" : "a * b + c * d", 1, 4, .names = names};
    return evaluate(__func__, job, &out,
                    (tdm_tensor[]){tdm_scalar(alpha), in, tdm_scalar(beta), out});
}
