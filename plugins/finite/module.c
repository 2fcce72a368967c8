/* The finite plug-in: fails a call that makes a NaN or an infinity out of finite inputs.
 *
 *     TANDEM_PLUGINS=finite ./app
 *
 * A function may meet such values in its temporaries and still give a finite result, so a finding
 * waits until a bad value reaches one of the program's tensors.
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

    uint64_t serial; /* of the public call that these two belong to, or 0 */
    text report, message;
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

static void write_up(const tdm_layer *self, const tdm_call *call, const finding *f)
{
    guard *g = self->state;
    g->serial = self->origin->serial;
    g->report.length = g->message.length = 0;

    say(&g->report, "tandem finite: caught ");
    say_call(&g->report, call, self->origin->label);
    say_details(&g->report, call, "\n  ");
    say(&g->report, "\n  first: ");
    say_finding(&g->report, call, f);
    if (call->program && call->reduced_rank == 0)
        say_ingredients(&g->report, &g->inquest, f);

    say(&g->message, "call %" PRIu64 " had %s, but ", call->number,
        g->inquest.allows_infinities ? "no NaN among its inputs" : "finite inputs");
    say_finding(&g->message, call, f);
}

static bool has_write_up(const tdm_layer *self)
{
    return ((const guard *)self->state)->serial == self->origin->serial;
}

/* `f` lies in a tensor. */
static tdm_status react(guard *g, const finding *f)
{
    g->serial = 0;
    say_whereabouts(&g->report, f->is_newborn ? "\n  that is " : "\n  it reaches ", &g->tensors,
                    f->address);
    fprintf(stderr, "%s\n", g->report.bytes);
    if (g->on_finding == ON_FINDING_ABORT)
        abort();
    if (g->on_finding == ON_FINDING_WARN)
        return TDM_OK;

    say_whereabouts(&g->message, f->is_newborn ? ", which is " : ", which reaches ", &g->tensors,
                    f->address);
    return tdm_fail(TDM_ERR_DATA, "%s", g->message.bytes);
}

static tdm_status run(tdm_layer *self, const tdm_call *call)
{
    guard *g = self->state;
    tdm_status status = inquest_begin(&g->inquest, call);
    if (status == TDM_OK)
        status = tdm_layer_run(self->next, call);

    for (int i = 0; i < call->output_count && status == TDM_OK; i++) {
        finding f;
        status = inquest_examine(&g->inquest, i, &f);
        if (!f.address || (!f.is_newborn && !has_write_up(self)))
            continue;
        bool is_in_tensor = census_holds(&g->tensors, f.address);
        if (f.is_newborn && (is_in_tensor || !has_write_up(self)))
            write_up(self, call, &f);
        if (is_in_tensor)
            return react(g, &f);
    }
    return status;
}

/* A temporary may become the function's result. */
static tdm_status note_tensor(tdm_layer *self, uint64_t id, const tdm_operand *values)
{
    guard *g = self->state;
    finding f = {0};
    tdm_status status = census_add(&g->tensors, self->origin, id, values);
    if (status == TDM_OK && has_write_up(self))
        status = inquest_search(&g->inquest, values, &f);
    return f.address ? react(g, &f) : status;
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
