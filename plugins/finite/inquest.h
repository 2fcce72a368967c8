/* Finds the elements of a call's results that are not finite, and whether all that fed them was. */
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

/* The first bad element that its inputs do not explain, or else the first bad one. */
typedef struct finding {
    const char *address; /* NULL if all is well */
    bool is_newborn;
    int output;
    int64_t position[TDM_MAX_RANK];
    double value;
} finding;

/* Before the call, keeps what it may overwrite. */
tdm_status inquest_begin(inquest *q, const tdm_call *call);

/* After it. With a finding, every input has its host copy. */
tdm_status inquest_examine(inquest *q, int output, finding *f);

/* Between calls, looks through any values. */
tdm_status inquest_search(inquest *q, const tdm_operand *values, finding *f);

void inquest_free(inquest *q);

#endif
