/* The formula language: its grammar, its errors and its limits. */
#include "tests/core/fixture.h"

#include <stdio.h>
#include <string.h>

/* With a = 2 and b = 3, as TDM_I64, into a TDM_I64. */
static const struct {
    const char *text;
    double value;
} meanings[] = {
    {"a + b * 4", 14},
    {"10 - a - b", 5},
    {"36 / a / b", 6},
    {"b / a * 4", 6},
    {"-a * -b", 6},
    {"+a - - b", 5},
    {"1 << a + 1", 8},
    {"1 < a << 1", 1},
    {"b > a == 1", 1},
    {"a & b == 3", 0},
    {"1 | a ^ b & 1", 3},
    {"1 || a && 0", 1},
    {"!a != !0", 1},
    {"~a % b", 0},
    {"a >= b ? 1 : a <= b ? 5 : 6", 5},
    {"1 ? 0 ? 7 : 8 : 9", 8},
    {"0x1F + 1e1 + .5 + 1.5", 43},
    {"9007199254740993 - 9007199254740992", 1},
    {"\t a\r\n*\nb ", 6},
    {"s = a + b; s = s * s; s + 1", 26},
    {"a = a * 10; a == 20", 1},
    {"exp = b; exp * exp(0)", 3},
    {"unused = sum(a); b", 3},
    {"sum(a) * sum(a)", 4},
    {"(inf > 1e308) + (nan != nan)", 2},
};

static tdm_status evaluate(tdm_tensor *out, const char *text)
{
    tdm_context *ctx = metered_context();
    tdm_tensor inputs[] = {tdm_vector(ctx, TDM_I64, 1), tdm_vector(ctx, TDM_I64, 1)};
    assert_ok(tdm_fill(inputs[0], 2));
    assert_ok(tdm_fill(inputs[1], 3));
    *out = tdm_vector(ctx, TDM_I64, 1);
    return tdm_eval(*out, text, 2, inputs);
}

START_TEST(a_formula_means_what_it_would_in_c)
{
    tdm_tensor out;
    assert_ok(evaluate(&out, meanings[_i].text));
    assert_values(out, meanings[_i].value);
}
END_TEST

static const struct {
    const char *text;
    const char *words;
} mistakes[] = {
    {"", "at the end of the formula: expected a number"},
    {"a +", "at the end of the formula"},
    {"a + * b", "at byte 5 of the formula, \"* b\": expected a number"},
    {"(a", "expected \")\""},
    {"a b", "expected an operator"},
    {"a)", "expected an operator"},
    {"a ? b", "expected \":\""},
    {"a ** b", "expected a number"},
    {"s = a", "expected \";\""},
    {"s = s; s", "this name is unknown"},
    {"x + 1", "this name is unknown"},
    {"A", "this name is unknown"},
    {"a + c", "the formula reads c, but has only 2 input(s)"},
    {"a, b", "2 result(s), for 1 output(s)"},
    {"a,a,a,a,a,a,a,a,a", "more than 8 results"},
    {"relu(a)", "no such function; the choices are: abs, floor"},
    {"input(a)", "no such function"},
    {"exp()", "expected a number"},
    {"exp(a, b)", "exp takes 1 argument"},
    {"pow(a, b, a, b)", "pow takes 2 arguments"},
    {"max(a, 0)", "the elementwise function is maximum"},
    {"sum(a) / sum(b)", "only one reduction"},
    {"sum(max(a))", "only one reduction"},
    {"1.5f", "this is not a number"},
    {"1..2", "this is not a number"},
    {".", "this is not a number"},
    {"1e999", "too large"},
    {"010", "octal"},
    {"a \xC3\x97 b", "at byte 3"},
    {"a; asm(\"trap;\"); %s%n", "at byte 2"},
};

START_TEST(a_mistake_is_located_and_explained)
{
    tdm_tensor out;
    assert_fails(evaluate(&out, mistakes[_i].text), TDM_ERR_FORMULA, mistakes[_i].words);
}
END_TEST

START_TEST(bit_operators_need_integers)
{
    tdm_tensor out;
    assert_fails(evaluate(&out, "a / 2 & 1"), TDM_ERR_TYPE, "the operator & needs integers");
}
END_TEST

/* `count` times `before`, then "a", then `count` times `after`. */
static tdm_status evaluate_repeated(const char *before, const char *after, int count)
{
    static char text[2 * TDM_MAX_FORMULA_LENGTH];
    char *end = text;
    for (int i = 0; i < 2 * count + 1; i++)
        end = stpcpy(end, i < count ? before : i == count ? "a" : after);
    tdm_tensor out;
    return evaluate(&out, text);
}

START_TEST(limits_are_where_the_header_says)
{
    const struct {
        const char *before;
        const char *after;
        int most;
        const char *words;
    } limits[] = {
        {" ", "", TDM_MAX_FORMULA_LENGTH - 1, "longer than 4096 bytes"},
        {"(", ")", TDM_MAX_FORMULA_DEPTH, "deeper than 64"},
        {"abs(", ")", TDM_MAX_FORMULA_DEPTH, "deeper than 64"},
        {"-", "", TDM_MAX_FORMULA_DEPTH, "deeper than 64"},
        {"a?a:", "", TDM_MAX_FORMULA_DEPTH, "deeper than 64"},
        {"", "+a", TDM_MAX_FORMULA_STEPS - 1, "more than 256 steps"},
        {"a=a*a;", "", TDM_MAX_FORMULA_STEPS - 1, "more than 256 steps"},
        {"a=a;", "", TDM_MAX_FORMULA_STEPS, "more than 256 names"},
    };
    for (int i = 0; i < LENGTH_OF(limits); i++) {
        assert_ok(evaluate_repeated(limits[i].before, limits[i].after, limits[i].most));
        assert_fails(evaluate_repeated(limits[i].before, limits[i].after, limits[i].most + 1),
                     TDM_ERR_FORMULA, limits[i].words);
    }
}
END_TEST

START_TEST(any_string_of_tokens_runs_or_is_refused)
{
    static const char *const tokens[] = {"a", "a", "b", "s",    "1",    ".5", "(",
                                         ")", ")", "+", "-",    "<",    "&",  "?",
                                         ":", ",", ";", "sum(", "pow(", "s=", "="};
    tdm_tensor x = counting(metered_context(), SHAPE(1));
    uint64_t seed = 3;
    int accepted = 0;

    for (int trial = 0; trial < 50000; trial++) {
        char text[64] = "";
        char *end = text;
        for (int64_t left = 1 + draw_below(&seed, 9); left > 0; left--)
            end = stpcpy(end, tokens[draw_below(&seed, LENGTH_OF(tokens))]);

        tdm_status status = tdm_eval(x, text, 2, (tdm_tensor[]){x, x});
        if (status != TDM_OK && status != TDM_ERR_FORMULA && status != TDM_ERR_TYPE)
            ck_abort_msg("%s: %s", text, tdm_last_error());
        accepted += status == TDM_OK;
    }
    ck_assert_int_gt(accepted, 1000);
}
END_TEST

START_TEST(formulas_outlast_the_cache)
{
    tdm_tensor total = tdm_vector(metered_context(), TDM_F64, 1);
    for (int i = 1; i <= 3000; i++) {
        char text[32];
        snprintf(text, sizeof text, "a + %d", i);
        if (tdm_eval(total, text, 1, &total) != TDM_OK)
            ck_abort_msg("%s", tdm_last_error());
    }
    assert_values(total, 4501500);
}
END_TEST

START_TEST(a_program_is_known_by_its_steps_and_not_its_text_or_scalars)
{
    tdm_context *ctx = metered_context();
    tdm_tensor x = tdm_vector(ctx, TDM_F32, 1);
    assert_ok(tdm_eval(x, "a*b", 2, (tdm_tensor[]){x, tdm_scalar(2)}));
    uint64_t id = meter_of(ctx)->last_program;

    assert_ok(tdm_eval(x, "p = (a) * c; p", 3, (tdm_tensor[]){x, x, tdm_scalar(3)}));
    ck_assert_uint_eq(meter_of(ctx)->last_program, id);
    assert_ok(tdm_eval(x, "a*2", 1, &x));
    ck_assert_uint_ne(meter_of(ctx)->last_program, id);
}
END_TEST

/* The second time, a formula is known, and packed operands take a short cut. */
START_TEST(a_known_formula_keeps_every_rule)
{
    for (int known = 0; known <= 1; known++) {
        tdm_context *ctx = metered_context();
        static const char text[] = "c - a";
        tdm_tensor one = tdm_scalar(1), out = counting(ctx, SHAPE(2, 3));
        if (known)
            assert_ok(tdm_eval(out, text, TDM_LIST(one, one, one)));

        tdm_tensor x = counting(ctx, SHAPE(4));
        assert_ok(tdm_eval(tdm_slice(x, 0, 1, 4), text, TDM_LIST(one, one, tdm_slice(x, 0, 0, 3))));
        assert_values(x, 0, -1, 0, 1);
        assert_ok(tdm_eval(x, text, TDM_LIST(tdm_slice(x, 0, 1, 2), one, x)));
        assert_values(x, 1, 0, 1, 2);
        assert_ok(tdm_eval(x, text, TDM_LIST(x, one, tdm_scalar(5))));
        assert_values(x, 4, 5, 4, 3);

        assert_fails(tdm_eval(out, text, TDM_LIST(one, one, counting(ctx, SHAPE(3, 2)))),
                     TDM_ERR_SHAPE, "does not broadcast");
        assert_fails(tdm_eval(out, text, TDM_LIST(one, one)), TDM_ERR_FORMULA, "reads c");
        assert_fails(tdm_eval(one, text, TDM_LIST(one, one, one)), TDM_ERR_TENSOR, "immediate");
    }
}
END_TEST

void formula_tests(void)
{
    run_rows(a_formula_means_what_it_would_in_c, LENGTH_OF(meanings));
    run_rows(a_mistake_is_located_and_explained, LENGTH_OF(mistakes));
    run_test(bit_operators_need_integers);
    run_test(limits_are_where_the_header_says);
    run_test(any_string_of_tokens_runs_or_is_refused);
    run_test(a_known_formula_keeps_every_rule);
    run_test(formulas_outlast_the_cache);
    run_test(a_program_is_known_by_its_steps_and_not_its_text_or_scalars);
}
