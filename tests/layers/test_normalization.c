/* Moments and batch normalisation, against two passes in long double. */
#include <float.h>
#include <math.h>

#include "tests/layers/suite.h"

enum { MOMENT_ROUNDS = 120, BATCH_ROUNDS = 60 };

/* For a pairwise sum and a few steps around it, at the size of the terms. */
static const double roundings = 16;

/* ---- Data, and its moments ---- */

typedef struct batch {
    tdm_dtype type;
    placement where;
    shape whole;
    twin in;
    shape kept;       /* that of `in`, with extent 1 on the axes to reduce */
    int64_t channels; /* the elements of that shape */
    int64_t *channel; /* of each element of `in` */
    double size;      /* of a channel */
    long double *means, *variances;
} batch;

static void number_channels(batch *b)
{
    b->channel = borrow(b->in.count, sizeof *b->channel);
    b->channels = 1;
    int64_t run = 1;
    for (int axis = b->whole.rank - 1; axis >= 0; axis--) {
        int64_t extent = b->kept.extents[axis];
        for (int64_t i = 0; i < b->in.count && extent > 1; i++)
            b->channel[i] += i / run % extent * b->channels;
        b->channels *= extent;
        run *= b->whole.extents[axis];
    }
    b->size = (double)b->in.count / (double)b->channels;
}

static void find_moments(batch *b)
{
    b->means = borrow(b->channels, sizeof *b->means);
    b->variances = borrow(b->channels, sizeof *b->variances);
    for (int64_t i = 0; i < b->in.count; i++)
        b->means[b->channel[i]] += b->in.values[i];
    for (int64_t c = 0; c < b->channels; c++)
        b->means[c] /= b->size;
    for (int64_t i = 0; i < b->in.count; i++) {
        long double deviation = b->in.values[i] - b->means[b->channel[i]];
        b->variances[b->channel[i]] += deviation * deviation;
    }
    for (int64_t c = 0; c < b->channels; c++)
        b->variances[c] /= b->size;
}

/* Values lie in a range of width 1 about a centre for each channel, which may be far from 0. */
static batch new_batch(shape whole, shape kept, int round)
{
    use_every_digit();
    batch b = {round % 2 ? TDM_F64 : TDM_F32, (placement)(round % PLACEMENTS), whole, .kept = kept};
    b.in = new_input(b.type, whole, b.where);
    number_channels(&b);

    double distance = pick(2) ? 1e4 : 0.5;
    for (int64_t i = 0; i < b.in.count; i++)
        b.in.values[i] += distance * (double)(b.channel[i] % 3 * 2 - 3);
    write_twin(&b.in);
    find_moments(&b);
    return b;
}

static shape random_shape(int rank)
{
    shape s = {rank};
    for (int axis = 0; axis < rank; axis++)
        s.extents[axis] = pick(30) == 0 ? 0 : 1 + pick(rank > 5 ? 3 : 7);
    return s;
}

static tdm_dtype pick_type(void)
{
    return pick(2) ? TDM_F64 : TDM_F32;
}

/* A statistic is worked out in double, at this size, and rounded once to its own type. */
static void set_statistic(const twin *out, int64_t c, long double value, long double size)
{
    out->values[c] = (double)value;
    out->tolerances[c] =
        (double)(epsilon_of(out->view.type) * fabsl(value) + roundings * DBL_EPSILON * size);
}

/* Summed about one of the values, squares may be this much greater than the variance. */
static long double size_of_squares(const batch *b, int64_t c)
{
    return b->variances[c] * (b->type == TDM_F32 ? 1 + b->size : 1);
}

static void compare_moments(const batch *b)
{
    shape kept = b->channels == 1 && pick(2) ? (shape){0} : b->kept;
    twin mean = new_output(pick_type(), kept, b->where, 0);
    twin variance = new_output(pick_type(), kept, b->where, 0);
    for (int64_t c = 0; c < b->channels; c++) {
        set_statistic(&mean, c, b->means[c], fabsl(b->means[c]) + 1);
        set_statistic(&variance, c, b->variances[c], size_of_squares(b, c));
    }
    require_ok(tdm_moments(mean.view, variance.view, b->in.view));
    expect(mean);
    expect(variance);
}

START_TEST(moments_over_any_axes_match_the_model)
{
    for (int round = 0; round < MOMENT_ROUNDS; round++) {
        begin_case("moments %d", round);
        shape whole = random_shape(pick(10) == 0 ? TDM_MAX_RANK : (int)pick(5)), kept = whole;
        for (int axis = 0; axis < kept.rank; axis++)
            kept.extents[axis] = pick(2) ? 1 : kept.extents[axis];
        batch b = new_batch(whole, kept, round);
        compare_moments(&b);
        end_case();
    }
}
END_TEST

/* Summed only about that value, their variance would lose four digits. */
START_TEST(a_far_first_value_costs_doubles_no_digits)
{
    for (int round = 1; round < 12; round += 2) {
        begin_case("far first value %d", round);
        batch b = new_batch((shape){2, {2, 10000}}, (shape){2, {2, 1}}, round);
        b.in.values[0] += 1e6;
        write_twin(&b.in);
        find_moments(&b);
        compare_moments(&b);
        end_case();
    }
}
END_TEST

/* ---- Batch normalisation ---- */

typedef struct layer {
    batch b;
    shape parameters;
    tdm_dtype statistics_type;
    tdm_batch_norm_options options;
    twin scale, bias;
} layer;

/* The parameters have `rank` axes. */
static layer new_layer(shape whole, int rank, int round)
{
    static const double shares[] = {0, 0, 0.25, 1}, epsilons[] = {1e-5, 0.125};
    shape kept = whole, parameters = {rank};
    for (int axis = 0; axis < whole.rank; axis++) {
        if (axis >= 1 && axis <= rank)
            parameters.extents[axis - 1] = whole.extents[axis];
        else
            kept.extents[axis] = 1;
    }

    layer l = {new_batch(whole, kept, round), parameters, .options = TDM_BATCH_NORM_DEFAULTS};
    l.statistics_type = pick_type();
    l.options.epsilon = PICK(epsilons);
    l.options.momentum = 1 - PICK(shares);
    l.options.blend = PICK(shares);
    l.options.spread = pick(2) ? TDM_SPREAD_VARIANCE : TDM_SPREAD_INVERSE_DEVIATION;
    l.scale = new_input(l.b.type, parameters, l.b.where);
    l.bias = new_input(l.b.type, parameters, l.b.where);
    return l;
}

static twin new_statistic(const layer *l, double beta)
{
    return new_output(l->statistics_type, l->parameters, l->b.where, beta);
}

static twin new_mean_near_the_batch(const layer *l)
{
    twin mean = new_statistic(l, 1);
    for (int64_t c = 0; c < mean.count && l->b.in.count > 0; c++)
        mean.values[c] += (double)l->b.means[c] - 1;
    write_twin(&mean);
    return mean;
}

static long double inverse_of(const layer *l, long double variance)
{
    return 1 / sqrtl(variance + l->options.epsilon);
}

static long double running_inverse(const layer *l, double spread)
{
    return l->options.spread == TDM_SPREAD_VARIANCE ? inverse_of(l, spread) : spread;
}

static long double mixed(long double x, long double y, double share_of_y)
{
    return share_of_y == 1 ? y : share_of_y == 0 ? x : (1 - share_of_y) * x + share_of_y * y;
}

/* What a channel is normalised by. */
typedef struct applied {
    long double mean, inverse;
} applied;

/* The distance of a mean from 0 may cost digits of double, but none of float. */
static twin model_result(const layer *l, const applied *by)
{
    const batch *b = &l->b;
    twin out = new_output(b->type, b->whole, b->where, 0);
    for (int64_t i = 0; i < out.count; i++) {
        int64_t c = b->channel[i];
        long double factor = l->scale.values[c] * by[c].inverse;
        long double term = factor * (b->in.values[i] - by[c].mean);
        out.values[i] = (double)(term + l->bias.values[c]);
        out.tolerances[i] =
            (double)(roundings * epsilon_of(b->type) * (fabsl(term) + l->bias.values[c]) +
                     roundings * DBL_EPSILON * factor * (fabsl(by[c].mean) + 1));
    }
    return out;
}

static void compare_inference(const layer *l)
{
    twin mean = new_mean_near_the_batch(l), spread = new_statistic(l, 1);
    applied *by = borrow(mean.count, sizeof *by);
    for (int64_t c = 0; c < mean.count; c++)
        by[c] = (applied){mean.values[c], running_inverse(l, spread.values[c])};

    twin inferred = model_result(l, by);
    require_ok(tdm_batch_norm_inference(inferred.view, l->b.in.view, l->scale.view, l->bias.view,
                                        mean.view, spread.view, &l->options));
    expect(inferred);
    expect(mean);
    expect(spread);
}

/* Leaves the statistics that were applied in `mean` and `inverse`. */
static void compare_training(const layer *l, const twin *mean, const twin *inverse)
{
    const batch *b = &l->b;
    double blend = l->options.blend, momentum = b->in.count > 0 ? l->options.momentum : 0;
    twin running_mean = new_mean_near_the_batch(l), running_spread = new_statistic(l, 1);
    applied *by = borrow(b->channels, sizeof *by);

    for (int64_t c = 0; c < b->channels; c++) {
        long double own = inverse_of(l, b->variances[c]);
        double old_mean = running_mean.values[c], old_spread = running_spread.values[c];
        by[c] = (applied){mixed(b->means[c], old_mean, blend),
                          mixed(own, running_inverse(l, old_spread), blend)};
        long double spread = l->options.spread == TDM_SPREAD_VARIANCE
                                 ? b->variances[c] * b->size / fmax(b->size - 1, 1)
                                 : own;

        double mean_size = fabs(old_mean) + 1;
        long double spread_size = 2 + fmaxl(own * (1 + own * own * size_of_squares(b, c)), 0);
        set_statistic(mean, c, by[c].mean, mean_size);
        set_statistic(inverse, c, by[c].inverse, spread_size);
        set_statistic(&running_mean, c, mixed(old_mean, b->means[c], momentum), mean_size);
        set_statistic(&running_spread, c, mixed(old_spread, spread, momentum), spread_size);
    }

    twin out = model_result(l, by);
    require_ok(tdm_batch_norm(out.view, mean->view, inverse->view, running_mean.view,
                              running_spread.view, b->in.view, l->scale.view, l->bias.view,
                              &l->options));
    expect(out);
    expect(*mean);
    expect(*inverse);
    expect(running_mean);
    expect(running_spread);
}

/* Over a channel, of the gradient and of gradient (in - mean), and the sizes of their terms. */
typedef struct totals {
    long double sum, moment, sum_size, moment_size;
} totals;

static totals *find_totals(const batch *b, const twin *gradient, const twin *mean)
{
    totals *all = borrow(b->channels, sizeof *all);
    for (int64_t i = 0; i < b->in.count; i++) {
        totals *t = &all[b->channel[i]];
        long double g = gradient->values[i], centre = mean->values[b->channel[i]];
        t->sum += g;
        t->moment += g * (b->in.values[i] - centre);
        t->sum_size += fabsl(g);

        /* Deviations are taken from the mean as the data's type would hold it. */
        t->moment_size +=
            fabsl(g) * (fabsl(b->in.values[i] - centre) + epsilon_of(b->type) * fabsl(centre));
    }
    return all;
}

static void model_input_gradient(const layer *l, const twin *out, const twin *gradient,
                                 const totals *all, const twin *mean, const twin *inverse)
{
    const batch *b = &l->b;
    double share = (1 - l->options.blend) / b->size;
    for (int64_t i = 0; i < out->count; i++) {
        int64_t c = b->channel[i];
        applied own = {mean->values[c], inverse->values[c]};
        if (l->options.blend != 0)
            own = (applied){b->means[c], inverse_of(l, b->variances[c])};

        long double factor = l->scale.values[c] * (long double)inverse->values[c];
        long double slope = share * l->scale.values[c] * own.inverse * own.inverse * own.inverse;
        long double deviation = b->in.values[i] - own.mean;
        long double size =
            fabs(out->values[i]) + factor * (fabs(gradient->values[i]) + share * all[c].sum_size) +
            slope * all[c].moment_size * (fabsl(deviation) + fabsl(mean->values[c] - own.mean));
        out->values[i] += (double)(factor * (gradient->values[i] - share * all[c].sum) -
                                   slope * all[c].moment * deviation);
        out->tolerances[i] = (double)(roundings * epsilon_of(b->type) * size +
                                      DBL_EPSILON * slope * all[c].moment_size * fabsl(own.mean));
    }
}

static void compare_gradients(const layer *l, const twin *mean, const twin *inverse)
{
    const batch *b = &l->b;
    double beta = pick(2) ? 0 : -0.5;
    twin gradient = new_input(b->type, b->whole, b->where);
    for (int64_t i = 0; i < gradient.count; i++)
        gradient.values[i] -= 0.875;
    write_twin(&gradient);

    twin out = new_output(b->type, b->whole, b->where, beta);
    twin scale_gradient = new_output(b->type, l->parameters, b->where, 0);
    twin bias_gradient = new_output(b->type, l->parameters, b->where, 0);
    const totals *all = find_totals(b, &gradient, mean);
    double unit = roundings * epsilon_of(b->type);
    for (int64_t c = 0; c < b->channels && b->in.count > 0; c++) {
        scale_gradient.values[c] = (double)(all[c].moment * inverse->values[c]);
        scale_gradient.tolerances[c] = (double)(unit * all[c].moment_size * inverse->values[c]);
        bias_gradient.values[c] = (double)all[c].sum;
        bias_gradient.tolerances[c] = (double)(unit * all[c].sum_size);
    }
    model_input_gradient(l, &out, &gradient, all, mean, inverse);

    require_ok(tdm_batch_norm_gradient(out.view, scale_gradient.view, bias_gradient.view,
                                       b->in.view, l->scale.view, mean->view, inverse->view,
                                       gradient.view, beta, &l->options));
    expect(out);
    expect(scale_gradient);
    expect(bias_gradient);
}

static void compare_layer(const layer *l)
{
    twin mean = new_statistic(l, 0), inverse = new_statistic(l, 0);
    compare_inference(l);
    compare_training(l, &mean, &inverse);
    write_twin(&mean);
    write_twin(&inverse);
    compare_gradients(l, &mean, &inverse);
}

START_TEST(batch_normalization_matches_the_model)
{
    for (int round = 0; round < BATCH_ROUNDS; round++) {
        begin_case("batch %d", round);
        shape whole = random_shape(1 + (int)pick(5));
        int rank = whole.rank > 1 && pick(2) ? 1 : (int)pick(whole.rank);
        layer l = new_layer(whole, rank, round);
        compare_layer(&l);
        end_case();
    }
}
END_TEST

static const struct {
    shape whole;
    int rank; /* of the parameters */
} large_batches[] = {
    {{4, {2, 1, 30, 2101}}, 1}, {{4, {5, 3, 90, 91}}, 1}, {{4, {8, 64, 14, 14}}, 1},
    {{4, {7, 300, 7, 7}}, 1},   {{2, {70001, 2}}, 1},     {{3, {2, 7, 10001}}, 2},
};

START_TEST(large_batches_match_the_model)
{
    /* Two packed placements, whose types swap from row to row. */
    for (int round = PLACEMENTS * _i; round < PLACEMENTS * _i + ANYHOW; round++) {
        begin_case("large batch %d", round);
        layer l = new_layer(large_batches[_i].whole, large_batches[_i].rank, round);
        compare_moments(&l.b);
        compare_layer(&l);
        end_case();
    }
}
END_TEST

/* ---- Edges ---- */

/* Two channels, with the means 2 and 7 and the biased variances 1 and 4. */
static operands begin_worked_example(void)
{
    begin_case("worked example");
    operands o = make_operands(BATCH_NORM, &(geometry){.batch = 2, .channels = 2}, TDM_F32);
    o.t[IN] = own(tensor_from(tested, "1 5; 3 9"));
    o.t[SCALE] = own(tensor_from(tested, "1 10"));
    o.t[BIAS] = own(tensor_from(tested, "0 100"));
    o.options = (tdm_batch_norm_options)TDM_BATCH_NORM_DEFAULTS;
    o.options.epsilon = 0;
    return o;
}

START_TEST(old_statistics_with_no_share_may_be_nan)
{
    operands o = begin_worked_example();
    o.options.momentum = 1;
    assert_ok(tdm_fill(o.t[RUNNING_MEAN], NAN));
    assert_ok(tdm_fill(o.t[RUNNING_SPREAD], NAN));
    assert_ok(run_call(BATCH_NORM, &o));
    assert_holds(o.t[OUT], "-1 90 1 110");
    assert_holds(o.t[RUNNING_MEAN], "2 7");
    assert_holds(o.t[RUNNING_SPREAD], "2 8");
    end_case();
}
END_TEST

START_TEST(a_batch_with_no_share_spreads_no_nan)
{
    operands o = begin_worked_example();
    o.t[IN] = own(tensor_from(tested, "nan 5; 3 inf"));
    o.t[RUNNING_MEAN] = own(tensor_from(tested, "1 1"));
    o.t[RUNNING_SPREAD] = own(tensor_from(tested, "4 4"));
    o.options.momentum = 0;
    o.options.blend = 1;
    assert_ok(run_call(BATCH_NORM, &o));
    assert_holds(tdm_diagonal(tdm_reverse(o.t[OUT], 1)), "120 1");
    assert_holds(o.t[RUNNING_MEAN], "1 1");
    assert_holds(o.t[RUNNING_SPREAD], "4 4");
    end_case();
}
END_TEST

/* In each column: an infinity first, one later, both, and one before a NaN. */
START_TEST(an_infinity_gives_the_mean_that_a_plain_sum_would)
{
    begin_case("infinite data");
    tdm_dtype type = _i == 0 ? TDM_F32 : TDM_F64;
    tdm_tensor in = own(tdm_matrix(tested, type, 2, 4));
    tdm_tensor mean = own(tdm_matrix(tested, type, 1, 4)), variance = own(tdm_zeros_like(mean));
    assert_ok(tdm_copy(in, own(tensor_from(tested, "inf 1 inf -inf; 1 -inf -inf nan"))));
    assert_ok(tdm_moments(mean, variance, in));
    assert_holds(tdm_slice(mean, 1, 0, 2), "inf -inf");

    /* The sign of a NaN differs between back ends. */
    assert_ok(tdm_eval_many(TDM_LIST(mean, variance), "a != a, b != b", TDM_LIST(mean, variance)));
    assert_holds(mean, "0 0 1 1");
    assert_holds(variance, "1 1 1 1");
    end_case();
}
END_TEST

START_TEST(an_empty_batch_leaves_the_running_statistics)
{
    operands o = begin_worked_example();
    o.t[IN] = o.t[OUT] = o.t[IN_GRADIENT] = o.t[OUT_GRADIENT] = tdm_slice(o.t[IN], 0, 0, 0);
    o.t[RUNNING_MEAN] = own(tensor_from(tested, "1 2"));
    o.t[RUNNING_SPREAD] = own(tensor_from(tested, "3 4"));
    o.t[SCALE_GRADIENT] = own(tensor_from(tested, "nan nan"));
    o.t[BIAS_GRADIENT] = own(tensor_from(tested, "nan nan"));
    assert_ok(run_call(BATCH_NORM, &o));
    assert_ok(run_call(BATCH_NORM_GRADIENT, &o));
    assert_holds(o.t[RUNNING_MEAN], "1 2");
    assert_holds(o.t[RUNNING_SPREAD], "3 4");
    assert_holds(o.t[SCALE_GRADIENT], "0 0");
    assert_holds(o.t[BIAS_GRADIENT], "0 0");
    end_case();
}
END_TEST

START_TEST(a_constant_channel_gives_exactly_its_bias)
{
    operands o = begin_worked_example();
    tdm_tensor *t = o.t;
    t[IN] = own(tensor_from(tested, "1e30 0.1; 1e30 0.1"));
    assert_ok(tdm_batch_norm(t[OUT], t[BATCH_MEAN], t[INVERSE_DEVIATION], t[RUNNING_MEAN],
                             t[RUNNING_SPREAD], t[IN], t[SCALE], t[BIAS], NULL));
    assert_holds(t[OUT], "0 100 0 100");
    end_case();
}
END_TEST

void run_normalization_tests(reach most)
{
    run_test(moments_over_any_axes_match_the_model);
    run_test(a_far_first_value_costs_doubles_no_digits);
    run_test(batch_normalization_matches_the_model);
    run_test(old_statistics_with_no_share_may_be_nan);
    run_test(a_batch_with_no_share_spreads_no_nan);
    run_rows(an_infinity_gives_the_mean_that_a_plain_sum_would, 2);
    run_test(an_empty_batch_leaves_the_running_statistics);
    run_test(a_constant_channel_gives_exactly_its_bias);
    if (most == MILLIONS)
        run_rows(large_batches_match_the_model, LENGTH_OF(large_batches));
}
