/* Plug-ins together: none changes a result or hides a service, in any order. */
#include "tests/plugins/suite.h"

static const char *const stacks[] = {
    "profile",
    "trace:wait=yes",
    "finite",
    "fallback",
    "profile+trace+finite+crosscheck+fallback",
    "fallback+crosscheck+finite+trace+profile+profile",
};

START_TEST(a_stack_leaves_every_result_as_it_was)
{
    open_context("", "%s", tested_backend);
    uint64_t bare = tour_digest();
    open_context(stacks[_i], "%s", tested_backend);
    ck_assert_uint_eq(tour_digest(), bare);
    const char *said = close_context();
    ck_assert(!strstr(said, "mismatch in") && !strstr(said, "caught"));
}
END_TEST

START_TEST(a_copy_between_contexts_passes_through_them_all)
{
    tdm_context *other = NULL;
    open_context(stacks[_i], "%s", tested_backend);
    assert_ok(tdm_open(&other, tested_backend, ""));
    tdm_tensor there = tdm_vector(other, TDM_F32, 1), here = tdm_vector(ctx, TDM_F32, 1);
    double value = 0;
    assert_ok(tdm_fill(there, 7));
    assert_ok(tdm_copy(here, there));
    tdm_close(other);
    assert_ok(tdm_read_scalar(&value, here));
    ck_assert_double_eq(value, 7);
    close_context();
}
END_TEST

static void spell_order(char *stack, size_t size, int order)
{
    const char *names[] = {"crosscheck:against=reference", "fallback:to=reference", "finite",
                           "profile", "trace"};
    stack[0] = '\0';
    for (int left = LENGTH_OF(names); left > 0; order /= left--) {
        size_t length = strlen(stack);
        snprintf(stack + length, size - length, "%s%s", length ? "+" : "", names[order % left]);
        names[order % left] = names[left - 1];
    }
}

START_TEST(in_every_order_each_reports_with_the_label)
{
    for (int order = 0; order < 5 * 4 * 3 * 2; order++) {
        char stack[128];
        spell_order(stack, sizeof stack, order);
        open_context(stack, "spoiler:refuse=2");
        tdm_tensor x = tdm_vector(ctx, TDM_F32, 3);
        assert_ok(tdm_push_label(ctx, "outer"));
        assert_ok(tdm_push_label(ctx, "inner"));
        assert_ok(tdm_fill(x, 100));
        assert_ok(tdm_multiply(x, x, x));
        assert_fails(tdm_exp(x, x), TDM_ERR_DATA, "tdm_exp in outer/inner: ");

        const char *said = close_context();
        assert_says(said, "tandem trace");
        assert_says(said, ": tdm_multiply in outer/inner: call 3, map");
        assert_says(said, "tandem finite: caught call 4, tdm_exp (map) in outer/inner\n");
        assert_says(said, " of tolerance, in outer/inner\n");
        assert_says(said, "  outer/inner\n");
        assert_says(said, "map                               1 calls in outer/inner\n");
    }
}
END_TEST

START_TEST(a_mismatch_shows_its_label_and_its_tensors)
{
    open_context("crosscheck:against=reference", "spoiler:function=tdm_fill,call=1,element=1");
    assert_ok(tdm_push_label(ctx, "setup"));
    assert_ok(tdm_free(tdm_vector(ctx, TDM_F32, 20)));
    tdm_tensor x = tdm_matrix(ctx, TDM_F32, 4, 5);
    assert_ok(tdm_pop_label(ctx));
    assert_ok(tdm_push_label(ctx, "step 7"));
    assert_fails(tdm_fill(tdm_select(x, 1, 3), 1), TDM_ERR_MISMATCH, "tdm_fill in step 7: ");

    const char *said = close_context();
    assert_says(said, "mismatch in call 3, tdm_fill (map) in step 7\n");
    assert_says(said, "  that is [1, 3] of tensor 2 (f32 4 x 5, from tdm_matrix in setup)\n");
}
END_TEST

static const struct {
    const char *plugins, *words;
} refusals[] = {
    {"trace:wait=1", "the choices are: no, yes"},
    {"finite:allow=nan", "the choices are: none, inf"},
    {"finite:on_finding=stop", "the choices are: fail, warn, abort"},
    {"fallback:to=abacus", "cannot fall back on \"abacus\""},
    {"profile:trace=/nonexistent/t.json", "timeline /nonexistent/t.json: No such file"},
    {"profile:trace=/dev/null", "timeline /dev/null: it is not a regular file"},
    {"crosscheck:precision=f16", "the choices are: same, f64"},
    {"crosscheck:dump=/nonexistent/call", "cannot save in /nonexistent/call: "},
    {"crosscheck:dump=/dev/null", "cannot save in /dev/null: Not a directory"},
};

START_TEST(a_bad_option_is_refused)
{
    tdm_context *never = NULL;
    ck_assert_int_ne(tdm_open(&never, "reference", refusals[_i].plugins), TDM_OK);
    assert_says(tdm_last_error(), refusals[_i].words);
}
END_TEST

void run_stack_tests(void)
{
    run_rows(a_stack_leaves_every_result_as_it_was, LENGTH_OF(stacks));
    run_rows(a_copy_between_contexts_passes_through_them_all, LENGTH_OF(stacks));
}

void run_stack_rules(void)
{
    run_test(in_every_order_each_reports_with_the_label);
    run_test(a_mismatch_shows_its_label_and_its_tensors);
    run_rows(a_bad_option_is_refused, LENGTH_OF(refusals));
}
