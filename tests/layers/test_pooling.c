/* Max and average pooling and their gradients, against a model that takes one window at a time. */
#include <math.h>

#include "tests/layers/suite.h"

enum { ROUNDS = 150 };

typedef struct pooling {
    const geometry *g;
    twin in, gradient;
    twin maxima, max_gradient, averages, average_gradient;
} pooling;

/* Values stay whole. They tie often or seldom, and some may not be finite. */
static void vary_values(const twin *in, int64_t taps)
{
    static const double specials[] = {NAN, -INFINITY, -INFINITY, INFINITY};
    int64_t range = pick(2) ? 2 : 100;
    bool hostile = pick(3) == 0;
    for (int64_t i = 0; i < in->count; i++) {
        in->values[i] = (double)(pick(2 * range) - range);
        if (hostile && pick(taps) == 0)
            in->values[i] = PICK(specials);
    }
    write_twin(in);
}

/* Each window that holds an element adds a share to its gradient, in any order. */
static double rounding_of_shares(const pooling *p)
{
    return (fmin((double)p->g->taps, (double)p->g->positions) + 2) * epsilon_of(p->in.view.type);
}

/* The window whose result is element `i`. */
static void model_window(const pooling *p, int64_t i)
{
    const geometry *g = p->g;
    int64_t start = i / g->positions * g->area, leader = -1, inside = 0;
    const int64_t *elements = g->elements + i % g->positions;
    double sum = 0, greatest = -INFINITY;

    for (int64_t tap = 0; tap < g->taps; tap++) {
        int64_t element = elements[tap * g->positions];
        if (element < 0)
            continue;
        double value = p->in.values[start + element];
        if (leader < 0 || (!isnan(greatest) && !(value <= greatest))) {
            leader = element;
            greatest = value;
        }
        sum += value;
        inside++;
    }

    double divisor = (double)(g->window.counts_padding ? g->taps : inside);
    double epsilon = epsilon_of(p->in.view.type), share = p->gradient.values[i] / divisor;
    p->maxima.values[i] = greatest;
    p->averages.values[i] = sum / divisor;
    p->averages.tolerances[i] = 2 * epsilon * fabs(sum / divisor);
    if (leader >= 0)
        p->max_gradient.values[start + leader] += p->gradient.values[i];

    for (int64_t tap = 0; tap < g->taps; tap++) {
        int64_t element = elements[tap * g->positions];
        if (element >= 0) {
            p->average_gradient.values[start + element] += share;
            p->average_gradient.tolerances[start + element] += rounding_of_shares(p) * fabs(share);
        }
    }
}

static void run_trial(window_trial t)
{
    t.g.window.counts_padding = pick(2);
    const shape image = image_shape(&t.g), pooled = result_shape(&t.g, t.g.channels);
    pooling p = {&t.g};
    p.in = new_input(t.type, image, t.where);
    p.gradient = new_input(t.type, pooled, t.where);
    p.maxima = new_output(t.type, pooled, t.where, 0);
    p.averages = new_output(t.type, pooled, t.where, 0);
    p.max_gradient = new_output(t.type, image, t.where, t.beta);
    p.average_gradient = new_output(t.type, image, t.where, t.beta);
    vary_values(&p.in, t.g.taps);

    for (int64_t i = 0; i < p.in.count; i++)
        p.average_gradient.tolerances[i] =
            rounding_of_shares(&p) * fabs(p.average_gradient.values[i]);
    for (int64_t i = 0; i < p.gradient.count; i++)
        model_window(&p, i);

    /* By default a window spans the image. */
    tdm_window w = t.g.window;
    for (int axis = 0; axis < t.g.rank; axis++)
        w.taps[axis] = w.taps[axis] == t.g.extents[axis] ? 0 : w.taps[axis];

    require_ok(tdm_max_pool(p.maxima.view, p.in.view, &w));
    require_ok(tdm_average_pool(p.averages.view, p.in.view, &w));
    require_ok(tdm_max_pool_gradient(p.max_gradient.view, p.in.view, p.gradient.view, t.beta, &w));
    require_ok(tdm_average_pool_gradient(p.average_gradient.view, p.gradient.view, t.beta, &w));
    expect(p.maxima);
    expect(p.averages);
    expect(p.max_gradient);
    expect(p.average_gradient);
    end_case();
}

START_TEST(pooling_matches_the_model)
{
    for (int round = 0; round < ROUNDS; round++)
        run_trial(begin_random_trial(round));
}
END_TEST

/* The core makes a formula of a window that has over 128 taps. */
static const geometry special_windows[] = {
    /* clang-format off */
    {"128 taps", 2, 3, .extents = {140}, {.taps = {128}, .stride = {3}, .padding = {2}}},
    {"129 taps", 2, 3, .extents = {140}, {.taps = {129}, .stride = {3}}},
    {"large, with gaps", 2, 2, .extents = {30, 27},
     {.taps = {12, 11}, .stride = {5, 3}, .dilation = {2, 2}}},
    {"large, padded", 2, 2, .extents = {15, 14},
     {.taps = {12, 13}, .stride = {4, 2}, .padding = {3, 1}, .overhang = {-3, 4}}},
    {"large, in the padding", 1, 2, .extents = {9},
     {.taps = {130}, .stride = {70}, .padding = {200}}},
    {"large, on no image", 1, 2, .extents = {0}, {.taps = {130}, .padding = {66}}},
    {"small, in the padding", 2, 2, .extents = {2, 3}, {.taps = {2, 2}, .padding = {3, 4}}},
    {"astride the image", 2, 2, .extents = {2}, {.taps = {2}, .dilation = {5}, .padding = {4}}},
    {"global, small", 3, 5, .extents = {7, 7}, {.taps = {7, 7}}},
    {"global, volumes", 2, 3, .extents = {5, 6, 7}, {.taps = {5, 6, 7}}},
    /* clang-format on */
};

START_TEST(special_windows_match_the_model)
{
    for (int round = 0; round < 2 * PLACEMENTS; round++)
        run_trial(begin_listed_trial(&special_windows[_i], round));
}
END_TEST

START_TEST(far_windows_pool_as_the_model_does)
{
    for (int round = 0; round < 2; round++)
        run_trial(begin_listed_trial(&far_geometries[_i], round));
}
END_TEST

START_TEST(large_images_pool_as_the_model_does)
{
    for (int round = _i; round < _i + PLACEMENTS; round++)
        run_trial(begin_listed_trial(&large_geometries[_i], round));
}
END_TEST

static const geometry large_global_windows[] = {
    {"global, long", 2, 3, .extents = {130, 170}, {.taps = {130, 170}}},
    {"global, many", 9, 300, .extents = {7, 7}, {.taps = {7, 7}}},
};

START_TEST(large_global_windows_match_the_model)
{
    for (int round = _i; round < _i + PLACEMENTS; round++)
        run_trial(begin_listed_trial(&large_global_windows[_i], round));
}
END_TEST

START_TEST(a_gradient_goes_to_the_first_nan_or_else_the_first_maximum)
{
    begin_case("leaders");
    tdm_tensor in =
        own(tensor_from(tested, "1x3x2x2: 1 5 5 5  inf 2 nan nan  -inf -inf -inf -inf"));
    tdm_tensor out = own(tdm_zeros_like(in));
    assert_ok(
        tdm_max_pool_gradient(out, in, own(tensor_from(tested, "1x3x1x1: 7 8 inf")), 0, NULL));
    assert_holds(out, "0 7 0 0  0 0 8 0  inf 0 0 0");
    end_case();
}
END_TEST

START_TEST(pooling_in_place_copies_the_image_and_not_its_windows)
{
    enum { EXTENT = 4000, TAPS = 1000 };
    begin_case("in place");
    tdm_tensor in = own(tdm_zeros(tested, TDM_F32, 3, (int64_t[]){1, 1, EXTENT}));
    tdm_tensor out = tdm_slice(in, 2, 0, EXTENT - TAPS + 1);
    assert_ok(tdm_trim(tested));
    assert_ok(tdm_max_pool(out, in, TDM_WINDOW(.taps = {TAPS})));
    assert_ok(tdm_average_pool(out, in, TDM_WINDOW(.taps = {TAPS})));
    ck_assert_uint_lt(memory_stats().cached, tdm_count(out) * TAPS * sizeof(float));
    end_case();
}
END_TEST

/* Added in turn, these would lose about a hundredth. */
START_TEST(the_average_of_a_million_floats_keeps_its_digits)
{
    begin_case("long average");
    tdm_tensor in = own(tdm_zeros(tested, TDM_F32, 4, (int64_t[]){1, 1, 1000, 1000}));
    twin average = new_output(TDM_F32, (shape){4, {1, 1, 1, 1}}, CHANNELS_FIRST, 0);
    average.values[0] = 0.1F;
    average.tolerances[0] = 20 * epsilon_of(TDM_F32) * 0.1;
    assert_ok(tdm_fill(in, 0.1));
    assert_ok(tdm_average_pool(average.view, in, NULL));
    expect(average);
    end_case();
}
END_TEST

void run_pooling_tests(reach most)
{
    run_test(pooling_matches_the_model);
    run_rows(special_windows_match_the_model, LENGTH_OF(special_windows));
    run_rows(far_windows_pool_as_the_model_does, FAR_GEOMETRIES);
    run_test(a_gradient_goes_to_the_first_nan_or_else_the_first_maximum);
    if (most == MILLIONS) {
        run_rows(large_images_pool_as_the_model_does, LARGE_GEOMETRIES);
        run_rows(large_global_windows_match_the_model, LENGTH_OF(large_global_windows));
        run_test(pooling_in_place_copies_the_image_and_not_its_windows);
        run_test(the_average_of_a_million_floats_keeps_its_digits);
    }
}
