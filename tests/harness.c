#include "tests/harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct {
    char name[128];
    char obstacle[1024]; /* why its tests cannot run; empty if they can */
    bool may_skip;
} group;

static int test_count;
static int failure_count;

void assert_failure(tdm_status seen, tdm_status expected, const char *words, const char *file,
                    int line)
{
    ck_assert_msg(seen == expected && strstr(tdm_last_error(), words),
                  "%s:%d: expected status %d with \"%s\", got %d with \"%s\"", file, line, expected,
                  words, seen, tdm_last_error());
}

void count_failure(tdm_status status, const char *message, void *count)
{
    *(int *)count += status != TDM_OK && strncmp(message, "tdm_", 4) == 0;
}

bool is_asked(const char *variable)
{
    const char *value = getenv(variable);
    return value && strcmp(value, "1") == 0;
}

void begin_group(const char *name)
{
    snprintf(group.name, sizeof group.name, "%s", name);
    group.obstacle[0] = '\0';
}

void skip_group(const char *reason)
{
    snprintf(group.obstacle, sizeof group.obstacle, "%s", reason);
    group.may_skip = true;
}

/* Any machine may lack a GPU, but a CPU module that was built has to open. */
static bool may_be_absent(const char *backend)
{
    const char *required = getenv("TANDEM_REQUIRE");
    if (required && *required && strncmp(backend, required, strlen(required)) == 0)
        return false;
    if (strncmp(backend, "cuda", 4) == 0)
        return true;
    return strncmp(backend, "cpu", 3) == 0 && strstr(tdm_last_error(), "no back end named");
}

bool begin_backend_group(const char *name, const char *backend)
{
    begin_group(name);

    tdm_context *ctx = NULL;
    if (tdm_open(&ctx, backend, "") != TDM_OK) {
        snprintf(group.obstacle, sizeof group.obstacle, "%s", tdm_last_error());
        group.may_skip = may_be_absent(backend);
        return false;
    }
    tdm_close(ctx);
    return true;
}

static void report_obstacle(const char *title)
{
    if (group.may_skip) {
        printf("ok %d - %s # SKIP %s\n", test_count, title, group.obstacle);
    } else {
        printf("not ok %d - %s\n# %s\n", test_count, title, group.obstacle);
        failure_count++;
    }
}

static void run_row(const TTest *test, int row, const char *title)
{
    Suite *suite = suite_create(group.name);
    TCase *tcase = tcase_create(test->name);
    tcase_add_loop_test(tcase, test, row, row + 1);
    suite_add_tcase(suite, tcase);

    SRunner *runner = srunner_create(suite);
    srunner_set_fork_status(runner, CK_NOFORK);
    srunner_run_all(runner, CK_SILENT);

    if (srunner_ntests_run(runner) == 0) {
        printf("ok %d - %s # SKIP Check's own variables leave it out\n", test_count, title);
    } else if (srunner_ntests_failed(runner) == 0) {
        printf("ok %d - %s\n", test_count, title);
    } else {
        TestResult **failures = srunner_failures(runner);
        printf("not ok %d - %s\n# %s:%d: %s\n", test_count, title, tr_lfile(failures[0]),
               tr_lno(failures[0]), tr_msg(failures[0]));
        free(failures);
        failure_count++;
    }
    srunner_free(runner);
}

static bool is_next_in_shard(void)
{
    static long seen;
    const char *shard = getenv("TANDEM_SHARD");
    char *slash = NULL;
    long first = shard ? strtol(shard, &slash, 10) : 1;
    long period = shard && *slash == '/' ? strtol(slash + 1, NULL, 10) : 1;
    seen++;
    return period < 1 || (seen >= first && (seen - first) % period == 0);
}

void run_rows(const TTest *test, int rows)
{
    const char *wanted = getenv("TANDEM_TESTS");

    for (int row = 0; row < rows; row++) {
        char title[256];
        if (rows > 1)
            snprintf(title, sizeof title, "%s: %s[%d]", group.name, test->name, row);
        else
            snprintf(title, sizeof title, "%s: %s", group.name, test->name);
        if ((wanted && !strstr(title, wanted)) || !is_next_in_shard())
            continue;

        test_count++;
        if (group.obstacle[0])
            report_obstacle(title);
        else
            run_row(test, row, title);
        fflush(stdout);
    }
}

void run_test(const TTest *test)
{
    run_rows(test, 1);
}

int finish_tests(void)
{
    printf("1..%d\n", test_count);
    return failure_count == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
