/* Each optimizer's options and formula. Complements such as 1 - decay are worked out here, in
 * double, so that they keep their digits in float. */
#include "core/check.h"
#include "core/nn/step.h"

#include <math.h>

static double gain_of(double momentum, bool unit_gain)
{
    return unit_gain ? 1 - momentum : 1;
}

/* ---- SGD ---- */

static tdm_status check_sgd(const tdm_sgd_options *o)
{
    TRY(check_share("momentum", o->momentum));
    return check_not_negative("weight_decay", o->weight_decay);
}

tdm_status tdm_sgd(tdm_tensor weights, tdm_tensor velocity, tdm_tensor gradient, tdm_tensor rate,
                   const tdm_sgd_options *options)
{
    tdm_sgd_options o = TDM_SGD_DEFAULTS;
    if (take_options(&o, "options", options) != TDM_OK || check_sgd(&o) != TDM_OK)
        return refuse_early(__func__, &weights, TDM_ERR_ARGUMENT);
    return run_step(&(optimizer_step){
        __func__,
        "push = f * (g == 0 ? c : c + g * a);"
        "velocity = e * b + push;"
        "a - d * (h ? e * velocity + push : velocity), velocity",
        .states = {{"weights", &weights}, {"velocity", &velocity}},
        .gradient = &gradient,
        .schedules = {{"rate", &rate}},
        .constants = {o.momentum, gain_of(o.momentum, o.unit_gain), o.weight_decay, o.nesterov},
    });
}

/* ---- Adagrad ---- */

static tdm_status check_adagrad(const tdm_adagrad_options *o)
{
    TRY(check_not_negative("epsilon", o->epsilon));
    return check_not_negative("inner_epsilon", o->inner_epsilon);
}

tdm_status tdm_adagrad(tdm_tensor weights, tdm_tensor squares, tdm_tensor gradient, tdm_tensor rate,
                       const tdm_adagrad_options *options)
{
    tdm_adagrad_options o = TDM_ADAGRAD_DEFAULTS;
    if (take_options(&o, "options", options) != TDM_OK || check_adagrad(&o) != TDM_OK)
        return refuse_early(__func__, &weights, TDM_ERR_ARGUMENT);
    return run_step(&(optimizer_step){
        __func__,
        "squares = b + c * c;"
        "c == 0 ? a : a - d * c / (sqrt(squares + e) + f), squares",
        .states = {{"weights", &weights}, {"squares", &squares}},
        .gradient = &gradient,
        .schedules = {{"rate", &rate}},
        .constants = {o.inner_epsilon, o.epsilon},
        .rests = true,
    });
}

/* ---- FSAdagrad ---- */

static tdm_status check_fsadagrad(const tdm_fsadagrad_options *o)
{
    TRY(check_share("decay", o->decay));
    return check_share("momentum", o->momentum);
}

tdm_status tdm_fsadagrad(tdm_tensor weights, tdm_tensor squares, tdm_tensor velocity,
                         tdm_tensor gradient, tdm_tensor rate, tdm_tensor multiplier,
                         const tdm_fsadagrad_options *options)
{
    tdm_fsadagrad_options o = TDM_FSADAGRAD_DEFAULTS;
    if (take_options(&o, "options", options) != TDM_OK || check_fsadagrad(&o) != TDM_OK)
        return refuse_early(__func__, &weights, TDM_ERR_ARGUMENT);
    return run_step(&(optimizer_step){
        __func__,
        "squares = g * b + h * d * d;"
        "scaled = squares == 0 ? d : d * minimum(f / sqrt(squares), 10);"
        "velocity = i == 0 ? c : i * c + j * scaled;"
        "a - e * (i == 0 ? scaled : velocity), squares, velocity",
        .states = {{"weights", &weights}, {"squares", &squares}, {"velocity", &velocity}},
        .gradient = &gradient,
        .schedules = {{"rate", &rate}, {"multiplier", &multiplier}},
        .constants = {o.decay, 1 - o.decay, o.momentum, gain_of(o.momentum, o.unit_gain)},
    });
}

/* ---- RMSprop ---- */

static tdm_status check_rmsprop(const tdm_rmsprop_options *o)
{
    TRY(check_share("decay", o->decay));
    return check_not_negative("epsilon", o->epsilon);
}

tdm_status tdm_rmsprop(tdm_tensor weights, tdm_tensor squares, tdm_tensor gradient, tdm_tensor rate,
                       const tdm_rmsprop_options *options)
{
    tdm_rmsprop_options o = TDM_RMSPROP_DEFAULTS;
    if (take_options(&o, "options", options) != TDM_OK || check_rmsprop(&o) != TDM_OK)
        return refuse_early(__func__, &weights, TDM_ERR_ARGUMENT);
    return run_step(&(optimizer_step){
        __func__,
        "squares = e * b + f * c * c;"
        "a - d * c / (sqrt(squares) + g), squares",
        .states = {{"weights", &weights}, {"squares", &squares}},
        .gradient = &gradient,
        .schedules = {{"rate", &rate}},
        .constants = {o.decay, 1 - o.decay, o.epsilon},
    });
}

static tdm_status check_adaptive_rmsprop(const tdm_adaptive_rmsprop_options *o)
{
    TRY(check_share("decay", o->decay));
    TRY(check_not_negative("decrease", o->decrease));
    TRY(check_not_negative("inner_epsilon", o->inner_epsilon));
    /* No stride may return to 0, which marks a new element. */
    if (!(o->increase > 0 && isfinite(o->increase)))
        return tdm_fail(TDM_ERR_ARGUMENT, "increase is %g; it must be finite and above 0",
                        o->increase);
    if (!(o->least > 0 && o->least <= o->most))
        return tdm_fail(TDM_ERR_ARGUMENT, "least is %g and most is %g; they need 0 < least <= most",
                        o->least, o->most);
    return TDM_OK;
}

tdm_status tdm_adaptive_rmsprop(tdm_tensor weights, tdm_tensor squares, tdm_tensor signs,
                                tdm_tensor strides, tdm_tensor gradient, tdm_tensor rate,
                                const tdm_adaptive_rmsprop_options *options)
{
    tdm_adaptive_rmsprop_options o = TDM_ADAPTIVE_RMSPROP_DEFAULTS;
    if (take_options(&o, "options", options) != TDM_OK || check_adaptive_rmsprop(&o) != TDM_OK)
        return refuse_early(__func__, &weights, TDM_ERR_ARGUMENT);
    return run_step(&(optimizer_step){
        __func__,
        "squares = g * (d == 0 ? e * e : b) + h * e * e;"
        "sign = (e > 0) - (e < 0);"
        "stride = d != 0 && c * sign > 0 ? minimum(d * i, j) : maximum((d == 0 ? 0.02 : d) * k, l);"
        "a - f * stride * e / sqrt(squares + m), squares, sign, stride",
        .states = {{"weights", &weights},
                   {"squares", &squares},
                   {"signs", &signs},
                   {"strides", &strides}},
        .gradient = &gradient,
        .schedules = {{"rate", &rate}},
        .constants = {o.decay, 1 - o.decay, o.increase, o.most, o.decrease, o.least,
                      o.inner_epsilon},
    });
}

/* ---- Adam ---- */

static tdm_status check_beta(const char *name, double beta, bool is_corrected)
{
    if (beta == 1 && is_corrected)
        return tdm_fail(TDM_ERR_ARGUMENT, "%s is 1, so its correction would divide by 0", name);
    return check_share(name, beta);
}

static tdm_status check_adam(const tdm_adam_options *o, const tdm_tensor *step)
{
    bool corrects = step->kind != TENSOR_IMMEDIATE || step->immediate != INFINITY;
    TRY(check_beta("beta1", o->beta1, corrects));
    TRY(check_beta("beta2", o->beta2, corrects && !o->adamax));
    TRY(check_not_negative("epsilon", o->epsilon));
    if (step->kind == TENSOR_IMMEDIATE && !(step->immediate >= 1))
        return tdm_fail(TDM_ERR_ARGUMENT, "step is %g; it counts from 1", step->immediate);
    return check_not_negative("weight_decay", o->weight_decay);
}

/* A beta of 1 is never corrected, but an infinite step times its logarithm would be NaN. */
static double log_of(double beta)
{
    return beta < 1 ? log(beta) : -INFINITY;
}

/* 1 - beta^step is -expm1(step log beta), which keeps its digits in float as beta nears 1. The
 * corrections are grouped so that a back end works them out once, and divides once per element. */
static const char adam_formula[] =
    "mean = g * b + h * d;"
    "variance = j * c + k * d * d;"
    "stride = e / -expm1(f * i);"
    "spread = 1 / sqrt(-expm1(f * l));"
    "a * (1 - e * n) - stride * mean / (sqrt(variance) * spread + m), mean, variance";

static const char adamax_formula[] =
    "mean = g * b + h * d;"
    "greatest = maximum(j * c, abs(d));"
    "stride = e / -expm1(f * i);"
    "a * (1 - e * n) - stride * mean / (greatest + m), mean, greatest";

tdm_status tdm_adam(tdm_tensor weights, tdm_tensor mean, tdm_tensor variance, tdm_tensor gradient,
                    tdm_tensor rate, tdm_tensor step, const tdm_adam_options *options)
{
    tdm_adam_options o = TDM_ADAM_DEFAULTS;
    if (take_options(&o, "options", options) != TDM_OK || check_adam(&o, &step) != TDM_OK)
        return refuse_early(__func__, &weights, TDM_ERR_ARGUMENT);
    return run_step(&(optimizer_step){
        __func__,
        o.adamax ? adamax_formula : adam_formula,
        .states = {{"weights", &weights}, {"mean", &mean}, {"variance", &variance}},
        .gradient = &gradient,
        .schedules = {{"rate", &rate}, {"step", &step}},
        .constants = {o.beta1, gain_of(o.beta1, o.unit_gain), log_of(o.beta1), o.beta2, 1 - o.beta2,
                      log_of(o.beta2), o.epsilon, o.weight_decay},
    });
}

/* ---- AdaDelta ---- */

static tdm_status check_adadelta(const tdm_adadelta_options *o)
{
    TRY(check_share("decay", o->decay));
    return check_not_negative("inner_epsilon", o->inner_epsilon);
}

tdm_status tdm_adadelta(tdm_tensor weights, tdm_tensor squares, tdm_tensor updates,
                        tdm_tensor gradient, tdm_tensor rate, const tdm_adadelta_options *options)
{
    tdm_adadelta_options o = TDM_ADADELTA_DEFAULTS;
    if (take_options(&o, "options", options) != TDM_OK || check_adadelta(&o) != TDM_OK)
        return refuse_early(__func__, &weights, TDM_ERR_ARGUMENT);
    return run_step(&(optimizer_step){
        __func__,
        "squares = f * b + g * d * d;"
        "delta = d * sqrt((c + h) / (squares + h));"
        "a - e * delta, squares, f * c + g * delta * delta",
        .states = {{"weights", &weights}, {"squares", &squares}, {"updates", &updates}},
        .gradient = &gradient,
        .schedules = {{"rate", &rate}},
        .constants = {o.decay, 1 - o.decay, o.inner_epsilon},
    });
}
