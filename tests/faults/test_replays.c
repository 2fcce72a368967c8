/* The tour again, with each call recorded and replayed. One that is refused is then made as usual,
 * which shows that the refusal changed nothing. */
#include "tests/faults/suite.h"

#include <stdlib.h>
#include <string.h>

static int replays;

/* The tensors and values that a call could write. */
static int list_held(const trip *t, tdm_tensor held[2 * MOST_HELD])
{
    int count = 0;
    for (int i = 0; i < t->tensor_count; i++)
        held[count++] = t->tensors[i];
    for (int i = 0; i < t->matrix_count; i++)
        held[count++] = tdm_sparse_values(t->matrices[i]);
    return count;
}

/* Only the last replay counts, which on a GPU is a graph's second launch. */
static void replay_from_the_start(const trip *t, tdm_recording recording)
{
    tdm_tensor held[2 * MOST_HELD], copies[2 * MOST_HELD];
    int count = list_held(t, held), failures = 0;
    for (int i = 0; i < count; i++)
        copies[i] = tdm_clone(held[i]);
    for (int round = 0; round < 2; round++) {
        assert_ok(tdm_replay(recording));
        for (int i = 0; i < count; i++)
            failures += tdm_copy(held[i], copies[i]) != TDM_OK;
    }
    assert_ok(tdm_replay(recording));
    for (int i = 0; i < count; i++)
        failures += tdm_free(copies[i]) != TDM_OK;
    ck_assert_msg(failures == 0, "%s", tdm_last_error());
    replays++;
}

static void begin_recording(trip *t)
{
    assert_ok(tdm_begin_recording(t->ctx));
}

static bool replay_or_retry(trip *t)
{
    tdm_recording recording;
    assert_ok(tdm_end_recording(&recording, t->ctx));
    bool was_refused = t->status != TDM_OK;
    if (was_refused) {
        ck_assert_msg(strstr(t->message, "that is recording cannot"), "%s", t->message);
        t->status = TDM_OK;
    } else {
        replay_from_the_start(t, recording);
    }
    assert_ok(tdm_recording_free(recording));
    return was_refused;
}

static uint64_t visit_by_replays(const tour_stop *stop, tdm_context *ctx)
{
    uint64_t digest = 0;
    trip t = {ctx, .before_call = begin_recording, .after_call = replay_or_retry};
    stop->walk(&t);
    ck_assert_msg(t.status == TDM_OK, "%s: %s", stop->name, t.message);
    assert_ok(digest_trip(&t, &digest));
    assert_ok(end_trip(&t));
    return digest;
}

/* A replay that lacks a graph is only slower, so nothing but the log tells. */
static void assert_graphs_were_made(char *log)
{
    ck_assert_ptr_nonnull(strstr(log, "as a graph"));
    for (char *line; (line = strsep(&log, "\n"));)
        ck_assert_msg(!strstr(line, "one by one") || strstr(line, "cuSOLVER"), "%s", line);
}

START_TEST(replays_give_the_bits_of_calls)
{
    static char log[1 << 16];
    FILE *usual = stderr;
    stderr = fmemopen(log, sizeof log - 1, "w");
    tdm_context *ctx = NULL;
    setenv("TANDEM_LOG", "info", 1);
    assert_ok(open_current(&ctx));
    unsetenv("TANDEM_LOG");

    replays = 0;
    for (const tour_stop *stop = tour; stop < tour + TOUR_STOPS; stop++) {
        uint64_t expected = 0;
        assert_ok(visit(stop, ctx, &expected));
        if (strcmp(stop->name, "recording") != 0)
            ck_assert_msg(visit_by_replays(stop, ctx) == expected, "%s has other bits", stop->name);
    }
    tdm_close(ctx);
    fflush(stderr); /* and left open: a C++ library that has loaded meanwhile keeps it */
    stderr = usual;
    ck_assert_int_ge(replays, 90);
    if (current.on_gpu && !*current.plugins)
        assert_graphs_were_made(log);
}
END_TEST

void run_replay_tests(void)
{
    if (!*current.plugins || (current.has_all && !current.on_gpu))
        run_test(replays_give_the_bits_of_calls);
}
