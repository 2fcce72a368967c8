/* What is particular to the GPU's convolutions and windows. */
#include "tests/cuda/suite.h"

static tdm_tensor filled(double value, int64_t batch, int64_t channels, int64_t rows, int64_t cols)
{
    tdm_tensor t = tdm_zeros(ctx, TDM_F32, 4, (int64_t[]){batch, channels, rows, cols});
    assert_ok(tdm_fill(t, value));
    return t;
}

static void assert_all_are(tdm_tensor t, double wanted)
{
    double wrong = -1;
    tdm_tensor count = tdm_vector(ctx, TDM_F64, 1);
    assert_ok(tdm_eval(count, "sum(a != b)", TDM_LIST(t, tdm_scalar(wanted))));
    assert_ok(tdm_read_scalar(&wrong, count));
    ck_assert_double_eq(wrong, 0);
}

static const struct {
    const char *backend;
    double kept; /* of 1 + 2^-13 */
} precisions[] = {
    {"cuda", 1 + 0x1p-13},
    {"cuda:convolution=cublas", 1 + 0x1p-13},
    {"cuda:gemm=tf32", 1},
    {"cuda:gemm=tf32,convolution=cublas", 1},
};

/* Every partial sum is exact. The sizes are those at which any GPU with TF32 would use it. */
START_TEST(factors_are_rounded_to_tf32_only_when_asked)
{
    open_context(precisions[_i].backend, "");
    tdm_tensor in = filled(1 + 0x1p-13, 32, 64, 34, 34), out = filled(0, 32, 64, 32, 32);
    assert_ok(tdm_convolve(out, 1, in, filled(1, 64, 64, 3, 3), 0, NULL));
    assert_all_are(out, 64 * 9 * precisions[_i].kept);

    out = filled(0, 1, 1, 512, 512);
    assert_ok(tdm_gemm(out, 1, filled(1 + 0x1p-13, 1, 1, 512, 512), filled(1, 1, 1, 512, 512), 0));
    assert_all_are(out, 512 * precisions[_i].kept);
}
END_TEST

START_TEST(more_shapes_than_plans_are_kept_for_come_out_right_twice)
{
    enum { SHAPES = 300 };
    open_context("cuda", "");
    tdm_tensor kernels = filled(1, 2, 2, 1, 3);
    for (int i = 0; i < SHAPES + 8; i++) {
        int64_t width = 1 + i % SHAPES;
        tdm_tensor out = filled(0, 1, 2, 1, width);
        assert_ok(tdm_convolve(out, 1, filled(i, 1, 2, 1, width + 2), kernels, 0, NULL));
        assert_all_are(out, 6 * i);
    }
}
END_TEST

static void assert_row_is(tdm_tensor t, float first, float second)
{
    float row[2];
    assert_ok(tdm_read(row, sizeof row, t));
    ck_assert_float_eq(row[0], first);
    ck_assert_float_eq(row[1], second);
}

START_TEST(windows_reach_elements_that_lie_far_apart)
{
    const int64_t gap = (1LL << 31) + 5;
    open_context("cuda", "");
    tdm_tensor far = tdm_strided(tdm_vector(ctx, TDM_F32, gap + 1), 0, 4, (int64_t[]){1, 1, 1, 2},
                                 (int64_t[]){0, 0, 0, gap});
    tdm_tensor one = filled(0, 1, 1, 1, 1), pair = filled(0, 1, 1, 1, 2);
    tdm_tensor patches = tdm_reshape(pair, 6, (int64_t[]){1, 1, 1, 2, 1, 1});
    assert_ok(tdm_write(far, (float[]){3, 5}, 2 * sizeof(float)));

    assert_ok(tdm_average_pool(one, far, NULL));
    assert_all_are(one, 4);
    assert_ok(tdm_max_pool(one, far, NULL));
    assert_all_are(one, 5);
    assert_ok(tdm_unfold(patches, far, NULL));
    assert_row_is(pair, 3, 5);
    assert_ok(tdm_fold(far, 1, patches, 1, NULL));
    assert_row_is(far, 6, 10);
    assert_ok(tdm_max_pool_gradient(far, pair, one, 1, NULL));
    assert_row_is(far, 6, 15);
}
END_TEST

void run_window_tests(void)
{
    begin_backend_group("windows", "cuda");
    run_rows(factors_are_rounded_to_tf32_only_when_asked, LENGTH_OF(precisions));
    run_test(more_shapes_than_plans_are_kept_for_come_out_right_twice);
    run_test(windows_reach_elements_that_lie_far_apart);
    close_context();
}
