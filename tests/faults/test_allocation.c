/* Refuses the first allocation, then the second, and so on until a run meets no refusal. */
#include "tests/faults/suite.h"

#include <inttypes.h>
#include <string.h>
#include <tandem/backend.h>
#include <unistd.h>

static ledger device;

typedef struct shortage {
    const char *name;
    ration *source;
    bool for_good;
} shortage;

static const shortage shortages[] = {
    {"host allocation", &host_ration, false},
    {"every host allocation from", &host_ration, true},
    {"device allocation", &device.memory, false},
    {"every device allocation from", &device.memory, true},
};

static void impose(const shortage *s, int64_t n)
{
    *s->source = (ration){true, n, s->for_good ? INT64_MAX : n, .live = s->source->live};
}

/* Returns whether anything was refused. */
static bool lift(const shortage *s)
{
    s->source->in_force = false;
    return s->source->asked >= s->source->first_refused;
}

static tdm_status open_rationed(tdm_context **ctx)
{
    /* The fallback plug-in has no work unless something is lacking: here every other primitive. */
    device.lacking = strstr(current.plugins, "fallback") ? 0xAAAAAAAAAAAAAAAA : 0;
    char plugins[256];
    snprintf(plugins, sizeof plugins, "%s%srationer:ledger=%" PRIuPTR, current.plugins,
             *current.plugins ? "+" : "", (uintptr_t)&device);
    return tdm_open(ctx, current.backend, plugins);
}

/* ---- Judging. A flaw is a text, or NULL for none. ---- */

typedef struct holdings {
    int64_t host_blocks, device_blocks;
    int free_descriptor;
} holdings;

static holdings take_stock(void)
{
    int lowest = dup(STDOUT_FILENO);
    close(lowest);
    return (holdings){host_ration.live, device.memory.live, lowest};
}

static const char *leak_since(holdings before)
{
    holdings now = take_stock();
    if (now.device_blocks != before.device_blocks)
        return "device blocks leaked";
    if (now.host_blocks != before.host_blocks)
        return now.host_blocks > before.host_blocks ? "host blocks leaked"
                                                    : "watch.c missed a block";

    /* CUDA opens its own as it pleases. */
    bool leaked = !current.on_gpu && now.free_descriptor != before.free_descriptor;
    return leaked ? "a descriptor leaked" : NULL;
}

static const char *flaw_of_status(tdm_status status, const char *message, bool was_refused)
{
    if (status == TDM_OK)
        return NULL;
    if (!was_refused)
        return "a call failed with nothing refused";
    if (status != TDM_ERR_MEMORY)
        return "the status is not TDM_ERR_MEMORY";
    bool explains = strncmp(message, "tdm_", 4) == 0 &&
                    (strcasestr(message, "memory") || strstr(message, "cannot allocate"));
    return explains ? NULL : "the message does not name the function and the cause";
}

/* ---- Opening ---- */

START_TEST(a_refused_opening_leaves_nothing)
{
    const shortage *s = &shortages[_i];
    tdm_context *ctx = NULL;
    int failures = 0;
    for (int64_t n = 1, was_refused = true; was_refused; n++) {
        holdings before = take_stock();
        impose(s, n);
        tdm_status status = open_rationed(&ctx);
        was_refused = lift(s);
        failures += status != TDM_OK;

        const char *flaw = flaw_of_status(status, tdm_last_error(), was_refused);
        if (!flaw && (status == TDM_OK) != (ctx != NULL))
            flaw = "the context belies the status";
        tdm_close(ctx);
        flaw = flaw ? flaw : leak_since(before);
        ck_assert_msg(!flaw, "refusing %s %" PRId64 ": %s (%s)", s->name, n, flaw,
                      tdm_last_error());
    }
    ck_assert_int_ge(failures, 4);
}
END_TEST

START_TEST(an_unknown_name_is_refused_without_memory_to_list_the_others)
{
    tdm_context *ctx = NULL;
    holdings before = take_stock();
    for (int64_t n = 3, was_refused = true; was_refused; n++) {
        impose(&shortages[0], n);
        tdm_status status = tdm_open(&ctx, "nonesuch", "");
        was_refused = lift(&shortages[0]);
        assert_fails(status, TDM_ERR_BACKEND, "no back end named \"nonesuch\"");
        ck_assert_pstr_eq(leak_since(before), NULL);
    }
}
END_TEST

/* Wrapping takes a slot and nothing else, and slots come by the thousand. */
START_TEST(the_table_of_tensors_may_fail_to_grow)
{
    tdm_context *ctx = NULL;
    float value = 0;
    tdm_tensor x;
    assert_ok(tdm_open(&ctx, "reference", ""));
    impose(&shortages[1], 1);
    do
        x = tdm_wrap(ctx, "host", &value, TDM_F32, 0, NULL, NULL);
    while (tdm_valid(x));
    ck_assert(lift(&shortages[1]));

    assert_fails(tdm_fill(x, 1), TDM_ERR_MEMORY, "no room for another tensor");
    assert_ok(tdm_fill(tdm_wrap(ctx, "host", &value, TDM_F32, 0, NULL, NULL), 2));
    ck_assert_float_eq(value, 2);
    tdm_close(ctx);
}
END_TEST

/* ---- The tour ---- */

typedef struct trial {
    const tour_stop *stop;
    const shortage *shortage;
    uint64_t history[MOST_STEPS], digest; /* of a visit with nothing refused */

    trip trip;
    bool was_refused;
} trial;

/* A call may be several records. The core takes its memory before the first of them writes, but it
 * cannot do that for a plug-in that keeps something of each, or for a kernel that is yet to load.
 */
static bool may_fail_halfway(const shortage *s)
{
    bool plugins_keep = *current.plugins && strcmp(current.plugins, "trace") != 0;
    return s->source == &host_ration && (current.on_gpu || plugins_keep);
}

static tdm_status first_failure(const trip *t)
{
    return t->forgiven != TDM_OK ? t->forgiven : t->status;
}

/* After a single refusal the call is made again, in case it left half a cache in its operands. */
static const char *visit_short(trial *t, tdm_context *ctx, int64_t n)
{
    uint64_t digest = 0;
    t->trip = (trip){ctx, .retries = !t->shortage->for_good && !may_fail_halfway(t->shortage)};
    impose(t->shortage, n);
    t->stop->walk(&t->trip);
    t->was_refused = lift(t->shortage);
    tdm_status reading = digest_trip(&t->trip, &digest);

    t->shortage->source->in_force = t->was_refused;
    tdm_status ending = end_trip(&t->trip);
    lift(t->shortage);

    const char *flaw = flaw_of_status(first_failure(&t->trip), t->trip.message, t->was_refused);
    if (flaw)
        return flaw;
    if (t->trip.forgiven != TDM_OK && t->trip.status != TDM_OK)
        return "the call failed again";
    if (reading != TDM_OK || ending != TDM_OK)
        return "the operands could not be read and freed";
    if (digest == t->history[t->trip.steps])
        return NULL;
    if (t->trip.status == TDM_OK)
        return "the results are wrong";
    return may_fail_halfway(t->shortage) ? NULL : "the failed call wrote";
}

static const char *visit_again(const trial *t, tdm_context *ctx)
{
    uint64_t digest = 0;
    tdm_memory_stats stats = {.size = sizeof stats};
    if (visit(t->stop, ctx, &digest) != TDM_OK || tdm_measure_memory(&stats, ctx) != TDM_OK)
        return "the next visit failed";
    if (digest != t->digest)
        return "the next visit's results are wrong";
    return stats.used != 0 ? "the pool has lost blocks" : NULL;
}

/* The context is new, since a used one has cached what it would ask for. */
static const char *try_refusing(trial *t, int64_t n)
{
    holdings before = take_stock();
    tdm_context *ctx = NULL;
    if (open_rationed(&ctx) != TDM_OK)
        return "opening failed";
    const char *flaw = visit_short(t, ctx, n);
    flaw = flaw ? flaw : visit_again(t, ctx);

    t->shortage->source->in_force = true;
    tdm_close(ctx);
    lift(t->shortage);
    return flaw ? flaw : leak_since(before);
}

static void rehearse(trial *t)
{
    trip whole = {.history = t->history};
    assert_ok(open_rationed(&whole.ctx));
    t->stop->walk(&whole);
    ck_assert_msg(whole.status == TDM_OK, "%s: %s", t->stop->name, whole.message);
    assert_ok(end_trip(&whole));
    tdm_close(whole.ctx);
    t->digest = t->history[whole.steps];
}

/* Returns how many calls failed. */
static int refuse_in_turn(trial *t, int64_t first, int stride)
{
    int failures = 0;
    t->was_refused = true;
    for (int64_t n = first; t->was_refused; n += stride) {
        const char *flaw = try_refusing(t, n);
        if (flaw)
            ck_abort_msg("%s, refusing %s %" PRId64 ": %s (\"%s\")", t->stop->name,
                         t->shortage->name, n, flaw, t->trip.message);
        failures += first_failure(&t->trip) != TDM_OK;
    }
    return failures;
}

/* A new context costs milliseconds on a GPU, and plug-ins multiply the stacks. There the first stop
 * meets every refusal, and each other a sample of those of one shortage. */
static int choose_stride(void)
{
    if (is_asked("TANDEM_SLOW"))
        return current.on_gpu && *current.plugins ? 5 : 1;
    return current.on_gpu || current.has_all ? 23 : *current.plugins ? 7 : 1;
}

START_TEST(every_stop_survives_each_refusal)
{
    int failures = 0;
    for (int i = 0; i < TOUR_STOPS; i++) {
        int stride = i == 0 ? 1 : choose_stride();
        trial t = {.stop = &tour[i]};
        rehearse(&t);
        for (int s = 0; s < LENGTH_OF(shortages); s++) {
            t.shortage = &shortages[s];
            if (stride == 1 || s == i % LENGTH_OF(shortages))
                failures += refuse_in_turn(&t, 1 + i % stride, stride);
        }
    }
    printf("# %d calls failed\n", failures);
    ck_assert_int_gt(failures, TOUR_STOPS);
}
END_TEST

/* Without cuDNN, cuda leaves these to the core. */
static bool may_be_declined(tdm_primitive p)
{
    return current.on_gpu && p >= TDM_CONVOLVE && p <= TDM_CONVOLVE_KERNEL_GRADIENT;
}

START_TEST(the_tour_reaches_every_primitive)
{
    tdm_context *ctx = NULL;
    uint64_t digest = 0;
    device.primitives = 0;
    assert_ok(open_rationed(&ctx));
    assert_ok(take_tour(ctx, &digest));
    tdm_close(ctx);
    for (tdm_primitive p = 0; tdm_describe_primitive(p); p++)
        ck_assert_msg((device.primitives >> p & 1) || may_be_declined(p), "no stop reaches %s",
                      tdm_describe_primitive(p)->name);
}
END_TEST

void run_allocation_tests(void)
{
    if (!*current.plugins)
        run_test(the_tour_reaches_every_primitive);
    if (!*current.plugins && strcmp(current.backend, "reference") == 0) {
        run_test(an_unknown_name_is_refused_without_memory_to_list_the_others);
        run_test(the_table_of_tensors_may_fail_to_grow);
    }
    run_rows(a_refused_opening_leaves_nothing, 2);
    if (!current.is_extra)
        run_test(every_stop_survives_each_refusal);
}
