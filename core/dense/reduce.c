/* The named reductions and their gradients: each is a formula or two. */
#include "core/dense/reduce.h"

#include "core/check.h"
#include "core/formula/evaluate.h"
#include "core/temporary.h"
#include "core/tensor/geometry.h"

#include <math.h>

tdm_status tdm_sum(tdm_tensor out, tdm_tensor in)
{
    return evaluate_unary(__func__, "sum(a)", &out, &in);
}

tdm_status tdm_max(tdm_tensor out, tdm_tensor in)
{
    return evaluate_unary(__func__, "max(a)", &out, &in);
}

tdm_status tdm_min(tdm_tensor out, tdm_tensor in)
{
    return evaluate_unary(__func__, "min(a)", &out, &in);
}

tdm_status tdm_logsumexp(tdm_tensor out, tdm_tensor in)
{
    return evaluate_unary(__func__, "logsumexp(a)", &out, &in);
}

tdm_status tdm_dot(tdm_tensor out, tdm_tensor a, tdm_tensor b)
{
    return evaluate_binary(__func__, "sum(a * b)", &out, &a, &b);
}

/* How many elements of `in` go to each result, if the two fit. */
static double count_terms(const tdm_operand *out, const tdm_operand *in)
{
    double terms = 1;
    for (int axis = 0; axis < in->rank; axis++)
        if (out->rank != in->rank || out->shape[axis] == 1)
            terms *= (double)in->shape[axis];
    return terms;
}

tdm_status tdm_mean(tdm_tensor out, tdm_tensor in)
{
    static const char *const names[] = {"out", "in", "the count"};
    request r = {.function = __func__};
    tdm_operand result = take_output(&r, "out", &out);
    tdm_operand source = take_value(&r, "in", &in);
    tdm_operand terms = immediate(count_terms(&result, &source));
    if (r.status == TDM_OK)
        r.status =
            run_map(&r, &(map_job){MAP("sum(a) / b", result, source, terms), .names = names});
    return finish(&r);
}

static const char *formula_of_norm(double p)
{
    return p == 0          ? "sum(a != 0)"
           : p == 1        ? "sum(abs(a))"
           : p == 2        ? "norm(a)"
           : p == INFINITY ? "maximum(max(abs(a)), 0)"
                           : NULL;
}

tdm_status check_order_of_norm(double p)
{
    return p >= 0 ? TDM_OK : tdm_fail(TDM_ERR_ARGUMENT, "p is %g; it must not be negative", p);
}

tdm_status norm(request *r, const tdm_operand *out, const tdm_operand *in, double p)
{
    static const char *const names[] = {"out", "in", "p", "1 / p"};
    TRY(check_order_of_norm(p));
    if (formula_of_norm(p))
        return run_map(r, &(map_job){MAP(formula_of_norm(p), *out, *in), .names = names});

    /* Such powers lie nearer to 1 than their bases, and scaling would lose the small ones. */
    if (p < 1)
        return run_map(r, &(map_job){MAP("pow(sum(pow(abs(a), b)), c)", *out, *in, immediate(p),
                                         immediate(1 / p)),
                                     .names = names});

    /* Dividing by the greatest magnitude keeps the powers in range. */
    tdm_operand scales;
    TRY(make_temporary(r, &scales, out, computing_type(in->type)));
    TRY(run_map(r, &(map_job){MAP("m = max(abs(a)); m > 0 && m < inf ? m : 1", scales, *in),
                              .names = names}));
    if (count_of(&scales) == 1)
        set_rank(&scales, in->rank);
    return COMPUTE(r, "b * pow(sum(pow(abs(a) / b, c)), d)", *out, *in, scales, immediate(p),
                   immediate(1 / p));
}

tdm_status tdm_norm(tdm_tensor out, tdm_tensor in, double p)
{
    request r = {.function = __func__};
    tdm_operand result = take_output(&r, "out", &out);
    tdm_operand source = take_value(&r, "in", &in);
    if (r.status == TDM_OK)
        r.status = norm(&r, &result, &source, p);
    return finish(&r);
}

tdm_status all_close(request *r, const tdm_operand *out, const tdm_operand pair[2], double relative,
                     double absolute)
{
    static const char *const names[] = {"out", "a", "b", "relative", "absolute"};
    static const char text[] = "gap = abs(a - b);"
                               "!sum(!(a == b || gap <= d + c * abs(b) && gap < inf))";
    if (!(relative >= 0 && absolute >= 0))
        return tdm_fail(TDM_ERR_ARGUMENT,
                        "relative is %g and absolute is %g; neither may be negative", relative,
                        absolute);
    if (relative > 0 || absolute > 0 || pair[0].type != TDM_I64 || pair[1].type != TDM_I64)
        return run_map(r, &(map_job){MAP(text, *out, pair[0], pair[1], immediate(relative),
                                         immediate(absolute)),
                                     .names = names, .width = IN_DOUBLE});

    /* Double cannot tell large neighbours apart, and a floating output would make it the type. */
    tdm_operand equal;
    TRY(make_temporary(r, &equal, out, TDM_U8));
    TRY(run_map(r, &(map_job){MAP("!sum(a != b)", equal, pair[0], pair[1]), .names = names}));
    return copy_operand(r, out, &equal);
}

tdm_status tdm_all_close(tdm_tensor out, tdm_tensor a, tdm_tensor b, double relative,
                         double absolute)
{
    request r = {.function = __func__};
    tdm_operand result = take_output(&r, "out", &out);
    tdm_operand pair[2];
    pair[0] = take_value(&r, "a", &a);
    pair[1] = take_value(&r, "b", &b);
    if (r.status == TDM_OK)
        r.status = all_close(&r, &result, pair, relative, absolute);
    return finish(&r);
}

static const char *const gradient_names[] = {"out", "in", "result", "gradient", "p"};

tdm_status tdm_max_gradient(tdm_tensor out, tdm_tensor in, tdm_tensor result, tdm_tensor gradient)
{
    static const char text[] = "a == b ? c : b == b ? 0 : b";
    return evaluate(__func__, (map_job){text, 1, 3, .names = gradient_names}, &out,
                    (tdm_tensor[]){in, result, gradient});
}

/* d is p - 1. Below p = 1, a quotient that underflowed would come out as infinity. */
static const char *formula_of_norm_gradient(double p)
{
    return p < 1           ? "b == 0 ? 0 : (a < 0 ? -c : c) * (pow(b, -d) / pow(abs(a), -d))"
           : p == 1        ? "a > 0 ? c : a < 0 ? -c : a"
           : p == 2        ? "b == 0 ? 0 : a / b * c"
           : p == INFINITY ? "b != 0 && abs(a) == b ? (a < 0 ? -c : c) : b == b ? 0 : b"
                           : "b == 0 ? 0 : (a < 0 ? -c : c) * pow(abs(a) / b, d)";
}

tdm_status tdm_norm_gradient(tdm_tensor out, tdm_tensor in, tdm_tensor result, tdm_tensor gradient,
                             double p)
{
    if (!(p > 0))
        return refuse_early(__func__, &out,
                            tdm_fail(TDM_ERR_ARGUMENT, "p is %g; it must be positive", p));

    const char *text = formula_of_norm_gradient(p);
    return evaluate(__func__, (map_job){text, 1, 4, .names = gradient_names}, &out,
                    (tdm_tensor[]){in, result, gradient, tdm_scalar(p - 1)});
}
