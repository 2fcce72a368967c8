/* One step on lists of parameters. Those that lie in memory as vectors do make one record. */
#include "core/check.h"
#include "core/nn/update.h"
#include "core/runtime/context.h"
#include "core/runtime/layer.h"
#include "core/temporary.h"
#include "core/tensor/geometry.h"
#include "core/tensor/overlap.h"
#include "core/tensor/view_tree.h"

#include <stdlib.h>
#include <string.h>

tdm_tensor tdm_tensor_list(size_t count, const tdm_tensor *tensors)
{
    request r = {.function = __func__, .owner = tensors && count > 0 ? tensors->owner : 0};
    if (count > TDM_MAX_TENSOR_LIST)
        r.status = tdm_fail(TDM_ERR_ARGUMENT, "count is %zu; it must be at most %d", count,
                            TDM_MAX_TENSOR_LIST);
    else if (!tensors && count > 0)
        r.status = tdm_fail(TDM_ERR_ARGUMENT, "tensors is NULL");
    return finish_tensor(&r, &(tdm_tensor){.rank = 1,
                                           .shape = {(int64_t)count},
                                           .kind = TENSOR_LIST,
                                           .owner = r.owner,
                                           .host = tensors});
}

/* The parameters that have elements. */
typedef struct parameters {
    int count;
    tdm_dtype type;
    tdm_operand *states; /* those of each in turn */
    tdm_operand *gradients;
    int *places; /* in the user's lists */
} parameters;

static tdm_operand *states_of(const parameters *all, const update *u, int i)
{
    return &all->states[(ptrdiff_t)i * u->state_count];
}

/* ---- Checks ---- */

static tdm_status check_list(request *r, const char *name, const tdm_tensor *t, int64_t length)
{
    if (t->kind == TENSOR_FAILED && !take_storage(r, name, t))
        return r->status;
    if (t->kind != TENSOR_LIST)
        return tdm_fail(TDM_ERR_TENSOR, "weights is a list, so %s must be one too", name);
    if (!tdm_valid(*t) || (!t->host && t->shape[0] > 0))
        return tdm_fail(TDM_ERR_TENSOR, "%s is no list; was it edited?", name);
    if (t->shape[0] != length)
        return tdm_fail(TDM_ERR_SHAPE, "%s lists %jd tensor(s), but weights lists %jd", name,
                        (intmax_t)t->shape[0], (intmax_t)length);
    return TDM_OK;
}

static const tdm_tensor *item(const tdm_tensor *list, int place)
{
    return (const tdm_tensor *)list->host + place;
}

static tdm_status take_parameter(request *r, update *u, parameters *all, int place)
{
    const named_tensor *states = u->step->states;
    const tdm_tensor *gradient = item(u->step->gradient, place);
    if (gradient->kind == TENSOR_GRADIENT)
        return tdm_fail(TDM_ERR_TENSOR, "gradient is sparse, and so needs a call of its own");
    for (int i = 0; i < u->state_count; i++)
        u->states[i] = take_output(r, states[i].name, item(states[i].tensor, place));
    u->gradient = take_input(r, "gradient", gradient);
    TRY(r->status);
    TRY(check_states(u));
    TRY(check_alike("gradient", &u->gradient, "weights", &u->states[0]));

    if (place == 0)
        all->type = u->gradient.type;
    TRY(check_same_type("weights", &u->states[0], "parameter 0",
                        &(tdm_operand){.type = all->type}));
    if (count_of(&u->gradient) > 0) {
        memcpy(states_of(all, u, all->count), u->states, u->state_count * sizeof *u->states);
        all->gradients[all->count] = u->gradient;
        all->places[all->count++] = place;
    }
    return TDM_OK;
}

static tdm_status check_apart(const update *u, const parameters *all, const view_tree *written)
{
    const named_tensor *names = u->step->states;
    int n = u->state_count;
    for (int i = 0; i < all->count * n; i++) {
        const tdm_operand *other = find_overlapping(written, &all->states[i]);
        if (!other)
            continue;
        ptrdiff_t j = other - all->states;
        return tdm_fail(TDM_ERR_SHAPE, "%s[%d] overlaps %s[%d], and both are written",
                        names[i % n].name, all->places[i / n], names[j % n].name,
                        all->places[j / n]);
    }
    return TDM_OK;
}

static tdm_status keep_clear(request *r, tdm_operand *inputs, int count, const view_tree *written)
{
    for (tdm_operand *in = inputs; in < inputs + count; in++) {
        const tdm_operand *out = in->immediate ? NULL : find_overlapping(written, in);
        if (out)
            TRY(keep_apart(r, in, out));
    }
    return TDM_OK;
}

/* Afterwards the parameters may take their steps in any order. */
static tdm_status separate_parameters(request *r, update *u, const parameters *all)
{
    view_tree written;
    TRY(make_view_tree(&written, all->states, sizeof *all->states,
                       (size_t)all->count * u->state_count));
    tdm_status status = check_apart(u, all, &written);
    if (status == TDM_OK)
        status = keep_clear(r, all->gradients, all->count, &written);
    if (status == TDM_OK)
        status = keep_clear(r, u->schedules, u->schedule_count, &written);
    free_view_tree(&written);
    return status;
}

/* ---- The steps ---- */

/* Whether a parameter's operands have no gaps, and all one layout. */
static bool lies_as_vectors(const update *u, const tdm_operand *states, const tdm_operand *gradient)
{
    for (int i = 0; i < u->state_count; i++)
        if (memcmp(states[i].strides, gradient->strides, gradient->rank * sizeof(int64_t)) != 0)
            return false;
    byte_range range = range_of(gradient);
    return range.stop - range.start == count_of(gradient) * tdm_dtype_size(gradient->type);
}

static tdm_operand in_memory_order(const tdm_operand *x)
{
    char *lowest = (char *)x->data - ((uintptr_t)x->data - range_of(x).start);
    return (tdm_operand){lowest, x->type, 1, .shape = {count_of(x)}, .strides = {1}};
}

static void add_member(tdm_call *list, tdm_operand *room, const formula *f, const update *u,
                       const tdm_operand *states, const tdm_operand *gradient)
{
    tdm_operand vectors[MOST_STATES], x[MOST_STEP_OPERANDS];
    for (int i = 0; i < u->state_count; i++)
        room[list->operand_count++] = vectors[i] = in_memory_order(&states[i]);
    list_operands(x, u, vectors, in_memory_order(gradient));
    for (int i = 0; i < f->program.input_count; i++) {
        room[list->operand_count] = x[u->state_count + f->inputs[i].letter];
        set_rank(&room[list->operand_count++], 1);
    }
    list->member_count++;
}

static tdm_status take_steps(request *r, const update *u, const parameters *all)
{
    formula_room spare;
    const formula *f = NULL;
    TRY(find_formula(&r->context->formulas, u->step->formula, BLEND_NONE, &spare, &f));
    tdm_operand *room = malloc(sizeof *room * all->count * MOST_STEP_OPERANDS);
    if (!room)
        return tdm_fail(TDM_ERR_MEMORY, "out of host memory");

    tdm_call list = {.primitive = TDM_MAP,
                     .output_count = u->state_count,
                     .operands = room,
                     .program = &f->program,
                     .working_type = all->type,
                     .rank = 1};
    bool joins = takes_lists(r->context->top);
    tdm_status status = TDM_OK;
    for (int i = 0; i < all->count && status == TDM_OK; i++) {
        if (joins && lies_as_vectors(u, states_of(all, u, i), &all->gradients[i]))
            add_member(&list, room, f, u, states_of(all, u, i), &all->gradients[i]);
        else
            status = run_formula(r, u, states_of(all, u, i), all->gradients[i]);
    }
    if (status == TDM_OK && list.member_count > 0)
        status = issue(r, &list);
    free(room);
    return status;
}

static tdm_status run_parameters(request *r, update *u, parameters *all, int length)
{
    for (int place = 0; place < length; place++) {
        tdm_status status = take_parameter(r, u, all, place);
        if (status != TDM_OK)
            return tdm_fail(status, "in parameter %d, %s", place, tdm_last_error());
    }
    take_schedules(r, u);
    TRY(r->status);
    TRY(prepare_schedules(r, u, all->type));
    if (all->count == 0)
        return TDM_OK;
    TRY(separate_parameters(r, u, all));
    return take_steps(r, u, all);
}

tdm_status run_lists(request *r, update *u)
{
    const named_tensor *states = u->step->states;
    int64_t length = states[0].tensor->shape[0];
    r->owner = states[0].tensor->owner;
    for (int i = 0; i < u->state_count; i++)
        TRY(check_list(r, states[i].name, states[i].tensor, length));
    TRY(check_list(r, "gradient", u->step->gradient, length));

    parameters all = {.states = calloc(length + 1, sizeof(tdm_operand[MOST_STATES])),
                      .gradients = calloc(length + 1, sizeof(tdm_operand)),
                      .places = calloc(length + 1, sizeof(int))};
    tdm_status status = all.states && all.gradients && all.places
                            ? run_parameters(r, u, &all, (int)length)
                            : tdm_fail(TDM_ERR_MEMORY, "out of host memory");
    free(all.states);
    free(all.gradients);
    free(all.places);
    return status;
}
