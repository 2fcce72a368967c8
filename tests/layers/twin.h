/* A tensor of the tested context, among guard elements, with its twin on the host. */
#ifndef TESTS_LAYERS_TWIN_H
#define TESTS_LAYERS_TWIN_H

#include "tests/common/case.h"

typedef struct shape {
    int rank;
    int64_t extents[TDM_MAX_RANK];
} shape;

/* The first two are packed. In the last, each tensor has a random layout of its own. */
typedef enum placement { CHANNELS_FIRST, CHANNELS_LAST, ANYHOW, PLACEMENTS } placement;

typedef struct twin {
    tdm_tensor view;
    int64_t count;
    double *values;     /* row-major; of an output, those that it should get */
    double *tolerances; /* of an output; 0 until a model allows more */

    tdm_tensor storage;
    double guard;
} twin;

/* With values from pick_value(). */
twin new_input(tdm_dtype type, shape s, placement where);

/* Its twin is already multiplied by beta. If that is 0, the view holds NaN. */
twin new_output(tdm_dtype type, shape s, placement where, double beta);

/* Writes the twin to the view. The twin then follows any rounding and broadcasting. */
void write_twin(const twin *t);

/* Asserts that an output is near its twin, and that the guards are as they were. */
#define expect(out) check_output(#out, &(out))
void check_output(const char *name, const twin *out);

#endif
