/* What the finite plug-in catches, and what it lets pass. */
#include <math.h>

#include "tests/faults/tour.h"
#include "tests/plugins/suite.h"

START_TEST(the_report_names_the_call_the_element_and_its_inputs)
{
    open_context("finite", "%s", tested_backend);
    tdm_tensor x = matrix_of(TDM_F32, 2, 3, (double[]){1, 2, 3, 4, 0, 0});
    assert_fails(tdm_eval(x, "b / a", TDM_LIST(x, tdm_scalar(-2))), TDM_ERR_DATA,
                 "tdm_eval: call 2 had finite inputs, but out[4] is -inf, which is [1, 1] of "
                 "tensor 1 (f32 2 x 3, from tdm_matrix)");
    assert_ok(tdm_multiply(x, x, x)); /* that is no news */
    ck_assert_str_eq(close_context(),
                     "tandem finite: caught call 2, tdm_eval (map)\n"
                     "  formula: in0 / in1\n"
                     "  out: f32 6, strides 1\n"
                     "  in0: -2\n"
                     "  in1: f32 6, strides 1\n"
                     "  first: out[4] is -inf, where in1 is 0\n"
                     "  that is [1, 1] of tensor 1 (f32 2 x 3, from tdm_matrix)\n");
}
END_TEST

/* Each runs on the rows of a 2 x 2 matrix. `caught` is NULL where all is well. */
static const struct {
    const char *options, *formula;
    double values[4];
    tdm_dtype type;
    const char *caught;
} formulas[] = {
    {"", "sqrt(a)", {1, 4, -1, -1}, TDM_F64, "out[2] is nan"},
    {"", "a * a", {1, 1, 1, 300}, TDM_F16, "out[3] is inf"},
    {"", "a * 1e30", {1e30, 1, 1, 1}, TDM_BF16, "out[0] is inf"},
    {"", "a + 1e300", {1, 1, 1, 1}, TDM_F32, "out[0] is inf"},
    {"", "a / 0", {1, 2, 3, 4}, TDM_I32, NULL},
    {"", "a - a", {NAN, INFINITY, 1, 1}, TDM_F32, NULL},
    {"", "exp(a)", {NAN, INFINITY, 1, 100}, TDM_F32, "out[3] is inf"},
    {"", "a > 0 ? a : -inf", {1, 0, 1, 0}, TDM_F32, NULL},
    {"", "a >= 0 ? a / a : -inf", {-1, 0, 1, 1}, TDM_F32, "out[1] is nan"},
    {"", "exp(-inf * a) / (a - 1)", {2, 1, 2, 2}, TDM_F32, "out[1] is nan"},
    {"", "a < inf ? exp(a) : 0", {1, 100, 1, 1}, TDM_F32, "out[1] is inf"},
    {"", "sum(a)", {1, INFINITY, 1, 1}, TDM_F32, NULL},
    {"", "sum(a)", {1, INFINITY, 3e38, 3e38}, TDM_F32, "out[1, 0] is inf"},
    {":allow=inf", "log(a)", {0, 1, 1, 1}, TDM_F32, NULL},
    {":allow=inf", "a - a", {NAN, INFINITY, 1, 1}, TDM_F32, "no NaN among its inputs, but out[1]"},
};

START_TEST(each_element_of_a_formula_is_judged_by_what_feeds_it)
{
    char plugins[64];
    snprintf(plugins, sizeof plugins, "finite%s", formulas[_i].options);
    open_context(plugins, "%s", tested_backend);
    tdm_tensor x = matrix_of(formulas[_i].type, 2, 2, formulas[_i].values);
    tdm_tensor out = strstr(formulas[_i].formula, "sum") ? tdm_matrix(ctx, x.type, 2, 1) : x;
    tdm_status status = tdm_eval(out, formulas[_i].formula, 1, &x);
    if (formulas[_i].caught)
        assert_fails(status, TDM_ERR_DATA, formulas[_i].caught);
    else
        assert_ok(status);
    close_context();
}
END_TEST

START_TEST(an_output_is_an_excuse_only_if_it_is_read)
{
    open_context("finite", "%s", tested_backend);
    tdm_tensor a = matrix_of(TDM_F32, 1, 1, (double[]){1e30}), out = tdm_zeros_like(a);
    assert_ok(tdm_fill(out, NAN));
    assert_ok(tdm_gemm(out, 1, a, a, 1));
    assert_ok(tdm_gemm(out, INFINITY, a, a, 0));
    assert_fails(tdm_gemm(out, 1, a, a, 0), TDM_ERR_DATA, "out[0, 0, 0] is inf");
    close_context();
}
END_TEST

START_TEST(a_call_that_works_in_place_is_judged_by_what_it_found)
{
    open_context("finite", "%s", tested_backend);
    tdm_tensor a = matrix_of(TDM_F64, 2, 2, (double[]){1, 2, 2, 1});
    assert_fails(tdm_cholesky(a, a), TDM_ERR_DATA,
                 "a[0, 0, 0] is nan, which reaches [0, 0] of tensor 1");
    close_context();
}
END_TEST

/* The logarithm of the second share is -inf, and has no weight. */
START_TEST(a_temporary_that_spoils_no_result_is_no_finding)
{
    open_context("finite", "%s", tested_backend);
    tdm_tensor logits = matrix_of(TDM_F32, 1, 2, (double[]){3e38, -3e38});
    tdm_sparse targets = tdm_sparse_from_dense(TDM_CSR, matrix_of(TDM_F32, 1, 2, (double[]){1, 0}));
    tdm_tensor loss = tdm_vector(ctx, TDM_F32, 1);
    assert_ok(tdm_softmax_cross_entropy_sparse(loss, logits, logits, targets, 1));
    assert_ok(tdm_fill(loss, NAN));
    ck_assert_str_eq(close_context(), "");
}
END_TEST

START_TEST(a_temporary_that_becomes_the_result_is_one)
{
    open_context("finite", "%s", tested_backend);
    tdm_sparse s = tdm_sparse_from_dense(TDM_CSR, matrix_of(TDM_F32, 1, 1, (double[]){1e30}));
    ck_assert(!tdm_sparse_valid(tdm_sparse_product(s, s)));
    assert_says(tdm_last_error(), "values[0] is inf, which reaches [0] of tensor 3");
    close_context();
}
END_TEST

START_TEST(an_integer_may_overflow_a_narrow_type)
{
    open_context("finite", "reference");
    tdm_tensor x = matrix_of(TDM_I32, 1, 2, (double[]){1, 70000});
    assert_fails(tdm_copy(tdm_matrix(ctx, TDM_F16, 1, 2), x), TDM_ERR_DATA, "out[1] is inf");
    close_context();
}
END_TEST

START_TEST(warn_reports_and_goes_on)
{
    open_context("finite:on_finding=warn", "reference");
    tdm_tensor x = tdm_vector(ctx, TDM_F32, 2);
    assert_ok(tdm_log(tdm_zeros_like(x), x));
    assert_ok(tdm_divide(x, x, x));
    ck_assert_int_eq(occurrences(close_context(), "tandem finite: caught"), 2);
}
END_TEST

static bool gives_only_integers(tdm_primitive p)
{
    return p == TDM_ARGMAX || p == TDM_PERMUTATION || p == TDM_IOTA || p == TDM_TOP_K ||
           p == TDM_SORT || p == TDM_SEARCH || p == TDM_NONZERO || p == TDM_SPARSE_ARGMAX ||
           p == TDM_PRODUCT_COUNT;
}

START_TEST(a_nan_from_any_primitive_is_caught)
{
    for (tdm_primitive p = 0; tdm_describe_primitive(p); p++) {
        if (gives_only_integers(p))
            continue;
        const char *name = tdm_describe_primitive(p)->name;
        open_context("finite", "spoiler:backend=%s,primitive=%s,call=1,output=%d,harm=nan",
                     tested_backend, name, p == TDM_PRODUCT_FILL);
        uint64_t digest = 0;
        tdm_status status = take_tour(ctx, &digest);
        const char *said = close_context();
        if (status == TDM_OK && p >= TDM_CONVOLVE && strcmp(tested_backend, "cuda") == 0)
            continue; /* declined, without cuDNN */

        char words[64];
        snprintf(words, sizeof words, " (%s)\n", name);
        ck_assert_int_eq(status, TDM_ERR_DATA);
        assert_says(said, words);
    }
}
END_TEST

void run_finite_tests(void)
{
    run_test(the_report_names_the_call_the_element_and_its_inputs);
    run_rows(each_element_of_a_formula_is_judged_by_what_feeds_it, LENGTH_OF(formulas));
    run_test(an_output_is_an_excuse_only_if_it_is_read);
    run_test(a_call_that_works_in_place_is_judged_by_what_it_found);
    run_test(a_temporary_that_spoils_no_result_is_no_finding);
    run_test(a_temporary_that_becomes_the_result_is_one);
    run_test(a_nan_from_any_primitive_is_caught);
}

void run_finite_rules(void)
{
    run_test(an_integer_may_overflow_a_narrow_type);
    run_test(warn_reports_and_goes_on);
}
