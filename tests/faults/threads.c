/* Eight threads with a context each. Build it with -fsanitize=thread too. */
#include "tests/faults/stacks.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <tandem/backend.h>

enum { THREADS = 8 };

typedef struct worker {
    pthread_t thread;
    int number;
    const char *(*job)(struct worker *self); /* returns what went wrong, or NULL */
    tdm_context *ctx;
    uint64_t digests[TOUR_STOPS];
    char flaw[1200];
} worker;

static worker workers[THREADS];
static pthread_barrier_t barrier;

static void *work(void *argument)
{
    worker *w = argument;
    pthread_barrier_wait(&barrier);
    const char *flaw = open_current(&w->ctx) == TDM_OK ? w->job(w) : "opening failed";
    if (flaw)
        snprintf(w->flaw, sizeof w->flaw, "%s (%s)", flaw, tdm_last_error());
    tdm_close(w->ctx);
    return NULL;
}

static void start_workers(const char *(*job)(worker *))
{
    pthread_barrier_init(&barrier, NULL, THREADS + 1);
    for (int i = 0; i < THREADS; i++) {
        workers[i] = (worker){.number = i, .job = job};
        ck_assert_int_eq(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
    }
    pthread_barrier_wait(&barrier);
}

static void finish_workers(void)
{
    for (int i = 0; i < THREADS; i++)
        pthread_join(workers[i].thread, NULL);
    pthread_barrier_destroy(&barrier);
    for (int i = 0; i < THREADS; i++)
        ck_assert_msg(!workers[i].flaw[0], "thread %d: %s", i, workers[i].flaw);
}

/* ---- The tour ---- */

/* Pairs of threads start at one stop, so that both the same code and different code run at once. */
static const char *go_round(worker *w)
{
    for (int i = 0; i < TOUR_STOPS; i++) {
        int stop = (i + w->number / 2 * 7) % TOUR_STOPS;
        if (visit(&tour[stop], w->ctx, &w->digests[stop]) != TDM_OK)
            return "a visit failed";
    }
    return NULL;
}

/* The threads go first, to race for whatever starts on first use. */
START_TEST(threads_give_the_serial_bits)
{
    start_workers(go_round);
    finish_workers();

    worker serial = {0};
    assert_ok(open_current(&serial.ctx));
    ck_assert_msg(!go_round(&serial), "%s", tdm_last_error());
    tdm_close(serial.ctx);
    for (int i = 0; i < THREADS; i++)
        for (int stop = 0; stop < TOUR_STOPS; stop++)
            if (workers[i].digests[stop] != serial.digests[stop])
                ck_abort_msg("thread %d has other bits for %s", i, tour[stop].name);
}
END_TEST

/* ---- What a process has one of ---- */

/* The process keeps the latest 256 causes, and these are fewer in all. */
static const char *recall_causes(worker *w)
{
    for (int i = 0; i < 25; i++) {
        char words[32];
        int extent = -1000 * (w->number + 1) - i;
        snprintf(words, sizeof words, "%d", extent);
        tdm_tensor failed = tdm_vector(w->ctx, TDM_F32, extent);
        sched_yield();
        if (tdm_fill(failed, 1) == TDM_OK || !strstr(tdm_last_error(), words))
            return "a failed tensor lost its cause";
    }
    return NULL;
}

/* Together the threads hold enough for the table of tensors to grow. Each slot is then another
 * thread's to reuse, while this one still shows its stale tensor. */
static const char *trade_slots(worker *w)
{
    enum { HELD = 1024 };
    tdm_tensor own = tdm_vector(w->ctx, TDM_F32, 1), held[HELD];
    void *address = NULL;
    if (tdm_address(&address, own) != TDM_OK)
        return "there is no tensor";
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < HELD; i++)
            held[i] = tdm_wrap(w->ctx, tdm_memory_space(w->ctx), address, TDM_F32, 0, NULL, NULL);
        for (int i = 0; i < HELD; i++)
            if (tdm_context_of(held[i]) != w->ctx || tdm_free(held[i]) != TDM_OK)
                return "a tensor lost its slot";
        for (int i = 0; i < HELD; i++)
            if (tdm_valid(held[i]))
                return "a freed tensor came back";
    }
    return NULL;
}

static const char *load_modules(worker *w)
{
    for (int i = 0; i < 4; i++) {
        tdm_context *other = NULL;
        if (tdm_open(&other, "reference", current.plugins) != TDM_OK)
            return "another context did not open";
        tdm_close(other);
        if (tdm_open(&other, "nonesuch", "") == TDM_OK ||
            !strstr(tdm_last_error(), tdm_backend_name(w->ctx)))
            return "the modules were not listed";
    }
    return NULL;
}

static const char *share(worker *w)
{
    const char *flaw = recall_causes(w);
    flaw = flaw ? flaw : trade_slots(w);
    return flaw ? flaw : load_modules(w);
}

START_TEST(threads_share_causes_slots_and_modules)
{
    start_workers(share);
    finish_workers();
}
END_TEST

/* ---- Forking ---- */

static atomic_bool is_forking;

/* A visit to the stop of products or of factors, whose libraries have locks of their own. */
static const char *multiply_anew(const char *backend, int which, uint64_t *digest)
{
    const tour_stop *stop = tour;
    while (strcmp(stop->name, which % 2 ? "products" : "factors") != 0)
        stop++;
    tdm_context *ctx = NULL;
    tdm_status status = tdm_open(&ctx, backend, current.plugins);
    if (status == TDM_OK)
        status = visit(stop, ctx, digest);
    tdm_close(ctx);
    return status == TDM_OK ? NULL : "a visit failed";
}

/* Half of the threads are in and out of the process's lock all the time. */
static const char *stay_busy(worker *w)
{
    const char *flaw = NULL;
    while (!flaw && is_forking)
        flaw = w->number < THREADS / 2 ? multiply_anew(current.backend, w->number, w->digests)
                                       : trade_slots(w);
    return flaw;
}

static const char *host_backend(void)
{
    return current.on_gpu ? "cpu" : current.backend;
}

static const char *repeat_in_child(void *expected)
{
    uint64_t digest = 0;
    const char *flaw = multiply_anew(host_backend(), 0, &digest);
    return flaw ? flaw : digest != *(uint64_t *)expected ? "the child has other bits" : NULL;
}

START_TEST(a_child_of_busy_threads_works)
{
    enum { CHILDREN = 40 };
    pid_t children[CHILDREN];
    int count = current.on_gpu ? 4 : CHILDREN;
    uint64_t expected = 0;
    ck_assert_msg(!multiply_anew(host_backend(), 0, &expected), "%s", tdm_last_error());

    is_forking = true;
    start_workers(stay_busy);
    for (int i = 0; i < count; i++)
        children[i] = start_child(repeat_in_child, &expected);
    is_forking = false;
    finish_workers();
    for (int i = 0; i < count; i++)
        assert_ends_well(children[i]);
}
END_TEST

static void run_thread_tests(void)
{
    if (*current.plugins && !is_asked("TANDEM_SLOW") && (current.on_gpu || !current.has_all))
        return;
    run_test(threads_give_the_serial_bits);
    run_test(threads_share_causes_slots_and_modules);
#if defined __SANITIZE_ADDRESS__ || defined __SANITIZE_THREAD__
    skip_group("a sanitizer's own locks do not survive such a fork");
#endif
    run_test(a_child_of_busy_threads_works);
}

int main(void)
{
    for_each_stack("threads", run_thread_tests);
    return finish_tests();
}
