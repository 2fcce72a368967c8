#include "core/nn/step.h"

#include "core/nn/update.h"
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

/* The entries take their step in copies, which go back after the rest has taken its own. */
static tdm_status run_sparse(request *r, update *u, const sparse *gradient, bool lazy)
{
    tdm_operand tables[MOST_STATES], places[MOST_STATES], copies[MOST_STATES], values = {0};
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

static tdm_status run_update(request *r, update *u, const sparse *matrix)
{
    TRY(check_states(u));
    TRY(prepare_schedules(r, u, u->states[0].type));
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

static tdm_status run_one(request *r, update *u)
{
    const optimizer_step *step = u->step;
    sparse matrix = {0};
    for (int i = 0; i < u->state_count; i++)
        u->states[i] = take_output(r, step->states[i].name, step->states[i].tensor);
    if (step->gradient->kind == TENSOR_GRADIENT) {
        const tdm_sparse handle = matrix_of(step->gradient);
        matrix = take_sparse(r, "gradient", &handle);
    } else {
        u->gradient = take_input(r, "gradient", step->gradient);
    }
    take_schedules(r, u);
    return r->status == TDM_OK ? run_update(r, u, &matrix) : r->status;
}

tdm_status run_step(const optimizer_step *step)
{
    request r = {.function = step->function};
    update u = {.step = step};
    while (u.state_count < MOST_STATES && step->states[u.state_count].name)
        u.state_count++;
    r.status = step->states[0].tensor->kind == TENSOR_LIST ? run_lists(&r, &u) : run_one(&r, &u);
    return finish(&r);
}
