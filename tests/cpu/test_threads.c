/* Threads: the same bits however OpenMP behaves, and a host that is left as it was found. */
#include "tests/cpu/suite.h"

#include <dirent.h>
#include <omp.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ROWS = 1000, COLS = 600, NARROW = 20, HOSTS = 6 };

/* A hash of results that are shared among threads, and whose rounding depends on their order. It is
 * 0 after a failure, since only the main thread may assert. */
static uint64_t fingerprint_on(tdm_context *ctx)
{
    tdm_tensor rng = tdm_rng(ctx, 1);
    tdm_tensor x = tdm_matrix(ctx, TDM_F32, ROWS, COLS);
    tdm_tensor picks = tdm_vector(ctx, TDM_I32, ROWS);
    tdm_tensor all = tdm_matrix(ctx, TDM_F32, NARROW + 6, COLS);
    tdm_tensor narrow = tdm_transpose(tdm_slice(x, 1, 0, NARROW));
    float values[NARROW + 6][COLS];

    if (tdm_normal(x, rng, 0, 1) || tdm_permutation(picks, rng) ||
        tdm_eval(picks, "a % 4", 1, &picks) || tdm_sum(tdm_slice(all, 0, 0, 1), x) ||
        tdm_eval(tdm_slice(all, 0, 1, 2), "logsumexp(a)", 1, &x) ||
        tdm_scatter_add(tdm_slice(all, 0, 2, 6), 1, x, 0, picks) ||
        tdm_gemm(tdm_slice(all, 0, 6, NARROW + 6), 1, narrow, x, 0) ||
        tdm_read(values, sizeof values, all))
        return 0;

    uint64_t hash = 1;
    for (size_t i = 0; i < sizeof values; i++)
        hash = hash * 1000003 + ((const unsigned char *)values)[i];
    return hash;
}

static uint64_t fingerprint(const char *spec)
{
    tdm_context *ctx = NULL;
    uint64_t hash = tdm_open(&ctx, spec, "") == TDM_OK ? fingerprint_on(ctx) : 0;
    tdm_close(ctx);
    return hash;
}

static uint64_t expected_fingerprint(const char *spec)
{
    uint64_t hash = fingerprint(spec);
    ck_assert_msg(hash != 0, "%s", tdm_last_error());
    return hash;
}

START_TEST(gives_the_same_bits_when_openmp_grants_one_thread)
{
    uint64_t expected = expected_fingerprint("cpu:threads=3");
    ck_assert_msg(expected != fingerprint("cpu:threads=1"),
                  "the work does not depend on its parts");

    int levels = omp_get_max_active_levels();
    omp_set_max_active_levels(0);
    uint64_t seen = fingerprint("cpu:threads=3");
    omp_set_max_active_levels(levels);
    ck_assert_uint_eq(seen, expected);
}
END_TEST

START_TEST(gives_the_same_bits_inside_a_parallel_region)
{
    uint64_t expected = expected_fingerprint("cpu:threads=3");
    uint64_t seen[2];
#pragma omp parallel for num_threads(2)
    for (int i = 0; i < 2; i++)
        seen[i] = fingerprint("cpu:threads=3");
    ck_assert_uint_eq(seen[0], expected);
    ck_assert_uint_eq(seen[1], expected);
}
END_TEST

static void *take_fingerprint(void *hash)
{
    *(uint64_t *)hash = fingerprint("cpu:threads=2,gemm=openblas");
    return NULL;
}

START_TEST(runs_many_contexts_on_many_threads)
{
    uint64_t expected = expected_fingerprint("cpu:threads=2,gemm=openblas");
    pthread_t hosts[HOSTS];
    uint64_t seen[HOSTS];

    for (int i = 0; i < HOSTS; i++)
        ck_assert_int_eq(pthread_create(&hosts[i], NULL, take_fingerprint, &seen[i]), 0);
    for (int i = 0; i < HOSTS; i++)
        pthread_join(hosts[i], NULL);
    for (int i = 0; i < HOSTS; i++)
        ck_assert_uint_eq(seen[i], expected);
}
END_TEST

START_TEST(works_on_one_thread_after_a_fork)
{
    uint64_t serial = expected_fingerprint("cpu:threads=1");
    tdm_context *inherited = open_backend("cpu:threads=3");
    ck_assert_uint_ne(fingerprint_on(inherited), 0);

    pid_t child = fork();
    if (child == 0) {
        alarm(60); /* a parallel region would hang */
        _exit(fingerprint("cpu:threads=3") != serial || fingerprint_on(inherited) != serial);
    }

    int status = -1;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    tdm_close(inherited);
    ck_assert_int_eq(status, 0);
}
END_TEST

START_TEST(leaves_the_hosts_thread_count_alone)
{
    int before = omp_get_max_threads();
    omp_set_num_threads(5);
    expected_fingerprint(_i == 0 ? "cpu:threads=1,gemm=openblas" : "cpu:threads=3,gemm=openblas");
    int after = omp_get_max_threads();
    omp_set_num_threads(before);
    ck_assert_int_eq(after, 5);
}
END_TEST

/* Threads are told apart by their names, which each takes from the thread that starts it. */
static const char host_name[] = "counted";

static int count_named_threads(void)
{
    DIR *tasks = opendir("/proc/self/task");
    if (!tasks)
        return -1;

    int count = 0;
    for (const struct dirent *task; (task = readdir(tasks));) {
        char path[512];
        char name[sizeof host_name] = "";
        snprintf(path, sizeof path, "/proc/self/task/%s/comm", task->d_name);
        FILE *file = fopen(path, "r");
        if (file) {
            count += fgets(name, sizeof name, file) && strcmp(name, host_name) == 0;
            fclose(file);
        }
    }
    closedir(tasks);
    return count;
}

/* On a new thread, OpenMP has no team yet. */
static void *count_threads_by_size(void *result)
{
    int *counts = result;
    tdm_context *ctx = NULL;
    pthread_setname_np(pthread_self(), host_name);
    if (tdm_open(&ctx, "cpu:threads=3", "") != TDM_OK)
        return NULL;

    tdm_tensor x = tdm_matrix(ctx, TDM_F32, 64, 64);
    tdm_tensor y = tdm_matrix(ctx, TDM_F32, 64, 64);
    if (!tdm_add(y, x, x) && !tdm_softmax(y, x, 1) && !tdm_gemm(y, 1, x, x, 0))
        counts[0] = count_named_threads();
    if (fingerprint_on(ctx) != 0)
        counts[1] = count_named_threads();
    tdm_close(ctx);
    return NULL;
}

START_TEST(starts_threads_for_large_work_only)
{
    int counts[2] = {0, 0};
    pthread_t host;
    ck_assert_int_eq(pthread_create(&host, NULL, count_threads_by_size, counts), 0);
    pthread_join(host, NULL);
    ck_assert_int_eq(counts[0], 1);
    ck_assert_int_eq(counts[1], 3);
}
END_TEST

void run_thread_tests(void)
{
    /* First, since LLVM's OpenMP would lend it the idle threads of earlier tests. */
    run_test(starts_threads_for_large_work_only);
    run_test(gives_the_same_bits_when_openmp_grants_one_thread);
    run_test(gives_the_same_bits_inside_a_parallel_region);
    run_test(works_on_one_thread_after_a_fork);
    run_test(runs_many_contexts_on_many_threads);
    run_rows(leaves_the_hosts_thread_count_alone, 2);
}
