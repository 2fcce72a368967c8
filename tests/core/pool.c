/* The memory pool, as the layer below it sees it. */
#include "tests/core/fixture.h"

static const int64_t MIB = 1 << 20;

START_TEST(a_loop_allocates_only_in_its_first_round)
{
    tdm_context *ctx = metered_context();
    int after_first_round = 0;
    for (int round = 0; round < 5; round++) {
        tdm_tensor square = tdm_matrix(ctx, TDM_F32, 30, 30);
        tdm_tensor line = tdm_vector(ctx, TDM_F64, 7);
        assert_ok(tdm_copy(square, tdm_transpose(square)));
        assert_ok(tdm_free(square));
        assert_ok(tdm_free(line));
        if (round == 0)
            after_first_round = meter_of(ctx)->allocations;
    }
    ck_assert_int_eq(after_first_round, 3);
    ck_assert_int_eq(meter_of(ctx)->allocations, 3);
}
END_TEST

START_TEST(reused_memory_is_zeroed)
{
    tdm_context *ctx = metered_context();
    assert_ok(tdm_free(counting(ctx, SHAPE(3))));
    assert_values(tdm_vector(ctx, TDM_F64, 3), 0, 0, 0);
    ck_assert_int_eq(meter_of(ctx)->allocations, 1);
}
END_TEST

START_TEST(the_cache_is_given_back_before_memory_runs_out)
{
    tdm_context *ctx = fresh_context("idle", "meter:limit=10000");
    assert_ok(tdm_free(tdm_vector(ctx, TDM_U8, 4096)));
    ck_assert_int_eq(meter_of(ctx)->bytes, 4096);

    tdm_tensor large = tdm_vector(ctx, TDM_U8, 8192);
    ck_assert(tdm_valid(large));
    ck_assert_int_eq(meter_of(ctx)->bytes, 8192);

    assert_fails(status_of(tdm_vector(ctx, TDM_U8, 4096)), TDM_ERR_MEMORY,
                 "tdm_vector: out of memory for 4096 bytes, with 8192 in use");
    assert_ok(tdm_free(large));
    ck_assert(tdm_valid(tdm_vector(ctx, TDM_U8, 4096)));
}
END_TEST

START_TEST(a_call_that_lacks_memory_changes_nothing)
{
    tdm_tensor x = counting(fresh_context("reference", "meter:limit=256"), SHAPE(2, 2));
    assert_fails(tdm_copy(x, tdm_transpose(x)), TDM_ERR_MEMORY, "tdm_copy: out of memory");
    assert_values(x, 0, 1, 2, 3);
}
END_TEST

START_TEST(growing_sizes_do_not_pile_up)
{
    tdm_context *ctx = fresh_context("idle", "meter:limit=1000000000000");
    for (int64_t size = MIB; size <= 1000 * MIB; size += MIB) {
        assert_ok(tdm_free(tdm_vector(ctx, TDM_U8, size)));
        ck_assert_int_le(meter_of(ctx)->bytes, 70 * MIB + 3 * size);
    }
}
END_TEST

START_TEST(a_small_tensor_does_not_take_a_large_block)
{
    tdm_context *ctx = fresh_context("idle", "meter");
    assert_ok(tdm_free(tdm_vector(ctx, TDM_U8, 10 * MIB)));
    ck_assert(tdm_valid(tdm_vector(ctx, TDM_U8, MIB)));
    ck_assert(tdm_valid(tdm_vector(ctx, TDM_U8, 9 * MIB)));
    ck_assert_int_eq(meter_of(ctx)->allocations, 2);
}
END_TEST

START_TEST(sizes_past_any_memory_are_refused)
{
    tdm_context *ctx = metered_context();
    assert_fails(status_of(tdm_matrix(ctx, TDM_U8, MIB * MIB, MIB * MIB)), TDM_ERR_SHAPE,
                 "overflows 64 bits");
    assert_fails(status_of(tdm_vector(ctx, TDM_F64, INT64_MAX / 4)), TDM_ERR_SHAPE,
                 "overflow 64 bits");
    assert_fails(status_of(tdm_vector(ctx, TDM_U8, INT64_MAX)), TDM_ERR_MEMORY, "out of memory");
}
END_TEST

START_TEST(many_tensors_can_live_at_once)
{
    tdm_context *ctx = fresh_context("reference", "");
    tdm_tensor first = counting(ctx, SHAPE(2));
    int made = 0;
    while (made < 10000 && tdm_valid(tdm_vector(ctx, TDM_F32, 1)))
        made++;
    ck_assert_int_eq(made, 10000);
    assert_values(first, 0, 1);
}
END_TEST

void pool_tests(void)
{
    run_test(a_loop_allocates_only_in_its_first_round);
    run_test(reused_memory_is_zeroed);
    run_test(the_cache_is_given_back_before_memory_runs_out);
    run_test(a_call_that_lacks_memory_changes_nothing);
    run_test(growing_sizes_do_not_pile_up);
    run_test(a_small_tensor_does_not_take_a_large_block);
    run_test(sizes_past_any_memory_are_refused);
    run_test(many_tensors_can_live_at_once);
}
