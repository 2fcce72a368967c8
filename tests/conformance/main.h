/* What the programs of the conformance suite share: main(), and the back ends that it opens. */
#ifndef TESTS_CONFORMANCE_MAIN_H
#define TESTS_CONFORMANCE_MAIN_H

#include "tests/conformance/cases.h"
#include "tests/conformance/suite.h"

typedef struct backend {
    const char *spec;
    reach reach;
    tdm_context *ctx; /* NULL if it does not open */
} backend;

extern backend *backends;
extern int backend_count;

/* Each program has its own. */
void run_program(void);

/* Begins a group of tests, and makes `b` the one that is tested. */
void enter(const backend *b, const char *topic);

/* A stream on which to say why a test fails, and the assertion that ends the test with it. */
FILE *begin_explanation(void);
void conclude(bool ok, FILE *why);

#endif
