/* Foreign memory, queued transfers and the pool, as a program sees them on any back end. */
#include <string.h>

#include "tests/conformance/suite.h"

START_TEST(wrapped_memory_is_used_in_place_and_left_alone)
{
    tdm_tensor owner = tensor_from(tested, "1 2 3 4 5 6 7 8");
    void *third = NULL;
    assert_ok(tdm_address(&third, tdm_slice(owner, 0, 2, 3)));

    size_t used = memory_stats().used;
    tdm_tensor wrapped = tdm_wrap(tested, tdm_memory_space(tested), third, TDM_F32, 2,
                                  (int64_t[]){2, 2}, (int64_t[]){-1, 4});
    ck_assert_uint_eq(memory_stats().used, used);
    assert_holds(wrapped, "3 7 2 6");
    assert_ok(tdm_add(wrapped, wrapped, tdm_scalar(10)));
    assert_ok(tdm_free(wrapped));
    ck_assert(!tdm_valid(wrapped));
    assert_holds(owner, "1 12 13 4 5 16 17 8");
}
END_TEST

START_TEST(overlap_is_seen_through_a_wrap)
{
    tdm_tensor owner = tdm_vector(tested, TDM_F32, 5000);
    void *second = NULL;
    assert_ok(tdm_iota(owner, 0));
    assert_ok(tdm_address(&second, tdm_slice(owner, 0, 1, 2)));
    tdm_tensor later =
        tdm_wrap(tested, tdm_memory_space(tested), second, TDM_F32, 1, (int64_t[]){4999}, NULL);
    assert_ok(tdm_copy(later, tdm_slice(owner, 0, 0, 4999)));
    assert_holds(tdm_slice(owner, 0, 4997, 5000), "4996 4997 4998");
}
END_TEST

START_TEST(queued_transfers_keep_their_places_among_the_calls)
{
    void *memory = NULL;
    assert_ok(tdm_host_alloc(&memory, tested, 12 * sizeof(float)));
    float *host = memory;
    memcpy(host, (float[]){1, 2, 3, 4}, 4 * sizeof(float));

    tdm_tensor x = tdm_matrix(tested, TDM_F32, 2, 2);
    assert_ok(tdm_write_async(tdm_transpose(x), host, 4 * sizeof(float)));
    assert_ok(tdm_read_async(host + 4, 4 * sizeof(float), x));
    assert_ok(tdm_add(x, x, x));
    assert_ok(tdm_read_async(host + 8, 4 * sizeof(float), tdm_reverse(x, 1)));
    assert_ok(tdm_fill(x, 0));
    assert_ok(tdm_sync(tested));

    const float expected[] = {1, 2, 3, 4, 1, 3, 2, 4, 6, 2, 8, 4};
    for (int i = 0; i < LENGTH_OF(expected); i++)
        ck_assert_float_eq(host[i], expected[i]);
    assert_ok(tdm_host_free(tested, memory));
    assert_fails(tdm_host_free(tested, memory), TDM_ERR_ARGUMENT, "freed");
}
END_TEST

START_TEST(the_pool_counts_reuses_and_gives_back)
{
    const size_t bytes = 4 << 20;
    assert_ok(tdm_trim(tested));
    tdm_memory_stats before = memory_stats();
    ck_assert_uint_eq(before.cached, 0);
    ck_assert(before.available > 0 && before.available < before.total);

    assert_ok(tdm_free(tdm_vector(tested, TDM_U8, (int64_t)bytes)));
    tdm_memory_stats warm = memory_stats();
    ck_assert_uint_ge(warm.cached, bytes);
    ck_assert_uint_gt(warm.allocations, before.allocations);

    for (int i = 0; i < 3; i++) {
        tdm_tensor t = tdm_vector(tested, TDM_U8, (int64_t)bytes);
        ck_assert_uint_eq(memory_stats().used, before.used + bytes);
        assert_ok(tdm_free(t));
    }
    tdm_memory_stats after = memory_stats();
    ck_assert_uint_eq(after.used, before.used);
    ck_assert_uint_eq(after.cached, warm.cached);
    ck_assert_uint_eq(after.allocations, warm.allocations);
    ck_assert_uint_ge(after.peak, before.used + bytes);
    assert_ok(tdm_trim(tested));
    ck_assert_uint_eq(memory_stats().cached, 0);
}
END_TEST

START_TEST(a_copy_reaches_another_context_of_the_same_back_end)
{
    tdm_context *other = NULL;
    assert_ok(tdm_open(&other, tdm_backend_name(tested), ""));
    tdm_tensor in = tensor_from(tested, "1 2; 3 4");
    tdm_tensor same = tdm_matrix(other, TDM_F32, 2, 2);
    tdm_tensor wider = tdm_matrix(other, TDM_F64, 2, 2);
    assert_ok(tdm_add(in, in, in));
    assert_ok(tdm_copy(same, in));
    assert_ok(tdm_copy(wider, tdm_transpose(in)));
    assert_ok(tdm_fill(in, 0));
    assert_holds(same, "2 4 6 8");
    assert_holds(wider, "2 6 4 8");
    tdm_close(other);
}
END_TEST

START_TEST(a_tensor_prints_its_ends)
{
    char text[256] = "";
    tdm_tensor t = tdm_matrix(tested, TDM_F16, 2, 1000);
    assert_ok(tdm_iota(t, 1));
    FILE *file = checked(fmemopen(text, sizeof text, "w"));
    tdm_status status = tdm_print(file, t);
    fclose(file);
    assert_ok(status);
    ck_assert_str_eq(text, "f16 [2, 1000]\n"
                           "[[0, 1, 2, ..., 997, 998, 999],\n"
                           " [0, 1, 2, ..., 997, 998, 999]]\n");
}
END_TEST

void run_runtime_tests(void)
{
    run_test(wrapped_memory_is_used_in_place_and_left_alone);
    run_test(overlap_is_seen_through_a_wrap);
    run_test(queued_transfers_keep_their_places_among_the_calls);
    run_test(the_pool_counts_reuses_and_gives_back);
    run_test(a_copy_reaches_another_context_of_the_same_back_end);
    run_test(a_tensor_prints_its_ends);
}
