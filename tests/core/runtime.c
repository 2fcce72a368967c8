/* Making tensors from others and from the program's memory, and showing them. */
#include "tests/core/fixture.h"

#include <math.h>

START_TEST(select_groups_and_strided_are_views)
{
    tdm_tensor t = counting(metered_context(), SHAPE(2, 6));
    assert_values(tdm_select(t, 1, 4), 4, 10);
    assert_values(tdm_select(tdm_select(t, 0, 1), -1, 2), 8);
    assert_values(tdm_select(tdm_groups(t, 1, 3), 2, 1), 1, 4, 7, 10);
    assert_values(tdm_strided(tdm_select(t, 0, 1), -1, SHAPE(2, 2), (int64_t[]){-5, 2}), 5, 7, 0,
                  2);

    assert_fails(status_of(tdm_select(t, 0, 2)), TDM_ERR_ARGUMENT, "position 2 is not on axis 0");
    assert_fails(status_of(tdm_groups(t, 1, 4)), TDM_ERR_SHAPE, "groups of 4 do not divide");
    assert_fails(status_of(tdm_strided(t, 1, SHAPE(2), (int64_t[]){11})), TDM_ERR_SHAPE, "outside");
    assert_fails(status_of(tdm_strided(t, 0, SHAPE(3), (int64_t[]){INT64_MIN})), TDM_ERR_SHAPE,
                 "outside");
    assert_fails(tdm_free(tdm_strided(t, 0, SHAPE(12), (int64_t[]){1})), TDM_ERR_TENSOR, "a view");
}
END_TEST

START_TEST(a_clone_is_packed_and_its_own)
{
    tdm_context *ctx = metered_context();
    tdm_tensor t = counting(ctx, SHAPE(2, 2));
    tdm_tensor copy = tdm_clone(tdm_transpose(t));
    tdm_tensor zeros = tdm_zeros_like(t);
    assert_ok(tdm_free(t));
    assert_values(tdm_reshape(copy, SHAPE(4)), 0, 2, 1, 3);
    assert_values(zeros, 0, 0, 0, 0);
    ck_assert_ptr_eq(tdm_context_of(copy), ctx);
    ck_assert(!tdm_context_of(t) && !tdm_context_of(tdm_scalar(1)));
    assert_fails(status_of(tdm_clone(t)), TDM_ERR_TENSOR, "tdm_clone: t was freed");
}
END_TEST

START_TEST(wrapping_checks_the_space_the_address_and_the_reach)
{
    tdm_context *ctx = metered_context();
    double host[4] = {1, 2, 3, 4};
    tdm_tensor t = tdm_wrap(ctx, "host", host, TDM_F64, SHAPE(2, 2), (int64_t[]){1, 2});
    assert_ok(tdm_fill(tdm_select(t, 0, 1), 0));
    ck_assert(host[0] == 1 && host[1] == 0 && host[2] == 3 && host[3] == 0);
    assert_ok(tdm_fill(tdm_wrap(ctx, "host", NULL, TDM_F32, SHAPE(0, 3), NULL), 1));

    assert_fails(status_of(tdm_wrap(ctx, "cuda", host, TDM_F64, SHAPE(4), NULL)), TDM_ERR_ARGUMENT,
                 "space is \"cuda\", but the memory of reference is \"host\"");
    assert_fails(status_of(tdm_wrap(ctx, "host", (char *)host + 4, TDM_F64, SHAPE(1), NULL)),
                 TDM_ERR_ARGUMENT, "no address of f64 elements");
    assert_fails(status_of(tdm_wrap(ctx, "host", NULL, TDM_F64, SHAPE(1), NULL)), TDM_ERR_ARGUMENT,
                 "no address");
    assert_fails(
        status_of(tdm_wrap(ctx, "host", host, TDM_F64, SHAPE(2), (int64_t[]){-(1LL << 58)})),
        TDM_ERR_SHAPE, "reaches past any memory");
    assert_fails(status_of(tdm_strided(t, 1, SHAPE(4), (int64_t[]){1})), TDM_ERR_SHAPE, "outside");
}
END_TEST

START_TEST(two_contexts_may_wrap_the_same_memory)
{
    float host[3] = {1, 2, 3};
    tdm_context *other = NULL;
    assert_ok(tdm_open(&other, "reference", ""));
    assert_ok(tdm_copy(tdm_wrap(metered_context(), "host", host + 1, TDM_F32, SHAPE(2), NULL),
                       tdm_wrap(other, "host", host, TDM_F32, SHAPE(2), NULL)));
    tdm_close(other);
    ck_assert(host[0] == 1 && host[1] == 1 && host[2] == 2);
}
END_TEST

START_TEST(the_services_refuse_what_they_cannot_use)
{
    tdm_context *ctx = metered_context();
    void *pointer = NULL;
    double value = 0;
    tdm_memory_stats stats = {0};
    assert_fails(tdm_stream(&pointer, ctx), TDM_ERR_UNSUPPORTED, "reference has no stream");
    assert_fails(tdm_set_stream(ctx, NULL), TDM_ERR_UNSUPPORTED, "reference has no stream");
    assert_fails(tdm_measure_memory(&stats, ctx), TDM_ERR_ARGUMENT, "stats->size is 0");
    assert_fails(tdm_host_alloc(&pointer, ctx, SIZE_MAX), TDM_ERR_MEMORY, "out of host memory");
    assert_fails(tdm_host_free(ctx, &value), TDM_ERR_ARGUMENT, "not from this context's");
    assert_fails(tdm_read_scalar(&value, counting(ctx, SHAPE(2))), TDM_ERR_SHAPE, "one element");
    assert_fails(tdm_address(NULL, counting(ctx, SHAPE(2))), TDM_ERR_ARGUMENT, "address is NULL");
    assert_ok(tdm_host_free(ctx, NULL));
    assert_ok(tdm_host_alloc(&pointer, ctx, 0)); /* for tdm_close() to free */
}
END_TEST

START_TEST(host_memory_is_freed_once_in_any_order)
{
    enum { BLOCKS = 50 };
    tdm_context *ctx = metered_context();
    void *blocks[BLOCKS];
    for (int i = 0; i < BLOCKS; i++)
        assert_ok(tdm_host_alloc(&blocks[i], ctx, 8));
    for (int i = 0; i < BLOCKS / 2; i++) {
        assert_ok(tdm_host_free(ctx, blocks[i * 7 % BLOCKS]));
        assert_fails(tdm_host_free(ctx, blocks[i * 7 % BLOCKS]), TDM_ERR_ARGUMENT, "is freed");
    }
}
END_TEST

static const char *printed(tdm_tensor t)
{
    static char text[1024];
    FILE *file = fmemopen(text, sizeof text, "w");
    tdm_status status = tdm_print(file, t);
    fclose(file);
    assert_ok(status);
    return text;
}

START_TEST(printing_shows_every_rank_and_type)
{
    tdm_context *ctx = metered_context();
    ck_assert_str_eq(printed(counting(ctx, SHAPE(2, 1, 2))),
                     "f64 [2, 1, 2]\n[[[0, 1]],\n [[2, 3]]]\n");
    ck_assert_str_eq(printed(counting(ctx, SHAPE(0, 5))), "f64 [0, 5]\n");
    ck_assert_str_eq(printed(tdm_select(counting(ctx, SHAPE(9)), 0, 7)), "f64 []\n7\n");
    ck_assert_str_eq(printed(counting(ctx, SHAPE(1001, 1))),
                     "f64 [1001, 1]\n[[0],\n [1],\n [2],\n ...,\n [998],\n [999],\n [1000]]\n");

    float reals[] = {0.1F, -INFINITY, -NAN};
    int64_t integer = INT64_MAX;
    ck_assert_str_eq(printed(tdm_wrap(ctx, "host", reals, TDM_F32, SHAPE(3), NULL)),
                     "f32 [3]\n[0.1, -inf, nan]\n");
    ck_assert_str_eq(printed(tdm_wrap(ctx, "host", &integer, TDM_I64, SHAPE(1), NULL)),
                     "i64 [1]\n[9223372036854775807]\n");
}
END_TEST

START_TEST(printing_reports_a_full_disk)
{
    FILE *full = fopen("/dev/full", "w");
    tdm_tensor x = counting(metered_context(), SHAPE(3));
    assert_fails(tdm_print(full, x), TDM_ERR_IO,
                 "tdm_print: cannot write: No space left on device");
    assert_fails(tdm_print(full, x), TDM_ERR_IO, "file has an earlier error");
    fclose(full);
}
END_TEST

void runtime_tests(void)
{
    run_test(select_groups_and_strided_are_views);
    run_test(a_clone_is_packed_and_its_own);
    run_test(wrapping_checks_the_space_the_address_and_the_reach);
    run_test(two_contexts_may_wrap_the_same_memory);
    run_test(the_services_refuse_what_they_cannot_use);
    run_test(host_memory_is_freed_once_in_any_order);
    run_test(printing_shows_every_rank_and_type);
    run_test(printing_reports_a_full_disk);
}
