/* The optimizers, element by element, as their header has them. */
#include "tests/training/subjects.h"

/* One element's parameters, in their order, with the gradient among them. */
typedef void rule(double *x, const void *options);

enum { SETTINGS = 3 };

typedef struct optimizer {
    rule *rule;
    const void *settings[SETTINGS]; /* of its options, the defaults first */
    bool has_own_defaults;          /* which NULL does not give */
} optimizer;

/* ---- The rules ---- */

static void step_sgd(double *x, const void *options)
{
    enum { WEIGHT, VELOCITY, G, RATE };
    const tdm_sgd_options *o = options;
    double push = (o->unit_gain ? 1 - o->momentum : 1) * (x[G] + o->weight_decay * x[WEIGHT]);
    x[VELOCITY] = o->momentum * x[VELOCITY] + push;
    x[WEIGHT] -= x[RATE] * (o->nesterov ? o->momentum * x[VELOCITY] + push : x[VELOCITY]);
}

static void step_adagrad(double *x, const void *options)
{
    enum { WEIGHT, SQUARE, G, RATE };
    const tdm_adagrad_options *o = options;
    x[SQUARE] += x[G] * x[G];
    if (x[G] != 0)
        x[WEIGHT] -= x[RATE] * x[G] / (sqrt(x[SQUARE] + o->inner_epsilon) + o->epsilon);
}

static double decayed(double average, double decay, double value)
{
    return decay * average + (1 - decay) * value * value;
}

static void step_fsadagrad(double *x, const void *options)
{
    enum { WEIGHT, SQUARE, VELOCITY, G, RATE, MULTIPLIER };
    const tdm_fsadagrad_options *o = options;
    x[SQUARE] = decayed(x[SQUARE], o->decay, x[G]);
    double d = x[SQUARE] == 0 ? x[G] : x[G] * fmin(x[MULTIPLIER] / sqrt(x[SQUARE]), 10);
    if (o->momentum > 0)
        d = x[VELOCITY] = o->momentum * x[VELOCITY] + (o->unit_gain ? 1 - o->momentum : 1) * d;
    x[WEIGHT] -= x[RATE] * d;
}

static void step_rmsprop(double *x, const void *options)
{
    enum { WEIGHT, SQUARE, G, RATE };
    const tdm_rmsprop_options *o = options;
    x[SQUARE] = decayed(x[SQUARE], o->decay, x[G]);
    x[WEIGHT] -= x[RATE] * x[G] / (sqrt(x[SQUARE]) + o->epsilon);
}

static void step_adaptive_rmsprop(double *x, const void *options)
{
    enum { WEIGHT, SQUARE, SIGN, STRIDE, G, RATE };
    const tdm_adaptive_rmsprop_options *o = options;
    if (x[STRIDE] == 0) {
        x[SQUARE] = x[G] * x[G];
        x[SIGN] = 0;
        x[STRIDE] = 0.02;
    }
    x[SQUARE] = decayed(x[SQUARE], o->decay, x[G]);
    x[STRIDE] = x[SIGN] * x[G] > 0 ? fmin(x[STRIDE] * o->increase, o->most)
                                   : fmax(x[STRIDE] * o->decrease, o->least);
    x[SIGN] = x[G] == 0 ? 0 : copysign(1, x[G]);
    x[WEIGHT] -= x[RATE] * x[STRIDE] * x[G] / sqrt(x[SQUARE] + o->inner_epsilon);
}

static void step_adam(double *x, const void *options)
{
    enum { WEIGHT, AVERAGE, VARIANCE, G, RATE, STEP };
    const tdm_adam_options *o = options;
    x[AVERAGE] = o->beta1 * x[AVERAGE] + (o->unit_gain ? 1 - o->beta1 : 1) * x[G];
    x[VARIANCE] =
        o->adamax ? fmax(o->beta2 * x[VARIANCE], fabs(x[G])) : decayed(x[VARIANCE], o->beta2, x[G]);

    /* In double, 1 - 0.999^step would lose three digits. */
    double corrected = (double)(x[AVERAGE] / (1 - powl(o->beta1, x[STEP])));
    double spread =
        o->adamax ? x[VARIANCE] : (double)sqrtl(x[VARIANCE] / (1 - powl(o->beta2, x[STEP])));
    x[WEIGHT] -= x[RATE] * (o->weight_decay * x[WEIGHT] + corrected / (spread + o->epsilon));
}

static void step_adadelta(double *x, const void *options)
{
    enum { WEIGHT, SQUARE, UPDATE, G, RATE };
    const tdm_adadelta_options *o = options;
    x[SQUARE] = decayed(x[SQUARE], o->decay, x[G]);
    double d = x[G] * sqrt(x[UPDATE] + o->inner_epsilon) / sqrt(x[SQUARE] + o->inner_epsilon);
    x[UPDATE] = decayed(x[UPDATE], o->decay, d);
    x[WEIGHT] -= x[RATE] * d;
}

/* ---- The calls ---- */

static bool is_lazy(const problem *p)
{
    return p->setup.form > LAZY_STEP;
}

/* The dense gradient, or in its place the problem's matrix. */
static tdm_tensor gradient_in(const problem *p, const tdm_tensor *x)
{
    if (p->setup.form == DENSE_STEP)
        return x[count_outputs(p->subject)];
    return is_lazy(p) ? tdm_lazy_gradient(p->matrix) : tdm_sparse_gradient(p->matrix);
}

static tdm_status call_sgd(problem *p, const tdm_tensor *x)
{
    return tdm_sgd(x[0], x[1], gradient_in(p, x), x[3], p->options);
}

static tdm_status call_adagrad(problem *p, const tdm_tensor *x)
{
    return tdm_adagrad(x[0], x[1], gradient_in(p, x), x[3], p->options);
}

static tdm_status call_fsadagrad(problem *p, const tdm_tensor *x)
{
    return tdm_fsadagrad(x[0], x[1], x[2], gradient_in(p, x), x[4], x[5], p->options);
}

static tdm_status call_rmsprop(problem *p, const tdm_tensor *x)
{
    return tdm_rmsprop(x[0], x[1], gradient_in(p, x), x[3], p->options);
}

static tdm_status call_adaptive_rmsprop(problem *p, const tdm_tensor *x)
{
    return tdm_adaptive_rmsprop(x[0], x[1], x[2], x[3], gradient_in(p, x), x[5], p->options);
}

static tdm_status call_adam(problem *p, const tdm_tensor *x)
{
    return tdm_adam(x[0], x[1], x[2], gradient_in(p, x), x[4], x[5], p->options);
}

static tdm_status call_adadelta(problem *p, const tdm_tensor *x)
{
    return tdm_adadelta(x[0], x[1], x[2], gradient_in(p, x), x[4], p->options);
}

/* ---- What they share ---- */

const void *default_options(const subject *s)
{
    return ((const optimizer *)s->detail)->settings[0];
}

static void prepare_step(problem *p)
{
    const optimizer *o = p->subject->detail;
    int64_t choice = pick(SETTINGS);
    p->options = choice > 0 || o->has_own_defaults ? o->settings[choice] : NULL;
    if (p->setup.form != DENSE_STEP)
        prepare_matrix(p, p->setup.form - (is_lazy(p) ? LAZY_STEP : SPARSE_STEP), -1, 1);
}

static void model_step(problem *p)
{
    const optimizer *o = p->subject->detail;
    int gradient = count_outputs(p->subject);
    int64_t n = p->setup.size.n;
    for (int64_t e = 0; e < p->twins[0].after.count; e++) {
        if (is_lazy(p) && !find(p->entries, e / n, e % n))
            continue;

        double x[MOST_PARAMETERS];
        for (int i = 0; i < p->count; i++)
            x[i] = before(p, i)[i > gradient ? 0 : e];
        if (p->setup.form != DENSE_STEP)
            x[gradient] = value_at(p->entries, e / n, e % n);
        o->rule(x, p->options ? p->options : default_options(p->subject));
        for (int i = 0; i < gradient; i++)
            after(p, i)[e] = x[i];
    }
}

static double draw_gradient(const problem *p, int64_t element)
{
    return pick(6) == 0 ? 0 : draw_real(p, element);
}

/* Some elements are new. */
static double draw_size(const problem *p, int64_t element)
{
    (void)p, (void)element;
    return pick(4) == 0 ? 0 : between(0.05, 1);
}

static double draw_sign(const problem *p, int64_t element)
{
    (void)p, (void)element;
    return (double)(pick(3) - 1);
}

static double draw_rate(const problem *p, int64_t element)
{
    (void)p, (void)element;
    return between(0.1, 0.5);
}

static double draw_step(const problem *p, int64_t element)
{
    (void)element;
    return p->setup.flavour == INFINITIES ? INFINITY : (double)(1 + pick(20));
}

#define OPTIONS(type, ...) (&(const type){sizeof(type), __VA_ARGS__})

static const optimizer details[OPTIMIZERS] = {
    [BY_SGD] = {step_sgd, .settings = {&(const tdm_sgd_options)TDM_SGD_DEFAULTS,
                                       OPTIONS(tdm_sgd_options, 0.6, 0.1, true, true),
                                       OPTIONS(tdm_sgd_options, 0, 0.2, false, false)}},
    [BY_ADAGRAD] = {step_adagrad, .settings = {&(const tdm_adagrad_options)TDM_ADAGRAD_DEFAULTS,
                                               OPTIONS(tdm_adagrad_options, 0.1, 0.2),
                                               OPTIONS(tdm_adagrad_options, 0, 0)}},
    [BY_FSADAGRAD] = {step_fsadagrad,
                      .settings = {&(const tdm_fsadagrad_options)TDM_FSADAGRAD_DEFAULTS,
                                   OPTIONS(tdm_fsadagrad_options, 0.9, 0, true),
                                   OPTIONS(tdm_fsadagrad_options, 0.8, 0.6, false)}},
    [BY_RMSPROP] = {step_rmsprop, .settings = {&(const tdm_rmsprop_options)TDM_RMSPROP_DEFAULTS,
                                               OPTIONS(tdm_rmsprop_options, 0.8, 0.1),
                                               OPTIONS(tdm_rmsprop_options, 0, 0.01)}},
    [BY_ADAPTIVE_RMSPROP] =
        {step_adaptive_rmsprop,
         .settings = {&(const tdm_adaptive_rmsprop_options)TDM_ADAPTIVE_RMSPROP_DEFAULTS,
                      OPTIONS(tdm_adaptive_rmsprop_options, 0.8, 1.5, 0.9, 0.5, 0.001, 0.1),
                      OPTIONS(tdm_adaptive_rmsprop_options, 0, 2, INFINITY, 0, 0.3, 0.01)}},
    [BY_ADAM] = {step_adam,
                 .settings = {&(const tdm_adam_options)TDM_ADAM_DEFAULTS,
                              OPTIONS(tdm_adam_options, 0.6, 0.8, 0.1, 0.2, false, false),
                              OPTIONS(tdm_adam_options, 0, 0, 0.01, 0, false, true)}},
    [BY_ADAMAX] = {step_adam,
                   {OPTIONS(tdm_adam_options, 0.9, 0.999, 1e-8, 0, true, true),
                    OPTIONS(tdm_adam_options, 0.6, 0.8, 0.1, 0.2, true, false),
                    OPTIONS(tdm_adam_options, 0, 0, 0.01, 0, true, true)},
                   true},
    [BY_ADADELTA] = {step_adadelta, .settings = {&(const tdm_adadelta_options)TDM_ADADELTA_DEFAULTS,
                                                 OPTIONS(tdm_adadelta_options, 0.6, 0.1),
                                                 OPTIONS(tdm_adadelta_options, 0, 0.01)}},
};

const subject optimizers[OPTIMIZERS] = {
    [BY_SGD] = {"tdm_sgd",
                {{"weights", "mN", OUTPUT, draw_real},
                 {"velocity", "mN", OUTPUT, draw_real},
                 {"gradient", "mN", INPUT, draw_gradient},
                 {"rate", "", SCHEDULE, draw_rate}},
                call_sgd,
                model_step,
                prepare_step,
                STEP_FORMS,
                &details[BY_SGD]},
    [BY_ADAGRAD] = {"tdm_adagrad",
                    {{"weights", "mN", OUTPUT, draw_real},
                     {"squares", "mN", OUTPUT, draw_size},
                     {"gradient", "mN", INPUT, draw_gradient},
                     {"rate", "", SCHEDULE, draw_rate}},
                    call_adagrad,
                    model_step,
                    prepare_step,
                    STEP_FORMS,
                    &details[BY_ADAGRAD]},
    [BY_FSADAGRAD] = {"tdm_fsadagrad",
                      {{"weights", "mN", OUTPUT, draw_real},
                       {"squares", "mN", OUTPUT, draw_size},
                       {"velocity", "mN", OUTPUT, draw_real},
                       {"gradient", "mN", INPUT, draw_gradient},
                       {"rate", "", SCHEDULE, draw_rate},
                       {"multiplier", "", SCHEDULE, draw_rate}},
                      call_fsadagrad,
                      model_step,
                      prepare_step,
                      STEP_FORMS,
                      &details[BY_FSADAGRAD]},
    [BY_RMSPROP] = {"tdm_rmsprop",
                    {{"weights", "mN", OUTPUT, draw_real},
                     {"squares", "mN", OUTPUT, draw_size},
                     {"gradient", "mN", INPUT, draw_gradient},
                     {"rate", "", SCHEDULE, draw_rate}},
                    call_rmsprop,
                    model_step,
                    prepare_step,
                    STEP_FORMS,
                    &details[BY_RMSPROP]},
    [BY_ADAPTIVE_RMSPROP] = {"tdm_adaptive_rmsprop",
                             {{"weights", "mN", OUTPUT, draw_real},
                              {"squares", "mN", OUTPUT, draw_size},
                              {"signs", "mN", OUTPUT, draw_sign},
                              {"strides", "mN", OUTPUT, draw_size},
                              {"gradient", "mN", INPUT, draw_gradient},
                              {"rate", "", SCHEDULE, draw_rate}},
                             call_adaptive_rmsprop,
                             model_step,
                             prepare_step,
                             STEP_FORMS,
                             &details[BY_ADAPTIVE_RMSPROP]},
    [BY_ADAM] = {"tdm_adam",
                 {{"weights", "mN", OUTPUT, draw_real},
                  {"mean", "mN", OUTPUT, draw_real},
                  {"variance", "mN", OUTPUT, draw_size},
                  {"gradient", "mN", INPUT, draw_gradient},
                  {"rate", "", SCHEDULE, draw_rate},
                  {"step", "", SCHEDULE, draw_step}},
                 call_adam,
                 model_step,
                 prepare_step,
                 STEP_FORMS,
                 &details[BY_ADAM]},
    [BY_ADAMAX] = {"tdm_adam",
                   {{"weights", "mN", OUTPUT, draw_real},
                    {"mean", "mN", OUTPUT, draw_real},
                    {"variance", "mN", OUTPUT, draw_size},
                    {"gradient", "mN", INPUT, draw_gradient},
                    {"rate", "", SCHEDULE, draw_rate},
                    {"step", "", SCHEDULE, draw_step}},
                   call_adam,
                   model_step,
                   prepare_step,
                   STEP_FORMS,
                   &details[BY_ADAMAX]},
    [BY_ADADELTA] = {"tdm_adadelta",
                     {{"weights", "mN", OUTPUT, draw_real},
                      {"squares", "mN", OUTPUT, draw_size},
                      {"updates", "mN", OUTPUT, draw_size},
                      {"gradient", "mN", INPUT, draw_gradient},
                      {"rate", "", SCHEDULE, draw_rate}},
                     call_adadelta,
                     model_step,
                     prepare_step,
                     STEP_FORMS,
                     &details[BY_ADADELTA]},
};
