/* What random values promise beyond agreeing with the reference. Seeds are fixed, and each
 * statistic is allowed five of its standard deviations. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "backends/common/random.h"
#include "tests/conformance/suite.h"

enum { SAMPLES = 100000, DEVIATIONS = 5 };

static const tdm_dtype real_types[] = {TDM_F32, TDM_F64};

/* The known answers of Random123, which the authors of Philox wrote. No tensor is long enough to
 * reach these blocks through a back end. */
START_TEST(philox_gives_the_published_answers)
{
    const random_block ones = {{0x408F276D, 0x41C83B0E, 0xA20BC7C6, 0x6D5451FD}};
    const random_block pi = {{0xD16CFE09, 0x94FDCCEB, 0x5001E420, 0x24126EA1}};

    random_block seen = philox(UINT64_MAX, UINT64_MAX, UINT64_MAX);
    ck_assert(memcmp(&seen, &ones, sizeof seen) == 0);
    seen = philox(0x299F31D0A4093822, 0x0370734413198A2E, 0x85A308D3243F6A88);
    ck_assert(memcmp(&seen, &pi, sizeof seen) == 0);
}
END_TEST

START_TEST(a_generator_holds_its_seed_and_counts_draws_of_any_size)
{
    tdm_tensor rng = tdm_rng(tested, 42);
    assert_holds(rng, "42 0");
    assert_ok(tdm_uniform(tdm_vector(tested, TDM_F32, 1000), rng, 0, 1));
    assert_ok(tdm_normal(tdm_vector(tested, TDM_F64, 1), rng, 0, 1));
    assert_ok(tdm_permutation(tdm_vector(tested, TDM_I32, 7), rng));
    assert_holds(rng, "42 3");
}
END_TEST

START_TEST(a_value_does_not_depend_on_the_shape)
{
    tdm_tensor matrix = tdm_matrix(tested, real_types[_i], 7, 9);
    tdm_tensor vector = tdm_vector(tested, real_types[_i], 1001);
    assert_ok(tdm_normal(tdm_transpose(matrix), tdm_rng(tested, 1), 0, 1));
    assert_ok(tdm_normal(vector, tdm_rng(tested, 1), 0, 1));

    double *few = read_doubles(tdm_transpose(matrix));
    double *many = read_doubles(vector);
    int differences = 0;
    for (int64_t i = 0; i < tdm_count(matrix); i++)
        differences += few[i] != many[i];
    free(few);
    free(many);
    ck_assert_int_eq(differences, 0);
}
END_TEST

/* The range holds two values, and a quarter of all draws round up to its end. */
START_TEST(a_uniform_stays_below_high)
{
    double low = real_types[_i] == TDM_F32 ? 0x1p23 : 0x1p52;
    tdm_tensor out = tdm_vector(tested, real_types[_i], 1000);
    assert_ok(tdm_uniform(out, tdm_rng(tested, 2), low, low + 2));

    double *x = read_doubles(out);
    int at_low = 0;
    int above_it = 0;
    for (int64_t i = 0; i < tdm_count(out); i++) {
        at_low += x[i] == low;
        above_it += x[i] == low + 1;
    }
    free(x);
    ck_assert(at_low > 0 && above_it > 0);
    ck_assert_int_eq(at_low + above_it, tdm_count(out));
}
END_TEST

/* `moments` are the true means of x^0 to x^8. Frees the tensor. */
static void assert_moments(tdm_tensor sample, const double *moments)
{
    double *x = read_doubles(sample);
    double sums[5] = {0};
    double neighbours = 0;
    for (int i = 0; i < SAMPLES; i++) {
        double product = 1;
        for (int power = 1; power <= 4; power++)
            sums[power] += product *= x[i];
        neighbours += x[i] * x[(i + 1) % SAMPLES];
    }
    free(x);
    assert_ok(tdm_free(sample));

    for (ptrdiff_t power = 1; power <= 4; power++) {
        double deviation = sqrt((moments[2 * power] - pow(moments[power], 2)) / SAMPLES);
        ck_assert_double_eq_tol(sums[power] / SAMPLES, moments[power], DEVIATIONS * deviation);
    }
    ck_assert_double_eq_tol(neighbours / SAMPLES, 0, DEVIATIONS * moments[2] / sqrt(SAMPLES));
}

START_TEST(uniforms_have_the_moments_of_a_uniform)
{
    tdm_tensor out = tdm_vector(tested, real_types[_i], SAMPLES);
    assert_ok(tdm_uniform(out, tdm_rng(tested, 3), -1, 1));
    assert_moments(out, (const double[]){1, 0, 1.0 / 3, 0, 1.0 / 5, 0, 1.0 / 7, 0, 1.0 / 9});
}
END_TEST

START_TEST(normals_have_the_moments_of_a_normal)
{
    tdm_tensor out = tdm_vector(tested, real_types[_i], SAMPLES);
    assert_ok(tdm_normal(out, tdm_rng(tested, 4), 0, 1));
    assert_moments(out, (const double[]){1, 0, 1, 0, 3, 0, 15, 0, 105});
}
END_TEST

/* On both sides of the lengths at which the network grows. */
static const int lengths[] = {1, 2, 254, 255, 256, 257, 1023, 1024, 60000};

START_TEST(a_permutation_holds_each_value_once)
{
    int length = lengths[_i];
    tdm_tensor out = tdm_vector(tested, TDM_I64, length);
    assert_ok(tdm_permutation(out, tdm_rng(tested, 5)));

    double *x = read_doubles(out);
    bool *met = checked(calloc(length, sizeof *met));
    int distinct = 0;
    for (int i = 0; i < length; i++) {
        if (x[i] >= 0 && x[i] < length && !met[(int)x[i]]) {
            met[(int)x[i]] = true;
            distinct++;
        }
    }
    free(met);
    free(x);
    ck_assert_int_eq(distinct, length);
}
END_TEST

START_TEST(every_order_of_four_is_as_likely)
{
    enum { LENGTH = 4, ORDERS = 24, DRAWS = 50 * ORDERS };
    tdm_tensor rng = tdm_rng(tested, 6);
    tdm_tensor all = tdm_vector(tested, TDM_I32, (int64_t)DRAWS * LENGTH);
    for (int64_t i = 0; i < DRAWS; i++)
        if (tdm_permutation(tdm_slice(all, 0, i * LENGTH, (i + 1) * LENGTH), rng) != TDM_OK)
            ck_abort_msg("%s", tdm_last_error());

    /* An order's number is its Lehmer code: how many later values are smaller, at each place. */
    double *x = read_doubles(all);
    int counts[ORDERS] = {0};
    for (const double *order = x; order < x + tdm_count(all); order += LENGTH) {
        int code = 0;
        for (int i = 0; i < LENGTH; i++) {
            code *= LENGTH - i;
            for (int j = i + 1; j < LENGTH; j++)
                code += order[j] < order[i];
        }
        counts[code]++;
    }
    free(x);

    double expected = (double)DRAWS / ORDERS;
    double chi_square = 0;
    for (int i = 0; i < ORDERS; i++)
        chi_square += pow(counts[i] - expected, 2) / expected;
    ck_assert_double_lt(chi_square, ORDERS - 1 + DEVIATIONS * sqrt(2 * (ORDERS - 1)));
}
END_TEST

void run_random_tests(void)
{
    run_test(philox_gives_the_published_answers);
    run_test(a_generator_holds_its_seed_and_counts_draws_of_any_size);
    run_rows(a_value_does_not_depend_on_the_shape, LENGTH_OF(real_types));
    run_rows(a_uniform_stays_below_high, LENGTH_OF(real_types));
    run_rows(uniforms_have_the_moments_of_a_uniform, LENGTH_OF(real_types));
    run_rows(normals_have_the_moments_of_a_normal, LENGTH_OF(real_types));
    run_rows(a_permutation_holds_each_value_once, LENGTH_OF(lengths));
    run_test(every_order_of_four_is_as_likely);
}
