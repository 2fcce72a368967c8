/* The lines of the trace plug-in. */
#include "tests/plugins/modules/clockwork.h"
#include "tests/plugins/suite.h"

/* Without each line's heading, which counts contexts, and without addresses. */
static const char *close_and_tidy(void)
{
    static char tidy[4096];
    char *to = tidy;
    for (const char *from = close_context(); *from && to < tidy + sizeof tidy - 1;) {
        if (strncmp(from, "tandem trace ", 13) == 0)
            from = strchr(from, ':') + 2;
        else if (strncmp(from, " at 0x", 6) == 0)
            from += strcspn(from, "\n");
        else
            *to++ = *from++;
    }
    *to = '\0';
    return tidy;
}

START_TEST(a_replay_shows_its_calls_as_they_were_made)
{
    tdm_recording recording = {0};
    open_context("trace", "%s", tested_backend);
    tdm_tensor x = tdm_vector(ctx, TDM_F32, 2);
    assert_ok(tdm_begin_recording(ctx));
    assert_ok(tdm_push_label(ctx, "step"));
    assert_ok(tdm_fill(x, 3));
    assert_ok(tdm_pop_label(ctx));
    assert_ok(tdm_end_recording(&recording, ctx));
    assert_ok(tdm_replay(recording));
    assert_ok(tdm_replay(recording));
    assert_ok(tdm_free(x));
    const char *lines = close_and_tidy();
    assert_says(lines,
                "in0: 0\n"
                "tdm_fill in step: call 2, map; formula: in0; out: f32 2, strides 1; in0: 3\n"
                "tdm_fill in step: call 3, map; formula: in0; out: f32 2, strides 1; in0: 3\n"
                "tdm_free: free tensor 1\n");
}
END_TEST

START_TEST(each_call_transfer_and_allocation_has_a_line)
{
    float values[2] = {0};
    void *freed = NULL, *kept = NULL;
    open_context("trace", "%s", tested_backend);
    tdm_tensor x = tdm_vector(ctx, TDM_F32, 2);
    assert_ok(tdm_write(x, values, sizeof values));
    assert_ok(tdm_free(x));
    assert_ok(tdm_push_label(ctx, "leak"));
    x = tdm_matrix(ctx, TDM_F32, 1, 2);
    assert_ok(tdm_host_alloc(&kept, ctx, 8));
    assert_ok(tdm_pop_label(ctx));
    assert_ok(tdm_host_alloc(&freed, ctx, 16));
    assert_ok(tdm_write_async(x, values, sizeof values));
    assert_ok(tdm_read_async(kept, sizeof values, x));
    assert_ok(tdm_read(values, sizeof values, x));
    assert_ok(tdm_host_free(ctx, freed));

    ck_assert_str_eq(
        close_and_tidy(),
        "tdm_vector: allocate 256 bytes of memory\n"
        "tdm_vector: make tensor 1, f32 2,\n"
        "tdm_vector: call 1, map; formula: in0; out: f32 2, strides 1; in0: 0\n"
        "tdm_write: upload 8 bytes\n"
        "tdm_free: free tensor 1\n"
        "tdm_matrix in leak: make tensor 2, f32 1 x 2,\n"
        "tdm_matrix in leak: call 2, map; formula: in0; out: f32 2, strides 1; in0: 0\n"
        "tdm_host_alloc in leak: allocate 8 bytes of host memory\n"
        "tdm_host_alloc: allocate 16 bytes of host memory\n"
        "tdm_write_async: queue an upload of 8 bytes\n"
        "tdm_read_async: queue a download of 8 bytes\n"
        "tdm_read: download 8 bytes\n"
        "tdm_read: wait\n"
        "tdm_host_free: release the host memory\n"
        "tdm_close: release the host memory\n"
        "tdm_close: release the memory\n"
        "never freed: tensor 2 (f32 1 x 2, from tdm_matrix in leak)\n"
        "never freed: 8 bytes of host memory, from tdm_host_alloc in leak\n"
        "2 never freed\n");
}
END_TEST

START_TEST(every_primitive_has_a_line_and_a_tidy_program_leaves_nothing)
{
    open_context("trace", "%s", tested_backend);
    tour_digest();
    const char *said = close_context();
    for (tdm_primitive p = 0; p < TDM_CONVOLVE; p++) {
        char words[64];
        snprintf(words, sizeof words, ", %s; ", tdm_describe_primitive(p)->name);
        assert_says(said, words);
    }
    assert_says(said, ": 0 never freed\n");
    ck_assert_int_eq(occurrences(said, ": make tensor "), occurrences(said, ": free tensor "));
    ck_assert_int_eq(occurrences(said, ": allocate "), occurrences(said, ": release "));
}
END_TEST

START_TEST(a_sparse_matrix_is_among_the_leftovers)
{
    open_context("trace", "reference");
    tdm_tensor dense = matrix_of(TDM_F64, 2, 2, (double[]){1, 0, 2, 3});
    ck_assert(tdm_sparse_valid(tdm_sparse_from_dense(TDM_CSR, dense)));
    assert_ok(tdm_free(dense));
    const char *said = close_context();
    assert_says(said, "never freed: tensor 2 (f64 3, from tdm_sparse_from_dense)\n");
    assert_says(said, ": 1 never freed\n");
}
END_TEST

static const struct {
    const char *given, *shown;
} formulas[] = {
    {"-(a + 0.5) * -a", "-(in0 + 0.5) * -in0;"},
    {"a <= 1 && !a ? pow(a + 1, 2) : 1e-30", "((in0 <= 1) && !in0) ? pow(in0 + 1, 2) : 1e-30;"},
    {"sqrt(sum(a * a))", "sqrt(sum(in0 * in0));"},
};

START_TEST(a_formula_is_written_out)
{
    open_context("trace", "reference");
    tdm_tensor x = tdm_vector(ctx, TDM_F32, 2);
    tdm_tensor out = tdm_vector(ctx, TDM_F32, strstr(formulas[_i].given, "sum") ? 1 : 2);
    assert_ok(tdm_eval(out, formulas[_i].given, 1, &x));
    const char *said = close_context();
    assert_says(said, formulas[_i].shown);
}
END_TEST

/* In full it would have 2^60 terms. */
START_TEST(a_formula_that_doubles_at_each_step_is_cut_short)
{
    char formula[2048] = "s0 = a + a; ";
    for (int i = 1; i <= 60; i++) {
        size_t length = strlen(formula);
        snprintf(formula + length, sizeof formula - length, "s%d = s%d + s%d; %s", i, i - 1, i - 1,
                 i == 60 ? "s60" : "");
    }
    open_context("trace", "reference");
    tdm_tensor x = tdm_vector(ctx, TDM_F32, 2);
    assert_ok(tdm_eval(x, formula, 1, &x));
    const char *said = close_context();
    assert_says(said, " + ..; out: f32 2");
}
END_TEST

START_TEST(a_failure_has_a_line_whoever_finds_it)
{
    open_context("trace", "spoiler:refuse=1");
    ck_assert(!tdm_valid(tdm_vector(ctx, TDM_F32, 2)));
    tdm_tensor x = tdm_vector(ctx, TDM_I32, 1), y = tdm_zeros_like(x);
    tdm_slice(x, 0, 0, 2);
    assert_ok(tdm_fill(x, 5));
    assert_ok(tdm_gather(y, x, 0, x));
    tdm_sync(ctx);

    const char *said = close_and_tidy();
    assert_says(said, "tdm_vector: free tensor 1\nfailed: tdm_vector: the spoiler refuses\n");
    assert_says(said, "\nfailed: tdm_slice: ");
    assert_says(said, "\nfailed: tdm_sync: an earlier tdm_gather met the index 5");
    ck_assert_int_eq(occurrences(said, "failed:"), 3);
}
END_TEST

START_TEST(it_waits_only_if_asked)
{
    open_context(_i ? "trace:wait=yes+clockwork" : "trace+clockwork", "reference");
    assert_ok(tdm_fill(tdm_vector(ctx, TDM_F32, 2), 1));
    ck_assert_int_eq(((const clockwork *)tdm_outermost_layer(ctx)->next->state)->waits, _i ? 2 : 0);
    close_context();
}
END_TEST

void run_trace_tests(void)
{
    run_test(a_replay_shows_its_calls_as_they_were_made);
    run_test(each_call_transfer_and_allocation_has_a_line);
    run_test(every_primitive_has_a_line_and_a_tidy_program_leaves_nothing);
}

void run_trace_rules(void)
{
    run_test(a_sparse_matrix_is_among_the_leftovers);
    run_rows(a_formula_is_written_out, LENGTH_OF(formulas));
    run_test(a_formula_that_doubles_at_each_step_is_cut_short);
    run_test(a_failure_has_a_line_whoever_finds_it);
    run_rows(it_waits_only_if_asked, 2);
}
