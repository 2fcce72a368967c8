/* When the core asks a back end for a graph, and what it does without one. */
#include "tests/core/fixture.h"
#include "tests/core/modules/grapher.h"

#include <string.h>

static tdm_context *ctx;
static grapher *seen;

/* Of two calls. */
static tdm_recording record_under(const char *plugins)
{
    tdm_recording recording = {0};
    ctx = fresh_context("grapher", plugins);
    const tdm_layer *top = tdm_outermost_layer(ctx);
    seen = (top->next ? top->next : top)->state;
    tdm_tensor x = tdm_vector(ctx, TDM_F32, 4);
    seen->calls = 0;
    assert_ok(tdm_begin_recording(ctx));
    assert_ok(tdm_fill(x, 1));
    assert_ok(tdm_exp(x, x));
    assert_ok(tdm_end_recording(&recording, ctx));
    return recording;
}

static void replay_thrice(tdm_recording recording)
{
    for (int i = 0; i < 3; i++)
        assert_ok(tdm_replay(recording));
}

static size_t memory_used(void)
{
    return tdm_memory_in_use(tdm_outermost_layer(ctx));
}

START_TEST(replays_after_the_first_are_launches)
{
    tdm_recording recording = record_under("");
    size_t used = memory_used();
    replay_thrice(recording);
    ck_assert(seen->calls == 2 && seen->captures == 1 && seen->launches == 2);
    ck_assert_uint_eq(memory_used(), used + GRAPHER_SCRATCH);

    assert_ok(tdm_recording_free(recording));
    ck_assert_int_eq(seen->graphs, 0);
    ck_assert_uint_eq(memory_used(), used);
}
END_TEST

START_TEST(a_failed_capture_goes_unnoticed)
{
    tdm_recording recording = record_under("");
    size_t used = memory_used();
    seen->fails_to_capture = true;
    assert_fails(tdm_pop_label(ctx), TDM_ERR_ARGUMENT, "no label");
    replay_thrice(recording);
    ck_assert(seen->calls == 6 && seen->captures == 1 && seen->launches == 0);
    ck_assert_uint_eq(memory_used(), used);
    ck_assert_ptr_nonnull(strstr(tdm_last_error(), "no label"));
}
END_TEST

START_TEST(an_outdated_graph_is_made_again)
{
    tdm_recording recording = record_under("");
    replay_thrice(recording);
    seen->is_outdated = true;
    replay_thrice(recording);
    ck_assert(seen->calls == 4 && seen->captures == 2 && seen->launches == 4 && seen->graphs == 1);
}
END_TEST

START_TEST(a_plug_in_sees_every_call)
{
    replay_thrice(record_under("meter"));
    ck_assert(seen->calls == 6 && seen->captures == 0);
    ck_assert_str_eq(meter_of(ctx)->last_call.function, "tdm_exp");
}
END_TEST

START_TEST(a_failed_replay_names_the_call)
{
    tdm_recording recording = {0};
    ctx = fresh_context("idle", "");
    tdm_tensor x = tdm_matrix(ctx, TDM_F32, 2, 2);
    assert_ok(tdm_begin_recording(ctx));
    assert_ok(tdm_push_label(ctx, "forward"));
    assert_ok(tdm_softmax(x, x, 1));
    assert_ok(tdm_pop_label(ctx));
    assert_ok(tdm_end_recording(&recording, ctx));
    assert_fails(tdm_replay(recording), TDM_ERR_UNSUPPORTED,
                 "tdm_replay: tdm_softmax in forward: the back end idle lacks");

    /* The next test closes a context that is recording. */
    assert_ok(tdm_begin_recording(ctx));
    assert_ok(tdm_copy(x, tdm_transpose(x)));
}
END_TEST

/* Or each new one would break a function that such a back end had served. */
START_TEST(any_is_not_given_an_optional_primitive)
{
    bool declined = false;
    tdm_layer *backend = tdm_outermost_layer(fresh_context("grapher", ""));
    assert_ok(tdm_layer_declines(backend, &(tdm_call){.primitive = TDM_LINEAR}, &declined));
    ck_assert(declined);
}
END_TEST

void graph_tests(void)
{
    begin_group("graphs");
    run_test(a_failed_replay_names_the_call);
    run_test(replays_after_the_first_are_launches);
    run_test(a_failed_capture_goes_unnoticed);
    run_test(an_outdated_graph_is_made_again);
    run_test(a_plug_in_sees_every_call);
    run_test(any_is_not_given_an_optional_primitive);
}
