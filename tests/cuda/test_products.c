/* What is particular to the GPU's narrow and fused products. Data is made on the host, since each
 * formula would cost a compilation. */
#include <inttypes.h>
#include <stdlib.h>

#include "backends/common/element.h"
#include "tests/cuda/suite.h"

static void set_all(tdm_tensor t, double value)
{
    size_t size = tdm_dtype_size(t.type), bytes = tdm_count(t) * size;
    char *data = malloc(bytes);
    store_real(data, t.type, 0, value);
    for (size_t i = size; i < bytes; i++)
        data[i] = data[i - size];
    tdm_status status = tdm_write(t, data, bytes);
    free(data);
    assert_ok(status);
}

static tdm_tensor filled(tdm_dtype type, int64_t rows, int64_t cols, double value)
{
    tdm_tensor t = tdm_matrix(ctx, type, rows, cols);
    set_all(t, value);
    return t;
}

static void assert_all_are(tdm_tensor t, double wanted, const char *what)
{
    int64_t count = tdm_count(t), at = 0;
    void *data = calloc(count, tdm_dtype_size(t.type));
    tdm_status status = tdm_read(data, count * tdm_dtype_size(t.type), t);
    double seen = wanted;
    for (; at < count && (seen == wanted || (isnan(seen) && isnan(wanted))); at++)
        seen = load_real(data, t.type, at);
    free(data);
    assert_ok(status);
    ck_assert_msg(seen == wanted || (isnan(seen) && isnan(wanted)),
                  "%s: element %" PRId64 " of %s %" PRId64 " x %" PRId64 " is %.9g, and not %.9g",
                  what, at - 1, tdm_dtype_name(t.type), t.shape[0], t.shape[1], seen, wanted);
}

static const tdm_dtype types[] = {TDM_F16, TDM_BF16, TDM_F32, TDM_F64};

/* Few results and many terms make cuBLAS share out each sum. Either half of one is far too great
 * for a narrow type to keep the 1 in it. */
START_TEST(partial_sums_of_narrow_factors_stay_in_float)
{
    enum { SIDE = 16, TERMS = 1 << 15 };
    open_context("cuda", "");
    tdm_tensor a = filled(types[_i], SIDE, TERMS, 1), b = filled(a.type, TERMS, SIDE, 16);
    set_all(tdm_slice(b, 0, 0, 1), 17);
    set_all(tdm_slice(b, 0, TERMS / 2, TERMS), -16);

    tdm_tensor out = filled(a.type, SIDE, SIDE, NAN);
    assert_ok(tdm_gemm(out, 1, a, b, 0));
    assert_all_are(out, 1, "gemm");
    assert_ok(tdm_linear(out, a, b, filled(a.type, 1, SIDE, 2), TDM_ACTIVATION_NONE));
    assert_all_are(out, 3, "linear");
}
END_TEST

/* cuBLASLt's own ReLU loses a narrow NaN in the second and third of these. */
START_TEST(a_nan_spreads_through_relu)
{
    static const int64_t shapes[][3] = {
        {128, 512, 784}, {128, 10, 512}, {33, 17, 5}, {16, 16, 8192}};
    open_context("cuda", "");
    for (int i = 0; i < LENGTH_OF(shapes); i++) {
        int64_t m = shapes[i][0], n = shapes[i][1], k = shapes[i][2];
        tdm_tensor in = filled(types[_i], m, k, -1), out = filled(in.type, m, n, 1);
        set_all(tdm_slice(in, 0, 0, 1), NAN);
        assert_ok(tdm_linear(out, in, filled(in.type, k, n, 1), filled(in.type, 1, n, 1),
                             TDM_ACTIVATION_RELU));
        assert_all_are(tdm_slice(out, 0, 0, 1), NAN, "the ReLU of NaN");
        assert_all_are(tdm_slice(out, 0, 1, m), 0, "the ReLU of a negative sum");
    }
}
END_TEST

START_TEST(linear_rounds_to_tf32_only_when_asked)
{
    enum { SIDE = 512 };
    open_context(_i ? "cuda:gemm=tf32" : "cuda", "");
    tdm_tensor out = filled(TDM_F32, SIDE, SIDE, NAN);
    assert_ok(tdm_linear(out, filled(TDM_F32, SIDE, SIDE, 1 + 0x1p-13),
                         filled(TDM_F32, SIDE, SIDE, 1), filled(TDM_F32, 1, SIDE, 3),
                         TDM_ACTIVATION_NONE));
    assert_all_are(out, SIDE * (_i ? 1 : 1 + 0x1p-13) + 3, "linear");
}
END_TEST

/* The bias has another place and alignment each time. */
START_TEST(more_shapes_than_plans_are_kept_for_come_out_right_twice)
{
    enum { SHAPES = 70, ROWS = 8, TERMS = 16, WIDEST = 2 + SHAPES };
    open_context("cuda", "");
    tdm_tensor in = filled(TDM_F32, ROWS, TERMS, 1), biases = filled(TDM_F32, 1, 3L * WIDEST, 0);
    for (int i = 0; i < 2 * (SHAPES + 4); i++) {
        int64_t cols = 2 + i / 2 % SHAPES, start = i / 2 % 4 + i % 2 * 64;
        tdm_tensor bias = tdm_slice(biases, 1, start, start + cols);
        tdm_tensor out = filled(TDM_F32, ROWS, cols, NAN);
        set_all(bias, i);
        assert_ok(tdm_linear(out, in, filled(TDM_F32, TERMS, cols, 2), bias, TDM_ACTIVATION_NONE));
        assert_all_are(out, 2 * TERMS + i, "linear");
    }
}
END_TEST

void run_product_tests(void)
{
    begin_backend_group("products", "cuda");
    run_rows(partial_sums_of_narrow_factors_stay_in_float, 2);
    run_rows(a_nan_spreads_through_relu, LENGTH_OF(types));
    run_rows(linear_rounds_to_tf32_only_when_asked, 2);
    run_test(more_shapes_than_plans_are_kept_for_come_out_right_twice);
    close_context();
}
