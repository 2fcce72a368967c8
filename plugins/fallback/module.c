/* The fallback plug-in: runs the calls that the back end refuses as unsupported on a second one.
 *
 *     TANDEM_BACKEND=mine TANDEM_PLUGINS=fallback ./app
 */
#include <inttypes.h>
#include <stdlib.h>

#include "backends/common/host.h"
#include "plugins/common/account.h"
#include "plugins/common/mirror.h"
#include "plugins/common/record.h"
#include "plugins/common/tally.h"

static const tdm_option options[] = {
    {"to", "cpu", "the back end that runs what the first one lacks"},
    {NULL, NULL, NULL},
};

typedef struct stand_in {
    account account;
    tally_table primitives;
    tdm_layer *first, *second;
    bool shares_memory;
    tdm_fault fault; /* the earliest of either back end's that is yet to be reported */
    mirror mirrors[MAX_OPERANDS];
    buffer window;
} stand_in;

/* ---- Faults in data, in the order of their calls ---- */

static tdm_status take_fault(stand_in *s, tdm_layer *from)
{
    tdm_fault latest = {.size = sizeof latest};
    tdm_status status = tdm_layer_sync(from, &latest);
    if (status == TDM_OK && !s->fault.function)
        s->fault = latest;
    return status;
}

static tdm_status wait_for_calls(tdm_layer *self, tdm_fault *fault)
{
    stand_in *s = self->state;
    tdm_status status = take_fault(s, s->first);
    if (status == TDM_OK)
        move_fault(fault, &s->fault);
    return status;
}

/* ---- Calls ---- */

static tdm_status run_second(stand_in *s, const tdm_call *call)
{
    tdm_status status = tdm_issue(s->second->context, call);
    return status == TDM_OK ? take_fault(s, s->second) : status;
}

static tdm_status bring_over(stand_in *s, const tdm_call *call, int operand)
{
    mirror *m = &s->mirrors[operand];
    mirror_plan(m, &call->operands[operand]);
    tdm_status status = mirror_reserve(m, s->second, m->twin.type);
    if (status == TDM_OK)
        status = mirror_prepare(m, &m->host, &s->window);
    if (status != TDM_OK || !is_read(call, operand))
        return status;
    status = mirror_fetch(m, s->first, &m->host, &s->window);
    return status == TDM_OK ? mirror_send(m, s->second, &m->host) : status;
}

static tdm_status run_on_copies(stand_in *s, const tdm_call *call)
{
    tdm_operand twins[MAX_OPERANDS];
    tdm_call copy = *call;
    copy.size = sizeof copy;
    copy.operands = twins;

    tdm_status status = check_known(call);
    for (int i = 0; i < call->operand_count && status == TDM_OK; i++) {
        status = bring_over(s, call, i);
        twins[i] = s->mirrors[i].twin;
    }
    if (status == TDM_OK)
        status = run_second(s, &copy);
    for (mirror *m = s->mirrors; m < s->mirrors + call->output_count && status == TDM_OK; m++) {
        status = mirror_receive(m, s->second, &m->host);
        if (status == TDM_OK)
            status = mirror_store(m, s->first, &m->host, &s->window);
    }
    return status;
}

static tdm_status count_call(stand_in *s, const tdm_call *call, const char *label)
{
    lock_accounts();
    tally *row = tally_row(&s->primitives, sizeof *row,
                           tdm_describe_primitive(call->primitive)->name, label);
    if (row)
        row->calls++;
    unlock_accounts();
    return row ? TDM_OK : TDM_ERR_MEMORY;
}

static tdm_status run(tdm_layer *self, const tdm_call *call)
{
    stand_in *s = self->state;
    account_use(&s->account);
    char earlier_failure[1024];
    tdm_format(earlier_failure, sizeof earlier_failure, "%s", tdm_last_error());
    tdm_status status = tdm_layer_run(s->first, call);
    if (status != TDM_ERR_UNSUPPORTED)
        return status;

    status = count_call(s, call, self->origin->label);
    if (status == TDM_OK)
        status = take_fault(s, s->first);
    if (status == TDM_OK)
        status = s->shares_memory ? run_second(s, call) : run_on_copies(s, call);
    if (status != TDM_OK)
        return tdm_fail(status, "cannot fall back on %s: %s", s->second->vtable->name,
                        tdm_last_error());
    return tdm_fail(TDM_OK, "%s", earlier_failure); /* the refusal was none of the program's */
}

static void release_pattern(tdm_layer *self, uint64_t pattern)
{
    tdm_layer_release_pattern(((stand_in *)self->state)->second, pattern);
}

/* ---- Opening and closing ---- */

static void write_report(void *state)
{
    stand_in *s = state;
    uint64_t calls = 0;
    for (size_t i = 0; i < s->primitives.count; i++)
        calls += s->primitives.rows[i]->calls;
    fprintf(stderr, "tandem fallback: %" PRIu64 " calls ran on %s in place of %s\n", calls,
            s->second->vtable->name, backend_below(s->first)->name);

    tally_sort(&s->primitives, NULL);
    for (size_t i = 0; i < s->primitives.count; i++) {
        const tally *row = s->primitives.rows[i];
        fprintf(stderr, "  %-26s %8" PRIu64 " calls%s%s\n", row->name, row->calls,
                *row->label ? " in " : "", row->label);
    }
}

static bool works_on_host(const tdm_layer *layer)
{
    const char *space = backend_below(layer)->memory_space;
    return space && strcmp(space, "host") == 0;
}

static tdm_status open_fallback(tdm_layer *self)
{
    tdm_context *second = NULL;
    const char *name = tdm_option_text(self, "to");
    tdm_status status = tdm_open(&second, name, "");
    if (status != TDM_OK)
        return tdm_fail(status, "cannot fall back on \"%s\": %s", name, tdm_last_error());

    stand_in *s = self->state = calloc(1, sizeof *s);
    if (!s) {
        tdm_close(second);
        return tdm_fail(TDM_ERR_MEMORY, "out of host memory");
    }
    s->first = self->next;
    s->second = tdm_outermost_layer(second);
    s->shares_memory = works_on_host(s->first) && works_on_host(s->second);
    account_open(&s->account, write_report, s);
    return TDM_OK;
}

static void close_fallback(tdm_layer *self)
{
    stand_in *s = self->state;
    account_close(&s->account);
    tally_free(&s->primitives);
    for (int i = 0; i < MAX_OPERANDS; i++)
        mirror_free(&s->mirrors[i], s->second);
    free(s->window.data);
    tdm_close(s->second->context);
    free(s);
}

const tdm_vtable tdm_module = {
    .size = sizeof(tdm_vtable),
    .interface_version = TDM_MODULE_INTERFACE,
    .kind = TDM_MODULE_PLUGIN,
    .name = "fallback",
    .summary = "runs the primitives that the back end lacks on the CPU, and reports which",
    .options = options,
    .open = open_fallback,
    .close = close_fallback,
    .sync = wait_for_calls,
    .any = run,
    .release_pattern = release_pattern,
};
