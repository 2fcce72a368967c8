/* Cases: calls on which a back end must agree with the reference, in every setting.
 *
 * A case gives the shapes of its operands as patterns. A setting gives the extents that fill them
 * in, and the layouts. The reference always works on packed copies, so the core's handling of
 * layouts and overlap is on trial as well.
 */
#ifndef TESTS_CONFORMANCE_CASES_H
#define TESTS_CONFORMANCE_CASES_H

#include "tests/conformance/trial.h"

/* How far into the list of settings a case or a back end goes. Each includes those before it. */
typedef enum reach {
    BASIC,    /* a few, for cases about values and not about addresses */
    LAYOUTS,  /* every layout, empty shapes and overlap */
    SIZES,    /* the widths and heights at which kernels and threads change */
    MILLIONS, /* past the limits of a GPU's grid, and the size of a cache */
} reach;

typedef struct operand_pattern {
    /* One character for each axis: m, n, k, a digit, or a letter of plan.c's. A leading * stands
     * for the setting's batch axes, and a dot for as many axes of extent 1. "=" is an immediate. */
    const char *shape;
    value_kind values;
    double parameter; /* the value of a CONSTANT, or 'm', 'n' or 'k' for the limit of INDICES */
    tdm_dtype type;   /* 0 to run the case in both float and double */
} operand_pattern;

typedef struct test_case {
    const char *name;
    call call;
    reach reach;
    accuracy accuracy;
    operand_pattern outputs[MAX_OUTPUTS];
    operand_pattern inputs[MAX_INPUTS];
    bool in_place;   /* the last output is the first input */
    bool well_posed; /* leaves out the settings that would make a matrix singular, or not finite */
} test_case;

typedef struct setting {
    reach reach;
    int m, n, k;
    layout output_layout;
    layout first_input_layout;
    layout other_input_layout;
    enum { ROUTINE, HOSTILE, OVERLAPPING } twist;
    int batch[TDM_MAX_RANK - 2]; /* ends at the first 0 */
    tdm_dtype only;              /* 0 for both float and double */
} setting;

extern const test_case cases[];
extern const int case_count;
extern const setting settings[];
extern const int setting_count;

/* The trials of one case. The reference runs each once, when a back end first needs it. */
typedef struct plan plan;

plan *new_plan(const test_case *c, tdm_context *reference);
bool agrees_with_reference(tdm_context *ctx, plan *p, reach most, FILE *why);
void free_plan(plan *p);

/* For a context that judges its own results, as under crosscheck; the plan needs no reference. The
 * trials are in order of reach, and one fails here only as perform() does. */
int count_trials(const plan *p, reach most);
bool perform_trial(tdm_context *ctx, const plan *p, int number, FILE *why);

#endif
