/* The tests of the plug-ins. They have the fixture of those of cross-checking. */
#ifndef TESTS_PLUGINS_SUITE_H
#define TESTS_PLUGINS_SUITE_H

#include <string.h>

#include "tests/crosscheck/fixture.h"

#define assert_says(text, words)                                                                   \
    ck_assert_msg(strstr(text, words), "no \"%s\" in %.3000s", words, text)

/* Takes the whole tour in `ctx`, and returns the digest of its results. */
uint64_t tour_digest(void);

/* Each has tests that run on `tested_backend`, and tests that choose their own. */
void run_fallback_tests(void);
void run_finite_tests(void);
void run_precision_tests(void);
void run_profile_tests(void);
void run_stack_tests(void);
void run_trace_tests(void);

void run_fallback_rules(void);
void run_finite_rules(void);
void run_profile_rules(void);
void run_stack_rules(void);
void run_trace_rules(void);

#endif
