/* Right back ends raise no alarm, even where their sums lie far apart. */
#include <math.h>
#include <stdio.h>

#include "tests/crosscheck/fixture.h"

enum { LENGTH = 2000 };

/* Formulas for the terms of a dot product, from their position `a`, its length `b` and noise `c`.
 * Rounding errors in most of them all point one way. */
static const struct {
    const char *terms;
    double alpha;
} products[] = {
    {"c", 1},
    {"0.1", 0.3},
    {"a < b * 0.75 ? 0.1 : -0.3", 1},
    {"a % 2 ? 0.1 : -0.1000001", 1},
    {"a == 0 ? 16777216 : a == b - 1 ? -16777216 : 0.99", 1},
    {"a == 0 ? 9007199254740992 : a == 250 ? -9007199254740992 : 0.99", -1},
    {"c * 1e-42", 1e10},
    {"c * 1e-320", 0.5},
    {"c * 3e38", 1},
    {"abs(c) * 1e37", 1e-10},
    {"c * 1e308", 1},
    {"a == 5 ? 1 / 0 : c", 1},
    {"a == 5 ? 0 / 0 : c", 1},
};

static tdm_tensor terms_from(const char *formula, tdm_dtype type, int64_t rows, int64_t length)
{
    double positions[LENGTH];
    for (int64_t i = 0; i < length; i++)
        positions[i] = (double)i;
    tdm_tensor in[] = {matrix_of(TDM_F64, 1, length, positions), tdm_scalar((double)length),
                       random_matrix(type, rows, length, -1, 1)};

    char padded[256];
    snprintf(padded, sizeof padded, "(%s) + 0 * (a + b + c)", formula);
    tdm_tensor terms = tdm_matrix(ctx, type, rows, length);
    assert_ok(tdm_eval(terms, padded, 3, in));
    return terms;
}

START_TEST(hard_sums_pass)
{
    enum { ROWS = 17, TERMS = 784 };
    tdm_dtype type = open_for_row(_i);
    double alpha = products[_i / 2].alpha;
    tdm_tensor a = terms_from(products[_i / 2].terms, type, ROWS, TERMS);
    tdm_tensor b = tdm_matrix(ctx, type, TERMS, ROWS);
    tdm_tensor out = random_matrix(type, ROWS, ROWS, -1, 1);
    assert_ok(tdm_fill(b, 1));

    assert_ok(tdm_gemm(out, alpha, a, b, -0.7));
    assert_ok(tdm_gemm(out, alpha, tdm_transpose(b), tdm_transpose(a), 0));
    assert_ok(tdm_gemm(tdm_slice(out, 1, 0, 1), alpha, a, tdm_slice(b, 1, 0, 1), 0));
    assert_ok(tdm_sum(tdm_slice(out, 1, 0, 1), a));
    assert_ok(tdm_scatter_add(out, alpha, a, 1, random_indices(TERMS, 2)));
    close_without_mismatches();
}
END_TEST

START_TEST(hard_sparse_sums_pass)
{
    enum { ROWS = 5 };
    tdm_dtype type = open_for_row(_i);
    double alpha = products[_i / 2].alpha;
    tdm_tensor terms = terms_from(products[_i / 2].terms, type, ROWS, LENGTH);
    tdm_tensor ones = tdm_matrix(ctx, type, LENGTH, ROWS);
    tdm_tensor out = random_matrix(type, ROWS, ROWS, -1, 1);
    assert_ok(tdm_fill(ones, 1));

    /* Sums of every term, and of a few. */
    for (int i = 0; i < 2; i++) {
        tdm_sparse a = thinned(terms, i == 0 ? 1 : 0.002);
        assert_ok(tdm_sparse_gemm(out, alpha, a, ones, -0.7));
        assert_ok(tdm_gemm_sparse(tdm_zeros_like(terms), alpha, out, a, 0));
        assert_ok(tdm_sparse_gemv(tdm_select(out, 1, 0), alpha, a, tdm_select(ones, 1, 0), 0));
        assert_ok(tdm_sparse_sum(tdm_slice(out, 1, 0, 1), a));
        assert_ok(tdm_sparse_argmax(tdm_matrix(ctx, TDM_I32, ROWS, 1), a, 1));

        tdm_sparse product = tdm_sparse_product(a, thinned(ones, 1));
        assert_ok(tdm_sampled_gemm(product, alpha, terms, ones, -0.7));
    }
    close_without_mismatches();
}
END_TEST

static tdm_tensor filled(tdm_dtype type, const int64_t shape[3], double value, bool channels_last)
{
    tdm_tensor t =
        channels_last
            ? tdm_transpose(tdm_zeros(ctx, type, 3, (int64_t[]){shape[0], shape[2], shape[1]}))
            : tdm_zeros(ctx, type, 3, shape);
    assert_ok(tdm_fill(t, value));
    return t;
}

/* The terms lie along one signal, which a window half its length sweeps. */
START_TEST(hard_windows_pass)
{
    enum { TERMS = 256, TAPS = 128, POSITIONS = TERMS - TAPS + 1 };
    tdm_dtype type = open_for_row(_i);
    double alpha = products[_i / 2].alpha;
    tdm_tensor signal = tdm_groups(terms_from(products[_i / 2].terms, type, 2, TERMS), 1, TERMS);
    tdm_tensor start = tdm_slice(signal, 2, 0, POSITIONS);
    tdm_tensor ones = filled(type, (int64_t[]){1, 1, TAPS}, 1, false);
    tdm_tensor out = tdm_zeros_like(start), back = tdm_zeros_like(signal);
    const tdm_window *window = TDM_WINDOW(.taps = {TAPS});

    assert_ok(tdm_max_pool(out, signal, window));
    assert_ok(tdm_average_pool(out, signal, window));
    assert_ok(tdm_max_pool_gradient(back, signal, start, 0, window));
    assert_ok(tdm_average_pool_gradient(back, start, -0.7, window));
    assert_ok(tdm_convolve(out, alpha, signal, ones, 0, window));
    assert_ok(tdm_convolve_input_gradient(back, alpha, start, ones, 0, window));
    assert_ok(tdm_fill(out, 1));
    assert_ok(tdm_convolve_kernel_gradient(ones, alpha, signal, out, 0, window));

    tdm_tensor patches = tdm_zeros(ctx, type, 4, (int64_t[]){2, 1, TAPS, POSITIONS});
    assert_ok(tdm_unfold(patches, signal, window));
    assert_ok(tdm_fold(back, alpha, patches, 0, window));
    close_without_mismatches();
}
END_TEST

/* An edge detector on a flat signal: the taps cancel in each channel, but a back end that takes one
 * tap of all channels at a time has great partial sums, whose errors all point one way. */
START_TEST(convolutions_pass_in_any_order_of_channels_and_taps)
{
    enum { MANY = 2000, EXTENT = 41 };
    tdm_dtype type = open_for_row(_i);
    bool channels_last = _i / 2;
    for (int i = 0; i < 2; i++) {
        int64_t channels = i == 0 ? MANY : 1, count = i == 0 ? 1 : MANY;
        tdm_tensor in = filled(type, (int64_t[]){2, channels, EXTENT}, 1, channels_last);
        tdm_tensor out = filled(type, (int64_t[]){2, count, EXTENT - 3}, 1, channels_last);
        tdm_tensor kernels = filled(type, (int64_t[]){count, channels, 4}, 0.1, channels_last);
        assert_ok(tdm_fill(tdm_select(kernels, 2, 3), -0.3));
        assert_ok(i == 0 ? tdm_convolve(out, 1, in, kernels, 0, NULL)
                         : tdm_convolve_input_gradient(in, 1, out, kernels, 0, NULL));
    }
    close_without_mismatches();
}
END_TEST

static void run_batch_norm(tdm_tensor in)
{
    tdm_batch_norm_options options = TDM_BATCH_NORM_DEFAULTS;
    options.blend = 0.5;
    tdm_tensor out = tdm_zeros_like(in), v[6];
    for (int i = 0; i < LENGTH_OF(v); i++)
        v[i] = tdm_select(random_matrix(in.type, 1, in.shape[1], 0.5, 1), 0, 0);
    assert_ok(tdm_batch_norm(out, v[0], v[1], v[2], v[3], in, v[4], v[5], &options));
    assert_ok(tdm_batch_norm_gradient(out, v[2], v[3], in, v[4], v[0], v[1], out, 0, &options));
}

START_TEST(hard_moments_pass)
{
    tdm_dtype type = open_for_row(_i);
    tdm_tensor terms = terms_from(products[_i / 2].terms, type, 3, LENGTH);
    run_batch_norm(tdm_transpose(terms));
    run_batch_norm(tdm_clone(tdm_transpose(terms)));
    assert_ok(tdm_add(terms, terms, tdm_scalar(1e4)));
    run_batch_norm(tdm_transpose(terms));
    close_without_mismatches();
}
END_TEST

START_TEST(moments_whose_squares_overflow_pass)
{
    open_for_row(1);
    run_batch_norm(random_matrix(TDM_F64, 300, 3, -1e300, 1e300));
    close_without_mismatches();
}
END_TEST

/* The first result has the infinite weight on its padding. */
START_TEST(padding_may_be_nan_under_an_infinite_weight)
{
    open_context("crosscheck:against=reference", "spoiler:primitive=convolve,call=1,harm=zero");
    tdm_tensor kernels = as_images(matrix_of(TDM_F32, 1, 4, (double[]){INFINITY, 0, 0, 0}), 2);
    tdm_tensor in = as_images(random_matrix(TDM_F32, 1, 4, 1, 2), 2);
    tdm_tensor out = as_images(tdm_matrix(ctx, TDM_F32, 1, 9), 3);
    assert_ok(tdm_convolve(out, 1, in, kernels, 0, TDM_WINDOW(.padding = {1, 1})));
    close_without_mismatches();
}
END_TEST

/* cuBLAS may apply alpha to a factor, and not to the sum. */
START_TEST(a_factor_that_is_scaled_out_of_range_passes)
{
    enum { ROWS = 11, COLS = 33 };
    tdm_dtype type = open_for_row(_i);
    tdm_tensor a = random_matrix(type, ROWS, 5, 30, 60), b = random_matrix(type, 5, COLS, 1, 2);
    tdm_tensor out = tdm_matrix(ctx, type, ROWS, COLS);
    tdm_tensor column = tdm_slice(a, 1, 0, 1), row = tdm_slice(b, 0, 0, 1);
    assert_ok(tdm_multiply(row, row, tdm_scalar(_i ? 1e-310 : 1e-41)));
    assert_ok(tdm_gemm(out, -0.6, tdm_clone(column), row, 0));
    assert_ok(tdm_fill(column, 0));
    assert_ok(tdm_fill(row, _i ? 1.7e308 : 3e38));
    assert_ok(tdm_gemm(out, -1.8, a, b, 0));
    close_without_mismatches();
}
END_TEST

void run_honest_sum_tests(void)
{
    run_rows(hard_sums_pass, 2 * LENGTH_OF(products));
    run_rows(hard_sparse_sums_pass, 2 * LENGTH_OF(products));
    run_rows(hard_windows_pass, 2 * LENGTH_OF(products));
    run_rows(convolutions_pass_in_any_order_of_channels_and_taps, 4);
    run_rows(hard_moments_pass, 2 * LENGTH_OF(products));
    run_test(moments_whose_squares_overflow_pass);
    run_test(padding_may_be_nan_under_an_infinite_weight);
    run_rows(a_factor_that_is_scaled_out_of_range_passes, 2);
}
