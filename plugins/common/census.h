/* The program's live tensors, so that a report can speak of them and not of a back end's operands.
 */
#ifndef PLUGINS_COMMON_CENSUS_H
#define PLUGINS_COMMON_CENSUS_H

#include "plugins/common/text.h"

typedef struct resident {
    uint64_t id;
    uint64_t number; /* in the order of their making, from 1 */
    tdm_operand values;
    struct resident *older, *newer;
    const char *function; /* that made it */
    char label[];
} resident;

/* Starts zeroed. */
typedef struct census {
    resident *oldest, *newest;
    uint64_t births;
    void *index;
} census;

tdm_status census_add(census *c, const tdm_origin *origin, uint64_t id, const tdm_operand *values);

/* NULL if there is none, which the next accepts. */
resident *census_find(const census *c, uint64_t id);
void census_remove(census *c, resident *r);

/* Whether the address lies within any of them. */
bool census_holds(const census *c, const char *address);

void census_free(census *c);

/* "tensor 3 (f32 2 x 5, from tdm_matrix in setup)" */
void say_resident(text *t, const resident *r);

/* `before`, then "[1, 2] of tensor 3 (..)". Nothing if that is no element of a row-major tensor. */
void say_whereabouts(text *t, const char *before, const census *c, const char *address);

#endif
