/* What the plug-in in `ctx` has seen so far, read from its table of primitives. */
#ifndef TESTS_CROSSCHECK_TALLY_H
#define TESTS_CROSSCHECK_TALLY_H

#include "tests/crosscheck/fixture.h"

typedef struct tally {
    int64_t calls;
    int64_t mismatches;
    double worst_share;
} tally;

tally tally_of(tdm_primitive primitive);

/* Prints the totals as a TAP comment, closes `ctx`, and asserts that there was no mismatch. */
void close_with_totals(const char *title, tdm_dtype type);

#endif
