#include "core/nn/update.h"

#include "core/check.h"
#include "core/formula/map.h"
#include "core/temporary.h"
#include "core/tensor/geometry.h"

tdm_status check_states(const update *u)
{
    const named_tensor *states = u->step->states;
    TRY(check_real(states[0].name, &u->states[0]));
    for (int i = 1; i < u->state_count; i++) {
        TRY(check_alike(states[i].name, &u->states[i], states[0].name, &u->states[0]));
        for (int j = 0; j < i; j++)
            TRY(check_disjoint(states[i].name, &u->states[i], states[j].name, &u->states[j]));
    }
    return TDM_OK;
}

void take_schedules(request *r, update *u)
{
    const named_tensor *schedules = u->step->schedules;
    for (const named_tensor *t = schedules; t < schedules + MOST_SCHEDULES && t->name; t++)
        u->schedules[u->schedule_count++] = take_value(r, t->name, t->tensor);
}

/* A schedule in double would make the whole step work in double. */
tdm_status prepare_schedules(request *r, update *u, tdm_dtype type)
{
    for (int i = 0; i < u->schedule_count; i++) {
        tdm_operand *x = &u->schedules[i];
        if (count_of(x) != 1)
            return tdm_fail(TDM_ERR_SHAPE, "%s has shape %s; it must have one element",
                            u->step->schedules[i].name, shape_of(x).text);
        if (!x->immediate && x->type == TDM_F64 && type == TDM_F32)
            TRY(replace_by_copy(r, x, type));
    }
    return TDM_OK;
}

int list_operands(tdm_operand x[MOST_STEP_OPERANDS], const update *u, const tdm_operand *states,
                  tdm_operand gradient)
{
    int count = 0;
    for (int i = 0; i < 2 * u->state_count; i++)
        x[count++] = states[i % u->state_count];
    x[count++] = gradient;
    for (int i = 0; i < u->schedule_count; i++)
        x[count++] = u->schedules[i];
    for (int i = 0; i < MOST_CONSTANTS; i++)
        x[count++] = immediate(u->step->constants[i]);
    return count;
}

tdm_status run_formula(request *r, const update *u, const tdm_operand *states, tdm_operand gradient)
{
    tdm_operand x[MOST_STEP_OPERANDS];
    int count = list_operands(x, u, states, gradient);
    return run_map(
        r, &(map_job){u->step->formula, u->state_count, count - u->state_count, .operands = x});
}
