/* gemm=split, beside cuBLAS's own products in float and in double. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "tests/cuda/suite.h"

static tdm_context *split, *plain;

/* On the host. */
typedef struct matrix {
    int64_t rows, cols;
    float *values;
    bool by_columns; /* on the GPU */
} matrix;

static struct {
    matrix a, b, out;
    double alpha, beta;
    float *by_splitting, *by_floats;
    double *exact;
} trial;

static float *at(const matrix *x, int64_t row, int64_t col)
{
    return &x->values[x->by_columns ? col * x->rows + row : row * x->cols + col];
}

static int64_t count_of(const matrix *x)
{
    return x->rows * x->cols;
}

static void end_trial(void)
{
    free(trial.a.values);
    free(trial.b.values);
    free(trial.out.values);
    free(trial.by_splitting);
    free(trial.by_floats);
    free(trial.exact);
    tdm_close(split);
    tdm_close(plain);
}

/* ---- Data ---- */

static matrix draw(int64_t rows, int64_t cols, bool is_positive)
{
    static uint64_t seed;
    matrix x = {rows, cols, malloc(rows * cols * sizeof(float)), false};
    tdm_tensor t = tdm_matrix(plain, TDM_F32, rows, cols), rng = tdm_rng(plain, ++seed);
    (is_positive ? tdm_uniform : tdm_normal)(t, rng, 0, 1);
    tdm_read(x.values, count_of(&x) * sizeof(float), t);
    tdm_free(t);
    return x;
}

static void begin_trial(int64_t m, int64_t n, int64_t k, bool is_positive)
{
    end_trial();
    tdm_open(&split, "cuda:gemm=split", "");
    tdm_open(&plain, "cuda", "");
    trial.a = draw(m, k, is_positive);
    trial.b = draw(k, n, is_positive);
    trial.out = draw(m, n, false);
    trial.alpha = 1;
    trial.beta = 0;
    trial.by_splitting = malloc(m * n * sizeof(float));
    trial.by_floats = malloc(m * n * sizeof(float));
    trial.exact = malloc(m * n * sizeof(double));
    assert_ok(tdm_sync(split));
}

/* From 1e-15 to 1e15, in no order. */
static float scale_of_line(int64_t line)
{
    static float scales[31];
    float *scale = &scales[line % LENGTH_OF(scales)];
    if (*scale == 0)
        *scale = powf(10, (float)(line * 7 % LENGTH_OF(scales) - 15));
    return *scale;
}

static void scale_lines(void)
{
    for (int64_t row = 0; row < trial.a.rows; row++)
        for (int64_t term = 0; term < trial.a.cols; term++)
            *at(&trial.a, row, term) *= scale_of_line(row);
    for (int64_t term = 0; term < trial.b.rows; term++)
        for (int64_t col = 0; col < trial.b.cols; col++)
            *at(&trial.b, term, col) *= scale_of_line(col);
}

static void make_log_normal(matrix *x, float deviation)
{
    for (int64_t i = 0; i < count_of(x); i++)
        x->values[i] = expf(deviation * x->values[i]) * (i * i % 7 % 2 ? 1.0F : -1.0F);
}

/* ---- The three products ---- */

static tdm_tensor send(tdm_context *on, tdm_dtype type, const matrix *x)
{
    tdm_tensor t = x->by_columns ? tdm_matrix(on, TDM_F32, x->cols, x->rows)
                                 : tdm_matrix(on, TDM_F32, x->rows, x->cols);
    assert_ok(tdm_write(t, x->values, count_of(x) * sizeof(float)));
    if (type != TDM_F32) {
        tdm_tensor narrow = t;
        t = tdm_zeros(on, type, 2, t.shape);
        assert_ok(tdm_copy(t, narrow));
    }
    return x->by_columns ? tdm_transpose(t) : t;
}

static void multiply(void *results, tdm_context *on, tdm_dtype type)
{
    tdm_tensor out = send(on, type, &trial.out);
    assert_ok(
        tdm_gemm(out, trial.alpha, send(on, type, &trial.a), send(on, type, &trial.b), trial.beta));
    assert_ok(tdm_read(results, tdm_count(out) * tdm_dtype_size(type), out));
}

static void multiply_each_way(void)
{
    multiply(trial.by_splitting, split, TDM_F32);
    multiply(trial.by_floats, plain, TDM_F32);
    multiply(trial.exact, plain, TDM_F64);
}

/* In the Frobenius norm, over the results that are finite in float. */
static double error_of(const float *results)
{
    double errors = 0, squares = 0;
    for (int64_t i = 0; i < count_of(&trial.out); i++) {
        if (isfinite(trial.by_floats[i])) {
            errors += (results[i] - trial.exact[i]) * (results[i] - trial.exact[i]);
            squares += trial.exact[i] * trial.exact[i];
        }
    }
    return sqrt(errors / squares);
}

static void assert_is_accurate(void)
{
    double error = error_of(trial.by_splitting), float_error = error_of(trial.by_floats);
    printf("# the error is %.2g, and in float %.2g\n", error, float_error);
    ck_assert_msg(error <= 4 * float_error, "the error is over four times float's");
    ck_assert_msg(error != float_error, "the product was not split");
}

/* ---- Tests ---- */

enum { NORMAL, POSITIVE, SCALED, LOG_NORMAL, KINDS };

START_TEST(the_error_is_within_four_times_that_of_floats)
{
    enum { SIDE = 2048 };
    begin_trial(SIDE, SIDE, SIDE, _i == POSITIVE);
    if (_i == SCALED)
        scale_lines();
    if (_i == LOG_NORMAL) {
        make_log_normal(&trial.a, 2);
        make_log_normal(&trial.b, 2);
    }
    multiply_each_way();

    /* Or else only the greatest lines would count. */
    for (int64_t i = 0; _i == SCALED && i < count_of(&trial.out); i++) {
        int power = -ilogbf(scale_of_line(i / SIDE) * scale_of_line(i % SIDE));
        trial.by_splitting[i] = ldexpf(trial.by_splitting[i], power);
        trial.by_floats[i] = ldexpf(trial.by_floats[i], power);
        trial.exact[i] = ldexp(trial.exact[i], power);
    }
    assert_is_accurate();
}
END_TEST

/* This is the worst for tensor cores, which round down, and a shape that cuBLAS adds up well. */
START_TEST(a_long_sum_of_one_sign_does_not_drift)
{
    begin_trial(1024, 1024, 16384, true);
    trial.a.by_columns = true;
    multiply_each_way();
    assert_is_accurate();
}
END_TEST

/* The fourth has more than one band of tiles, and the least terms. */
static const struct {
    int64_t m, n, k;
    bool a_by_columns, b_by_columns;
} layouts[] = {
    {1100, 5001, 4099, false, false},
    {1030, 1101, 1027, true, false},
    {1101, 1028, 1099, false, true},
    {2181, 2049, 257, true, true},
};

START_TEST(any_shape_and_layout_takes_alpha_and_beta)
{
    begin_trial(layouts[_i].m, layouts[_i].n, layouts[_i].k, false);
    trial.a.by_columns = layouts[_i].a_by_columns;
    trial.b.by_columns = layouts[_i].b_by_columns;
    trial.alpha = -0.75;
    trial.beta = 3;
    multiply_each_way();
    assert_is_accurate();

    tdm_memory_stats memory = {.size = sizeof memory};
    assert_ok(tdm_measure_memory(&memory, split));
    ck_assert_uint_le(memory.peak - memory.used, (64 << 20) + memory.used);
}
END_TEST

enum { ROWS = 1030, COLS = 1101, TERMS = 1027 };

START_TEST(infinities_and_nan_are_where_floats_have_them)
{
    begin_trial(ROWS, COLS, TERMS, false);
    trial.a.by_columns = trial.b.by_columns = _i;
    *at(&trial.a, 5, 900) = INFINITY;
    *at(&trial.b, 900, 3) = 0;
    *at(&trial.a, ROWS - 1, TERMS - 1) = NAN;
    *at(&trial.b, 0, COLS - 1) = -INFINITY;
    *at(&trial.a, 300, 7) = *at(&trial.b, 7, 400) = 1e30F;
    *at(&trial.out, 700, 700) = NAN;
    multiply_each_way();

    int64_t i = 0;
    while (i < count_of(&trial.out) &&
           (isfinite(trial.by_floats[i]) ? isfinite(trial.by_splitting[i])
            : isnan(trial.by_floats[i])  ? isnan(trial.by_splitting[i])
                                         : trial.by_splitting[i] == trial.by_floats[i]))
        i++;
    ck_assert_msg(i == count_of(&trial.out),
                  "result [%" PRId64 ", %" PRId64 "] is %g, and in float %g", i / COLS, i % COLS,
                  trial.by_splitting[i], trial.by_floats[i]);

    /* The rest must be right too, and would not count beside these. */
    for (i = 0; i < count_of(&trial.out); i++)
        trial.by_floats[i] = fabs(trial.exact[i]) < 1e3 ? trial.by_floats[i] : NAN;
    assert_is_accurate();
}
END_TEST

/* Each line has one great term, which meets only zeros. No half could hold the others. */
START_TEST(faint_terms_count_where_they_are_all_there_is)
{
    begin_trial(ROWS, COLS, TERMS, false);
    for (int64_t row = 0; row < ROWS; row++)
        *at(&trial.a, row, 1) = _i ? 0 : 1e12F;
    for (int64_t col = 0; col < COLS; col++)
        *at(&trial.b, 1, col) = _i ? 1e12F : 0;
    multiply_each_way();
    ck_assert_double_le(error_of(trial.by_splitting), 4 * error_of(trial.by_floats));
}
END_TEST

START_TEST(terms_that_underflow_still_add_up)
{
    begin_trial(ROWS, COLS, TERMS, true);
    for (int64_t i = 0; i < count_of(&trial.a); i++)
        trial.a.values[i] = 5e-23F;
    for (int64_t i = 0; i < count_of(&trial.b); i++)
        trial.b.values[i] = 5e-23F;
    multiply_each_way();
    ck_assert_double_le(error_of(trial.by_splitting), 4 * error_of(trial.by_floats));
}
END_TEST

START_TEST(a_batch_is_split_matrix_by_matrix)
{
    begin_trial(2L * ROWS, COLS, TERMS, false);
    multiply_each_way();
    tdm_tensor out = send(split, TDM_F32, &trial.out);
    assert_ok(tdm_gemm(tdm_groups(out, 0, ROWS), 1,
                       tdm_groups(send(split, TDM_F32, &trial.a), 0, ROWS),
                       send(split, TDM_F32, &trial.b), 0));
    assert_ok(tdm_read(trial.by_splitting, tdm_count(out) * sizeof(float), out));
    assert_is_accurate();
}
END_TEST

START_TEST(linear_adds_its_bias_and_keeps_nan)
{
    begin_trial(ROWS, COLS, TERMS, false);
    *at(&trial.a, 70, 0) = NAN;
    multiply_each_way();

    tdm_tensor out = send(split, TDM_F32, &trial.out);
    assert_ok(tdm_linear(out, send(split, TDM_F32, &trial.a), send(split, TDM_F32, &trial.b),
                         tdm_select(send(split, TDM_F32, &trial.out), 0, 0), TDM_ACTIVATION_RELU));
    assert_ok(tdm_read(trial.by_floats, tdm_count(out) * sizeof(float), out));

    int64_t wrong = 0;
    for (int64_t i = 0; i < count_of(&trial.out); i++) {
        float sum = trial.by_splitting[i] + trial.out.values[i % COLS];
        wrong += isnan(sum) ? !isnan(trial.by_floats[i]) : trial.by_floats[i] != fmaxf(sum, 0);
    }
    ck_assert_int_eq(wrong, 0);
}
END_TEST

void run_split_tests(void)
{
    begin_backend_group("split", "cuda");
    run_rows(the_error_is_within_four_times_that_of_floats, KINDS);
    run_test(a_long_sum_of_one_sign_does_not_drift);
    run_rows(any_shape_and_layout_takes_alpha_and_beta, LENGTH_OF(layouts));
    run_rows(infinities_and_nan_are_where_floats_have_them, 2);
    run_rows(faint_terms_count_where_they_are_all_there_is, 2);
    run_test(terms_that_underflow_still_add_up);
    run_test(a_batch_is_split_matrix_by_matrix);
    run_test(linear_adds_its_bias_and_keeps_nan);
    end_trial();
}
