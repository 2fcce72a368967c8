/* Runs Check tests in one process, since a GPU is slow to start, and reports them as TAP.
 *
 * TANDEM_TESTS=TEXT runs only the tests whose "group: name" contains TEXT.
 * TANDEM_SHARD=K/N runs every Nth of those, from the Kth on.
 * TANDEM_REQUIRE=BACKEND makes it a failure to skip that back end's tests.
 *
 * Check writes to a file for every assertion, so compare arrays in a loop and assert once.
 */
#ifndef TESTS_HARNESS_H
#define TESTS_HARNESS_H

#include <check.h>
#include <tandem/tandem.h>

#define LENGTH_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

#define assert_ok(call) ck_assert_msg((call) == TDM_OK, "%s: %s", #call, tdm_last_error())

/* Asserts that a call fails with `status`, and with `words` in its message. */
#define assert_fails(call, status, words) assert_failure(call, status, words, __FILE__, __LINE__)
void assert_failure(tdm_status seen, tdm_status expected, const char *words, const char *file,
                    int line);

/* A handler that adds 1 to an int for each failure whose message names a function. */
void count_failure(tdm_status status, const char *message, void *count);

/* Whether a variable such as TANDEM_SLOW is 1. */
bool is_asked(const char *variable);

/* Names the tests that follow. */
void begin_group(const char *name);

/* The same for tests that need a back end, such as "cuda" or "cpu:threads=2". Returns whether it
 * opens. If it does not, still run the tests: they count as skipped where the machine or the build
 * lacks that back end, and else as failed. */
bool begin_backend_group(const char *name, const char *backend);

/* Makes the group's later tests count as skipped. */
void skip_group(const char *reason);

void run_test(const TTest *test);

/* Runs a test once for each row of a table, which it sees as `_i`. */
void run_rows(const TTest *test, int rows);

/* Returns the program's exit status. */
int finish_tests(void);

#endif
