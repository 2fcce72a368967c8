/* Convolution and its gradients, against a model that visits each term once. */
#include <math.h>

#include "tests/layers/suite.h"

/* The inputs of all three functions, and the output of each. */
typedef struct convolution {
    twin in, kernels, gradient;
    twin out, in_gradient, kernel_gradient;
} convolution;

static convolution new_convolution(const window_trial *t)
{
    const shape shapes[] = {image_shape(&t->g), kernels_shape(&t->g),
                            result_shape(&t->g, t->g.kernels)};
    convolution c;
    c.in = new_input(t->type, shapes[0], t->where);
    c.kernels = new_input(t->type, shapes[1], t->where);
    c.gradient = new_input(t->type, shapes[2], t->where);
    c.in_gradient = new_output(t->type, shapes[0], t->where, t->beta);
    c.kernel_gradient = new_output(t->type, shapes[1], t->where, t->beta);
    c.out = new_output(t->type, shapes[2], t->where, t->beta);
    return c;
}

/* ---- The model ---- */

/* How far the weights for each position lie from the start of their kernel. */
static int64_t *find_places(const geometry *g, int64_t terms)
{
    int64_t *places = borrow(g->positions, sizeof *places);
    for (int64_t p = 0; p < g->positions; p++) {
        int64_t rest = p, step = terms;
        for (int axis = g->rank - 1; axis >= 0; axis--) {
            int64_t along = g->positions_along[axis];
            places[p] += g->unshared[axis] ? rest % along * step : 0;
            step *= g->unshared[axis] ? along : 1;
            rest /= along;
        }
    }
    return places;
}

/* One tap of one kernel, as it sweeps one channel of one image. */
typedef struct sweep {
    int64_t image, weight, result; /* where each starts */
    const int64_t *elements, *places;
} sweep;

static void add_terms(const convolution *c, const window_trial *t, sweep s)
{
    for (int64_t p = 0; p < t->g.positions; p++) {
        if (s.elements[p] < 0)
            continue;
        int64_t i = s.image + s.elements[p], w = s.weight + s.places[p], r = s.result + p;
        double x = c->in.values[i], weight = c->kernels.values[w], slope = c->gradient.values[r];
        c->out.values[r] += t->alpha * x * weight;
        c->in_gradient.values[i] += t->alpha * slope * weight;
        c->kernel_gradient.values[w] += t->alpha * slope * x;
    }
}

static void model_convolution(const convolution *c, const window_trial *t)
{
    const geometry *g = &t->g;
    int64_t groups = g->window.groups ? g->window.groups : 1;
    int64_t channels = g->channels / groups, terms = channels * g->taps;
    const int64_t *places = find_places(g, terms);

    for (int64_t plane = 0; plane < g->batch * g->kernels; plane++) {
        int64_t k = plane % g->kernels;
        int64_t first = plane / g->kernels * g->channels + k / (g->kernels / groups) * channels;
        for (int64_t term = 0; term < terms; term++)
            add_terms(c, t,
                      (sweep){(first + term / g->taps) * g->area,
                              k * (c->kernels.count / g->kernels) + term, plane * g->positions,
                              g->elements + term % g->taps * g->positions, places});
    }
}

/* Sums of whole numbers are exact, and the others here have positive terms. */
static void allow_for(const twin *out, double roundings)
{
    for (int64_t i = 0; i < out->count; i++)
        out->tolerances[i] = roundings * epsilon_of(out->view.type) * fabs(out->values[i]);
}

static void compare_with_model(const convolution *c, const window_trial *t, double roundings)
{
    model_convolution(c, t);
    allow_for(&c->out, roundings);
    allow_for(&c->in_gradient, roundings);
    allow_for(&c->kernel_gradient, roundings);

    /* The kernels say how many taps there are. */
    tdm_window window = t->g.window;
    window.taps[pick(t->g.rank)] = 0;

    tdm_tensor in = c->in.view, kernels = c->kernels.view, gradient = c->gradient.view;
    require_ok(tdm_convolve(c->out.view, t->alpha, in, kernels, t->beta, &window));
    require_ok(tdm_convolve_input_gradient(c->in_gradient.view, t->alpha, gradient, kernels,
                                           t->beta, &window));
    require_ok(tdm_convolve_kernel_gradient(c->kernel_gradient.view, t->alpha, in, gradient,
                                            t->beta, &window));
    expect(c->out);
    expect(c->in_gradient);
    expect(c->kernel_gradient);
}

static void run_trial(window_trial t)
{
    convolution c = new_convolution(&t);
    compare_with_model(&c, &t, 0);
    end_case();
}

/* ---- Tests ---- */

static int shared_rounds, unshared_rounds, large_rounds;

static window_trial begin_grouped_trial(int round)
{
    window_trial t = begin_random_trial(round);
    t.g.window.groups = pick(4);
    if (t.g.window.groups > 1) {
        t.g.channels *= t.g.window.groups;
        t.g.kernels *= t.g.window.groups;
    }
    return t;
}

START_TEST(shared_kernels_match_the_model)
{
    for (int round = 0; round < shared_rounds; round++)
        run_trial(begin_grouped_trial(round));
}
END_TEST

START_TEST(unshared_kernels_match_the_model)
{
    for (int round = 0; round < unshared_rounds; round++) {
        window_trial t = begin_grouped_trial(round);
        for (int axis = 0; axis < t.g.rank; axis++)
            t.g.unshared[axis] = pick(2);
        t.g.unshared[pick(t.g.rank)] = true;
        run_trial(t);
    }
}
END_TEST

START_TEST(far_windows_match_the_model)
{
    for (int round = 0; round < 2; round++)
        run_trial(begin_listed_trial(&far_geometries[_i], round));
}
END_TEST

START_TEST(large_images_match_the_model)
{
    for (int round = _i; round < _i + large_rounds; round++)
        run_trial(begin_listed_trial(&large_geometries[_i], round));
}
END_TEST

static const geometry many_kernels[] = {
    /* clang-format off */
    {"depthwise", 2, 300, 300, {9, 9},
     .window = {.taps = {3, 3}, .padding = {1, 1}, .groups = 300}},
    {"pointwise", 3, 64, 96, {14, 15}, .window = {.taps = {1, 1}}},
    {"70001 kernels", 1, 2, 70001, {3}, .window = {.taps = {2}}},
    {"70001 places", 2, 1, 2, {70002}, .window = {.taps = {2}}, .unshared = {true}},
    /* clang-format on */
};

START_TEST(many_kernels_match_the_model)
{
    for (int round = _i; round < _i + large_rounds; round++)
        run_trial(begin_listed_trial(&many_kernels[_i], round));
}
END_TEST

/* The patches of each take over 256 MiB in double. Its name says where they are cut. */
static const geometry vast_patches[] = {
    /* clang-format off */
    {"between images", 5, 8, 1, {64, 64}, .window = {.taps = {17, 17}, .padding = {8, 8}}},
    {"between rows", 1, 32, 2, {300, 160},
     .window = {.taps = {9, 7}, .stride = {2}, .dilation = {1, 2}, .padding = {3, 6}, .groups = 2},
     .unshared = {true, false}},
    {"in the padding", 1, 128, 1, {2, 300},
     .window = {.taps = {1, 64}, .overhang = {0, 4500}}, .unshared = {true, false}},
    /* clang-format on */
};

START_TEST(vast_patches_are_made_a_block_at_a_time)
{
    window_trial t = begin_listed_trial(&vast_patches[_i], 1 + 2 * _i);
    t.beta = -0.5;
    convolution c = new_convolution(&t);
    require_ok(tdm_trim(tested));
    compare_with_model(&c, &t, 0);

    size_t scratch = memory_stats().cached;
    size_t patches = t.g.batch * t.g.channels * t.g.taps * t.g.positions * sizeof(double);
    require(scratch < patches, "%zu bytes of scratch would hold all the patches", scratch);
    end_case();
    assert_ok(tdm_trim(tested));
}
END_TEST

/* Every value has a bit that TF32 would drop, and that costs it 2048 epsilons of float. */
static void add_a_low_bit(const twin *input)
{
    for (int64_t i = 0; i < input->count; i++)
        input->values[i] = (double)(1 + pick(2)) * (1 + 0x1p-12);
    write_twin(input);
}

START_TEST(float_has_its_precision_at_a_size_for_tensor_cores)
{
    begin_case("precision %d", _i);
    window_trial t = {measured(tensor_core_geometry), TDM_F32, (placement)_i, .alpha = 1};
    convolution c = new_convolution(&t);
    add_a_low_bit(&c.in);
    add_a_low_bit(&c.kernels);
    add_a_low_bit(&c.gradient);

    /* Each of 576 additions may round by half an epsilon. */
    compare_with_model(&c, &t, 288);
    end_case();
}
END_TEST

START_TEST(the_defaults_slide_unflipped_kernels_by_one)
{
    begin_case("defaults");
    tdm_tensor out = own(tensor_from(tested, "1x1x3: nan nan nan"));
    assert_ok(tdm_convolve(out, 1, own(tensor_from(tested, "1x1x4: 1 2 3 4")),
                           own(tensor_from(tested, "1x1x2: 1 10")), 0, NULL));
    assert_holds(out, "21 32 43");
    end_case();
}
END_TEST

START_TEST(a_nan_spreads_only_to_the_windows_that_hold_it)
{
    begin_case("one NaN");
    window_trial t = {measured(tensor_core_geometry), TDM_F32, CHANNELS_FIRST, .alpha = 1};
    convolution c = new_convolution(&t);

    /* Away from the edges, where it would meet the padding. */
    int64_t middle = t.g.area / 2 + t.g.extents[1] / 2;
    c.in.values[middle] = c.gradient.values[c.gradient.count - middle] = NAN;
    write_twin(&c.in);
    write_twin(&c.gradient);
    compare_with_model(&c, &t, 0);
    end_case();
}
END_TEST

START_TEST(an_alpha_of_0_reads_no_input)
{
    begin_case("alpha");
    tdm_tensor bad = own(tensor_from(tested, "1x1x1: nan"));
    tdm_tensor out = own(tensor_from(tested, "1x1x1: 1"));
    assert_ok(tdm_convolve(out, 0, bad, bad, 2, NULL));
    assert_ok(tdm_convolve_input_gradient(out, 0, bad, bad, 3, NULL));
    assert_ok(tdm_convolve_kernel_gradient(out, 0, bad, bad, 5, NULL));
    assert_holds(out, "30");
    end_case();
}
END_TEST

void run_convolution_tests(reach most, bool on_cudnn)
{
    shared_rounds = on_cudnn ? 40 : 120;
    unshared_rounds = on_cudnn ? 6 : 60;
    large_rounds = on_cudnn ? 1 : 2;
    run_test(the_defaults_slide_unflipped_kernels_by_one);
    run_test(an_alpha_of_0_reads_no_input);
    run_test(shared_kernels_match_the_model);
    run_test(unshared_kernels_match_the_model);
    run_rows(far_windows_match_the_model, FAR_GEOMETRIES);
    if (most < MILLIONS)
        return;

    run_rows(large_images_match_the_model, LARGE_GEOMETRIES);
    run_rows(many_kernels_match_the_model, LENGTH_OF(many_kernels));
    run_rows(float_has_its_precision_at_a_size_for_tensor_cores, ANYHOW);
    run_test(a_nan_spreads_only_to_the_windows_that_hold_it);
    if (!on_cudnn)
        run_rows(vast_patches_are_made_a_block_at_a_time, LENGTH_OF(vast_patches));
}
