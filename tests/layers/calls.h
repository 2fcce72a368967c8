/* Every function as a row of one table, for the tests that treat them all alike. */
#ifndef TESTS_LAYERS_CALLS_H
#define TESTS_LAYERS_CALLS_H

#include "tests/layers/geometry.h"

/* What a tensor is to a layer. The first five have gradients, in the same order. */
typedef enum role {
    IN = 1,
    KERNELS,
    SCALE,
    BIAS,
    OUT,
    IN_GRADIENT,
    KERNEL_GRADIENT,
    SCALE_GRADIENT,
    BIAS_GRADIENT,
    OUT_GRADIENT,
    BATCH_MEAN,
    INVERSE_DEVIATION,
    RUNNING_MEAN,
    RUNNING_SPREAD,
    BATCH_VARIANCE,
    ROLES,
} role;

extern const char *const role_names[ROLES];

typedef enum operation {
    CONVOLVE,
    CONVOLVE_INPUT_GRADIENT,
    CONVOLVE_KERNEL_GRADIENT,
    CONVOLVE_SPARSE,
    UNFOLD,
    FOLD,
    MAX_POOL,
    MAX_POOL_GRADIENT,
    AVERAGE_POOL,
    AVERAGE_POOL_GRADIENT,
    MOMENTS,
    BATCH_NORM,
    BATCH_NORM_INFERENCE,
    BATCH_NORM_GRADIENT,
    OPERATIONS,
} operation;

/* A GPU has two ways to do the first. */
typedef enum family { CONVOLUTIONS, OTHER_LAYERS } family;
family family_of(operation op);

typedef struct signature {
    const char *name;
    operation forward;          /* whose gradient it finds, or else itself */
    role outputs[6], inputs[6]; /* each ends in 0 */
} signature;

extern const signature signatures[OPERATIONS];

typedef struct operands {
    tdm_tensor t[ROLES];
    double alpha, beta;
    tdm_window window;
    tdm_batch_norm_options options;
} operands;

/* The tensors of a function, packed, with random positive values. The case owns them. */
operands make_operands(operation op, const geometry *g, tdm_dtype type);

/* Those of them that `o` lacks. */
void add_operands(operands *o, operation op, const geometry *g, tdm_dtype type);

/* CONVOLVE_SPARSE makes its signals from `in`. */
tdm_status run_call(operation op, const operands *o);

/* The bytes of every tensor, in the case's memory. */
typedef struct snapshot {
    void *bytes[ROLES];
} snapshot;

snapshot take_snapshot(const operands *o);
bool still_holds(const operands *o, snapshot before);
void restore(const operands *o, snapshot before);

#endif
