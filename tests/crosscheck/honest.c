/* Right back ends raise no alarm, even where their results lie far apart. */
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "tests/crosscheck/fixture.h"

enum { LENGTH = 2000 };

/* Row _i of a table runs in float if _i is even, and in double if it is odd. */
static tdm_dtype open_for_row(int i)
{
    open_context("crosscheck:against=reference", "%s", tested_backend);
    return i % 2 ? TDM_F64 : TDM_F32;
}

/* `a` is random in a range. `b` is the first formula, which the second then cancels against. */
static const struct {
    const char *b;
    const char *formula;
    double low;
    double high;
    tdm_dtype out_type; /* 0 for that of `a` */
} formulas[] = {
    {"sigmoid(a)", "sigmoid(a) - b", -10, 10, 0},
    {"tanh(a)", "1 / (tanh(a) - b)", -3, 3, 0},
    {"tanh(a)", "sqrt(tanh(a) - b) + log(b - tanh(a))", -3, 3, 0},
    {"tanh(a)", "pow(tanh(a) - b, exp(a))", -3, 3, 0},
    {"tanh(a)", "(tanh(a) - b) * 0", -3, 3, 0},
    {"exp(a)", "exp(a) < b ? a : 1e6", -3, 3, 0},
    {"exp(a)", "(exp(a) == b) + 2 * !(exp(a) - b)", -3, 3, TDM_U8},
    {"exp(a)", "floor(exp(a) / b) + ceil(exp(a) - b)", -3, 3, 0},
    {"exp(a)", "exp(a) % b", -3, 3, 0},
    {"exp(a)", "exp(a) / b", -3, 3, TDM_I32},
    {"exp(a)", "sqrt(exp(a) - b) + 5", -3, 3, TDM_I32},
    {"exp(a)", "exp(a) / b * (1 + 1 / 2048)", -3, 3, TDM_F16},
    {"exp(a)", "exp(a) / b * (1 + 1 / 256)", -3, 3, TDM_BF16},
    {"exp(a)", "exp(a) / b * 65520", -3, 3, TDM_F16},
    {"exp(a)", "exp(a) / b * 3.4028235e38", -3, 3, TDM_F32},
    {"exp(a)", "exp(a) / b * 1.7976931348623157e308", -3, 3, 0},
    {"a", "exp(a) + b * 0", 30, 44, TDM_I64},
    {"a", "sin(exp(a)) * cos(exp(b))", 0, 40, 0},
    {"a * 7.2", "exp(a) * 1e30 + exp(b) * 1e300", -110, -80, 0},
    {"a * 7.2", "sigmoid(a) + sigmoid(b)", -110, -80, 0},
    {"exp(a)", "sum(exp(a) - b)", -3, 3, 0},
    {"exp(a)", "1 / max(exp(a) - b)", -3, 3, 0},
    {"a * a * a", "sum(a - b)", -1e4, 1e4, 0},
    {"a * 0 + 0.1", "sum(b + a * 0)", 0, 1, 0},
    {"a * 1e38", "sum(a * 0 + b)", -3, 3, 0},
    {"a * 1e-42", "sum(a * b)", -3, 3, 0},
    {"a * 1e4", "logsumexp(a + b)", -3, 3, 0},
    {"a / 1000", "logsumexp(a * 0 + b - log(100))", -1, 1, 0},
    {"a", "exp(logsumexp(a * b))", -9, 9, 0},
    {"a * 1e37", "norm(a + b)", -3, 3, 0},
    {"a * 1e-44", "norm(a * b)", -3, 3, 0},
    {"exp(a)", "1 / norm(exp(a) - b)", -3, 3, 0},
};

START_TEST(hard_formulas_pass)
{
    tdm_dtype type = open_for_row(_i);
    int row = _i / 2;
    tdm_tensor in[] = {
        random_matrix(type, LENGTH / 100, 100, formulas[row].low, formulas[row].high),
        tdm_matrix(ctx, type, LENGTH / 100, 100)};
    assert_ok(tdm_eval(in[1], formulas[row].b, 1, in));

    bool reduces = strstr(formulas[row].formula, "sum") || strstr(formulas[row].formula, "max(") ||
                   strstr(formulas[row].formula, "norm");
    tdm_dtype out_type = formulas[row].out_type ? formulas[row].out_type : type;
    tdm_tensor out = tdm_matrix(ctx, out_type, LENGTH / 100, reduces ? 1 : 100);
    assert_ok(tdm_eval(out, formulas[row].formula, 2, in));
    close_without_mismatches();
}
END_TEST

#define ANY_OF(array) ((array)[(int)random_between(0, LENGTH_OF(array))])

static void write_random_formula(FILE *text, int depth)
{
    static const char *const leaves[] = {"a", "b", "exp(a)", "tanh(b)", "1", "0.5"};
    static const char *const shapes[] = {
        "(_ + _)",  "(_ - _)",  "(_ * _)",    "(_ / _)",   "(_ % _)",       "(_ < _)",
        "(_ >= _)", "(_ == _)", "(_ != _)",   "(_ && _)",  "(_ || _)",      "(_ ? _ : _)",
        "(-_)",     "(!_)",     "abs(_)",     "floor(_)",  "ceil(_)",       "sqrt(_)",
        "exp(_)",   "expm1(_)", "log(_)",     "log1p(_)",  "sin(_)",        "cos(_)",
        "tanh(_)",  "erf(_)",   "sigmoid(_)", "pow(_, _)", "maximum(_, _)", "minimum(_, _)",
    };
    for (const char *c = depth == 0 ? ANY_OF(leaves) : ANY_OF(shapes); *c; c++) {
        if (*c == '_')
            write_random_formula(text, depth - 1);
        else
            fputc(*c, text);
    }
}

static tdm_tensor awkward_values(tdm_dtype type, int64_t rows, int64_t cols)
{
    static const double edges[] = {0,     -0.0,   1,        -1,        1e-40, -1e-310,
                                   88.72, -103.9, INFINITY, -INFINITY, NAN,   FLT_MAX};
    static const double scales[] = {1e-4, 1, 1, 10, 100};
    double values[LENGTH];
    for (int64_t i = 0; i < rows * cols; i++) {
        double ordinary = ANY_OF(scales);
        ordinary *= random_between(-1, 1);
        values[i] = random_between(0, 1) < 0.1 ? ANY_OF(edges) : ordinary;
    }
    return matrix_of(type, rows, cols, values);
}

START_TEST(random_formulas_pass)
{
    enum { FORMULAS = 60, ROWS = 100, COLS = 4 };
    static const char *const reductions[] = {"", "", "", "sum", "max", "min", "logsumexp", "norm"};
    tdm_dtype type = open_for_row(_i);
    tdm_tensor in[2];
    for (int i = 0; i < 2; i++)
        in[i] = awkward_values(type, ROWS, COLS);

    for (int i = 0; i < FORMULAS; i++) {
        char formula[TDM_MAX_FORMULA_LENGTH];
        const char *reduction = ANY_OF(reductions);
        FILE *text = fmemopen(formula, sizeof formula, "w");
        fprintf(text, "%s(", reduction);
        write_random_formula(text, 1 + i % 4);
        fputs(" * (a == a || b == b))", text);
        fclose(text);

        tdm_status status =
            tdm_eval(tdm_matrix(ctx, type, ROWS, *reduction ? 1 : COLS), formula, 2, in);
        ck_assert_msg(status == TDM_OK, "%s: %s", formula, tdm_last_error());
    }
    close_without_mismatches();
}
END_TEST

/* Formulas for the terms of a dot product, from their position `a`, its length `b` and noise `c`.
 * Rounding errors in most of them all point one way. */
static const struct {
    const char *terms;
    double alpha;
} products[] = {
    {"c", 1},
    {"0.1", 0.3},
    {"a < b * 0.75 ? 0.1 : -0.3", 1},
    {"a % 2 ? 0.1 : -0.1000001", 1},
    {"a == 0 ? 16777216 : a == b - 1 ? -16777216 : 0.99", 1},
    {"a == 0 ? 9007199254740992 : a == 250 ? -9007199254740992 : 0.99", -1},
    {"c * 1e-42", 1e10},
    {"c * 1e-320", 0.5},
    {"c * 3e38", 1},
    {"abs(c) * 1e37", 1e-10},
    {"c * 1e308", 1},
    {"a == 5 ? 1 / 0 : c", 1},
    {"a == 5 ? 0 / 0 : c", 1},
};

static tdm_tensor terms_from(const char *formula, tdm_dtype type, int64_t rows, int64_t length)
{
    double positions[LENGTH];
    for (int64_t i = 0; i < length; i++)
        positions[i] = (double)i;
    tdm_tensor in[] = {matrix_of(TDM_F64, 1, length, positions), tdm_scalar((double)length),
                       random_matrix(type, rows, length, -1, 1)};

    char padded[256];
    snprintf(padded, sizeof padded, "(%s) + 0 * (a + b + c)", formula);
    tdm_tensor terms = tdm_matrix(ctx, type, rows, length);
    assert_ok(tdm_eval(terms, padded, 3, in));
    return terms;
}

START_TEST(hard_sums_pass)
{
    enum { ROWS = 17, TERMS = 784 };
    tdm_dtype type = open_for_row(_i);
    double alpha = products[_i / 2].alpha;
    tdm_tensor a = terms_from(products[_i / 2].terms, type, ROWS, TERMS);
    tdm_tensor b = tdm_matrix(ctx, type, TERMS, ROWS);
    tdm_tensor out = random_matrix(type, ROWS, ROWS, -1, 1);
    assert_ok(tdm_fill(b, 1));

    assert_ok(tdm_gemm(out, alpha, a, b, -0.7));
    assert_ok(tdm_gemm(out, alpha, tdm_transpose(b), tdm_transpose(a), 0));
    assert_ok(tdm_gemm(tdm_slice(out, 1, 0, 1), alpha, a, tdm_slice(b, 1, 0, 1), 0));
    assert_ok(tdm_sum(tdm_slice(out, 1, 0, 1), a));
    assert_ok(tdm_scatter_add(out, alpha, a, 1, random_indices(TERMS, 2)));
    close_without_mismatches();
}
END_TEST

START_TEST(hard_sparse_sums_pass)
{
    enum { ROWS = 5 };
    tdm_dtype type = open_for_row(_i);
    double alpha = products[_i / 2].alpha;
    tdm_tensor terms = terms_from(products[_i / 2].terms, type, ROWS, LENGTH);
    tdm_tensor ones = tdm_matrix(ctx, type, LENGTH, ROWS);
    tdm_tensor out = random_matrix(type, ROWS, ROWS, -1, 1);
    assert_ok(tdm_fill(ones, 1));

    /* Sums of every term, and of a few. */
    for (int i = 0; i < 2; i++) {
        tdm_sparse a = thinned(terms, i == 0 ? 1 : 0.002);
        assert_ok(tdm_sparse_gemm(out, alpha, a, ones, -0.7));
        assert_ok(tdm_gemm_sparse(tdm_zeros_like(terms), alpha, out, a, 0));
        assert_ok(tdm_sparse_gemv(tdm_select(out, 1, 0), alpha, a, tdm_select(ones, 1, 0), 0));
        assert_ok(tdm_sparse_sum(tdm_slice(out, 1, 0, 1), a));
        assert_ok(tdm_sparse_argmax(tdm_matrix(ctx, TDM_I32, ROWS, 1), a, 1));

        tdm_sparse product = tdm_sparse_product(a, thinned(ones, 1));
        assert_ok(tdm_sampled_gemm(product, alpha, terms, ones, -0.7));
    }
    close_without_mismatches();
}
END_TEST

static tdm_tensor filled(tdm_dtype type, const int64_t shape[3], double value, bool channels_last)
{
    tdm_tensor t =
        channels_last
            ? tdm_transpose(tdm_zeros(ctx, type, 3, (int64_t[]){shape[0], shape[2], shape[1]}))
            : tdm_zeros(ctx, type, 3, shape);
    assert_ok(tdm_fill(t, value));
    return t;
}

/* The terms lie along one signal, which a window half its length sweeps. */
START_TEST(hard_windows_pass)
{
    enum { TERMS = 256, TAPS = 128, POSITIONS = TERMS - TAPS + 1 };
    tdm_dtype type = open_for_row(_i);
    double alpha = products[_i / 2].alpha;
    tdm_tensor signal = tdm_groups(terms_from(products[_i / 2].terms, type, 2, TERMS), 1, TERMS);
    tdm_tensor start = tdm_slice(signal, 2, 0, POSITIONS);
    tdm_tensor ones = filled(type, (int64_t[]){1, 1, TAPS}, 1, false);
    tdm_tensor out = tdm_zeros_like(start), back = tdm_zeros_like(signal);
    const tdm_window *window = TDM_WINDOW(.taps = {TAPS});

    assert_ok(tdm_max_pool(out, signal, window));
    assert_ok(tdm_average_pool(out, signal, window));
    assert_ok(tdm_max_pool_gradient(back, signal, start, 0, window));
    assert_ok(tdm_average_pool_gradient(back, start, -0.7, window));
    assert_ok(tdm_convolve(out, alpha, signal, ones, 0, window));
    assert_ok(tdm_convolve_input_gradient(back, alpha, start, ones, 0, window));
    assert_ok(tdm_fill(out, 1));
    assert_ok(tdm_convolve_kernel_gradient(ones, alpha, signal, out, 0, window));

    tdm_tensor patches = tdm_zeros(ctx, type, 4, (int64_t[]){2, 1, TAPS, POSITIONS});
    assert_ok(tdm_unfold(patches, signal, window));
    assert_ok(tdm_fold(back, alpha, patches, 0, window));
    close_without_mismatches();
}
END_TEST

/* An edge detector on a flat signal: the taps cancel in each channel, but a back end that takes one
 * tap of all channels at a time has great partial sums, whose errors all point one way. */
START_TEST(convolutions_pass_in_any_order_of_channels_and_taps)
{
    enum { MANY = 2000, EXTENT = 41 };
    tdm_dtype type = open_for_row(_i);
    bool channels_last = _i / 2;
    for (int i = 0; i < 2; i++) {
        int64_t channels = i == 0 ? MANY : 1, count = i == 0 ? 1 : MANY;
        tdm_tensor in = filled(type, (int64_t[]){2, channels, EXTENT}, 1, channels_last);
        tdm_tensor out = filled(type, (int64_t[]){2, count, EXTENT - 3}, 1, channels_last);
        tdm_tensor kernels = filled(type, (int64_t[]){count, channels, 4}, 0.1, channels_last);
        assert_ok(tdm_fill(tdm_select(kernels, 2, 3), -0.3));
        assert_ok(i == 0 ? tdm_convolve(out, 1, in, kernels, 0, NULL)
                         : tdm_convolve_input_gradient(in, 1, out, kernels, 0, NULL));
    }
    close_without_mismatches();
}
END_TEST

static void run_batch_norm(tdm_tensor in)
{
    tdm_batch_norm_options options = TDM_BATCH_NORM_DEFAULTS;
    options.blend = 0.5;
    tdm_tensor out = tdm_zeros_like(in), v[6];
    for (int i = 0; i < LENGTH_OF(v); i++)
        v[i] = tdm_select(random_matrix(in.type, 1, in.shape[1], 0.5, 1), 0, 0);
    assert_ok(tdm_batch_norm(out, v[0], v[1], v[2], v[3], in, v[4], v[5], &options));
    assert_ok(tdm_batch_norm_gradient(out, v[2], v[3], in, v[4], v[0], v[1], out, 0, &options));
}

START_TEST(hard_moments_pass)
{
    tdm_dtype type = open_for_row(_i);
    tdm_tensor terms = terms_from(products[_i / 2].terms, type, 3, LENGTH);
    run_batch_norm(tdm_transpose(terms));
    run_batch_norm(tdm_clone(tdm_transpose(terms)));
    assert_ok(tdm_add(terms, terms, tdm_scalar(1e4)));
    run_batch_norm(tdm_transpose(terms));
    close_without_mismatches();
}
END_TEST

START_TEST(moments_whose_squares_overflow_pass)
{
    open_for_row(1);
    run_batch_norm(random_matrix(TDM_F64, 300, 3, -1e300, 1e300));
    close_without_mismatches();
}
END_TEST

/* The first result has the infinite weight on its padding. */
START_TEST(padding_may_be_nan_under_an_infinite_weight)
{
    open_context("crosscheck:against=reference", "spoiler:primitive=convolve,call=1,harm=zero");
    tdm_tensor kernels = as_images(matrix_of(TDM_F32, 1, 4, (double[]){INFINITY, 0, 0, 0}), 2);
    tdm_tensor in = as_images(random_matrix(TDM_F32, 1, 4, 1, 2), 2);
    tdm_tensor out = as_images(tdm_matrix(ctx, TDM_F32, 1, 9), 3);
    assert_ok(tdm_convolve(out, 1, in, kernels, 0, TDM_WINDOW(.padding = {1, 1})));
    close_without_mismatches();
}
END_TEST

/* cuBLAS may apply alpha to a factor, and not to the sum. */
START_TEST(a_factor_that_is_scaled_out_of_range_passes)
{
    enum { ROWS = 11, COLS = 33 };
    open_for_row(_i);
    tdm_dtype type = _i ? TDM_F64 : TDM_F32;
    tdm_tensor a = random_matrix(type, ROWS, 5, 30, 60), b = random_matrix(type, 5, COLS, 1, 2);
    tdm_tensor out = tdm_matrix(ctx, type, ROWS, COLS);
    tdm_tensor column = tdm_slice(a, 1, 0, 1), row = tdm_slice(b, 0, 0, 1);
    assert_ok(tdm_multiply(row, row, tdm_scalar(_i ? 1e-310 : 1e-41)));
    assert_ok(tdm_gemm(out, -0.6, tdm_clone(column), row, 0));
    assert_ok(tdm_fill(column, 0));
    assert_ok(tdm_fill(row, _i ? 1.7e308 : 3e38));
    assert_ok(tdm_gemm(out, -1.8, a, b, 0));
    close_without_mismatches();
}
END_TEST

static const double logit_ranges[][2] = {
    {-1, 1}, {-30, 30}, {-120, 0}, {-800, 0}, {1e6, 1e6 + 20}, {-3e38, 3e38}, {5, 5},
};

static void run_exponentials(tdm_tensor logits)
{
    int64_t rows = logits.shape[0];
    tdm_tensor out = tdm_matrix(ctx, logits.type, rows, logits.shape[1]);
    tdm_tensor loss = tdm_vector(ctx, logits.type, rows);
    tdm_tensor best = tdm_matrix(ctx, TDM_I32, rows, 1);
    assert_ok(tdm_softmax(out, logits, 0));
    assert_ok(tdm_softmax(out, logits, 1));
    assert_ok(tdm_log_softmax(out, logits, 0));
    assert_ok(tdm_log_softmax(out, logits, 1));
    assert_ok(tdm_argmax(best, logits, 1));

    /* The best class has a loss and a gradient that cancel to almost nothing. */
    assert_ok(tdm_softmax_cross_entropy(loss, out, logits, tdm_reshape(best, 1, &rows), -1e6));
    assert_ok(tdm_softmax_cross_entropy(loss, logits, logits, random_indices(rows, logits.shape[1]),
                                        1e-3));
}

START_TEST(large_logits_pass)
{
    tdm_dtype type = open_for_row(_i);
    const double *ends = logit_ranges[_i / 2];
    run_exponentials(random_matrix(type, 200, 10, ends[0], ends[1]));
    run_exponentials(random_matrix(type, 2, 3001, ends[0], ends[1]));
    run_exponentials(awkward_values(type, 200, 3));
    close_without_mismatches();
}
END_TEST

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

START_TEST(normals_pass)
{
    tdm_dtype type = open_for_row(_i);
    tdm_tensor out = tdm_vector(ctx, type, 20000);
    tdm_tensor rng = tdm_rng(ctx, 3);
    assert_ok(tdm_normal(out, rng, 0, 1));
    assert_ok(tdm_normal(out, rng, 1e3, 1e-3));
    assert_ok(tdm_normal(out, rng, -2, 2));
    assert_ok(tdm_normal(out, rng, 0, 1e-42));
    close_without_mismatches();
}
END_TEST

START_TEST(adam_passes_while_its_corrections_cancel)
{
    tdm_dtype type = open_for_row(_i);
    tdm_tensor weights = tdm_matrix(ctx, type, 1, LENGTH);
    tdm_tensor mean = tdm_matrix(ctx, type, 1, LENGTH);
    tdm_tensor variance = tdm_matrix(ctx, type, 1, LENGTH);
    for (int step = 1; step <= 20; step++)
        assert_ok(tdm_adam(weights, mean, variance, random_matrix(type, 1, LENGTH, -1, 1),
                           tdm_scalar(1e-3), tdm_scalar(step), NULL));
    close_without_mismatches();
}
END_TEST

void run_honest_tests(void)
{
    run_rows(hard_formulas_pass, 2 * LENGTH_OF(formulas));
    run_rows(random_formulas_pass, 2);
    run_rows(hard_sums_pass, 2 * LENGTH_OF(products));
    run_rows(hard_sparse_sums_pass, 2 * LENGTH_OF(products));
    run_rows(hard_windows_pass, 2 * LENGTH_OF(products));
    run_rows(convolutions_pass_in_any_order_of_channels_and_taps, 4);
    run_rows(hard_moments_pass, 2 * LENGTH_OF(products));
    run_test(moments_whose_squares_overflow_pass);
    run_test(padding_may_be_nan_under_an_infinite_weight);
    run_rows(a_factor_that_is_scaled_out_of_range_passes, 2);
    run_rows(large_logits_pass, 2 * LENGTH_OF(logit_ranges));
    run_rows(badly_conditioned_inverses_pass, 2);
    run_rows(factors_on_the_brink_of_failing_pass, 2);
    run_rows(solves_that_overflow_pass, 2);
    run_rows(normals_pass, 2);
    run_rows(adam_passes_while_its_corrections_cancel, 2);
}
