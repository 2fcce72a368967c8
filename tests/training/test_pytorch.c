/* Runs of steps against those that PyTorch took, which pytorch_steps.py recorded. */
#include "tests/common/golden.h"
#include "tests/training/subjects.h"

typedef union any_options {
    tdm_sgd_options sgd;
    tdm_adagrad_options adagrad;
    tdm_rmsprop_options rmsprop;
    tdm_adam_options adam;
    tdm_adadelta_options adadelta;
} any_options;

static void read_option(const golden *g, const char *name, double *value)
{
    if (has_golden(g, name))
        *value = golden_number(g, name);
}

static bool is_set(const golden *g, const char *name)
{
    return has_golden(g, name) && golden_number(g, name) != 0;
}

static void read_sgd(const golden *g, any_options *o)
{
    o->sgd = (tdm_sgd_options)TDM_SGD_DEFAULTS;
    read_option(g, "momentum", &o->sgd.momentum);
    read_option(g, "weight_decay", &o->sgd.weight_decay);
    o->sgd.nesterov |= is_set(g, "nesterov");
}

static void read_adagrad(const golden *g, any_options *o)
{
    o->adagrad = (tdm_adagrad_options)TDM_ADAGRAD_DEFAULTS;
    read_option(g, "epsilon", &o->adagrad.epsilon);
}

static void read_rmsprop(const golden *g, any_options *o)
{
    o->rmsprop = (tdm_rmsprop_options)TDM_RMSPROP_DEFAULTS;
    read_option(g, "decay", &o->rmsprop.decay);
    read_option(g, "epsilon", &o->rmsprop.epsilon);
}

static void read_adam(const golden *g, any_options *o)
{
    o->adam = (tdm_adam_options)TDM_ADAM_DEFAULTS;
    read_option(g, "beta1", &o->adam.beta1);
    read_option(g, "beta2", &o->adam.beta2);
    read_option(g, "epsilon", &o->adam.epsilon);
    read_option(g, "weight_decay", &o->adam.weight_decay);
    o->adam.adamax |= is_set(g, "adamax");
}

static void read_adadelta(const golden *g, any_options *o)
{
    o->adadelta = (tdm_adadelta_options)TDM_ADADELTA_DEFAULTS;
    read_option(g, "decay", &o->adadelta.decay);
    read_option(g, "inner_epsilon", &o->adadelta.inner_epsilon);
}

static const struct {
    const char *kind;
    int optimizer;
    void (*read_options)(const golden *g, any_options *o);
} kinds[] = {
    {"sgd", BY_SGD, read_sgd},
    {"adagrad", BY_ADAGRAD, read_adagrad},
    {"rmsprop", BY_RMSPROP, read_rmsprop},
    {"adam", BY_ADAM, read_adam},
    {"adadelta", BY_ADADELTA, read_adadelta},
};

static void follow(const golden *g, problem *p)
{
    tdm_dtype type = p->setup.type;
    begin_case("line %d in form %d", g->line, p->setup.form);
    tdm_tensor x[MOST_PARAMETERS] = {own(golden_tensor(g, "start", type))};
    tdm_tensor rates = own(golden_tensor(g, "rates", type));
    tdm_tensor gradients = own(golden_tensor(g, "gradients", type));
    int states = count_outputs(p->subject);
    for (int i = 1; i < states; i++)
        x[i] = own(tdm_zeros_like(x[0]));

    int64_t steps = tdm_count(rates);
    for (int64_t t = 0; t < steps; t++) {
        x[states] = tdm_select(gradients, 0, t);
        x[states + 1] = tdm_select(rates, 0, t);
        x[states + 2] = tdm_scalar((double)t + 1);
        p->matrix = own_sparse(tdm_sparse_from_dense(TDM_STORED_ROWS, x[states]));
        require_ok(p->subject->call(p, x));
    }
    for (int i = 0; i < states; i++)
        assert_golden(g, p->subject->parameters[i].name, x[i], 4 * (double)steps);
    end_case();
}

START_TEST(an_optimizer_takes_the_steps_that_pytorch_took)
{
    const int forms[] = {DENSE_STEP, SPARSE_STEP + TDM_STORED_ROWS, LAZY_STEP + TDM_STORED_ROWS};
    for (golden g = {"tests/training/pytorch_steps.txt", kinds[_i].kind}; next_golden(&g);) {
        any_options options;
        kinds[_i].read_options(&g, &options);
        problem p = {&optimizers[kinds[_i].optimizer], .options = &options};
        for (int i = 0; i < 2 * LENGTH_OF(forms); i++) {
            p.setup = (setup){.type = i % 2 ? TDM_F64 : TDM_F32, .form = forms[i / 2]};
            if (is_set(&g, "lazy") == (p.setup.form > LAZY_STEP))
                follow(&g, &p);
        }
    }
}
END_TEST

void run_pytorch_tests(void)
{
    run_rows(an_optimizer_takes_the_steps_that_pytorch_took, LENGTH_OF(kinds));
}
