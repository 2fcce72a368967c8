/* Products that are narrow, fused or cut short: each gets the tolerance that it needs, and no more.
 */
#include <string.h>

#include "tests/crosscheck/fixture.h"
#include "tests/crosscheck/modules/spoiler.h"

/* Spoils an element of the next call. */
static void aim(int harm)
{
    tdm_layer *spoiler = tdm_outermost_layer(ctx);
    while (spoiler->next)
        spoiler = spoiler->next;
    *(spoiling *)spoiler->state =
        (spoiling){.function = "", .primitive = "", .calls_left = 1, .element = 7, .harm = harm};
}

#define assert_passes_unless_spoilt(harm, call)                                                    \
    do {                                                                                           \
        assert_ok(call);                                                                           \
        aim(harm);                                                                                 \
        assert_fails(call, TDM_ERR_MISMATCH, "mismatch in call");                                  \
    } while (0)

static bool is_on_gpu(void)
{
    return strcmp(tested_backend, "cuda") == 0;
}

/* ---- Narrow factors ---- */

static const struct {
    tdm_dtype factors, out;
    double low, high;
    int harm; /* one place is within the rounding of a narrow result */
} narrow_products[] = {
    {TDM_F16, TDM_F32, 0, 1, HARM_THOUSANDTH}, {TDM_BF16, TDM_F32, -1e15, 1e15, HARM_THOUSANDTH},
    {TDM_F16, TDM_F16, -1, 1, HARM_ZERO},      {TDM_BF16, TDM_BF16, 0, 1, HARM_ZERO},
    {TDM_F16, TDM_F16, -30, 30, HARM_ZERO}, /* the size of the terms overflows a half */
    {TDM_F16, TDM_F16, 0, 1e-4, HARM_ZERO}, /* the results are subnormal */
};

START_TEST(a_narrow_product_is_held_to_float_and_one_rounding)
{
    enum { SIDE = 32, TERMS = 784 };
    open_context("crosscheck:against=reference", "spoiler:backend=%s", tested_backend);
    double low = narrow_products[_i].low, high = narrow_products[_i].high;
    tdm_tensor a = random_matrix(narrow_products[_i].factors, SIDE, TERMS, low, high);
    tdm_tensor b = random_matrix(a.type, TERMS, SIDE, low, high);
    tdm_tensor out = tdm_matrix(ctx, narrow_products[_i].out, SIDE, SIDE);
    assert_ok(
        tdm_linear(out, a, b, random_matrix(out.type, 1, SIDE, low, high), TDM_ACTIVATION_NONE));
    assert_passes_unless_spoilt(narrow_products[_i].harm, tdm_gemm(out, 0.7, a, b, -0.3));
    close_context();
}
END_TEST

/* ---- A ReLU ---- */

/* Each sum falls far below 0 in like steps, whose roundings point one way, and ends just above. */
START_TEST(a_relu_does_not_hide_the_partial_sums)
{
    enum { ROWS = 2, COLS = 16, TERMS = 20000 };
    open_context("crosscheck:against=reference", "%s", tested_backend);
    tdm_tensor in = random_matrix(TDM_F32, ROWS, TERMS, -0.7, -0.7);
    assert_ok(tdm_fill(tdm_slice(in, 1, TERMS - 1, TERMS), 0.7 * TERMS));
    assert_ok(tdm_linear(tdm_matrix(ctx, TDM_F32, ROWS, COLS), in,
                         random_matrix(TDM_F32, TERMS, COLS, 1, 1),
                         random_matrix(TDM_F32, 1, COLS, 0, 1), TDM_ACTIVATION_RELU));
    close_without_mismatches();
}
END_TEST

/* ---- Short cuts ---- */

static void open_with_tf32(void)
{
    if (is_on_gpu())
        open_context("crosscheck:against=reference", "spoiler:backend=cuda:gemm=tf32");
    else
        open_context("crosscheck:against=reference+rounder", "spoiler:backend=%s", tested_backend);
}

/* Signs that are mixed, like terms whose errors add up, and subnormal factors. */
static const struct {
    double low, high, other;
} tf32_factors[] = {{-1, 1, 1}, {1.00097, 1.00097, 1.00097}, {0, 1e-40, 1e20}};

START_TEST(tf32_has_its_own_tolerance_in_products)
{
    enum { SIDE = 128, TERMS = 64 };
    open_with_tf32();
    tdm_tensor a = random_matrix(TDM_F32, SIDE, TERMS, tf32_factors[_i].low, tf32_factors[_i].high);
    tdm_tensor b = random_matrix(TDM_F32, TERMS, SIDE, 1.00097, tf32_factors[_i].other);
    tdm_tensor out = tdm_matrix(ctx, TDM_F32, SIDE, SIDE), bias = tdm_vector(ctx, TDM_F32, SIDE);
    assert_passes_unless_spoilt(HARM_SIGN, tdm_gemm(out, 1, a, b, 0));
    assert_passes_unless_spoilt(HARM_SIGN, tdm_linear(out, a, b, bias, TDM_ACTIVATION_NONE));
    close_context();
}
END_TEST

START_TEST(tf32_has_its_own_tolerance_in_convolutions)
{
    enum { BATCH = 2, CHANNELS = 16, SIDE = 12, TAPS = 3 };
    const tdm_window *window = TDM_WINDOW(.padding = {1, 1});
    open_with_tf32();
    tdm_tensor in =
        as_images(random_matrix(TDM_F32, BATCH, 1L * CHANNELS * SIDE * SIDE, 0, 1), SIDE);
    tdm_tensor kernels =
        as_images(random_matrix(TDM_F32, CHANNELS, 1L * CHANNELS * TAPS * TAPS, 0, 1), TAPS);
    tdm_tensor out = tdm_zeros_like(in);
    assert_passes_unless_spoilt(HARM_SIGN, tdm_convolve(out, 1, in, kernels, 0, window));
    assert_ok(tdm_convolve_input_gradient(in, 1, out, kernels, 0, window));
    assert_ok(tdm_convolve_kernel_gradient(kernels, 1, in, out, 0, window));
    close_context();
}
END_TEST

START_TEST(tf32_excuses_nothing_else)
{
    open_with_tf32();
    tdm_tensor a = random_matrix(TDM_F64, 16, 16, 0, 1), out = tdm_zeros_like(a);
    assert_passes_unless_spoilt(HARM_THOUSANDTH, tdm_gemm(out, 1, a, a, 0));

    tdm_tensor floats = random_matrix(TDM_F32, 16, 16, 0, 1), sums = tdm_zeros_like(floats);
    tdm_sparse s = thinned(floats, 0.5);
    assert_passes_unless_spoilt(HARM_THOUSANDTH, tdm_sparse_gemm(sums, 1, s, floats, 0));
    close_context();
}
END_TEST

/* The GPU splits only large products, which the reference is too slow for. The stand-in's has few
 * terms, where a float product's tolerance would not do. */
START_TEST(a_split_product_is_still_held_to_a_thousandth)
{
    int64_t side = is_on_gpu() ? 1024 : 64, terms = is_on_gpu() ? 1024 : 2;
    if (is_on_gpu())
        open_context("crosscheck:against=cuda", "spoiler:backend=cuda:gemm=split");
    else
        open_context("crosscheck:against=reference+rounder:bits=21", "spoiler:backend=%s",
                     tested_backend);
    tdm_tensor a = random_matrix(TDM_F32, side, terms, 0, 1);
    tdm_tensor out = tdm_matrix(ctx, TDM_F32, side, side);
    assert_passes_unless_spoilt(HARM_THOUSANDTH, tdm_gemm(out, 1, a, tdm_transpose(a), 0));
    close_context();
}
END_TEST

START_TEST(a_short_cut_that_is_not_told_is_a_mismatch)
{
    open_context("crosscheck:against=reference+rounder:tells=0", "%s", tested_backend);
    tdm_tensor a = random_matrix(TDM_F32, 64, 64, -1, 1);
    assert_fails(tdm_gemm(tdm_zeros_like(a), 1, a, a, 0), TDM_ERR_MISMATCH, "tdm_gemm");
    close_context();
}
END_TEST

void run_product_tests(void)
{
    run_rows(a_narrow_product_is_held_to_float_and_one_rounding, LENGTH_OF(narrow_products));
    run_test(a_relu_does_not_hide_the_partial_sums);
    run_rows(tf32_has_its_own_tolerance_in_products, LENGTH_OF(tf32_factors));
    run_test(tf32_has_its_own_tolerance_in_convolutions);
    run_test(tf32_excuses_nothing_else);
    run_test(a_split_product_is_still_held_to_a_thousandth);
    run_test(a_short_cut_that_is_not_told_is_a_mismatch);
}
