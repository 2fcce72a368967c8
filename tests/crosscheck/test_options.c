/* The plug-in's options, the text of its reports, and its place in a stack. */
#include <stdio.h>
#include <string.h>

#include "tests/crosscheck/fixture.h"

/* Calls 1 and 2 zero the matrices, and call 3 is a product with 58, 64, 139 and 154 as results. */
static tdm_status multiply(tdm_tensor *out)
{
    tdm_tensor factors =
        matrix_of(TDM_F32, 4, 3, (double[]){1, 2, 3, 4, 5, 6, 7, 9, 11, 8, 10, 12});
    *out = tdm_matrix(ctx, TDM_F32, 2, 2);
    return tdm_gemm(*out, 1, tdm_slice(factors, 0, 0, 2),
                    tdm_transpose(tdm_slice(factors, 0, 2, 4)), 0);
}

static float first_element(tdm_tensor out)
{
    float values[4];
    assert_ok(tdm_read(values, sizeof values, out));
    return values[0];
}

/* The tolerance is 2^-24 (8 + sqrt(3) + 3) 139, and the error 0.139. */
START_TEST(a_mismatch_fails_the_call_and_is_reported)
{
    tdm_tensor out;
    open_context("crosscheck:against=reference", "spoiler:call=3,element=2");
    ck_assert_int_eq(multiply(&out), TDM_ERR_MISMATCH);
    ck_assert_str_eq(tdm_last_error(), "tdm_gemm: mismatch in call 3: out[0, 1, 0] is 139.139008 "
                                       "on spoiler and 139 on reference; tolerance 0.000105");
    ck_assert_str_eq(
        close_context(),
        "tandem crosscheck: mismatch in call 3, tdm_gemm (gemm)\n"
        "  out: f32 1 x 2 x 2, strides 0, 2, 1\n"
        "  a: f32 1 x 2 x 3, strides 0, 3, 1\n"
        "  b: f32 1 x 3 x 2, strides 0, 1, 3\n"
        "  alpha: 1\n"
        "  beta: 0\n"
        "  beyond tolerance: 1 of 4 elements\n"
        "  worst: out[0, 1, 0] is 139.139008 on spoiler and 139 on reference; tolerance 0.000105\n"
        "  that is [1, 0] of tensor 2 (f32 2 x 2, from tdm_matrix)\n"
        "tandem crosscheck: 3 calls, 1 mismatches\n"
        "  tdm_gemm                          1 calls, worst error 1.32e+03 of tolerance\n"
        "  tdm_matrix                        2 calls, worst error 0 of tolerance\n");
}
END_TEST

START_TEST(a_program_is_reported_with_its_immediates_and_whole_integers)
{
    open_context("crosscheck:against=reference", "spoiler:call=2,element=1");
    tdm_tensor out = tdm_vector(ctx, TDM_I64, 2);
    ck_assert_int_eq(tdm_add(out, out, tdm_scalar(0x1p60)), TDM_ERR_MISMATCH);
    const char *text = close_context();
    ck_assert_msg(strstr(text, "tandem crosscheck: mismatch in call 2, tdm_add (map)\n"
                               "  formula: in0 + in1\n"
                               "  out: i64 2, strides 1\n"
                               "  in0: i64 2, strides 1\n"
                               "  in1: 1.15292150460685e+18\n"
                               "  beyond tolerance: 1 of 2 elements\n"
                               "  worst: out[1] is 1152921504606846977 on spoiler and "
                               "1152921504606846976 on reference; tolerance 0\n"),
                  "%s", text);
}
END_TEST

/* One ulp of 58 is 2^-18, and the tolerance is 2^-24 (8 + sqrt(3) + 3) 58. */
START_TEST(an_error_within_tolerance_shows_in_the_summary)
{
    tdm_tensor out;
    open_context("crosscheck:against=reference", "spoiler:call=3,harm=last_bit");
    assert_ok(multiply(&out));
    ck_assert_int_eq(occurrences(close_context(), " 1 calls, worst error 0.0867 of tolerance"), 1);
}
END_TEST

START_TEST(warn_reports_and_keeps_the_first_result)
{
    tdm_tensor out;
    open_context("crosscheck:against=reference,on_mismatch=warn", "spoiler:call=3,harm=sign");
    assert_ok(multiply(&out));
    ck_assert_float_eq(first_element(out), -58);
    assert_ok(tdm_add(out, out, out));

    const char *text = close_context();
    ck_assert_int_eq(occurrences(text, "mismatch in call 3, tdm_gemm"), 1);
    ck_assert_int_eq(occurrences(text, "crosscheck: 4 calls, 1 mismatches\n"), 1);
}
END_TEST

START_TEST(every_checks_each_nth_call)
{
    int spoilt = _i + 2;
    open_context("crosscheck:against=reference,every=3", "spoiler:call=%d", spoilt);
    tdm_tensor out = tdm_vector(ctx, TDM_F32, 4);
    for (int call = 2; call <= 10; call++)
        ck_assert_int_eq(tdm_fill(out, 1),
                         call == spoilt && call % 3 == 0 ? TDM_ERR_MISMATCH : TDM_OK);
    ck_assert_int_eq(occurrences(close_context(), "crosscheck: 3 calls, "), 1);
}
END_TEST

START_TEST(the_second_back_end_takes_an_option_and_leaves_no_trace)
{
    tdm_tensor out;
    open_context("crosscheck:against=spoiler:call=3", "reference");
    assert_fails(multiply(&out), TDM_ERR_MISMATCH, "is 58 on reference and 58.05");
    ck_assert_float_eq(first_element(out), 58);
    close_context();
}
END_TEST

START_TEST(a_refusal_by_the_first_back_end_is_passed_on)
{
    tdm_tensor out;
    open_context("crosscheck:against=reference", "spoiler:refuse=3");
    assert_fails(multiply(&out), TDM_ERR_UNSUPPORTED, "tdm_gemm: the spoiler refuses");
    close_without_mismatches();
}
END_TEST

START_TEST(a_call_that_cannot_be_checked_changes_nothing)
{
    tdm_tensor out;
    open_context("crosscheck:against=spoiler:refuse=3", "reference");
    assert_fails(multiply(&out), TDM_ERR_UNSUPPORTED,
                 "cannot check against spoiler: the spoiler refuses");
    ck_assert_float_eq(first_element(out), 0);
    close_without_mismatches();
}
END_TEST

static const struct {
    const char *plugins;
    const char *words;
} bad_options[] = {
    {"crosscheck:against=abacus", "cannot check against \"abacus\""},
    {"crosscheck:against=crosscheck", "cannot check against \"crosscheck\""},
    {"crosscheck:against=reference:speed=11", "speed"},
    {"crosscheck:every=0", "every"},
    {"crosscheck:every=-3", "every"},
    {"crosscheck:every=often", "often"},
    {"crosscheck:on_mismatch=shrug", "warn"},
    {"crosscheck:tolerance=1", "on_mismatch"},
};

START_TEST(a_bad_option_is_refused)
{
    tdm_context *refused = NULL;
    ck_assert_int_ne(tdm_open(&refused, "reference", bad_options[_i].plugins), TDM_OK);
    ck_assert_msg(strstr(tdm_last_error(), bad_options[_i].words), "%s", tdm_last_error());
}
END_TEST

START_TEST(stacked_twice_each_checks_every_call)
{
    tdm_tensor out;
    open_context("crosscheck:against=reference+crosscheck:against=reference,on_mismatch=warn",
                 "spoiler:call=3");
    assert_fails(multiply(&out), TDM_ERR_MISMATCH, "mismatch in call 3");

    const char *text = close_context();
    ck_assert_int_eq(occurrences(text, "mismatch in call 3, tdm_gemm"), 2);
    ck_assert_int_eq(occurrences(text, "crosscheck: 3 calls, 1 mismatches\n"), 2);
}
END_TEST

void run_option_tests(void)
{
    run_test(a_mismatch_fails_the_call_and_is_reported);
    run_test(a_program_is_reported_with_its_immediates_and_whole_integers);
    run_test(an_error_within_tolerance_shows_in_the_summary);
    run_test(warn_reports_and_keeps_the_first_result);
    run_rows(every_checks_each_nth_call, 5);
    run_test(the_second_back_end_takes_an_option_and_leaves_no_trace);
    run_test(a_refusal_by_the_first_back_end_is_passed_on);
    run_test(a_call_that_cannot_be_checked_changes_nothing);
    run_rows(a_bad_option_is_refused, LENGTH_OF(bad_options));
    run_test(stacked_twice_each_checks_every_call);
}
