/* Calls of public functions that between them reach every primitive, on data made to a recipe. */
#ifndef TESTS_CROSSCHECK_OPERATIONS_H
#define TESTS_CROSSCHECK_OPERATIONS_H

#include "tests/crosscheck/recipe.h"

typedef struct operation {
    tdm_status (*run)(void);
    const char *function;
    tdm_primitive primitive;
} operation;

extern const operation operations[];
extern const int operation_count;

/* In `ctx`. The same recipe gives the same data. */
tdm_status perform(const operation *op, recipe wanted);

/* Whether the tested back end may leave a primitive to the core, as cuda does without cuDNN. */
bool may_decline(tdm_primitive primitive);

#endif
