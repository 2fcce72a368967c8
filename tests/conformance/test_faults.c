/* Bad indices: the next wait reports the earliest, once, and the context goes on. */
#include <string.h>

#include "tests/conformance/suite.h"

/* Queues a gather of `indices` from 10, 20, 30, and returns its output. */
static tdm_tensor gather_at(tdm_context *ctx, const char *indices)
{
    tdm_tensor at = tensor_from(ctx, indices);
    tdm_tensor out = tdm_vector(ctx, TDM_F32, tdm_count(at));
    assert_ok(tdm_gather(out, tensor_from(ctx, "10 20 30"), 0, at));
    return out;
}

START_TEST(a_fault_is_reported_once_and_the_context_goes_on)
{
    tdm_tensor out = gather_at(tested, "i32: 1 77 2");
    assert_ok(tdm_add(out, out, out));

    assert_fails(tdm_sync(tested), TDM_ERR_DATA, "tdm_gather");
    ck_assert_ptr_nonnull(strstr(tdm_last_error(), "77"));
    assert_ok(tdm_sync(tested));
    assert_holds(out, "40 0 60");
    assert_holds(gather_at(tested, "i32: 2 -1"), "30 0");

    gather_at(tested, "i32: 88");
    assert_fails(tdm_sync(tested), TDM_ERR_DATA, "88");
}
END_TEST

START_TEST(a_read_reports_the_fault_and_delivers_the_data)
{
    float seen[2] = {-1, -1};
    tdm_tensor out = gather_at(tested, "i32: 3 1");
    assert_fails(tdm_read(seen, sizeof seen, out), TDM_ERR_DATA, "tdm_gather");
    ck_assert(seen[0] == 0 && seen[1] == 20);
    assert_ok(tdm_sync(tested));
}
END_TEST

START_TEST(the_earliest_call_is_the_one_reported)
{
    tdm_tensor table = tensor_from(tested, "1 2 3");
    assert_ok(
        tdm_scatter_add(table, 1, tensor_from(tested, "5"), 0, tensor_from(tested, "i64: 555")));
    gather_at(tested, "i32: -444");
    gather_at(tested, "i32: 666");

    assert_fails(tdm_sync(tested), TDM_ERR_DATA, "tdm_scatter_add");
    ck_assert_ptr_nonnull(strstr(tdm_last_error(), "555"));
    assert_ok(tdm_sync(tested));
}
END_TEST

START_TEST(a_later_call_of_the_same_function_does_not_replace_it)
{
    gather_at(tested, "i32: 555");
    gather_at(tested, "i32: -444");
    assert_fails(tdm_sync(tested), TDM_ERR_DATA, "555");
}
END_TEST

START_TEST(of_one_call_the_smallest_bad_index_is_reported)
{
    gather_at(tested, "i64: 999 0 777 888");
    assert_fails(tdm_sync(tested), TDM_ERR_DATA, "777");
    gather_at(tested, "i64: 3 -5 -9223372036854775808 -1");
    assert_fails(tdm_sync(tested), TDM_ERR_DATA, "-9223372036854775808");
    gather_at(tested, "i64: 9223372036854775807");
    assert_fails(tdm_sync(tested), TDM_ERR_DATA, "9223372036854775807");
}
END_TEST

START_TEST(a_fault_stays_with_its_context_through_a_copy)
{
    tdm_tensor copy = tdm_vector(reference, TDM_F32, 2);
    assert_ok(tdm_copy(copy, gather_at(tested, "i32: 3 1")));
    assert_holds(copy, "0 20");
    assert_fails(tdm_sync(tested), TDM_ERR_DATA, "tdm_gather");
}
END_TEST

void run_fault_tests(void)
{
    run_test(a_fault_is_reported_once_and_the_context_goes_on);
    run_test(a_read_reports_the_fault_and_delivers_the_data);
    run_test(the_earliest_call_is_the_one_reported);
    run_test(a_later_call_of_the_same_function_does_not_replace_it);
    run_test(of_one_call_the_smallest_bad_index_is_reported);
    run_test(a_fault_stays_with_its_context_through_a_copy);
}
