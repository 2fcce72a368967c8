/* Optimizer steps: each is a formula with several outputs, and so one pass over memory. */
#include "core/check.h"
#include "core/geometry.h"
#include "core/map.h"

#include <math.h>

/* The outputs, then the inputs a to m of the formula. */
enum {
    NEW_WEIGHTS,
    NEW_MEAN,
    NEW_VARIANCE,
    WEIGHTS,
    MEAN,
    VARIANCE,
    GRADIENT,
    RATE,
    STEP,
    BETA1,
    BETA1_COMPLEMENT,
    BETA1_LOG,
    BETA2,
    BETA2_COMPLEMENT,
    BETA2_LOG,
    EPSILON,
    ADAM_OPERANDS,
};

/* 1 - beta^step is -expm1(step log beta), which keeps its digits in float as beta nears 1. The
 * corrections are grouped so that a back end works them out once, and divides once per element. */
static const char adam_formula[] =
    "mean = g * b + h * d;"
    "variance = j * c + k * d * d;"
    "stride = e / -expm1(f * i);"
    "spread = 1 / sqrt(-expm1(f * l));"
    "a - stride * mean / (sqrt(variance) * spread + m), mean, variance";

static const char *const adam_names[ADAM_OPERANDS] = {
    "weights", "mean",  "variance", "weights", "mean",  "variance", "gradient", "rate",
    "step",    "beta1", "beta1",    "beta1",   "beta2", "beta2",    "beta2",    "epsilon",
};

static tdm_status check_adam_options(const tdm_adam_options *options)
{
    if (options->size != sizeof *options)
        return tdm_fail(TDM_ERR_ARGUMENT,
                        "options->size is %zu, not %zu; start from TDM_ADAM_DEFAULTS",
                        options->size, sizeof *options);
    if (!(options->beta1 >= 0 && options->beta1 < 1 && options->beta2 >= 0 && options->beta2 < 1))
        return tdm_fail(TDM_ERR_ARGUMENT, "beta1 is %g and beta2 is %g; both must be in [0, 1)",
                        options->beta1, options->beta2);
    if (!(options->epsilon >= 0 && isfinite(options->epsilon)))
        return tdm_fail(TDM_ERR_ARGUMENT, "epsilon is %g; it must be finite and not negative",
                        options->epsilon);
    return TDM_OK;
}

static tdm_status check_adam_operands(const tdm_operand *x)
{
    TRY(check_real("weights", &x[WEIGHTS]));
    for (int i = MEAN; i <= GRADIENT; i++)
        TRY(check_alike(adam_names[i], &x[i], "weights", &x[WEIGHTS]));
    for (int i = RATE; i <= STEP; i++)
        if (count_of(&x[i]) != 1)
            return tdm_fail(TDM_ERR_SHAPE, "%s has shape %s; it must have one element",
                            adam_names[i], shape_of(&x[i]).text);
    if (x[STEP].immediate && !(x[STEP].value >= 1))
        return tdm_fail(TDM_ERR_ARGUMENT, "step is %g; it counts from 1", x[STEP].value);
    return TDM_OK;
}

static tdm_status adam(request *r, tdm_operand *x, const tdm_adam_options *options)
{
    TRY(check_adam_options(options));
    TRY(check_adam_operands(x));

    x[BETA1] = immediate(options->beta1);
    x[BETA1_COMPLEMENT] = immediate(1 - options->beta1);
    x[BETA1_LOG] = immediate(log(options->beta1));
    x[BETA2] = immediate(options->beta2);
    x[BETA2_COMPLEMENT] = immediate(1 - options->beta2);
    x[BETA2_LOG] = immediate(log(options->beta2));
    x[EPSILON] = immediate(options->epsilon);
    return run_map(
        r, &(map_job){adam_formula, WEIGHTS, ADAM_OPERANDS - WEIGHTS, x, .names = adam_names});
}

tdm_status tdm_adam(tdm_tensor weights, tdm_tensor mean, tdm_tensor variance, tdm_tensor gradient,
                    tdm_tensor rate, tdm_tensor step, const tdm_adam_options *options)
{
    static const tdm_adam_options defaults = TDM_ADAM_DEFAULTS;
    request r = {.function = __func__};
    tdm_operand x[ADAM_OPERANDS];
    x[NEW_WEIGHTS] = x[WEIGHTS] = take_output(&r, "weights", &weights);
    x[NEW_MEAN] = x[MEAN] = take_output(&r, "mean", &mean);
    x[NEW_VARIANCE] = x[VARIANCE] = take_output(&r, "variance", &variance);
    x[GRADIENT] = take_input(&r, "gradient", &gradient);
    x[RATE] = take_value(&r, "rate", &rate);
    x[STEP] = take_value(&r, "step", &step);
    if (r.status == TDM_OK)
        r.status = adam(&r, x, options ? options : &defaults);
    return finish(&r);
}
