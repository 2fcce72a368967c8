/* crosscheck:precision=f64, which shows where float loses digits. */
#include "tests/plugins/suite.h"

/* 10000.5^2 needs 29 bits, so in float the variance of 0.25 is lost. */
START_TEST(a_formula_that_cancels_is_a_mismatch_only_beside_double)
{
    open_context(_i ? "crosscheck:precision=f64" : "crosscheck", "%s", tested_backend);
    tdm_tensor x = matrix_of(TDM_F32, 1, 2, (double[]){10000, 10001});
    tdm_tensor mean = tdm_matrix(ctx, TDM_F32, 1, 1), variance = tdm_zeros_like(mean);
    assert_ok(tdm_mean(mean, x));
    assert_ok(tdm_eval(variance, "sum((a - b) * (a - b)) / 2", TDM_LIST(x, mean)));
    tdm_status status = tdm_eval(variance, "sum(a * a) / 2 - b * b", TDM_LIST(x, mean));
    if (_i == 0) {
        assert_ok(status);
        close_without_mismatches();
        return;
    }
    assert_fails(status, TDM_ERR_MISMATCH, " and 0.25 on ");
    assert_says(tdm_last_error(), " in f64; tolerance 6.1e-05");
    const char *said = close_context();
    assert_says(said, ", 0.0 digits kept\n");
}
END_TEST

/* 1 + 2^-20 + 2^-40 rounds to 1 + 2^-20, which is out by 10^-12.04. */
START_TEST(the_summary_counts_the_digits_that_are_kept)
{
    open_context("crosscheck:precision=f64", "%s", tested_backend);
    tdm_tensor a = matrix_of(TDM_F32, 1, 2, (double[]){1 + 0x1p-20, 0x1p-20});
    tdm_tensor b = matrix_of(TDM_F32, 2, 1, (double[]){1, 0x1p-20});
    assert_ok(tdm_gemm(tdm_matrix(ctx, TDM_F32, 1, 1), 1, a, b, 0));
    const char *said = close_context();
    assert_says(said, " of tolerance, 12.0 digits kept\n");
}
END_TEST

START_TEST(overflow_loses_every_digit_and_a_narrow_store_keeps_its_own)
{
    open_context("crosscheck:precision=f64", "%s", tested_backend);
    tdm_tensor x = matrix_of(TDM_F32, 1, 2, (double[]){1.0 / 3, 1e30});
    assert_ok(tdm_copy(tdm_matrix(ctx, TDM_BF16, 1, 2), x));
    assert_ok(tdm_fill(tdm_zeros_like(x), 1e-60));
    assert_ok(tdm_fill(tdm_matrix(ctx, TDM_F16, 1, 2), 1e-9));
    assert_fails(tdm_eval(x, "a * a / a", 1, &x), TDM_ERR_MISMATCH, "out[1] is inf on ");
    close_context();
}
END_TEST

START_TEST(a_spoilt_result_is_still_caught)
{
    static const char *const functions[] = {"tdm_softmax", "tdm_uniform"};
    open_context("crosscheck:precision=f64", "spoiler:backend=%s,function=%s,call=1,harm=zero",
                 tested_backend, functions[_i]);
    tdm_tensor x = tdm_matrix(ctx, TDM_F32, 2, 3);
    assert_fails(_i ? tdm_uniform(x, tdm_rng(ctx, 1), 1, 2) : tdm_softmax(x, x, 1),
                 TDM_ERR_MISMATCH, functions[_i]);
    close_context();
}
END_TEST

/* The tour's gradient for a normalisation is linear in its input, so nearly all of it cancels. */
START_TEST(of_the_whole_tour_only_the_call_that_cancels_is_named)
{
    open_context("crosscheck:precision=f64,on_mismatch=warn", "%s", tested_backend);
    tour_digest();
    const char *said = close_context();
    assert_says(said, " calls, 1 mismatches\n");
    assert_says(said, ", tdm_batch_norm_gradient (map)\n");
}
END_TEST

void run_precision_tests(void)
{
    run_rows(a_formula_that_cancels_is_a_mismatch_only_beside_double, 2);
    run_test(the_summary_counts_the_digits_that_are_kept);
    run_test(overflow_loses_every_digit_and_a_narrow_store_keeps_its_own);
    run_rows(a_spoilt_result_is_still_caught, 2);
    run_test(of_the_whole_tour_only_the_call_that_cancels_is_named);
}
