/* main() of the programs that run on every back end:
 *
 *     PROGRAM [BACKEND...]     such as cuda:device=1; by default, all that open
 *
 * TANDEM_PLUGINS applies to the back ends under test.
 */
#ifndef TESTS_COMMON_MAIN_H
#define TESTS_COMMON_MAIN_H

#include "tests/common/tensors.h"
#include "tests/conformance/cases.h"

typedef struct backend {
    const char *spec;
    reach reach;
    tdm_context *ctx; /* NULL if it does not open */
} backend;

extern backend *backends;
extern int backend_count;

/* Of the one that is tested. */
extern const char *tested_spec;

/* Each program has its own. */
void run_program(void);

/* Begins a group of tests, and makes `b` the one that is tested. */
void enter(const backend *b, const char *topic);

/* A stream on which to say why a test fails, and the assertion that ends the test with it. */
FILE *begin_explanation(void);
void conclude(bool ok, FILE *why);

#endif
