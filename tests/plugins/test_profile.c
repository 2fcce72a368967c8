/* The profile's figures. Under `clockwork` a record takes a microsecond, so they are exact. */
#include <stdlib.h>

#include "tests/plugins/modules/clockwork.h"
#include "tests/plugins/suite.h"

static clockwork *open_clocked(void)
{
    open_context("profile+clockwork", "reference");
    return tdm_outermost_layer(ctx)->next->state;
}

typedef struct row {
    double calls, milliseconds, percent, longest, gigabytes, gigaflops, peak;
} row;

static row row_of(const char *table, const char *function)
{
    char start[64];
    snprintf(start, sizeof start, "\n  %s ", function);
    assert_says(table, start);

    double v[7];
    char *at = strstr(table, start) + strlen(start);
    for (int i = 0; i < LENGTH_OF(v); i++) {
        at += strspn(at, " ");
        v[i] = *at == '-' ? (at++, -1) : strtod(at, &at);
    }
    return (row){v[0], v[1], v[2], v[3], v[4], v[5], v[6]};
}

/* The product is 2 x 100 x 200 x 50 operations, on 4 x (5000 + 20000 + 10000) bytes. */
START_TEST(the_table_has_each_function_in_each_region)
{
    open_clocked();
    tdm_tensor all = tdm_matrix(ctx, TDM_F32, 512, 512);
    tdm_tensor top = tdm_slice(all, 0, 0, 100), bottom = tdm_slice(all, 0, 100, 300);
    assert_ok(tdm_push_label(ctx, "forward"));
    for (int i = 0; i < 3; i++)
        assert_ok(tdm_gemm(tdm_slice(top, 1, 200, 250), 1, tdm_slice(top, 1, 0, 200),
                           tdm_slice(bottom, 1, 0, 50), 0));
    ck_assert_str_eq(
        close_context(),
        "tandem profile: 4 calls on reference, 0.004 ms, peak memory 1.0 MiB (1048576 bytes)\n"
        "  function      calls         ms     % longest ms    GB/s  GFLOP/s peak MiB  label\n"
        "  tdm_gemm          3      0.003  75.0      0.001   140.0   2000.0      1.0  forward\n"
        "  tdm_matrix        1      0.001  25.0      0.001  1048.6        -      1.0\n");
}
END_TEST

START_TEST(a_function_of_several_records_is_one_call_with_its_scratch)
{
    clockwork *c = open_clocked();
    tdm_tensor a = tdm_matrix(ctx, TDM_F64, 100, 100);
    assert_ok(tdm_fill(tdm_diagonal(a), 1));
    int before = c->queued;
    assert_ok(tdm_invert_positive_definite(a, a));
    int records = c->queued - before;
    tdm_memory_stats stats = {.size = sizeof stats};
    assert_ok(tdm_measure_memory(&stats, ctx));

    const char *table = close_context();
    row inverse = row_of(table, "tdm_invert_positive_definite");
    ck_assert_int_gt(records, 2);
    ck_assert_double_eq(inverse.calls, 1);
    ck_assert_double_eq_tol(inverse.milliseconds, records / 1e3, 1e-9);

    char peak[64];
    snprintf(peak, sizeof peak, "(%zu bytes)", stats.peak);
    ck_assert_uint_gt(stats.peak, stats.used);
    assert_says(table, peak);
}
END_TEST

START_TEST(work_is_counted_as_the_operation_defines_it)
{
    open_clocked();
    tdm_tensor table = tdm_matrix(ctx, TDM_F32, 1000, 100), few = tdm_matrix(ctx, TDM_F32, 10, 100);
    tdm_tensor indices = tdm_vector(ctx, TDM_I64, 10);
    assert_ok(tdm_gather(few, table, 0, indices));
    assert_ok(tdm_scatter(table, few, 0, indices));
    assert_ok(tdm_scatter_add(table, 1, few, 0, indices));
    assert_ok(tdm_add(table, table, tdm_slice(few, 0, 0, 1)));
    tdm_tensor ones = tdm_slice(tdm_zeros_like(table), 0, 0, 10);
    assert_ok(tdm_fill(ones, 1));
    assert_ok(tdm_sparse_gemm(few, 1, tdm_sparse_from_dense(TDM_CSR, ones),
                              tdm_slice(table, 0, 0, 100), 0));

    const char *said = close_context();
    ck_assert_double_eq(row_of(said, "tdm_gather").gigabytes, 8.1);       /* 2 x 4000 + 80 */
    ck_assert_double_eq(row_of(said, "tdm_scatter").gigabytes, 8.1);      /* likewise */
    ck_assert_double_eq(row_of(said, "tdm_scatter_add").gigabytes, 12.1); /* 3 x 4000 + 80 */
    ck_assert_double_eq(row_of(said, "tdm_add").gigabytes, 800.4);
    ck_assert_double_eq(row_of(said, "tdm_sparse_gemm").gigaflops, 200);
}
END_TEST

START_TEST(nothing_waits_and_marks_are_used_again)
{
    clockwork *c = open_clocked();
    tdm_tensor x = tdm_vector(ctx, TDM_F32, 2);
    for (int round = 0; round < 20; round++) {
        for (int i = 0; i < 100; i++)
            assert_ok(tdm_fill(x, i));
        ck_assert_int_eq(c->waits, round);
        assert_ok(tdm_sync(ctx));
    }
    ck_assert_int_lt(c->marks, 300);
    row fills = row_of(close_context(), "tdm_fill");
    ck_assert_double_eq(fills.calls, 2000);
    ck_assert_double_eq(fills.milliseconds, 2);
}
END_TEST

START_TEST(a_device_that_gives_no_time_is_named)
{
    open_clocked()->is_broken = true;
    assert_ok(tdm_fill(tdm_vector(ctx, TDM_F32, 2), 1));
    const char *said = close_context();
    assert_says(said, "  the device gave no time for 2 records\n");
}
END_TEST

START_TEST(the_back_ends_own_clock_gives_every_figure)
{
    float value = 0;
    open_context("profile", "%s", tested_backend);
    tdm_tensor a = tdm_matrix(ctx, TDM_F32, 300, 300), b = tdm_zeros_like(a);
    for (int i = 0; i < 40; i++)
        assert_ok(tdm_gemm(b, 1, a, a, 0));
    assert_ok(tdm_read(&value, sizeof value, tdm_slice(tdm_select(b, 0, 0), 0, 0, 1)));

    const char *said = close_context();
    row products = row_of(said, "tdm_gemm");
    ck_assert(!strstr(said, "no time"));
    ck_assert_double_eq(products.calls, 40);
    ck_assert_double_eq(row_of(said, "tdm_read").calls, 1);
    ck_assert(products.longest > 0 && products.longest < products.milliseconds);

    /* The figures agree with one another, to their last digits. */
    double rate = 40 * 2 * 27e6 / 1e6 / products.milliseconds;
    ck_assert_double_eq_tol(products.gigaflops, rate, 0.06 + rate * 6e-4 / products.milliseconds);
}
END_TEST

void run_profile_tests(void)
{
    run_test(the_back_ends_own_clock_gives_every_figure);
}

void run_profile_rules(void)
{
    run_test(the_table_has_each_function_in_each_region);
    run_test(a_function_of_several_records_is_one_call_with_its_scratch);
    run_test(work_is_counted_as_the_operation_defines_it);
    run_test(nothing_waits_and_marks_are_used_again);
    run_test(a_device_that_gives_no_time_is_named);
}
