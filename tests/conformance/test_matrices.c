/* Factors too large for the reference, judged by their equations; and lists of views. */
#include <math.h>

#include "tests/conformance/suite.h"

static double value_of(const char *reduction, tdm_tensor a, tdm_tensor b)
{
    double value = NAN;
    tdm_tensor result = tdm_vector(tested, TDM_F64, 1);
    assert_ok(tdm_eval(result, reduction, TDM_LIST(a, b)));
    assert_ok(tdm_read_scalar(&value, result));
    return value;
}

static tdm_tensor product_of(tdm_tensor a, tdm_tensor b)
{
    tdm_tensor out = tdm_matrix(tested, a.type, a.shape[0], b.shape[1]);
    assert_ok(tdm_gemm(out, 1, a, b, 0));
    return out;
}

/* The values are near 1, and the condition numbers below 35. */
static void assert_near(tdm_tensor seen, tdm_tensor expected)
{
    double epsilon = epsilon_of(seen.type);
    ck_assert_double_le(value_of("max(abs(a - b))", seen, expected),
                        8 * sqrt((double)seen.shape[0]) * epsilon);
}

static tdm_tensor normal_matrix(tdm_dtype type, int64_t rows, int64_t cols, double deviation)
{
    tdm_tensor x = tdm_matrix(tested, type, rows, cols);
    assert_ok(tdm_normal(x, tdm_rng(tested, (uint64_t)cols), 0, deviation));
    return x;
}

static const int64_t orders[] = {97, 333, 700};

START_TEST(large_factors_satisfy_their_equations)
{
    tdm_dtype type = _i % 2 ? TDM_F64 : TDM_F32;
    int64_t order = orders[_i / 2];
    tdm_tensor samples = normal_matrix(type, order, 2 * order, 1 / sqrt(2 * (double)order));
    tdm_tensor a = tdm_matrix(tested, type, order, order);
    assert_ok(tdm_syrk(a, TDM_LOWER, 1, samples, 0));
    assert_ok(tdm_symmetrize(a, a, TDM_LOWER));
    assert_near(a, product_of(samples, tdm_transpose(samples)));

    tdm_tensor identity = tdm_zeros_like(a);
    tdm_tensor factor = tdm_zeros_like(a);
    tdm_tensor inverse = tdm_zeros_like(a);
    assert_ok(tdm_fill(tdm_diagonal(identity), 1));
    assert_ok(tdm_cholesky(factor, a));
    assert_near(product_of(factor, tdm_transpose(factor)), a);
    assert_ok(tdm_inverse_cholesky(inverse, a));
    assert_near(product_of(factor, inverse), identity);
    assert_ok(tdm_invert_positive_definite(inverse, a));
    assert_near(product_of(a, inverse), identity);
    ck_assert_double_eq(value_of("sum(a != b)", inverse, tdm_transpose(inverse)), 0);

    for (int64_t sides = 1; sides < 200; sides += 130) {
        tdm_tensor b = normal_matrix(type, order, sides, 0.3);
        tdm_tensor x = tdm_clone(b);
        assert_ok(tdm_solve_triangular(x, tdm_transpose(factor), TDM_UPPER, x));
        assert_near(product_of(tdm_transpose(factor), x), b);
    }
}
END_TEST

START_TEST(a_late_pivot_fails_the_whole_factor_and_the_context_goes_on)
{
    enum { ORDER = 300 };
    const double spoilers[] = {-1, 0, NAN};
    tdm_tensor a = tdm_matrix(tested, TDM_F32, ORDER, ORDER);
    tdm_tensor factor = tdm_zeros_like(a);
    assert_ok(tdm_fill(tdm_diagonal(a), 4));
    assert_ok(tdm_fill(tdm_select(tdm_diagonal(a), 0, ORDER - 2), spoilers[_i]));
    assert_ok(tdm_cholesky(factor, a));
    assert_fails(tdm_sync(tested), TDM_ERR_DATA, "not positive definite");
    ck_assert_double_eq(value_of("sum(a != b)", factor, factor), ORDER * (ORDER + 1) / 2.0);

    assert_ok(tdm_fill(tdm_diagonal(a), 4));
    assert_ok(tdm_cholesky(factor, a));
    ck_assert_double_eq_tol(value_of("sum(a)", factor, factor), 2 * ORDER, 1e-3);
}
END_TEST

/* Evenly spaced, but for the last; one factor repeats, and the other runs backwards. */
START_TEST(a_list_may_hold_views_of_the_same_tensors)
{
    tdm_tensor out = tensor_from(tested, "9 9 9 9 9; 9 9 9 9 9");
    tdm_tensor left = tensor_from(tested, "1 0; 1 1");
    tdm_tensor right = tensor_from(tested, "1 2 3 4; 10 20 30 40");
    tdm_tensor outputs[4];
    tdm_tensor a[4];
    tdm_tensor b[4];
    for (int i = 0; i < 4; i++) {
        outputs[i] = tdm_slice(out, 1, i + i / 3, i + i / 3 + 1);
        a[i] = left;
        b[i] = tdm_slice(right, 1, 3 - i, 4 - i);
    }
    assert_ok(tdm_gemm_list(4, outputs, 1, a, b, 0));
    assert_holds(out, "4 3 2 9 1  44 33 22 9 11");
    assert_ok(tdm_gemm_list(0, NULL, 1, NULL, NULL, 0));
}
END_TEST

START_TEST(a_product_in_a_list_reads_what_an_earlier_one_overwrites)
{
    tdm_tensor x = tensor_from(tested, "2;");
    tdm_tensor y = tensor_from(tested, "3;");
    tdm_tensor outputs[] = {x, y};
    assert_ok(tdm_gemm_list(2, outputs, 1, (tdm_tensor[]){y, x}, (tdm_tensor[]){y, x}, 0));
    assert_holds(x, "9");
    assert_holds(y, "4");
}
END_TEST

START_TEST(equal_blocks_may_be_views_of_one_tensor)
{
    tdm_tensor stack = tensor_from(tested, "3x1x2: 1 2 3 4 5 6");
    tdm_tensor blocks[] = {tdm_select(stack, 0, 0), tdm_select(stack, 0, 1),
                           tdm_select(stack, 0, 2)};
    tdm_tensor out = tdm_matrix(tested, TDM_F32, 2, 6);
    assert_ok(
        tdm_gemm_block_diagonal(out, 1, tensor_from(tested, "1 10 100; 0 1 0"), 3, blocks, 0));
    assert_holds(out, "1 2 30 40 500 600  0 0 3 4 0 0");
}
END_TEST

void run_matrix_tests(bool large)
{
    if (large)
        run_rows(large_factors_satisfy_their_equations, 2 * LENGTH_OF(orders));
    run_rows(a_late_pivot_fails_the_whole_factor_and_the_context_goes_on, 3);
    run_test(a_list_may_hold_views_of_the_same_tensors);
    run_test(a_product_in_a_list_reads_what_an_earlier_one_overwrites);
    run_test(equal_blocks_may_be_views_of_one_tensor);
}
