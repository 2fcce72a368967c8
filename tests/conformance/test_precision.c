/* Float means float, and long sums do not drift. Equal terms are the hard case for a sum, since
 * their roundings all lean one way. */
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "tests/conformance/suite.h"

enum { MILLION = 1 << 20 };

static tdm_tensor filled(tdm_dtype type, int64_t rows, int64_t cols, double value)
{
    tdm_tensor t = tdm_matrix(tested, type, rows, cols);
    assert_ok(tdm_fill(t, value));
    return t;
}

/* Asserts that every element is within a share of `expected`, and frees the tensor. */
static void assert_all_near(tdm_tensor t, double expected, double share)
{
    double *seen = read_doubles(t);
    int64_t i = 0;
    while (i + 1 < tdm_count(t) && fabs(seen[i] - expected) <= share * fabs(expected))
        i++;
    double value = seen[i];
    free(seen);
    assert_ok(tdm_free(t));
    ck_assert_msg(fabs(value - expected) <= share * fabs(expected),
                  "element %lld is %.17g, not %.17g within a share of %g", (long long)i, value,
                  expected, share);
}

/* A tree over `terms` rounds once on each level. */
static double pairwise_error(tdm_dtype type, double terms)
{
    return log2(terms) * epsilon_of(type);
}

static double tenth(tdm_dtype type)
{
    return type == TDM_F32 ? 0.1F : 0.1;
}

START_TEST(a_float_sum_counts_past_2_to_the_24)
{
    const int64_t length = (1 << 24) + (1 << 18);
    tdm_tensor sum = tdm_vector(tested, TDM_F32, 1);
    assert_ok(tdm_sum(sum, tdm_broadcast(tensor_from(tested, "1"), 1, &length)));
    assert_all_near(sum, (double)length, 0);
}
END_TEST

static const struct {
    tdm_dtype type;
    int64_t rows, cols, out_rows, out_cols;
} long_sums[] = {
    {TDM_F32, 1, MILLION, 1, 1},     {TDM_F32, 16, MILLION / 16, 16, 1},
    {TDM_F32, MILLION / 2, 2, 1, 2}, {TDM_F32, MILLION / 64, 64, 1, 64},
    {TDM_F32, 2048, 512, 1, 512},    {TDM_F64, 1, MILLION, 1, 1},
    {TDM_F64, MILLION / 2, 2, 1, 2}, {TDM_F64, MILLION / 64, 64, 1, 64},
};

START_TEST(a_long_sum_does_not_drift)
{
    tdm_dtype type = long_sums[_i].type;
    tdm_tensor in = filled(type, long_sums[_i].rows, long_sums[_i].cols, 0.1);
    tdm_tensor out = tdm_matrix(tested, type, long_sums[_i].out_rows, long_sums[_i].out_cols);
    double terms = (double)tdm_count(in) / (double)tdm_count(out);

    assert_ok(tdm_sum(out, in));
    assert_ok(tdm_free(in));
    assert_all_near(out, terms * tenth(type), pairwise_error(type, terms));
}
END_TEST

static const struct {
    tdm_dtype type;
    int64_t rows, cols;
} long_scatters[] = {{TDM_F32, 300000, 1},
                     {TDM_F32, 8192, 40},
                     {TDM_F64, 100000, 3},
                     {TDM_F32, 5000, 131},
                     {TDM_F64, 5000, 67}};

START_TEST(a_scatter_to_one_row_does_not_drift)
{
    tdm_dtype type = long_scatters[_i].type;
    int64_t rows = long_scatters[_i].rows;
    tdm_tensor in = filled(type, rows, long_scatters[_i].cols, 0.1);
    tdm_tensor out = tdm_matrix(tested, type, 1, long_scatters[_i].cols);
    tdm_tensor zeros = tdm_vector(tested, TDM_I32, rows);

    assert_ok(tdm_scatter_add(out, 1, in, 0, zeros));
    assert_ok(tdm_free(in));
    assert_ok(tdm_free(zeros));
    assert_all_near(out, (double)rows * tenth(type), pairwise_error(type, (double)rows));
}
END_TEST

/* Along a row, then along columns. */
START_TEST(the_sum_of_a_long_softmax_does_not_drift)
{
    const int64_t length = MILLION / 4;
    int axis = 1 - _i;
    tdm_tensor x = axis == 1 ? filled(TDM_F32, 1, length, -2) : filled(TDM_F32, length, 2, -2);
    assert_ok(tdm_fill(tdm_slice(x, axis, 0, 1), 0));
    assert_ok(tdm_softmax(x, x, axis));

    tdm_tensor first = tdm_matrix(tested, TDM_F32, 1, axis == 1 ? 1 : 2);
    assert_ok(tdm_copy(first, tdm_slice(x, axis, 0, 1)));
    assert_ok(tdm_free(x));
    assert_all_near(first, 1 / (1 + (double)(length - 1) * exp(-2)),
                    pairwise_error(TDM_F32, (double)length) + 4 * FLT_EPSILON);
}
END_TEST

/* Large and aligned enough for tensor cores, whose 11 digits would lose the last bit of each
 * factor. One product in each sum is not zero, so no order of summation rounds at all. */
START_TEST(a_float_product_uses_every_digit)
{
    const int64_t size = 128;
    const double full = 1 + FLT_EPSILON;
    tdm_tensor dense = filled(TDM_F32, size, size, full);
    tdm_tensor identity = tdm_matrix(tested, TDM_F32, size, size);
    tdm_tensor out = tdm_matrix(tested, TDM_F32, size, size);

    assert_ok(tdm_fill(tdm_diagonal(identity), 1));
    assert_ok(_i ? tdm_gemm(out, 1, dense, identity, 0) : tdm_gemm(out, 1, identity, dense, 0));
    assert_all_near(out, full, 0);
}
END_TEST

void run_precision_tests(void)
{
    run_test(a_float_sum_counts_past_2_to_the_24);
    run_rows(a_long_sum_does_not_drift, LENGTH_OF(long_sums));
    run_rows(a_scatter_to_one_row_does_not_drift, LENGTH_OF(long_scatters));
    run_rows(the_sum_of_a_long_softmax_does_not_drift, 2);
    run_rows(a_float_product_uses_every_digit, 2);
}
