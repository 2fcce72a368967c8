/* Bad arguments are refused by name, and change nothing. */
#include <float.h>
#include <stddef.h>
#include <string.h>

#include "tests/training/subjects.h"

static problem *pose_plainly(const subject *s, int form)
{
    return pose(s, (setup){modest, TDM_F32, form, .packed = true});
}

static void expect_refusal(problem *p, const tdm_tensor *x, tdm_status status, const char *words)
{
    tdm_status seen = p->subject->call(p, x);
    const char *message = tdm_last_error();
    require(seen == status && strstr(message, p->subject->name) == message &&
                strstr(message, words),
            "expected status %d with \"%s\", got %d with \"%s\"", status, words, seen, message);
    check_unchanged(p);
}

static void expect_refusal_of(problem *p, int which, tdm_tensor bad, tdm_status status,
                              const char *words)
{
    tdm_tensor x[MOST_PARAMETERS];
    memcpy(x, p->views, sizeof x);
    x[which] = bad;
    expect_refusal(p, x, status, words);
}

/* ---- For every parameter ---- */

static void try_bad_handles(problem *p, int which)
{
    const char *name = p->subject->parameters[which].name;
    const tdm_tensor good = p->views[which];
    tdm_tensor freed = tdm_clone(good);
    tdm_tensor foreign = own(tdm_zeros(reference, good.type, good.rank, good.shape));
    require_ok(tdm_free(freed));
    expect_refusal_of(p, which, (tdm_tensor){0}, TDM_ERR_TENSOR, name);
    expect_refusal_of(p, which, freed, TDM_ERR_TENSOR, name);
    expect_refusal_of(p, which, foreign, TDM_ERR_TENSOR, "belongs to another context");
}

static void try_bad_types(problem *p, int which)
{
    const parameter *x = &p->subject->parameters[which];
    const tdm_tensor good = p->views[which];
    const tdm_dtype types[] = {TDM_F64, TDM_F16, good.type == TDM_F32 ? TDM_I32 : TDM_F32};
    for (int i = 0; i < LENGTH_OF(types) && x->role != SCHEDULE; i++)
        expect_refusal_of(p, which, own(tdm_zeros(tested, types[i], good.rank, good.shape)),
                          TDM_ERR_TYPE, x->name);
}

/* With another axis, with a longer last one, and with none. */
static void try_bad_shapes(problem *p, int which)
{
    const tdm_tensor good = p->views[which];
    tdm_tensor bad[] = {good, good, good};
    bad[0].shape[bad[0].rank++] = 2;
    bad[1].shape[good.rank > 0 ? good.rank - 1 : 0]++;
    bad[2].rank = 0;

    const char *name = p->subject->parameters[which].name;
    bool broadcasts = p->subject == &nce && which == NCE_LOG_NOISE;
    int count = good.rank == 0 ? 1 : LENGTH_OF(bad) - broadcasts;
    for (int i = 0; i < count; i++)
        expect_refusal_of(p, which, own(tdm_zeros(tested, good.type, bad[i].rank, bad[i].shape)),
                          TDM_ERR_SHAPE, name);
}

static void try_bad_outputs(problem *p, int which)
{
    const tdm_tensor good = p->views[which];
    expect_refusal_of(p, which, tdm_broadcast(given("0"), good.rank, good.shape), TDM_ERR_SHAPE,
                      "overlaps itself");
    for (int other = 0; other < which; other++)
        expect_refusal_of(p, which,
                          view_in(p->twins[other].storage, &p->twins[which].before, PACKED),
                          TDM_ERR_SHAPE, "and both are written");
}

START_TEST(each_parameter_is_checked)
{
    problem *p = pose_plainly(subject_at(_i), 0);
    for (int which = 0; which < p->count; which++) {
        try_bad_handles(p, which);
        try_bad_types(p, which);
        try_bad_shapes(p, which);
        if (which < count_outputs(p->subject))
            try_bad_outputs(p, which);
    }
    end_case();
}
END_TEST

/* ---- The words of each message ---- */

/* The other operands are `modest`. */
static const struct {
    const subject *subject;
    int which;
    tdm_dtype type;
    int rank;
    int64_t shape[4];
    const char *words;
} misfits[] = {
    {&cross_entropy,
     TARGETS,
     TDM_I32,
     1,
     {5},
     "labels has shape [5], but probabilities of shape [6, 5] need [6]"},
    {&cross_entropy, SCORED, TDM_F32, 1, {6}, "probabilities has shape [6]; it must have rank 2"},
    {&nce,
     NCE_WORDS,
     TDM_I32,
     2,
     {6, 1},
     "words has shape [6, 1]; a row needs a true word and some noise"},
    {&nce,
     NCE_WORDS,
     TDM_I32,
     2,
     {7, 3},
     "words has shape [7, 3] and hidden has [6, 4]; only axis 1 may differ"},
    {&nce,
     NCE_BIAS,
     TDM_F32,
     2,
     {5, 1},
     "bias has shape [5, 1], but the rows of a table of shape [5, 4] need [5]"},
    {&nce,
     NCE_LOG_NOISE,
     TDM_F32,
     1,
     {6},
     "log_noise has shape [6], which does not broadcast to words' [6, 3]"},
    {&crf_loss,
     CRF_EMISSIONS,
     TDM_F32,
     4,
     {1, 6, 4, 5},
     "emissions has shape [1, 6, 4, 5]; it must have rank 2 or 3"},
    {&crf_loss,
     CRF_TRANSITIONS,
     TDM_F32,
     2,
     {4, 4},
     "transitions has shape [4, 4], but emissions of shape [6, 4, 5] need [5, 5]"},
    {&crf_loss,
     CRF_LOSS,
     TDM_F32,
     1,
     {1},
     "loss has shape [1]; with a value for each sequence it has [6]"},
    {&optimizers[BY_ADAM], 5, TDM_I64, 1, {0}, "step has shape [0]; it must have one element"},
};

START_TEST(a_message_gives_the_shapes)
{
    problem *p = pose_plainly(misfits[_i].subject, 0);
    tdm_tensor bad = own(tdm_zeros(tested, misfits[_i].type, misfits[_i].rank, misfits[_i].shape));
    expect_refusal_of(p, misfits[_i].which, bad, TDM_ERR_SHAPE, misfits[_i].words);
    end_case();
}
END_TEST

START_TEST(numbers_and_pointers_are_checked)
{
    problem *p = pose_plainly(&crf_log_posteriors, 0);
    expect_refusal_of(p, 3, tdm_scalar(1.5), TDM_ERR_ARGUMENT,
                      "lengths is 1.5, which is not whole");
    expect_refusal_of(p, 3, tdm_scalar(NAN), TDM_ERR_ARGUMENT, "lengths is nan");

    p = pose_plainly(&optimizers[BY_ADAM], DENSE_STEP);
    expect_refusal_of(p, 5, tdm_scalar(0), TDM_ERR_ARGUMENT, "step is 0; it counts from 1");
    expect_refusal_of(p, 5, tdm_scalar(NAN), TDM_ERR_ARGUMENT, "step is nan");
    expect_refusal_of(p, 3, tdm_scalar(1), TDM_ERR_TENSOR, "gradient is the immediate 1");

    p = pose_plainly(&sequence_error, 0);
    const tdm_tensor *x = p->views;
    assert_fails(tdm_sequence_error(x[0], 1, x[1], x[1], x[2], 1.5, 0), TDM_ERR_ARGUMENT,
                 "smoothing is 1.5; it must be from 0 to 1");
    check_unchanged(p);

    p = pose_plainly(&nce_gradient, 0);
    x = p->views;
    assert_fails(tdm_nce_gradient(x[0], p->made, p->made, x[NCE_HIDDEN], x[NCE_TABLE], x[NCE_WORDS],
                                  x[NCE_SLOPES]),
                 TDM_ERR_ARGUMENT, "table_gradient and bias_gradient are one pointer");
    expect_refusal_of(p, NCE_WORDS, tdm_broadcast(given("i32: 0"), 2, (int64_t[]){6, 400000000}),
                      TDM_ERR_SHAPE, "2400000000 entries are more than TDM_MAX_ENTRIES");
    end_case();
}
END_TEST

START_TEST(a_fault_names_the_label_and_its_limit)
{
    begin_case("bad label");
    tdm_tensor x = given("1 1; 1 1");
    require_ok(tdm_cross_entropy(given("0 0"), x, x, given("i64: 4294967296 1"), 1));
    assert_fails(tdm_sync(tested), TDM_ERR_DATA,
                 "tdm_cross_entropy met the index 4294967296, out of range for extent 2");
    expect_values(x, "0 0; 0 -1");
    end_case();
}
END_TEST

/* ---- Sparse arguments ---- */

START_TEST(a_sparse_argument_is_checked)
{
    const subject *const takers[] = {&cross_entropy_sparse, &softmax_cross_entropy_sparse,
                                     &optimizers[BY_SGD], &optimizers[BY_SGD]};
    const int forms[] = {0, 0, SPARSE_STEP + TDM_CSR, LAZY_STEP + TDM_CSR};
    problem *p = pose_plainly(takers[_i], forms[_i]);
    const tdm_sparse good = p->matrix;

    p->matrix = tdm_sparse_transpose(good);
    expect_refusal(p, p->views, TDM_ERR_SHAPE, "has shape [5, 6], but");
    p->matrix = own_sparse(tdm_sparse_clone_to(tested, TDM_F64, good));
    expect_refusal(p, p->views, TDM_ERR_TYPE, "is f64, but");
    p->matrix = own_sparse(tdm_sparse_clone_to(reference, TDM_F32, good));
    expect_refusal(p, p->views, TDM_ERR_TENSOR, "belongs to another context");
    require_ok(tdm_sparse_free(p->matrix));
    expect_refusal(p, p->views, TDM_ERR_TENSOR, "was freed");
    p->matrix = tdm_sparse_slice(good, 0, 0, 99);
    expect_refusal(p, p->views, TDM_ERR_ARGUMENT, "is invalid: tdm_sparse_slice");
    end_case();
}
END_TEST

START_TEST(a_sparse_gradient_passes_as_nothing_else)
{
    enum { WEIGHTS, VELOCITY, SLOPES, RATE };
    const char *const words = "is sparse, which only an optimizer's gradient may be";
    problem *p = pose_plainly(&optimizers[BY_SGD], DENSE_STEP);
    prepare_matrix(p, TDM_CSR, -1, 1);
    tdm_tensor gradient = tdm_lazy_gradient(p->matrix);
    expect_refusal_of(p, WEIGHTS, gradient, TDM_ERR_TENSOR, words);
    expect_refusal_of(p, RATE, gradient, TDM_ERR_TENSOR, words);
    expect_refusal_of(p, SLOPES, tdm_transpose(gradient), TDM_ERR_TENSOR, words);
    assert_fails(tdm_copy(p->views[WEIGHTS], gradient), TDM_ERR_TENSOR, words);
    assert_fails(tdm_free(gradient), TDM_ERR_TENSOR, words);

    tdm_tensor edited = gradient;
    edited.shape[0]++;
    expect_refusal_of(p, SLOPES, edited, TDM_ERR_TENSOR, "gradient does not fit its pattern");
    assert_fails(tdm_sgd(given("0 0 0 0 0 0"), given("0 0 0 0 0 0"), gradient, tdm_scalar(1), NULL),
                 TDM_ERR_SHAPE, "gradient has shape [6, 5], but weights has [6]");

    require_ok(tdm_sparse_free(p->matrix));
    expect_refusal_of(p, SLOPES, gradient, TDM_ERR_TENSOR, "gradient was freed");
    end_case();
}
END_TEST

/* ---- Options ---- */

static void *editable_options(problem *p)
{
    const size_t *defaults = default_options(p->subject);
    void *copy = memcpy(borrow(1, *defaults), defaults, *defaults);
    p->options = copy;
    return copy;
}

START_TEST(options_of_another_size_are_refused)
{
    problem *p = pose_plainly(&optimizers[_i], DENSE_STEP);
    *(size_t *)editable_options(p) += sizeof(double);
    expect_refusal(p, p->views, TDM_ERR_ARGUMENT, "_DEFAULTS");

    /* The sanitizer would see a read past the size. */
    p->options = &(const size_t){0};
    expect_refusal(p, p->views, TDM_ERR_ARGUMENT, "options->size is 0, not");
    end_case();
}
END_TEST

#define FIELD(type, name) #name, offsetof(tdm_##type##_options, name)

static const char share[] = "it must be from 0 to 1";
static const char amount[] = "it must be finite and not negative";

/* Each is also tried with -1, NaN and INFINITY. */
static const struct {
    int optimizer;
    const char *name;
    size_t offset;
    double nearest; /* bad value */
    const char *words;
} fields[] = {
    {BY_SGD, FIELD(sgd, momentum), 1 + DBL_EPSILON, share},
    {BY_SGD, FIELD(sgd, weight_decay), -1e-300, amount},
    {BY_ADAGRAD, FIELD(adagrad, epsilon), -1e-300, amount},
    {BY_ADAGRAD, FIELD(adagrad, inner_epsilon), -1e-300, amount},
    {BY_FSADAGRAD, FIELD(fsadagrad, decay), 1 + DBL_EPSILON, share},
    {BY_FSADAGRAD, FIELD(fsadagrad, momentum), 1 + DBL_EPSILON, share},
    {BY_RMSPROP, FIELD(rmsprop, decay), 1 + DBL_EPSILON, share},
    {BY_RMSPROP, FIELD(rmsprop, epsilon), -1e-300, amount},
    {BY_ADAPTIVE_RMSPROP, FIELD(adaptive_rmsprop, decay), 1 + DBL_EPSILON, share},
    {BY_ADAPTIVE_RMSPROP, FIELD(adaptive_rmsprop, increase), 0, "it must be finite and above 0"},
    {BY_ADAPTIVE_RMSPROP, FIELD(adaptive_rmsprop, decrease), -1e-300, amount},
    {BY_ADAPTIVE_RMSPROP, FIELD(adaptive_rmsprop, least), 0, "they need 0 < least <= most"},
    {BY_ADAPTIVE_RMSPROP, FIELD(adaptive_rmsprop, inner_epsilon), -1e-300, amount},
    {BY_ADAM, FIELD(adam, beta1), 1 + DBL_EPSILON, share},
    {BY_ADAM, FIELD(adam, beta2), 1 + DBL_EPSILON, share},
    {BY_ADAM, FIELD(adam, epsilon), -1e-300, amount},
    {BY_ADAM, FIELD(adam, weight_decay), -1e-300, amount},
    {BY_ADADELTA, FIELD(adadelta, decay), 1 + DBL_EPSILON, share},
    {BY_ADADELTA, FIELD(adadelta, inner_epsilon), -1e-300, amount},
};

START_TEST(an_option_out_of_its_range_is_refused)
{
    const double values[] = {fields[_i].nearest, -1, NAN, INFINITY};
    problem *p = pose_plainly(&optimizers[fields[_i].optimizer], DENSE_STEP);
    for (int i = 0; i < LENGTH_OF(values); i++) {
        char words[64];
        snprintf(words, sizeof words, ": %s is %g", fields[_i].name, values[i]);
        memcpy((char *)editable_options(p) + fields[_i].offset, &values[i], sizeof *values);
        expect_refusal(p, p->views, TDM_ERR_ARGUMENT, words);
        expect_refusal(p, p->views, TDM_ERR_ARGUMENT, fields[_i].words);
    }
    end_case();
}
END_TEST

START_TEST(a_beta_of_1_is_refused_where_it_would_be_corrected)
{
    problem *p = pose_plainly(&optimizers[BY_ADAM], DENSE_STEP);
    tdm_adam_options *options = editable_options(p);
    options->beta2 = 1;
    expect_refusal(p, p->views, TDM_ERR_ARGUMENT,
                   "beta2 is 1, so its correction would divide by 0");
    options->beta1 = 1;
    options->adamax = true;
    expect_refusal_of(p, 5, tdm_scalar(7), TDM_ERR_ARGUMENT, "beta1 is 1, so its correction");
    end_case();
}
END_TEST

START_TEST(bad_options_reach_the_error_handler)
{
    static int failures;
    failures = 0;
    problem *p = pose_plainly(&optimizers[_i], DENSE_STEP);
    p->options = &(const size_t){0};
    require_ok(tdm_set_error_handler(tested, count_failure, &failures));
    p->subject->call(p, p->views);
    require_ok(tdm_set_error_handler(tested, NULL, NULL));
    ck_assert_int_eq(failures, 1);
    end_case();
}
END_TEST

void run_error_tests(void)
{
    run_rows(each_parameter_is_checked, SUBJECTS);
    run_rows(a_message_gives_the_shapes, LENGTH_OF(misfits));
    run_test(numbers_and_pointers_are_checked);
    run_test(a_fault_names_the_label_and_its_limit);
    run_rows(a_sparse_argument_is_checked, 4);
    run_test(a_sparse_gradient_passes_as_nothing_else);
    run_rows(options_of_another_size_are_refused, OPTIMIZERS);
    run_rows(an_option_out_of_its_range_is_refused, LENGTH_OF(fields));
    run_test(a_beta_of_1_is_refused_where_it_would_be_corrected);
    run_rows(bad_options_reach_the_error_handler, OPTIMIZERS);
}
