/* One step of an optimizer: a formula over the weights, their state and the gradient. */
#ifndef CORE_NN_STEP_H
#define CORE_NN_STEP_H

#include "core/request.h"

enum { MOST_STATES = 4, MOST_SCHEDULES = 2, MOST_CONSTANTS = 8 };

typedef struct named_tensor {
    const char *name;
    const tdm_tensor *tensor;
} named_tensor;

/* The formula's inputs are the states, the gradient, the schedules and the constants. Its results
 * are the new states. A list of tensors ends at the first that has no name. */
typedef struct optimizer_step {
    const char *function;
    const char *formula;
    named_tensor states[MOST_STATES]; /* the weights first */
    const tdm_tensor *gradient;
    named_tensor schedules[MOST_SCHEDULES];
    double constants[MOST_CONSTANTS];
    bool rests; /* a gradient of 0 changes nothing */
} optimizer_step;

/* The whole of a public function. */
tdm_status run_step(const optimizer_step *step);

#endif
