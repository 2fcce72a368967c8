/* How a process exits, unloads the library and forks. */
#include "tests/faults/suite.h"

#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void assert_runs(const char *const *argv)
{
    pid_t child = 0;
    ck_assert_int_eq(posix_spawn(&child, argv[0], NULL, NULL, (char *const *)argv, environ), 0);
    assert_ends_well(child);
}

START_TEST(contexts_may_end_in_exit_handlers_or_not_at_all)
{
    const char *program = PROGRAMS "/leaver";
    assert_runs((const char *[]){program, current.backend, current.plugins, NULL});
}
END_TEST

START_TEST(the_library_may_be_unloaded_and_loaded_again)
{
    const char *program = PROGRAMS "/borrower";
    assert_runs((const char *[]){program, library_path(), current.backend, current.plugins, NULL});
}
END_TEST

/* ---- Forking ---- */

/* Large enough for OpenMP's threads, and exact on any number of them. */
static bool works_at_scale(tdm_context *ctx)
{
    enum { LENGTH = 1 << 19 };
    double total = 0;
    tdm_tensor sum = tdm_vector(ctx, TDM_F32, 1);
    bool ok = tdm_fill(sum, 1) == TDM_OK &&
              tdm_sum(sum, tdm_broadcast(sum, 1, (int64_t[]){LENGTH})) == TDM_OK &&
              tdm_read_scalar(&total, sum) == TDM_OK;
    return tdm_free(sum) == TDM_OK && ok && total == LENGTH;
}

static uint64_t expected;

static const char *flaw_in_child(void *inherited)
{
    tdm_context *ctx = NULL;
    uint64_t digest = 0;
    if (tdm_open(&ctx, current.on_gpu ? "auto" : current.backend, current.plugins) != TDM_OK)
        return "opening failed";
    if (strcmp(tdm_backend_name(ctx), "cuda") == 0)
        return "cuda opened";
    if (take_tour(ctx, &digest) != TDM_OK || digest != expected)
        return "the tour went wrong";
    if (!works_at_scale(ctx))
        return "the large call went wrong";
    if (works_at_scale(inherited) == current.on_gpu)
        return current.on_gpu ? "cuda worked" : "the inherited context failed";
    tdm_close(ctx);
    tdm_close(inherited);
    return count_entries("/proc/self/task") == 3 ? NULL : "threads started"; /* with . and .. */
}

START_TEST(a_child_works_on_one_thread_and_its_parent_goes_on)
{
    tdm_context *ctx = NULL;
    assert_ok(tdm_open(&ctx, current.on_gpu ? "cpu" : current.backend, current.plugins));
    assert_ok(take_tour(ctx, &expected));
    tdm_close(ctx);
    assert_ok(open_current(&ctx));
    ck_assert(works_at_scale(ctx));

    assert_ends_well(start_child(flaw_in_child, ctx));
    ck_assert(works_at_scale(ctx));
    tdm_close(ctx);
}
END_TEST

void run_ending_tests(void)
{
    if (*current.plugins && !current.has_all)
        return;
    run_test(a_child_works_on_one_thread_and_its_parent_goes_on);
    run_test(contexts_may_end_in_exit_handlers_or_not_at_all);
    if (!current.on_gpu || !current.has_all || is_asked("TANDEM_SLOW"))
        run_test(the_library_may_be_unloaded_and_loaded_again);
}
