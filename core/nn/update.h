/* What a step on one parameter shares with a step on lists of them. */
#ifndef CORE_NN_UPDATE_H
#define CORE_NN_UPDATE_H

#include "core/nn/step.h"

enum { MOST_STEP_OPERANDS = 2 * MOST_STATES + 1 + MOST_SCHEDULES + MOST_CONSTANTS };

/* The operands of a step on one parameter. */
typedef struct update {
    const optimizer_step *step;
    int state_count, schedule_count;
    tdm_operand states[MOST_STATES], gradient, schedules[MOST_SCHEDULES];
} update;

tdm_status check_states(const update *u);

void take_schedules(request *r, update *u);

/* Checks them, for weights of that type. */
tdm_status prepare_schedules(request *r, update *u, tdm_dtype type);

/* Lists the formula's outputs and then its inputs, and returns how many there are. */
int list_operands(tdm_operand x[MOST_STEP_OPERANDS], const update *u, const tdm_operand *states,
                  tdm_operand gradient);

tdm_status run_formula(request *r, const update *u, const tdm_operand *states,
                       tdm_operand gradient);

/* step_list.c: the whole step, where the weights are a list. */
tdm_status run_lists(request *r, update *u);

#endif
