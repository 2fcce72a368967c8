/* The fallback plug-in. The spoiler has a memory space of its own, so over it operands are copied.
 */
#include "tests/plugins/suite.h"

static const char *const backends[] = {"reference", "spoiler"};

START_TEST(every_primitive_falls_back_with_the_same_bits)
{
    open_context("", "reference");
    uint64_t bare = tour_digest();
    open_context("fallback:to=reference+lacking", "%s", backends[_i]);
    ck_assert_uint_eq(tour_digest(), bare);

    const char *said = close_context();
    for (tdm_primitive p = 0; p < TDM_CONVOLVE; p++) {
        char words[64];
        snprintf(words, sizeof words, "\n  %s ", tdm_describe_primitive(p)->name);
        assert_says(said, words);
    }
}
END_TEST

START_TEST(a_back_end_with_products_alone_takes_the_whole_tour)
{
    open_context("crosscheck:against=reference+fallback+lacking:but=gemm", "%s", tested_backend);
    tour_digest();
    const char *said = close_context();
    assert_says(said, " calls, 0 mismatches\n");
    assert_says(said, " calls ran on cpu in place of ");
    assert_says(said, "\n  softmax ");
    ck_assert(!strstr(said, "\n  gemm "));
}
END_TEST

/* Gaps that are short are read and written back, and long ones are skipped. */
START_TEST(a_result_is_stored_around_what_lies_between_its_elements)
{
    const int64_t cols = _i ? 5000 : 7;
    open_context("fallback+lacking", "%s", tested_backend);
    tdm_tensor all = tdm_matrix(ctx, TDM_F32, 4, cols), total = tdm_vector(ctx, TDM_F64, 1);
    tdm_tensor part = tdm_reverse(tdm_slice(all, 1, 2, 4), 0);
    assert_ok(tdm_fill(all, 1));
    assert_ok(tdm_iota(part, 0));

    float seen[4][2];
    double sum = 0;
    assert_ok(tdm_read(seen, sizeof seen, tdm_slice(all, 1, 1, 3)));
    for (int row = 0; row < 4; row++)
        ck_assert(seen[row][0] == 1 && seen[row][1] == (float)(3 - row));
    assert_ok(tdm_sum(total, all));
    assert_ok(tdm_read_scalar(&sum, total));
    ck_assert_double_eq(sum, 4 * (double)(cols - 2) + 12);
    close_context();
}
END_TEST

START_TEST(the_earlier_fault_of_the_two_back_ends_is_reported_once)
{
    open_context("fallback+lacking:but=gather", "%s", tested_backend);
    tdm_tensor x = tdm_vector(ctx, TDM_F32, 1), y = tdm_zeros_like(x);
    tdm_tensor bad = tdm_vector(ctx, TDM_I32, 1);
    assert_ok(tdm_fill(bad, 9));
    for (int i = _i; i < _i + 2; i++)
        assert_ok(i % 2 ? tdm_gather(y, x, 0, bad) : tdm_scatter(y, x, 0, bad));
    assert_fails(tdm_sync(ctx), TDM_ERR_DATA, _i ? "earlier tdm_gather" : "earlier tdm_scatter");
    assert_ok(tdm_sync(ctx));
    close_context();
}
END_TEST

START_TEST(a_call_that_falls_back_leaves_the_latest_failure_alone)
{
    open_context("fallback:to=reference+lacking", "reference");
    tdm_sync(NULL);
    assert_ok(tdm_fill(tdm_vector(ctx, TDM_F32, 1), 1));
    ck_assert_str_eq(tdm_last_error(), "tdm_sync: ctx is NULL");
    ck_assert_str_eq(close_context(),
                     "tandem fallback: 2 calls ran on reference in place of reference\n"
                     "  map                               2 calls\n");
}
END_TEST

START_TEST(a_call_that_both_refuse_fails)
{
    open_context("fallback:to=spoiler:refuse=2+lacking", "reference");
    assert_fails(tdm_fill(tdm_vector(ctx, TDM_F32, 1), 1), TDM_ERR_UNSUPPORTED,
                 "tdm_fill: cannot fall back on spoiler: the spoiler refuses");
    close_context();
}
END_TEST

void run_fallback_tests(void)
{
    run_test(a_back_end_with_products_alone_takes_the_whole_tour);
    run_rows(a_result_is_stored_around_what_lies_between_its_elements, 2);
    run_rows(the_earlier_fault_of_the_two_back_ends_is_reported_once, 2);
}

void run_fallback_rules(void)
{
    run_rows(every_primitive_falls_back_with_the_same_bits, LENGTH_OF(backends));
    run_test(a_call_that_falls_back_leaves_the_latest_failure_alone);
    run_test(a_call_that_both_refuse_fails);
}
