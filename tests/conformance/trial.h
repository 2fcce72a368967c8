/* A trial is one call, the values and layouts of its operands, and what it should give. */
#ifndef TESTS_CONFORMANCE_TRIAL_H
#define TESTS_CONFORMANCE_TRIAL_H

#include "tests/conformance/call.h"
#include "tests/conformance/layout.h"

enum {
    MAX_OUTPUTS = TDM_MAX_FORMULA_OUTPUTS,
    MAX_INPUTS = TDM_MAX_FORMULA_INPUTS,
    MAX_OPERANDS = MAX_OUTPUTS + MAX_INPUTS,
};

/* How near a floating result must be; accuracy.c derives each. Integers and infinities are always
 * exact, and NaN meets any NaN. */
typedef enum accuracy {
    EXACT,       /* the same bits */
    EQUAL,       /* but for the sign of zero */
    FOUR_ULP,    /* one approximate function */
    PAIRWISE,    /* a sum by pairs or in a wider type, and a few steps around it */
    DOT_PRODUCT, /* a sum in any order, along the last axis of the first input */
    PROBABILITY, /* softmax */
    LOGARITHM,   /* that of a probability */
    SUBSTITUTED, /* a factor or a solution, no greater than a few, of a DOMINANT matrix */
    LOG_LOSS,    /* cross-entropy and its gradient */
    GAUSSIAN,    /* a normal random value */
    INCREMENT,   /* the output's old value plus a few steps' work */
} accuracy;

typedef struct operand {
    array values; /* before the call */
    layout layout;
    int home; /* the operand whose storage it lies in: itself, or an input that it overlaps */
} operand;

typedef struct outcome {
    array outputs[MAX_OUTPUTS];
    char fault[256]; /* what the next sync reports, or words from that; empty for nothing */
} outcome;

typedef struct trial {
    call call;
    accuracy accuracy;
    uint64_t seed; /* of the values; 0 if they were written by hand */
    int output_count;
    int operand_count;
    operand operands[MAX_OPERANDS]; /* outputs first */
    outcome expected;
    outcome term_sizes; /* for sums: the result of the call on absolute values */
} trial;

/* Adds a packed operand, and takes over its values. */
operand *add_operand(trial *t, array values);

/* Functions that take `why` return false after explaining themselves there. */

/* Makes the call on a context. Fails if it is refused, or changes anything but its outputs. */
bool perform(tdm_context *ctx, const trial *t, outcome *seen, FILE *why);

/* Where layouts make elements share memory, gives them the one value that they would hold. */
bool reconcile_values(tdm_context *ctx, trial *t, FILE *why);

/* Performs the trial and judges its outcome. */
bool passes(tdm_context *ctx, const trial *t, FILE *why);

void describe_trial(FILE *to, const trial *t);
void free_outcome(outcome *o);
void free_trial(trial *t);

bool needs_term_sizes(accuracy rule);

/* For element `i` of an output, whose expected value is finite. */
double tolerance(const trial *t, int output, int64_t i);

#endif
