/* Right back ends raise no alarm, even where their formulas, exponentials and normals lie far
 * apart. */
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "tests/crosscheck/fixture.h"

enum { LENGTH = 2000 };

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

void run_honest_function_tests(void)
{
    run_rows(hard_formulas_pass, 2 * LENGTH_OF(formulas));
    run_rows(random_formulas_pass, 2);
    run_rows(large_logits_pass, 2 * LENGTH_OF(logit_ranges));
    run_rows(normals_pass, 2);
    run_rows(adam_passes_while_its_corrections_cancel, 2);
}
