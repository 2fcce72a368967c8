/* A step of training: three dense layers with ReLU, the cross-entropy of their logits, and Adam. */
#ifndef BENCH_TRAINING_H
#define BENCH_TRAINING_H

#include "bench/bench.h"

enum { LAYERS = 3, PARAMETERS = 2 * LAYERS };

/* So low that the timed steps leave the loss, and so the data, much as they were. The peers take
 * the same. */
#define TRAINING_RATE 1e-5

/* The operands. An error is the loss's gradient at a layer's output, before the ReLU. */
enum {
    LOGITS,
    BATCH,
    LABELS,
    WEIGHTS, /* those of each layer and then its bias, end to end; likewise their gradients and
                state */
    FIRST_HIDDEN,
    SECOND_HIDDEN,
    FIRST_ERROR,
    SECOND_ERROR,
    THIRD_ERROR,
    LOSSES,
    GRADIENTS,
    MEANS,
    VARIANCES,
    STEP_COUNT,
};

struct layer {
    int in, out, error; /* among the operands */
    tdm_activation activation;
};

extern const struct layer layers[LAYERS];

/* Cuts a vector of all parameters into each layer's matrix and bias. */
void cut_parameters(tdm_tensor parts[PARAMETERS], tdm_tensor all, const tdm_tensor *operands);

tdm_status training_step(const tdm_tensor *operands);

/* training_check.c */
verifier is_training_step;

#endif
