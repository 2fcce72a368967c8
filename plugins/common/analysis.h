/* Runs a call's program on ranges, for one element of its outputs at a time. */
#ifndef PLUGINS_COMMON_ANALYSIS_H
#define PLUGINS_COMMON_ANALYSIS_H

#include "plugins/common/mirror.h"
#include "plugins/common/range.h"

/* To begin, set the first two fields, perhaps the third, and leave the rest 0. */
typedef struct analysis {
    const tdm_call *call;                            /* which works in a floating type */
    mirror *const *operands;                         /* the inputs have their host copies */
    void (*note_step)(struct analysis *a, int step); /* hears of each range that is found */

    int64_t position[TDM_MAX_RANK];
    range ranges[TDM_MAX_FORMULA_STEPS];
    bool varies[TDM_MAX_FORMULA_STEPS]; /* from one element to the next; the rest are run once */
} analysis;

void analysis_begin(analysis *a);

/* Finds the range of each step for the element at that place in an output's mirror. Returns the
 * step that the output stores. */
int analyse(analysis *a, int output, int64_t place);

#endif
