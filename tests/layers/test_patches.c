/* Positions, and the patches of dense images and of sparse signals. */
#include <inttypes.h>
#include <math.h>

#include "tests/layers/suite.h"

enum { ROUNDS = 120, SPARSE_ROUNDS = 80 };

START_TEST(positions_are_as_many_as_fit)
{
    for (int round = 0; round < ROUNDS; round++) {
        geometry g = begin_random_trial(round).g;
        for (int axis = 0; axis < g.rank; axis++) {
            int64_t count = tdm_window_positions(&g.window, axis, g.extents[axis]);
            require(count == g.positions_along[axis], "axis %d has %" PRId64, axis, count);
        }
    }
    ck_assert_int_eq(tdm_window_positions(NULL, 2, 7), 1);
    ck_assert_int_eq(tdm_window_positions(TDM_WINDOW(.padding = {2}), 0, 7), 5);
    ck_assert_int_eq(tdm_window_positions(TDM_WINDOW(.taps = {1}), 0, INT64_MAX), INT64_MAX);
    ck_assert_int_eq(tdm_window_positions(TDM_WINDOW(.taps = {INT64_MAX}), 0, 7), 0);
}
END_TEST

/* ---- Dense ---- */

static void run_trial(window_trial t)
{
    const geometry *g = &t.g;
    twin in = new_input(t.type, image_shape(g), t.where);
    twin patches = new_input(t.type, patches_shape(g), t.where);
    twin unfolded = new_output(t.type, patches_shape(g), t.where, 0);
    twin folded = new_output(t.type, image_shape(g), t.where, t.beta);

    for (int64_t plane = 0, i = 0; plane < g->batch * g->channels; plane++) {
        for (int64_t j = 0; j < g->taps * g->positions; j++, i++) {
            if (g->elements[j] >= 0) {
                unfolded.values[i] = in.values[plane * g->area + g->elements[j]];
                folded.values[plane * g->area + g->elements[j]] += t.alpha * patches.values[i];
            }
        }
    }
    require_ok(tdm_unfold(unfolded.view, in.view, &g->window));
    require_ok(tdm_fold(folded.view, t.alpha, patches.view, t.beta, &g->window));
    expect(unfolded);
    expect(folded);
    end_case();
}

START_TEST(unfold_and_fold_match_the_model)
{
    for (int round = 0; round < ROUNDS; round++)
        run_trial(begin_random_trial(round));
}
END_TEST

START_TEST(far_patches_match_the_model)
{
    for (int round = 0; round < 2; round++)
        run_trial(begin_listed_trial(&far_geometries[_i], round));
}
END_TEST

START_TEST(large_patches_match_the_model)
{
    for (int round = _i; round < _i + PLACEMENTS; round++)
        run_trial(begin_listed_trial(&large_geometries[_i], round));
}
END_TEST

START_TEST(fold_reads_no_tap_in_the_padding_nor_any_if_alpha_is_0)
{
    begin_case("unread taps");
    tdm_tensor patches = own(tensor_from(tested, "1x1x2x3: nan 1 2 10 20 inf"));
    tdm_tensor out = own(tensor_from(tested, "1x1x2: nan nan"));
    assert_ok(tdm_fold(out, 1, patches, 0, TDM_WINDOW(.padding = {1})));
    assert_holds(out, "11 22");

    assert_ok(tdm_fill(patches, NAN));
    assert_ok(tdm_fold(out, 0, patches, 2, TDM_WINDOW(.padding = {1})));
    assert_holds(out, "22 44");
    end_case();
}
END_TEST

/* ---- Sparse ---- */

/* Signals that are mostly 0, as a dense matrix. */
static twin new_signals(const window_trial *t)
{
    twin signals =
        new_input(t->type, (shape){2, {t->g.batch, t->g.area * t->g.channels}}, CHANNELS_FIRST);
    int64_t rarity = 1 + pick(6);
    for (int64_t i = 0; i < signals.count; i++)
        signals.values[i] = pick(rarity) == 0 ? signals.values[i] : 0;
    write_twin(&signals);
    return signals;
}

/* Returns how many are not 0. */
static int64_t model_sparse_patches(const twin *patches, const twin *signals, const geometry *g)
{
    int64_t terms = g->taps * g->channels, entries = 0;
    for (int64_t i = 0; i < patches->count; i++) {
        int64_t row = i / terms, tap = i % terms / g->channels;
        int64_t element = g->elements[tap * g->positions + row % g->positions];
        int64_t place = (row / g->positions * g->area + element) * g->channels + i % g->channels;
        patches->values[i] = element < 0 ? 0 : signals->values[place];
        entries += patches->values[i] != 0;
    }
    return entries;
}

static void model_sparse_convolution(const twin *out, const twin *patches, const twin *kernels,
                                     const window_trial *t)
{
    const geometry *g = &t->g;
    int64_t terms = g->taps * g->channels;
    for (int64_t i = 0; i < out->count; i++) {
        int64_t row = i / g->positions / g->kernels * g->positions + i % g->positions;
        const double *weights = kernels->values + i / g->positions % g->kernels * terms;
        for (int64_t j = 0; j < terms; j++)
            out->values[i] += t->alpha * patches->values[row * terms + j] *
                              weights[j % g->channels * g->taps + j / g->channels];
    }
}

static void require_rising_entries(tdm_sparse s)
{
    tdm_tensor rows = own(tdm_vector(tested, TDM_I64, s.entries)), cols = own(tdm_zeros_like(rows));
    int64_t *row = borrow(s.entries, sizeof *row), *col = borrow(s.entries, sizeof *col);
    require_ok(tdm_sparse_coordinates(rows, cols, s));
    require_ok(tdm_read(row, s.entries * sizeof *row, rows));
    require_ok(tdm_read(col, s.entries * sizeof *col, cols));
    for (int64_t e = 1; e < s.entries; e++)
        require(row[e] > row[e - 1] || col[e] > col[e - 1], "entry %" PRId64 " is out of order", e);
}

static void run_sparse_trial(window_trial t, tdm_sparse_format format)
{
    const geometry *g = &t.g;
    twin signals = new_signals(&t);
    twin kernels = new_input(t.type, kernels_shape(g), t.where);
    twin out = new_output(t.type, result_shape(g, g->kernels), t.where, t.beta);
    twin patches = new_output(t.type, (shape){2, {g->batch * g->positions, g->taps * g->channels}},
                              CHANNELS_FIRST, 0);
    int64_t entries = model_sparse_patches(&patches, &signals, g);
    model_sparse_convolution(&out, &patches, &kernels, &t);

    tdm_sparse in = own_sparse(tdm_sparse_from_dense(format, signals.view));
    require_ok(tdm_convolve_sparse(out.view, t.alpha, in, kernels.view, t.beta, &g->window));
    expect(out);

    tdm_sparse unfolded = own_sparse(tdm_sparse_unfold(in, g->channels, &g->window));
    require_ok(tdm_sparse_to_dense(patches.view, unfolded));
    expect(patches);
    require_rising_entries(unfolded);
    bool stores_zeros = format == TDM_STORED_ROWS || format == TDM_STORED_COLUMNS;
    require(unfolded.format == TDM_CSR && (stores_zeros || unfolded.entries == entries),
            "there are %" PRId64 " entries, not %" PRId64, unfolded.entries, entries);
    end_case();
}

START_TEST(sparse_signals_match_the_model)
{
    static const tdm_sparse_format formats[] = {TDM_CSR, TDM_CSR, TDM_CSC, TDM_STORED_ROWS,
                                                TDM_STORED_COLUMNS};
    for (int round = 0; round < SPARSE_ROUNDS; round++) {
        begin_case("signals %d", round);
        geometry g = random_geometry(1);
        g.channels += g.channels == 0;
        window_trial t = begin_listed_trial(&g, round);
        run_sparse_trial(t, PICK(formats));
    }
}
END_TEST

START_TEST(long_sparse_signals_match_the_model)
{
    static const geometry texts = {
        "texts", 9, 50, 6, {301}, .window = {.taps = {5}, .stride = {2}, .padding = {2}}};
    run_sparse_trial(begin_listed_trial(&texts, 0), TDM_CSR);
    run_sparse_trial(begin_listed_trial(&texts, 1), TDM_CSC);
}
END_TEST

START_TEST(only_the_entries_of_a_signal_are_multiplied)
{
    begin_case("entries");
    tdm_tensor signal = own(tensor_from(tested, "0 0 3 0 0 0;"));
    tdm_tensor kernels = own(tensor_from(tested, "1x2x2: 1 10 nan inf"));
    tdm_tensor out = own(tensor_from(tested, "1x1x2: nan nan"));
    tdm_sparse in = own_sparse(tdm_sparse_from_dense(TDM_CSR, signal));
    assert_ok(tdm_convolve_sparse(out, 1, in, kernels, 0, NULL));
    assert_holds(out, "30 3");

    assert_ok(tdm_fill(kernels, NAN));
    assert_ok(tdm_convolve_sparse(out, 0, in, kernels, 2, NULL));
    assert_holds(out, "60 6");
    end_case();
}
END_TEST

/* Two windows of 2^40 taps, 2^30 apart. Only the first holds element 5. */
START_TEST(the_cost_of_sparse_patches_follows_their_entries)
{
    begin_case("vast signals");
    const int64_t taps = (int64_t)1 << 40, stride = 1 << 30;
    tdm_sparse in = own_sparse(tdm_sparse_from_coo(
        tested, TDM_CSR, 1, taps + stride, tdm_host_array(TDM_I64, 2, (int64_t[]){0, 0}),
        tdm_host_array(TDM_I64, 2, (int64_t[]){5, stride + 7}),
        tdm_host_array(TDM_F32, 2, (float[]){1, 2})));
    tdm_sparse patches =
        own_sparse(tdm_sparse_unfold(in, 1, TDM_WINDOW(.taps = {taps}, .stride = {stride})));

    tdm_tensor rows = own(tdm_vector(tested, TDM_I64, 3)), cols = own(tdm_zeros_like(rows));
    assert_ok(tdm_sparse_coordinates(rows, cols, patches));
    assert_holds(rows, "0 0 1");
    assert_holds(cols, "5 1073741831 7");
    assert_holds(tdm_sparse_values(patches), "1 2 2");
    end_case();
}
END_TEST

void run_patch_tests(reach most)
{
    run_test(positions_are_as_many_as_fit);
    run_test(unfold_and_fold_match_the_model);
    run_rows(far_patches_match_the_model, FAR_GEOMETRIES);
    run_test(fold_reads_no_tap_in_the_padding_nor_any_if_alpha_is_0);
    run_test(sparse_signals_match_the_model);
    run_test(only_the_entries_of_a_signal_are_multiplied);
    run_test(the_cost_of_sparse_patches_follows_their_entries);
    if (most == MILLIONS) {
        run_rows(large_patches_match_the_model, LARGE_GEOMETRIES);
        run_test(long_sparse_signals_match_the_model);
    }
}
