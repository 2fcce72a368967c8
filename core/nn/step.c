#include "core/nn/step.h"

#include "core/index.h"
#include "core/sparse/dense.h"

/* What a gradient keeps of its matrix, beyond the fields that a tensor has too. */
enum { FORMAT_WORD, ENTRIES_WORD, LAZY_WORD };

static tdm_tensor as_gradient(const char *function, const tdm_sparse *s, bool lazy)
{
    request r = {.function = function};
    take_sparse(&r, "s", s);
    return finish_tensor(
        &r, &(tdm_tensor){
                s->type,
                2,
                {s->shape[0], s->shape[1]},
                .kind = TENSOR_GRADIENT,
                .slot = s->slot,
                .generation = s->generation,
                .owner = s->owner,
                .reserved =
                    {[FORMAT_WORD] = s->format, [ENTRIES_WORD] = s->entries, [LAZY_WORD] = lazy},
            });
}

tdm_tensor tdm_sparse_gradient(tdm_sparse s)
{
    return as_gradient(__func__, &s, false);
}

tdm_tensor tdm_lazy_gradient(tdm_sparse s)
{
    return as_gradient(__func__, &s, true);
}

static tdm_sparse matrix_of(const tdm_tensor *gradient)
{
    return (tdm_sparse){gradient->type,
                        (tdm_sparse_format)gradient->reserved[FORMAT_WORD],
                        {gradient->shape[0], gradient->shape[1]},
                        (int64_t)gradient->reserved[ENTRIES_WORD],
                        .kind = TENSOR_OWNER,
                        .slot = gradient->slot,
                        .generation = gradient->generation,
                        .owner = gradient->owner};
}

/* The operands of a step, as its formula takes them. */
typedef struct update {
    const optimizer_step *step;
    int state_count, schedule_count;
    tdm_operand states[MOST_STATES], gradient, schedules[MOST_SCHEDULES];
} update;

static tdm_status run_formula(request *r, const update *u, const tdm_operand *states,
                              tdm_operand gradient)
{
    tdm_operand x[2 * MOST_STATES + 1 + MOST_SCHEDULES + MOST_CONSTANTS];
    int count = 0;
    for (int i = 0; i < 2 * u->state_count; i++)
        x[count++] = states[i % u->state_count];
    x[count++] = gradient;
    for (int i = 0; i < u->schedule_count; i++)
        x[count++] = u->schedules[i];
    for (int i = 0; i < MOST_CONSTANTS; i++)
        x[count++] = immediate(u->step->constants[i]);
    return run_map(
        r, &(map_job){u->step->formula, u->state_count, count - u->state_count, .operands = x});
}

/* The entries take their step in copies, which go back after the rest has taken its own. */
static tdm_status run_sparse(request *r, update *u, const sparse *gradient, bool lazy)
{
    tdm_operand tables[MOST_STATES], places[MOST_STATES], copies[MOST_STATES], values;
    for (int i = 0; i < u->state_count; i++) {
        tables[i] = u->states[i];
        TRY(locate_entries(r, &places[i], &tables[i], &values, gradient));
        TRY(pick(r, &copies[i], &tables[i], &places[i]));
    }
    TRY(run_formula(r, u, copies, values));
    if (!lazy && !u->step->rests)
        TRY(run_formula(r, u, u->states, immediate(0)));
    for (int i = 0; i < u->state_count; i++)
        TRY(scatter_distinct(r, TDM_SCATTER, &tables[i], 0, &copies[i], &places[i]));
    return TDM_OK;
}

static tdm_status check_states(const update *u)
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

/* A schedule in double would make the whole step work in double. */
static tdm_status prepare_schedules(request *r, update *u)
{
    for (int i = 0; i < u->schedule_count; i++) {
        tdm_operand *x = &u->schedules[i];
        if (count_of(x) != 1)
            return tdm_fail(TDM_ERR_SHAPE, "%s has shape %s; it must have one element",
                            u->step->schedules[i].name, shape_of(x).text);
        if (!x->immediate && x->type == TDM_F64 && u->states[0].type != TDM_F64)
            TRY(replace_by_copy(r, x, u->states[0].type));
    }
    return TDM_OK;
}

static tdm_status run_update(request *r, update *u, const sparse *matrix)
{
    TRY(check_states(u));
    TRY(prepare_schedules(r, u));
    if (!matrix->pattern) {
        TRY(check_alike("gradient", &u->gradient, "weights", &u->states[0]));
        return run_formula(r, u, u->states, u->gradient);
    }

    const tdm_operand outline = outline_of(matrix);
    if (u->states[0].rank == 1 && outline.shape[1] == 1)
        for (int i = 0; i < u->state_count; i++)
            u->states[i] = with_last_axis(u->states[i]);
    TRY(check_alike("gradient", &outline, "weights", &u->states[0]));
    return run_sparse(r, u, matrix, u->step->gradient->reserved[LAZY_WORD]);
}

tdm_status run_step(const optimizer_step *step)
{
    request r = {.function = step->function};
    update u = {.step = step};
    sparse matrix = {0};

    for (const named_tensor *t = step->states; t < step->states + MOST_STATES && t->name; t++)
        u.states[u.state_count++] = take_output(&r, t->name, t->tensor);
    if (step->gradient->kind == TENSOR_GRADIENT) {
        const tdm_sparse handle = matrix_of(step->gradient);
        matrix = take_sparse(&r, "gradient", &handle);
    } else {
        u.gradient = take_input(&r, "gradient", step->gradient);
    }
    for (const named_tensor *t = step->schedules; t < step->schedules + MOST_SCHEDULES && t->name;
         t++)
        u.schedules[u.schedule_count++] = take_value(&r, t->name, t->tensor);

    if (r.status == TDM_OK)
        r.status = run_update(&r, &u, &matrix);
    return finish(&r);
}
