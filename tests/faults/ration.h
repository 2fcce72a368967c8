/* A count of allocations, of which some may be refused. */
#ifndef TESTS_FAULTS_RATION_H
#define TESTS_FAULTS_RATION_H

#include <stdbool.h>
#include <stdint.h>

typedef struct ration {
    bool in_force;
    int64_t first_refused, last_refused; /* among those asked while it is in force, from 1 */
    int64_t asked;
    int64_t live; /* blocks */
} ration;

static inline bool refuses(ration *r)
{
    return r->in_force && ++r->asked >= r->first_refused && r->asked <= r->last_refused;
}

/* What the plug-in "rationer:ledger=ADDRESS" keeps for the test, even before and after a context's
 * life. */
typedef struct ledger {
    ration memory;       /* the back end's */
    uint64_t primitives; /* a bit for each that has run */
    uint64_t lacking;    /* and for each that the back end should seem to lack */
} ledger;

/* The allocations that libtandem, its modules and zlib ask of the C library and of CUDA. They count
 * from the call of watch_allocations(), which returns whether it could, for one thread at a time.
 */
extern ration host_ration;
bool watch_allocations(void);

#endif
