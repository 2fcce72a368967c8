/* Faults that a looser rule of tolerance would excuse are caught. */
#include <math.h>

#include "tests/crosscheck/fixture.h"

static const struct {
    const char *formula;
    double a;
    tdm_dtype out_type;
    const char *harm;
} formulas[] = {
    {"sqrt(a) / 3 + a * a", 0.7, TDM_F32, "last_bit"},
    {"a * 0", 1, TDM_F32, "sign"},
    {"a", 0.7, TDM_BF16, "last_bit"},
    {"a", 0x1p60, TDM_I64, "last_bit"},
    {"a", NAN, TDM_F32, "zero"},
    {"a", INFINITY, TDM_F32, "nan"},
    {"max(a)", 0.7, TDM_F32, "last_bit"},
    {"sum(a)", INFINITY, TDM_F32, "zero"},
    {"sum(a)", NAN, TDM_F32, "zero"},
    {"logsumexp(a)", 1e4, TDM_F32, "thousandth"},
    {"exp(a)", 80, TDM_F32, "thousandth"},
    {"exp(a)", -90, TDM_F32, "thousandth"},
    {"exp(a)", 1000, TDM_F32, "zero"},
    {"exp(a)", 1000, TDM_F64, "zero"},
    {"exp(a)", 0.7, TDM_F16, "thousandth"},
    {"exp(a)", 2, TDM_I32, "last_bit"},
    {"log(a)", -1, TDM_F32, "zero"},
    {"sigmoid(a) - 0.5", 0.7, TDM_F32, "thousandth"},
    {"tanh(a) > 0.5", 0.7, TDM_F32, "last_bit"},
    {"floor(exp(a))", 2, TDM_F32, "last_bit"},
    {"a > 0 ? a : exp(a)", 0.7, TDM_F32, "last_bit"},
    {"sin(exp(a)) + cos(exp(a))", 2, TDM_F32, "thousandth"},
    {"exp(a) % 2", 2, TDM_F32, "thousandth"},
    {"pow(tanh(a), 2)", -0.7, TDM_F32, "thousandth"},
};

START_TEST(a_formula_is_held_to_what_its_steps_allow)
{
    open_context("crosscheck:against=reference",
                 "spoiler:backend=%s,function=tdm_eval,call=1,harm=%s", tested_backend,
                 formulas[_i].harm);
    tdm_tensor a = matrix_of(TDM_F32, 1, 1, &formulas[_i].a);
    tdm_tensor out = tdm_matrix(ctx, formulas[_i].out_type, 1, 1);
    assert_fails(tdm_eval(out, formulas[_i].formula, 1, &a), TDM_ERR_MISMATCH, "mismatch in call");
    close_context();
}
END_TEST

START_TEST(an_infinite_term_does_not_excuse_a_product)
{
    open_context("crosscheck:against=reference",
                 "spoiler:backend=%s,function=tdm_gemm,call=1,harm=zero", tested_backend);
    tdm_tensor a = matrix_of(TDM_F32, 1, 2, (double[]){INFINITY, 1});
    tdm_tensor out = tdm_matrix(ctx, TDM_F32, 1, 1);
    assert_fails(tdm_gemm(out, 1, a, tdm_transpose(a), 0), TDM_ERR_MISMATCH, "is 0 on spoiler");
    close_context();
}
END_TEST

/* A thousandth is less than the first row's sum may be off, and far more than the second's. */
START_TEST(a_long_row_does_not_excuse_a_short_one)
{
    enum { LONG_ROW = 20000 };
    open_context("crosscheck:against=reference",
                 "spoiler:backend=%s,primitive=product_fill,call=1,output=1,element=1",
                 tested_backend);
    tdm_tensor a = random_matrix(TDM_F32, 2, LONG_ROW, 0.5, 1);
    assert_ok(tdm_fill(tdm_slice(tdm_select(a, 0, 1), 0, 1, LONG_ROW), 0));
    tdm_sparse b = thinned(random_matrix(TDM_F32, LONG_ROW, 1, 0.5, 1), 1);
    assert_fails(tdm_sparse_free(tdm_sparse_product(thinned(a, 1), b)), TDM_ERR_MISMATCH,
                 "tdm_sparse_product");
    close_context();
}
END_TEST

/* The first pass finds the mean, which is the centre of the second. */
START_TEST(the_second_pass_for_the_moments_of_doubles_is_checked)
{
    open_context("crosscheck:against=reference",
                 "spoiler:backend=%s,primitive=deviations,call=2,output=1", tested_backend);
    tdm_tensor mean = tdm_matrix(ctx, TDM_F64, 12, 1);
    assert_fails(tdm_moments(mean, tdm_zeros_like(mean), random_matrix(TDM_F64, 12, 784, -1, 1)),
                 TDM_ERR_MISMATCH, "squares[0]");
    close_context();
}
END_TEST

/* A speck above the diagonal, and a failure to factor a matrix that is far from singular. */
START_TEST(a_residual_does_not_excuse_a_factor)
{
    open_context("crosscheck:against=reference", "spoiler:backend=%s,primitive=cholesky,call=1,%s",
                 tested_backend, _i / 2 ? "element=1" : "element=-1,harm=nan");
    tdm_tensor a = matrix_of(_i % 2 ? TDM_F64 : TDM_F32, 2, 2, (double[]){4, 1, 1, 4});
    assert_fails(tdm_cholesky(a, a), TDM_ERR_MISMATCH, "tdm_cholesky");
    close_context();
}
END_TEST

/* The window has 40,000 taps, but each element gets one term. */
START_TEST(a_large_window_does_not_excuse_its_gradient)
{
    open_context("crosscheck:against=reference", "spoiler:backend=%s,primitive=fold,call=1",
                 tested_backend);
    tdm_tensor out = as_images(tdm_matrix(ctx, TDM_F32, 1, 40000), 200);
    tdm_tensor gradient = as_images(random_matrix(TDM_F32, 1, 1, 0.5, 1), 1);
    assert_fails(tdm_average_pool_gradient(out, gradient, 0, NULL), TDM_ERR_MISMATCH, "out[0, 0");
    close_context();
}
END_TEST

void run_catching_tests(void)
{
    run_rows(a_formula_is_held_to_what_its_steps_allow, LENGTH_OF(formulas));
    run_test(an_infinite_term_does_not_excuse_a_product);
    run_test(a_long_row_does_not_excuse_a_short_one);
    run_test(the_second_pass_for_the_moments_of_doubles_is_checked);
    run_rows(a_residual_does_not_excuse_a_factor, 4);
    run_test(a_large_window_does_not_excuse_its_gradient);
}
