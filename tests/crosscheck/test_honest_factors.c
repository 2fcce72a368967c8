/* Right back ends raise no alarm, even where their factors and solutions lie far apart. */
#include "tests/crosscheck/fixture.h"

/* Nearly equal columns leave the two back ends' inverses only a digit or two in common. */
START_TEST(badly_conditioned_inverses_pass)
{
    enum { ORDER = 130, SAMPLES = 300 };
    tdm_dtype type = open_for_row(_i);
    tdm_tensor x = random_matrix(type, ORDER, SAMPLES, -1, 1);
    tdm_tensor shared = random_matrix(type, 1, SAMPLES, -1, 1);
    tdm_tensor a = tdm_matrix(ctx, type, ORDER, ORDER);
    assert_ok(
        tdm_eval(x, "a * c + b", TDM_LIST(x, shared, tdm_scalar(type == TDM_F32 ? 3e-2 : 1e-6))));
    assert_ok(tdm_syrk(a, TDM_LOWER, 1, x, 0));
    assert_ok(tdm_invert_positive_definite(a, a));
    assert_ok(tdm_sync(ctx));

    assert_ok(tdm_fill(a, -1));
    assert_ok(tdm_cholesky(a, a));
    assert_ok(tdm_invert_triangular(a, a, TDM_LOWER));
    assert_fails(tdm_sync(ctx), TDM_ERR_DATA, "not positive definite");
    close_without_mismatches();
}
END_TEST

/* With a sample too few, rounding alone decides on each back end whether the last pivot is
 * positive.
 */
START_TEST(factors_on_the_brink_of_failing_pass)
{
    enum { TRIALS = 40 };
    tdm_dtype type = open_for_row(_i);
    int failures = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        int64_t order = 3 + trial;
        tdm_tensor a = tdm_matrix(ctx, type, order, order);
        assert_ok(tdm_syrk(a, TDM_LOWER, 1, random_matrix(type, order, order - 1, -1, 1), 0));
        assert_ok(tdm_cholesky(a, a));
        failures += tdm_sync(ctx) == TDM_ERR_DATA;
    }
    ck_assert(failures > 0 && failures < TRIALS);
    close_without_mismatches();
}
END_TEST

/* The inverse of a random triangle grows exponentially, and overflows somewhere along the way. */
START_TEST(solves_that_overflow_pass)
{
    enum { ORDER = 100 };
    tdm_dtype type = open_for_row(_i);
    double scale = type == TDM_F32 ? 1e25 : 1e295;
    tdm_tensor x = random_matrix(type, ORDER, 200, -scale, scale);
    assert_ok(tdm_solve_triangular(x, random_matrix(type, ORDER, ORDER, -8, 8), TDM_LOWER, x));

    double lost = 0;
    tdm_tensor count = tdm_vector(ctx, TDM_I64, 1);
    assert_ok(tdm_eval(count, "sum(!(abs(a) < inf))", 1, &x));
    assert_ok(tdm_read_scalar(&lost, count));
    ck_assert(lost > 0 && lost < (double)tdm_count(x));
    close_without_mismatches();
}
END_TEST

void run_honest_factor_tests(void)
{
    run_rows(badly_conditioned_inverses_pass, 2);
    run_rows(factors_on_the_brink_of_failing_pass, 2);
    run_rows(solves_that_overflow_pass, 2);
}
