/* Finds the first element of a call's results that is not finite, though all that fed it was. */
#ifndef PLUGINS_FINITE_INQUEST_H
#define PLUGINS_FINITE_INQUEST_H

#include "plugins/common/mirror.h"
#include "plugins/common/record.h"

typedef struct inquest {
    tdm_layer *backend;
    bool allows_infinities; /* and so counts them as finite */

    const tdm_call *call;
    mirror operands[MAX_OPERANDS]; /* host copies hold what the call found */
    bool fetched[MAX_OPERANDS];
    buffer result, window;
} inquest;

typedef struct finding {
    int output; /* -1 if all is well */
    int64_t position[TDM_MAX_RANK];
    double value;
} finding;

/* Before the call, keeps what it may overwrite. */
tdm_status inquest_begin(inquest *q, const tdm_call *call);

/* After it. With a finding in a formula, every input has its host copy. */
tdm_status inquest_end(inquest *q, finding *f);

void inquest_free(inquest *q);

#endif
