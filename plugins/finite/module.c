/* The finite plug-in: fails a call that makes a NaN or an infinity out of finite inputs.
 *
 *     TANDEM_PLUGINS=finite ./app
 */
#include <inttypes.h>
#include <stdlib.h>

#include "plugins/common/census.h"
#include "plugins/finite/inquest.h"

enum { ON_FINDING_FAIL, ON_FINDING_WARN, ON_FINDING_ABORT };
static const char *const reactions[] = {"fail", "warn", "abort", NULL};

enum { ALLOW_NOTHING, ALLOW_INFINITIES };
static const char *const allowances[] = {"none", "inf", NULL};

static const tdm_option options[] = {
    {"allow", "none", "inf counts infinities as finite, so that only NaN is caught"},
    {"on_finding", "fail", "after the report: fail the call, warn only, or abort"},
    {NULL, NULL, NULL},
};

typedef struct guard {
    int on_finding;
    census tensors;
    inquest inquest;
} guard;

static void say_finding(text *t, const tdm_call *call, const finding *f)
{
    say_position(t, call, f->output, f->position);
    say(t, " is ");
    say_real(t, f->value, 1);
}

/* Where an element of a formula's result comes from one element of each input. */
static void say_ingredients(text *t, const inquest *q, const finding *f)
{
    const tdm_call *call = q->call;
    const char *separator = ", where ";
    for (int i = call->output_count; i < call->operand_count; i++) {
        const mirror *in = &q->operands[i];
        if (in->twin.immediate)
            continue;
        say(t, "%s", separator);
        say_operand(t, call, i);
        say(t, " is ");
        say_element(t, in->host.data, in->twin.type, mirror_place(in, f->position));
        separator = " and ";
    }
}

static void report(const tdm_layer *self, const tdm_call *call, const finding *f)
{
    const guard *g = self->state;
    text t = {0};
    say(&t, "tandem finite: caught ");
    say_call(&t, call, self->origin->label);
    say_details(&t, call, "\n  ");
    say(&t, "\n  first: ");
    say_finding(&t, call, f);
    if (call->program && call->reduced_rank == 0)
        say_ingredients(&t, &g->inquest, f);
    say_whereabouts(&t, "\n  that is ", &g->tensors,
                    address_in(&call->operands[f->output], f->position));
    fprintf(stderr, "%s\n", t.bytes);
}

static tdm_status react(const tdm_layer *self, const tdm_call *call, const finding *f)
{
    const guard *g = self->state;
    report(self, call, f);
    if (g->on_finding == ON_FINDING_ABORT)
        abort();
    if (g->on_finding == ON_FINDING_WARN)
        return TDM_OK;

    text t = {0};
    say_finding(&t, call, f);
    say_whereabouts(&t, ", which is ", &g->tensors,
                    address_in(&call->operands[f->output], f->position));
    return tdm_fail(TDM_ERR_DATA, "call %" PRIu64 " had %s, but %s", call->number,
                    g->inquest.allows_infinities ? "no NaN among its inputs" : "finite inputs",
                    t.bytes);
}

static tdm_status run(tdm_layer *self, const tdm_call *call)
{
    guard *g = self->state;
    finding f = {.output = -1};
    tdm_status status = inquest_begin(&g->inquest, call);
    if (status == TDM_OK)
        status = tdm_layer_run(self->next, call);
    if (status == TDM_OK)
        status = inquest_end(&g->inquest, &f);
    return f.output < 0 ? status : react(self, call, &f);
}

static tdm_status note_tensor(tdm_layer *self, uint64_t id, const tdm_operand *values)
{
    return census_add(&((guard *)self->state)->tensors, self->origin, id, values);
}

static void forget_tensor(tdm_layer *self, uint64_t id)
{
    guard *g = self->state;
    census_remove(&g->tensors, census_find(&g->tensors, id));
}

static tdm_status open_finite(tdm_layer *self)
{
    int allowed = ALLOW_NOTHING, on_finding = ON_FINDING_FAIL;
    tdm_status status = tdm_option_choice(self, "allow", allowances, &allowed);
    if (status == TDM_OK)
        status = tdm_option_choice(self, "on_finding", reactions, &on_finding);
    if (status != TDM_OK)
        return status;

    guard *g = self->state = calloc(1, sizeof *g);
    if (!g)
        return tdm_fail(TDM_ERR_MEMORY, "out of host memory");
    g->on_finding = on_finding;
    g->inquest.backend = self->next;
    g->inquest.allows_infinities = allowed == ALLOW_INFINITIES;
    return TDM_OK;
}

static void close_finite(tdm_layer *self)
{
    guard *g = self->state;
    inquest_free(&g->inquest);
    census_free(&g->tensors);
    free(g);
}

const tdm_vtable tdm_module = {
    .size = sizeof(tdm_vtable),
    .interface_version = TDM_MODULE_INTERFACE,
    .kind = TDM_MODULE_PLUGIN,
    .name = "finite",
    .summary = "fails a call that makes a NaN or an infinity out of finite inputs",
    .options = options,
    .open = open_finite,
    .close = close_finite,
    .any = run,
    .note_tensor = note_tensor,
    .forget_tensor = forget_tensor,
};
