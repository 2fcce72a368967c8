/* The conditional random field against its definition: a sum over all paths. */
#include "tests/training/subjects.h"

enum { LONGEST_PATH = 5 };

typedef struct path {
    int64_t length;
    int64_t labels[LONGEST_PATH];
} path;

/* Counts on, with the labels as digits. Returns false when it is back at all zeros. */
static bool next_path(path *y, int64_t labels)
{
    for (int64_t t = 0; t < y->length; t++)
        if ((y->labels[t] = (y->labels[t] + 1) % labels) != 0)
            return true;
    return false;
}

static path labelled_path(const problem *p, int64_t sequence)
{
    path y = {0};
    int64_t steps = p->setup.size.k;
    while (y.length < steps &&
           (y.labels[y.length] = label_at(p, CRF_LABELS, sequence * steps + y.length)) >= 0)
        y.length++;
    return y;
}

/* `emissions` is their place among the parameters, and the transitions come next. */
static double score_of(const problem *p, int emissions, int64_t sequence, const path *y)
{
    const extents size = p->setup.size;
    double score = 0;
    for (int64_t t = 0; t < y->length; t++)
        score += before(p, emissions)[(sequence * size.k + t) * size.n + y->labels[t]] +
                 (t > 0 ? before(p, emissions + 1)[y->labels[t - 1] * size.n + y->labels[t]] : 0);
    return score;
}

static void add_to_gradients(problem *p, int64_t sequence, const path *y, double weight)
{
    const extents size = p->setup.size;
    for (int64_t t = 0; t < y->length; t++) {
        after(p, CRF_EMISSION_GRADIENT)[(sequence * size.k + t) * size.n + y->labels[t]] += weight;
        if (t > 0)
            after(p, CRF_TRANSITION_GRADIENT)[y->labels[t - 1] * size.n + y->labels[t]] += weight;
    }
}

static void enumerate_loss(problem *p)
{
    for (int i = CRF_LOSS; i <= CRF_TRANSITION_GRADIENT; i++)
        clear_output(p, i);
    for (int64_t i = 0; i < p->setup.size.m; i++) {
        const path truth = labelled_path(p, i);
        path y = {truth.length};
        double total = 0;
        do
            total += exp(score_of(p, CRF_EMISSIONS, i, &y));
        while (next_path(&y, p->setup.size.n));
        do
            add_to_gradients(p, i, &y, p->alpha * exp(score_of(p, CRF_EMISSIONS, i, &y)) / total);
        while (next_path(&y, p->setup.size.n));

        add_to_gradients(p, i, &truth, -p->alpha);
        after(p, CRF_LOSS)[i] = log(total) - score_of(p, CRF_EMISSIONS, i, &truth);
    }
}

static void enumerate_scores(problem *p)
{
    enum { SCORES, EMISSIONS };
    const extents size = p->setup.size;
    clear_output(p, SCORES);
    for (int64_t step = 0; step < size.m * size.k; step++) {
        double *sums = after(p, SCORES) + step * size.n;
        path y = {step % size.k + 1};
        do
            sums[y.labels[y.length - 1]] += exp(score_of(p, EMISSIONS, step / size.k, &y));
        while (next_path(&y, size.n));
        for (int64_t j = 0; j < size.n; j++)
            sums[j] = log(sums[j]);
    }
}

/* Finds the gradients again from the three parts. */
static tdm_status call_parts(problem *p, const tdm_tensor *x)
{
    const extents size = p->setup.size;
    require_ok(crf_loss.call(p, x));
    require_ok(tdm_fill(x[CRF_TRANSITION_GRADIENT], NAN));

    int64_t *lengths = borrow(size.m, sizeof *lengths);
    int64_t *labels = borrow(size.m * size.k, sizeof *labels);
    for (int64_t i = 0; i < size.m; i++) {
        const path y = labelled_path(p, i);
        lengths[i] = y.length;
        for (int64_t t = 0; t < size.k; t++)
            labels[i * size.k + t] = t < y.length ? y.labels[t] : -1;
    }
    tdm_tensor ends = own(tdm_vector(tested, TDM_I64, size.m));
    tdm_tensor paths = own(tdm_matrix(tested, TDM_I64, size.m, size.k));
    require_ok(tdm_write(ends, lengths, size.m * sizeof *lengths));
    require_ok(tdm_write(paths, labels, size.m * size.k * sizeof *labels));

    tdm_tensor scores = own(tdm_zeros_like(x[CRF_EMISSIONS])), out = x[CRF_EMISSION_GRADIENT];
    tdm_tensor places = tdm_groups(paths, 1, 1);
    require_ok(tdm_crf_forward(scores, x[CRF_EMISSIONS], x[CRF_TRANSITIONS]));
    require_ok(tdm_crf_log_posteriors(out, scores, x[CRF_TRANSITIONS], ends));
    require_ok(tdm_crf_transition_gradient(x[CRF_TRANSITION_GRADIENT], p->alpha, scores, out,
                                           x[CRF_TRANSITIONS], paths, 0));
    require_ok(tdm_eval(out, "b * exp(a)", TDM_LIST(out, tdm_scalar(p->alpha))));
    return tdm_scatter_add(out, -p->alpha, tdm_broadcast(given("f64: 1"), 3, places.shape), 2,
                           places);
}

START_TEST(the_crf_agrees_with_a_sum_over_all_paths)
{
    const extents sizes[] = {{5, 3, LONGEST_PATH}, {4, 6, 3}, {3, 2, 2}};
    subject ways[] = {crf_forward, crf_loss, crf_loss};
    ways[0].model = enumerate_scores;
    ways[1].model = ways[2].model = enumerate_loss;
    ways[2].call = call_parts;

    for (int size = 0; size < LENGTH_OF(sizes); size++) {
        for (flavour f = PLAIN; f <= INFINITIES; f++) {
            solve(pose(&ways[_i], (setup){sizes[size], TDM_F64, .flavour = f, .packed = true}));
            end_case();
        }
    }
}
END_TEST

START_TEST(the_gradients_of_the_crf_agree_with_finite_differences)
{
    problem *p = pose(&crf_loss, (setup){{3, 3, 4}, TDM_F64, .packed = true});
    solve(p);
    tdm_tensor at_transitions = own(tdm_clone(p->views[CRF_TRANSITION_GRADIENT]));
    check_slopes(p, CRF_EMISSIONS, p->views[CRF_EMISSION_GRADIENT]);
    check_slopes(p, CRF_TRANSITIONS, at_transitions);
    end_case();
}
END_TEST

/* The sequences have two paths of equal score, one path that is not the labelled one, and no steps.
 */
START_TEST(the_crf_has_its_worked_values)
{
    begin_case("forbidden steps");
    allow_roundings(1);
    tdm_tensor loss = given("9 9 9"), transitions = given("0 0; -inf 0");
    tdm_tensor x =
        given("3x3x2: 0 0 -inf 0 nan inf  0 -inf -inf 0 nan nan  nan nan nan nan nan nan");
    require_ok(tdm_crf_loss(loss, x, transitions, x, transitions,
                            given("i32: 0 1 -1; 1 0 -1; -1 0 0"), 2));
    expect_values(loss, "0.69314718056 inf 0");
    expect_values(x, "-1 1 0 0 0 0  2 -2 -2 2 0 0  0 0 0 0 0 0");
    expect_values(transitions, "0 1; -2 1");
    end_case();
}
END_TEST

/* The two paths differ by a transition, whose score is lost beside the emissions in float. */
START_TEST(the_loss_is_found_in_double)
{
    begin_case("large emissions");
    allow_roundings(1);
    tdm_tensor loss = given("9"), x = given("3e7 -inf; 3e7 3e7"), transitions = given("1 0; 0 0");
    require_ok(tdm_crf_loss(loss, x, transitions, x, transitions, given("i32: 0 0"), 1));
    expect_values(loss, "0.31326168752");
    end_case();
}
END_TEST

START_TEST(an_immediate_length_is_clamped)
{
    const struct {
        double length;
        const char *posteriors;
    } ends[] = {{-3, "-inf -inf; -inf -inf"},
                {1, "-0.69314718056 -0.69314718056; -inf -inf"},
                {2, "-inf 0; -inf 0"},
                {INFINITY, "-inf 0; -inf 0"}};
    begin_case("immediate lengths");
    allow_roundings(1);
    tdm_tensor out = given("9 9; 9 9"), scores = given("0 0; -inf 0");
    for (int i = 0; i < LENGTH_OF(ends); i++) {
        require_ok(
            tdm_crf_log_posteriors(out, scores, given("0 -inf; 0 0"), tdm_scalar(ends[i].length)));
        expect_values(out, ends[i].posteriors);
    }
    end_case();
}
END_TEST

START_TEST(with_alpha_0_the_transition_gradient_reads_no_input)
{
    begin_case("alpha 0");
    tdm_tensor out = given("1 2; 3 4"), nans = given("nan nan; nan nan");
    require_ok(tdm_crf_transition_gradient(out, 0, nans, nans, nans, given("i32: 0 7"), 2));
    expect_values(out, "2 4; 6 8");
    end_case();
}
END_TEST

static double draw_lasting_label(const problem *p, int64_t element)
{
    (void)element;
    return (double)pick(p->setup.size.n);
}

/* A float result is still within one rounding, though the scores reach thousands. */
START_TEST(the_crf_takes_many_labels_and_long_sequences)
{
    const setup setups[] = {{{1, 1100, 3}, TDM_F32, .flavour = INFINITIES, .packed = true},
                            {{2, 5, 2000}, TDM_F32, .packed = true},
                            {{2, 5, 2000}, TDM_F64, .packed = true}};
    subject lasting = crf_loss;
    lasting.parameters[CRF_LABELS].draw = draw_lasting_label;
    solve(pose(&lasting, setups[_i]));
    end_case();
}
END_TEST

START_TEST(its_parts_take_many_labels)
{
    const subject *const parts[] = {&crf_forward, &crf_log_posteriors, &crf_transition_gradient};
    subject part = *parts[_i];
    for (parameter *x = part.parameters; x->name; x++)
        if (x->role == INTEGERS)
            x->draw = draw_lasting_label; /* nearly always past the end */
    solve(pose(&part, (setup){{1, 1100, 2}, TDM_F32, .packed = true}));
    end_case();
}
END_TEST

void run_crf_tests(reach most)
{
    run_rows(the_crf_agrees_with_a_sum_over_all_paths, 3);
    run_test(the_gradients_of_the_crf_agree_with_finite_differences);
    run_test(the_crf_has_its_worked_values);
    run_test(the_loss_is_found_in_double);
    run_test(an_immediate_length_is_clamped);
    run_test(with_alpha_0_the_transition_gradient_reads_no_input);
    if (most == MILLIONS) {
        run_rows(the_crf_takes_many_labels_and_long_sequences, 3);
        run_rows(its_parts_take_many_labels, 3);
    }
}
