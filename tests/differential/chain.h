/* A chain of random calls on two back ends.
 *
 * The tested one runs under the crosscheck plug-in, which judges the numbers of each primitive. The
 * other also makes each whole call from the same data, as a witness of what the plug-in cannot see:
 * both must refuse the same calls and report the same faults. And a call may change its outputs
 * alone, and nothing if it is refused. */
#ifndef TESTS_DIFFERENTIAL_CHAIN_H
#define TESTS_DIFFERENTIAL_CHAIN_H

#include "tests/differential/step.h"

enum { MOST_OPERATIONS = 256 };

typedef struct settings {
    const char *backend, *against;
    int64_t seed;
    int64_t calls;        /* that must succeed */
    int64_t patience;     /* how many disagreements to go on after */
    const char *function; /* the only one to call; NULL for all */

    /* For the tests of the chain's own checks. */
    const family *family; /* in place of the usual ones */
    bool without_crosscheck;
} settings;

typedef struct tally {
    int64_t calls, refusals, disagreements;
    int64_t faults; /* among the calls, as are the next three */
    int64_t with_nans, with_infinities;
    int64_t decayed; /* whose first output has elements, but only zeros, infinities and NaN */
} tally;

/* Reports each disagreement and then the counts. Returns whether the chain ran clean. */
bool run_chain(const settings *wanted, FILE *report, tally *counts);

#endif
