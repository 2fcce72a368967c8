/* Examples: calls whose results were worked out from the definitions, and not by any back end. */
#ifndef TESTS_CONFORMANCE_EXAMPLES_H
#define TESTS_CONFORMANCE_EXAMPLES_H

#include "tests/conformance/trial.h"

/* Arrays are written as parse_array() reads them. Those with no type are float, then double. */
typedef struct example {
    const char *name; /* NULL ends a table */
    call call;
    const char *outputs[MAX_OUTPUTS];
    const char *inputs[MAX_INPUTS];
    accuracy accuracy;
    const char *before[MAX_OUTPUTS]; /* what the outputs held, where that matters */
    const char *fault;               /* words that the next sync reports */
} example;

extern const example formula_examples[];
extern const example type_examples[];
extern const example function_examples[];
extern const example reduction_examples[];
extern const example matrix_examples[];

/* The tables above, then NULL. */
extern const example *const example_tables[];

bool gives_worked_values(tdm_context *ctx, const example *e, FILE *why);

#endif
