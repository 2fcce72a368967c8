/* What vector code could get wrong: lanes that affect each other, and the ends of SLEEF's ranges.
 */
#include "tests/cpu/suite.h"

#include <float.h>
#include <math.h>

static const char *const functions[] = {
    "exp(a)", "expm1(a)", "log(abs(a))", "log1p(abs(a))", "sin(a)",
    "cos(a)", "tanh(a)",  "erf(a)",      "sigmoid(a)",    "pow(abs(a), 0.3)",
};

/* The second run moves each value to another lane, beside huge neighbours. */
START_TEST(a_result_does_not_depend_on_its_lane_or_its_neighbours)
{
    enum { COUNT = 1003 };
    const char *formula = functions[_i / 2];
    tdm_dtype type = _i % 2 ? TDM_F64 : TDM_F32;
    tdm_context *ctx = open_backend(tested_backend);
    tdm_tensor alone = tdm_matrix(ctx, type, COUNT, 1);
    tdm_tensor crowded = tdm_matrix(ctx, type, COUNT, 3);

    assert_ok(tdm_uniform(alone, tdm_rng(ctx, 1), -10, 10));
    assert_ok(tdm_fill(crowded, 1e30));
    assert_ok(tdm_copy(tdm_slice(crowded, 1, 1, 2), alone));
    assert_ok(tdm_eval(alone, formula, 1, &alone));
    assert_ok(tdm_eval(crowded, formula, 1, &crowded));
    assert_equal_tensors(tdm_slice(crowded, 1, 1, 2), alone, formula);
    tdm_close(ctx);
}
END_TEST

/* The values run from past underflow to the brink of overflow, and crowd near 0. */
START_TEST(exp_and_tanh_are_within_three_units_of_the_last_place)
{
    enum { COUNT = 20001 };
    static double in[COUNT], seen[COUNT];
    bool is_exp = _i / 2, wide = _i % 2;
    tdm_context *ctx = open_backend(tested_backend);
    tdm_tensor x = tdm_vector(ctx, wide ? TDM_F64 : TDM_F32, COUNT);
    tdm_tensor both = tdm_vector(ctx, TDM_F64, COUNT);
    for (int i = 0; i < COUNT; i++)
        in[i] = (float)fmin(pow(2.0 * i / (COUNT - 1) - 1, 5) * (wide ? 760 : 110),
                            wide ? 709.78 : 88.72);

    assert_ok(tdm_write(both, in, sizeof in));
    assert_ok(tdm_copy(x, both));
    assert_ok((is_exp ? tdm_exp : tdm_tanh)(x, x));
    assert_ok(tdm_copy(both, x));
    assert_ok(tdm_read(seen, sizeof seen, both));
    tdm_close(ctx);
    for (int i = 0; i < COUNT; i++) {
        long double exact = is_exp ? expl(in[i]) : tanhl(in[i]);
        long double unit = fmaxl(exp2l(logbl(exact)) * (wide ? DBL_EPSILON : FLT_EPSILON),
                                 wide ? DBL_TRUE_MIN : FLT_TRUE_MIN);
        if (!(fabsl(seen[i] - exact) <= 3 * unit))
            ck_abort_msg("%a gives %a, and not %La", in[i], seen[i], exact);
    }
}
END_TEST

/* Steps pass values in registers, in strips and in outputs. Alone, each passes through a tensor. */
START_TEST(a_chain_of_steps_equals_its_steps_alone)
{
    static const int64_t lengths[] = {1, 7, 128, 1000, 70001};
    tdm_context *ctx = open_backend(tested_backend);
    tdm_tensor t[6], rng = tdm_rng(ctx, 4);
    for (int i = 0; i < 6; i++) {
        t[i] = tdm_vector(ctx, TDM_F32, lengths[_i]);
        assert_ok(tdm_normal(t[i], rng, 0, 1));
    }
    tdm_tensor a = t[0], b = t[1], p = t[2], q = t[3], r = t[4], s = t[5];

    assert_ok(tdm_multiply(p, a, b));
    assert_ok(tdm_multiply(q, p, p));
    assert_ok(tdm_subtract(q, tdm_scalar(2), q));
    assert_ok(tdm_divide(r, b, q));
    assert_ok(tdm_add(r, a, r));
    assert_ok(tdm_eval(s, "a > 0", 1, &r));
    assert_ok(tdm_eval(s, "a ? b : c", TDM_LIST(s, q, p)));
    assert_ok(
        tdm_eval_many(2, t, "p = a * b; q = 2 - p * p; r = a + b / q; r > 0 ? q : p, r", 2, t));
    assert_equal_tensors(a, s, "the first result");
    assert_equal_tensors(b, r, "the second result");
    tdm_close(ctx);
}
END_TEST

/* A product of an input and a single value is worked out by each step that reads it, so the input
 * must outlast them all, even where an earlier result replaces it. */
START_TEST(a_scaled_input_reaches_every_kind_of_step)
{
    static const char formula[] = "p = 3 * a; q = b * 2; a + 1, (p > q ? q : p) + p % 5 - q * -p";
    tdm_tensor t[2][2];
    for (int side = 0; side < 2; side++) {
        tdm_context *ctx = open_backend(side ? "reference" : tested_backend);
        for (int i = 0; i < 2; i++)
            t[side][i] =
                tdm_slice(small_integers(ctx, _i ? TDM_I64 : TDM_F32, 3, 2101, i), 1, 0, 2099);
        assert_ok(tdm_eval_many(2, t[side], formula, 2, t[side]));
        assert_ok(tdm_eval_many(2, t[side], "p = 3 * a; a + 1, b * 2 - p", 2, t[side]));
    }
    for (int i = 0; i < 2; i++)
        assert_equal_tensors(t[0][i], t[1][i], formula);
    tdm_close(tdm_context_of(t[0][0]));
    tdm_close(tdm_context_of(t[1][0]));
}
END_TEST

START_TEST(a_total_does_not_depend_on_its_row)
{
    enum { ROWS = 37 };
    static const int64_t widths[] = {3, 10, 32, 100, 250};
    tdm_context *ctx = open_backend(tested_backend);
    tdm_tensor row = tdm_matrix(ctx, TDM_F32, 1, widths[_i]);
    tdm_tensor rows = tdm_matrix(ctx, TDM_F32, ROWS, widths[_i]);
    tdm_tensor totals = tdm_matrix(ctx, TDM_F32, ROWS, 1);

    assert_ok(tdm_normal(row, tdm_rng(ctx, 2), 0, 1));
    assert_ok(tdm_copy(rows, row));
    assert_ok(tdm_sum(totals, rows));
    assert_equal_tensors(totals, tdm_slice(totals, 0, ROWS - 1, ROWS), "the sums of equal rows");
    tdm_close(ctx);
}
END_TEST

/* The row is long enough for the longest tiles, and its quarters leave a remainder. */
START_TEST(a_long_total_has_every_term)
{
    tdm_context *ctx = open_backend(tested_backend);
    tdm_tensor row = small_integers(ctx, TDM_F32, 1, 3400123, 6);
    tdm_tensor total = tdm_vector(ctx, TDM_F32, 1), wide = tdm_vector(ctx, TDM_F64, 1);
    assert_ok(tdm_sum(total, row));
    assert_ok(tdm_sum(wide, row));
    assert_ok(tdm_subtract(wide, wide, total));
    double difference = -1;
    assert_ok(tdm_read_scalar(&difference, wide));
    tdm_close(ctx);
    ck_assert_double_eq(difference, 0);
}
END_TEST

START_TEST(log1p_of_the_greatest_number_is_finite)
{
    tdm_dtype type = _i ? TDM_F64 : TDM_F32;
    double top = _i ? DBL_MAX : FLT_MAX;
    tdm_context *ctx = open_backend(tested_backend);
    tdm_tensor x = tdm_vector(ctx, type, 1);
    tdm_tensor wide = tdm_vector(ctx, TDM_F64, 1);
    double seen = 0;

    assert_ok(tdm_eval(x, "log1p(a)", 1, (tdm_tensor[]){tdm_scalar(top)}));
    assert_ok(tdm_copy(wide, x));
    assert_ok(tdm_read(&seen, sizeof seen, wide));
    tdm_close(ctx);
    ck_assert_double_eq_tol(seen, log(top), 4 * log(top) * (_i ? DBL_EPSILON : FLT_EPSILON));
}
END_TEST

/* An output this large is written past the caches, and one that is also an input is not. The odd
 * width puts rows at every offset in a cache line, and leaves a packed output a ragged end. */
START_TEST(a_streamed_output_equals_a_cached_one)
{
    enum { ROWS = 4099, COLS = 1025 };
    tdm_context *ctx = open_backend(tested_backend);
    tdm_tensor x = tdm_matrix(ctx, TDM_F32, ROWS, COLS);
    int margin = _i;
    tdm_tensor wide = tdm_matrix(ctx, TDM_F32, ROWS, COLS + 2 * margin);
    tdm_tensor out = tdm_slice(wide, 1, margin, COLS + margin);
    tdm_tensor wrong = tdm_vector(ctx, TDM_F32, 2);
    float counts[2];

    assert_ok(tdm_uniform(x, tdm_rng(ctx, 3), 1, 2));
    assert_ok(tdm_add(out, x, x));
    assert_ok(tdm_add(x, x, x));
    assert_ok(tdm_eval(tdm_slice(wrong, 0, 0, 1), "sum(a != b)", 2, (tdm_tensor[]){out, x}));
    assert_ok(tdm_eval(tdm_slice(wrong, 0, 1, 2), "sum(a == 0)", 1, &wide));
    assert_ok(tdm_read(counts, sizeof counts, wrong));
    tdm_close(ctx);
    ck_assert_float_eq(counts[0], 0);
    ck_assert_float_eq(counts[1], margin ? 2 * ROWS : 0);
}
END_TEST

/* The rows are not whole lines. Each takes one row of b, but for the middle one, which takes them
 * all, and so is cut between threads. */
START_TEST(a_streamed_sparse_product_has_every_row)
{
    enum { ROWS = 70001, COLS = 63, MIDDLE = ROWS / 2 };
    tdm_context *ctx = open_backend(tested_backend);
    tdm_tensor b = small_integers(ctx, TDM_F32, ROWS, COLS, 5), out = tdm_zeros_like(b);
    tdm_tensor cols = tdm_vector(ctx, TDM_I32, 2L * ROWS), rows = tdm_zeros_like(cols);
    tdm_tensor ones = tdm_vector(ctx, TDM_F32, 2L * ROWS), wrong = tdm_vector(ctx, TDM_F32, 1);
    tdm_tensor count = tdm_scalar(ROWS), middle = tdm_slice(b, 0, MIDDLE, MIDDLE + 1);
    double seen = -1;

    assert_ok(tdm_iota(cols, 0));
    assert_ok(tdm_eval(rows, "a < b ? a : c", TDM_LIST(cols, count, tdm_scalar(MIDDLE))));
    assert_ok(tdm_eval(cols, "a % b", TDM_LIST(cols, count)));
    assert_ok(tdm_fill(ones, 1));
    tdm_sparse a = tdm_sparse_from_coo(ctx, TDM_CSR, ROWS, ROWS, rows, cols, ones);
    assert_ok(tdm_sparse_gemm(out, 1, a, b, 0));
    assert_ok(tdm_eval(middle, "b + sum(a)", TDM_LIST(b, middle)));
    assert_ok(tdm_eval(wrong, "sum(a != b)", TDM_LIST(out, b)));
    assert_ok(tdm_read_scalar(&seen, wrong));
    tdm_close(ctx);
    ck_assert_double_eq(seen, 0);
}
END_TEST

/* It may follow another write to a function's outputs, where it must not fail. */
START_TEST(a_transposing_map_allocates_nothing)
{
    enum { SIDE = 300 };
    tdm_context *ctx = open_backend(tested_backend);
    tdm_tensor x = tdm_matrix(ctx, _i ? TDM_F64 : TDM_F32, SIDE, SIDE), out = tdm_zeros_like(x);
    tdm_memory_stats before = {.size = sizeof before}, after = before;

    assert_ok(tdm_measure_memory(&before, ctx));
    assert_ok(tdm_copy(out, tdm_transpose(x)));
    assert_ok(tdm_add(out, out, tdm_transpose(x)));
    assert_ok(tdm_measure_memory(&after, ctx));
    tdm_close(ctx);
    ck_assert_uint_eq(after.allocations, before.allocations);
}
END_TEST

void run_kernel_tests(void)
{
    run_rows(a_result_does_not_depend_on_its_lane_or_its_neighbours, 2 * LENGTH_OF(functions));
    run_rows(exp_and_tanh_are_within_three_units_of_the_last_place, 4);
    run_rows(a_chain_of_steps_equals_its_steps_alone, 5);
    run_rows(a_scaled_input_reaches_every_kind_of_step, 2);
    run_rows(a_total_does_not_depend_on_its_row, 5);
    run_test(a_long_total_has_every_term);
    run_rows(log1p_of_the_greatest_number_is_finite, 2);
    run_test(a_streamed_sparse_product_has_every_row);
    run_rows(a_streamed_output_equals_a_cached_one, 2);
    run_rows(a_transposing_map_allocates_nothing, 2);
}
