/* Runs of steps, worked values, and the ways to give one step its arguments. */
#include <stdlib.h>
#include <string.h>

#include "tests/training/subjects.h"

static void fill_before(problem *p, int which, double value)
{
    for (int64_t e = 0; e < p->twins[which].before.count; e++)
        before(p, which)[e] = value;
}

START_TEST(a_run_of_steps_from_a_state_of_zeros_follows_the_model)
{
    const subject *s = &optimizers[_i];
    const int forms[] = {DENSE_STEP, SPARSE_STEP + TDM_STORED_ROWS, LAZY_STEP + TDM_STORED_ROWS};
    int gradient = count_outputs(s);
    for (int i = 0; i < LENGTH_OF(forms); i++) {
        problem *p = pose(s, (setup){modest, TDM_F32, forms[i], .packed = true});
        for (int state = 1; state < gradient; state++)
            fill_before(p, state, 0);

        for (int step = 1; step <= 6; step++) {
            for (int64_t e = 0; e < p->twins[gradient].before.count; e++)
                before(p, gradient)[e] = between(-1, 1);
            if (_i == BY_ADAM || _i == BY_ADAMAX)
                fill_before(p, p->count - 1, step);
            prepare_matrix(p, TDM_STORED_ROWS, -1, 1);
            send_operands(p);
            solve(p);
        }
        end_case();
    }
}
END_TEST

/* Asserts that a step gives the same bits when it is taken with other arguments. */
static void expect_same_again(problem *p, const tdm_tensor *others, int other_form)
{
    require_ok(p->subject->call(p, p->views));
    int states = count_outputs(p->subject);
    double *first[MOST_PARAMETERS];
    for (int i = 0; i < states; i++)
        first[i] = read_doubles(p->views[i]);

    send_operands(p);
    p->setup.form = other_form;
    require_ok(p->subject->call(p, others));
    for (int i = 0; i < states; i++) {
        double *second = read_doubles(p->views[i]);
        require(memcmp(first[i], second, bytes_in(&p->twins[i].before)) == 0, "%s differs",
                p->subject->parameters[i].name);
        free(first[i]);
        free(second);
    }
}

START_TEST(a_sparse_gradient_gives_the_bits_of_its_dense_matrix)
{
    for (int format = TDM_CSR; format <= TDM_STORED_COLUMNS; format++) {
        problem *p = pose(&optimizers[_i], (setup){modest, TDM_F32, SPARSE_STEP + format});
        tdm_tensor x[MOST_PARAMETERS];
        int gradient = count_outputs(p->subject);
        memcpy(x, p->views, sizeof x);
        x[gradient] = own(tdm_zeros_like(x[0]));
        require_ok(tdm_sparse_to_dense(x[gradient], p->matrix));
        expect_same_again(p, x, DENSE_STEP);
        end_case();
    }
}
END_TEST

/* One in double must not make the step work in double, which is slow on a GPU. */
START_TEST(the_type_of_a_schedule_does_not_change_a_step)
{
    enum { RATE = 4, STEP };
    const char *const rates[] = {"f64: 0.25", "f16 1x1x1: 0.25"};
    const char *const steps[] = {"f64: 3", "i64: 3"};
    for (int i = 0; i < LENGTH_OF(rates); i++) {
        problem *p = pose(&optimizers[BY_ADAM], (setup){modest, TDM_F32});
        tdm_tensor x[MOST_PARAMETERS];
        fill_before(p, RATE, 0.25);
        fill_before(p, STEP, 3);
        send_operands(p);
        memcpy(x, p->views, sizeof x);
        x[RATE] = given(rates[i]);
        x[STEP] = given(steps[i]);
        expect_same_again(p, x, DENSE_STEP);
        end_case();
    }
}
END_TEST

/* The first step is the rate itself, whatever the betas. */
START_TEST(adam_keeps_its_digits_in_float_as_its_betas_near_1)
{
    begin_case("slow averages");
    allow_roundings(8);
    tdm_adam_options options = TDM_ADAM_DEFAULTS;
    options.beta1 = 1 - 1e-7;
    options.beta2 = 1 - 1e-9;
    options.epsilon = 1e-20;
    tdm_tensor weights = given("0 0 0"), mean = given("0 0 0"), variance = given("0 0 0");
    require_ok(
        tdm_adam(weights, mean, variance, given("3 -0.5 0"), given("0.5"), given("1"), &options));
    expect_values(weights, "-0.5 0.5 0");
    expect_values(mean, "3e-7 -0.5e-7 0");
    expect_values(variance, "9e-9 0.25e-9 0");
    end_case();
}
END_TEST

/* An ordinary element, one at the cap, one at rest, and one whose square underflows. */
START_TEST(fsadagrad_has_its_worked_values)
{
    begin_case("fsadagrad");
    tdm_fsadagrad_options options = {sizeof options, .decay = 0.75, .momentum = 0.5, true};
    tdm_tensor weights = given("1 1 1 0"), squares = given("0 0 0 0"), velocity = given("0 0 4 0");
    require_ok(tdm_fsadagrad(weights, squares, velocity, given("4 -0.125 0 0x1p-100"), given("2"),
                             given("3"), &options));
    expect_values(squares, "4 0.00390625 0 0");
    expect_values(velocity, "3 -0.625 2 0x1p-101");
    expect_values(weights, "-5 2.25 -3 -0x1p-100");
    end_case();
}
END_TEST

/* An element that is new, one that keeps its sign, one at the greatest stride, and one that turns.
 */
START_TEST(adaptive_rmsprop_has_its_worked_values)
{
    begin_case("adaptive rmsprop");
    allow_roundings(2);
    tdm_adaptive_rmsprop_options options = {sizeof options, 0.5, 2, 3, 0.25, 0.001, 0};
    tdm_tensor weights = given("0 0 0 0"), squares = given("nan 4 4 4");
    tdm_tensor signs = given("1 1 -1 1"), strides = given("0 1 2 1");
    require_ok(tdm_adaptive_rmsprop(weights, squares, signs, strides, given("3 2 -2 -2"),
                                    given("2"), &options));
    expect_values(squares, "9 4 4 4");
    expect_values(signs, "1 1 -1 -1");
    expect_values(strides, "0.005 2 3 0.25");
    expect_values(weights, "-0.01 -4 6 0.5");
    end_case();
}
END_TEST

START_TEST(a_momentum_or_a_decay_of_1_forgets_nothing)
{
    begin_case("no forgetting");
    const tdm_tensor g = given("2"), rate = tdm_scalar(1);
    tdm_tensor weights = given("0"), mean = given("4"), squares = given("16");
    require_ok(tdm_sgd(weights, mean, g, rate, &(tdm_sgd_options){sizeof(tdm_sgd_options), 1}));
    expect_values(weights, "-6");
    require_ok(tdm_rmsprop(weights, squares, g, rate,
                           &(tdm_rmsprop_options){sizeof(tdm_rmsprop_options), 1}));
    expect_values(weights, "-6.5");

    tdm_adam_options options = {sizeof options, .beta1 = 1, .beta2 = 1};
    require_ok(tdm_adam(weights, mean, squares, g, rate, tdm_scalar(INFINITY), &options));
    expect_values(weights, "-8.5");
    options = (tdm_adam_options){sizeof options, .beta2 = 1, .adamax = true};
    require_ok(tdm_adam(weights, mean, squares, g, rate, given("3"), &options));
    expect_values(weights, "-8.625");
    end_case();
}
END_TEST

/* Such as a forbidden transition. */
START_TEST(a_weight_of_minus_infinity_stays_so_without_decay)
{
    begin_case("infinite weights");
    for (const subject *s = optimizers; s < optimizers + OPTIMIZERS; s++) {
        problem p = {s, .options = default_options(s)};
        tdm_tensor x[MOST_PARAMETERS] = {given("-inf 1")};
        int gradient = count_outputs(s);
        for (int i = 1; i <= gradient; i++)
            x[i] = given("0 0");
        x[gradient + 1] = x[gradient + 2] = given("1");
        require_ok(s->call(&p, x));
        expect_values(x[0], "-inf 1");
    }
    end_case();
}
END_TEST

START_TEST(a_lazy_step_moves_a_stored_zero_and_leaves_the_rest)
{
    begin_case("stored zeros");
    tdm_sgd_options options = {sizeof options, .momentum = 0.5};
    tdm_tensor weights = given("1 1 1"), velocity = given("2 2 2");
    tdm_sparse gradient = tdm_sparse_transpose(sparse_from(TDM_CSR, "3 -0 0;"));
    require_ok(tdm_sgd(weights, velocity, tdm_lazy_gradient(gradient), tdm_scalar(1), &options));
    expect_values(velocity, "4 1 2");
    expect_values(weights, "-3 0 1");
    end_case();
}
END_TEST

START_TEST(weights_may_be_the_values_of_their_gradient)
{
    begin_case("one storage");
    tdm_sparse gradient = sparse_from(TDM_STORED_COLUMNS, "1 2; 3 4");
    tdm_tensor weights = tdm_transpose(tdm_sparse_values(gradient)), velocity = given("0 0; 0 0");
    require_ok(tdm_sgd(weights, velocity, tdm_sparse_gradient(gradient), tdm_scalar(1), NULL));
    expect_values(weights, "0 1; -1 0");
    end_case();
}
END_TEST

START_TEST(weights_may_have_any_rank_and_be_interleaved_with_their_state)
{
    begin_case("interleaved");
    tdm_tensor both = given("2x1x2x1x2: 1 0 2 0 3 0 4 0");
    require_ok(tdm_sgd(tdm_select(both, 4, 0), tdm_select(both, 4, 1), given("2x1x2x1: 5 6 7 8"),
                       tdm_scalar(1), NULL));
    expect_values(both, "-4 5 -4 6 -4 7 -4 8");

    both = given("2x2x2: 1 0 2 0 3 0 4 0");
    require_ok(tdm_sgd(tdm_select(both, 2, 0), tdm_select(both, 2, 1),
                       tdm_sparse_gradient(sparse_from(TDM_CSC, "0 6; 7 0")), tdm_scalar(1), NULL));
    expect_values(both, "1 0 -4 6 -4 7 4 0");
    end_case();
}
END_TEST

void run_optimizer_tests(void)
{
    run_rows(a_run_of_steps_from_a_state_of_zeros_follows_the_model, OPTIMIZERS);
    run_rows(a_sparse_gradient_gives_the_bits_of_its_dense_matrix, OPTIMIZERS);
    run_test(the_type_of_a_schedule_does_not_change_a_step);
    run_test(adam_keeps_its_digits_in_float_as_its_betas_near_1);
    run_test(fsadagrad_has_its_worked_values);
    run_test(adaptive_rmsprop_has_its_worked_values);
    run_test(a_momentum_or_a_decay_of_1_forgets_nothing);
    run_test(a_weight_of_minus_infinity_stays_so_without_decay);
    run_test(a_lazy_step_moves_a_stored_zero_and_leaves_the_rest);
    run_test(weights_may_be_the_values_of_their_gradient);
    run_test(weights_may_have_any_rank_and_be_interleaved_with_their_state);
}
