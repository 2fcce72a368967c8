/* The crosscheck plug-in: repeats each call on a second back end and compares the results.
 *
 *     TANDEM_BACKEND=cuda TANDEM_PLUGINS=crosscheck ./app
 *
 * Both start each call from the first back end's data, so errors do not pile up and the first bad
 * call is the one named.
 */
#include <stdlib.h>
#include <string.h>

#include "plugins/crosscheck/dump.h"
#include "plugins/crosscheck/report.h"
#include "plugins/crosscheck/summary.h"

enum { ON_MISMATCH_FAIL, ON_MISMATCH_WARN, ON_MISMATCH_ABORT };
static const char *const reactions[] = {"fail", "warn", "abort", NULL};

enum { PRECISION_SAME, PRECISION_F64 };
static const char *const precisions[] = {"same", "f64", NULL};

static const tdm_option options[] = {
    {"against", "", "the second back end; if empty, cpu, or reference when the first is cpu"},
    {"every", "1", "check only each Nth call"},
    {"on_mismatch", "fail", "after the report: fail the call, warn only, or abort"},
    {"precision", "same",
     "f64 runs the second back end in double, to show where float loses digits"},
    {"dump", "", "a folder in which to save the first mismatching call, for tandem replay"},
    {NULL, NULL, NULL},
};

typedef struct checker {
    int64_t every;
    int on_mismatch;
    int64_t calls_seen;
    trial trial;
    summary summary;
    census tensors;
    const char *dump; /* "" once a call is saved there */
} checker;

static const char *second_backend(const tdm_layer *self)
{
    const char *against = tdm_option_text(self, "against");
    if (*against)
        return against;
    return strcmp(backend_below(self)->name, "cpu") == 0 ? "reference" : "cpu";
}

static tdm_status start(checker *c, tdm_layer *self)
{
    int precision = PRECISION_SAME;
    c->dump = tdm_option_text(self, "dump");
    tdm_status status = tdm_option_integer(self, "every", 1, INT64_MAX, &c->every);
    if (status == TDM_OK)
        status = tdm_option_choice(self, "on_mismatch", reactions, &c->on_mismatch);
    if (status == TDM_OK)
        status = tdm_option_choice(self, "precision", precisions, &precision);
    if (status == TDM_OK && *c->dump)
        status = prepare_dump(c->dump);
    if (status == TDM_OK)
        status = trial_open(&c->trial, self->next, second_backend(self));
    if (status != TDM_OK)
        return status;

    tdm_log_line(TDM_LOG_INFO, "checking %s against %s", backend_below(self)->name,
                 backend_below(c->trial.second)->name);
    c->trial.widens = precision == PRECISION_F64;
    summary_open(&c->summary);
    return TDM_OK;
}

static tdm_status open_crosscheck(tdm_layer *self)
{
    checker *c = calloc(1, sizeof *c);
    if (!c)
        return tdm_fail(TDM_ERR_MEMORY, "out of host memory");

    tdm_status status = start(c, self);
    if (status == TDM_OK)
        self->state = c;
    else
        free(c);
    return status;
}

static void close_crosscheck(tdm_layer *self)
{
    checker *c = self->state;
    summary_close(&c->summary);
    census_free(&c->tensors);
    trial_close(&c->trial);
    free(c);
}

static tdm_status upload(tdm_layer *self, void *memory, const void *host, size_t bytes)
{
    checker *c = self->state;
    trial_note_write(&c->trial, (stretch){(uintptr_t)memory, (uintptr_t)memory + bytes});
    return tdm_layer_upload(self->next, memory, host, bytes);
}

static void release_pattern(tdm_layer *self, uint64_t pattern)
{
    const checker *c = self->state;
    tdm_layer_release_pattern(c->trial.second, pattern);
}

static tdm_status note_tensor(tdm_layer *self, uint64_t id, const tdm_operand *values)
{
    return census_add(&((checker *)self->state)->tensors, self->origin, id, values);
}

static void forget_tensor(tdm_layer *self, uint64_t id)
{
    checker *c = self->state;
    census_remove(&c->tensors, census_find(&c->tensors, id));
}

static tdm_status run_first(checker *c, const tdm_call *call)
{
    for (int i = 0; i < call->output_count; i++)
        trial_note_write(&c->trial, stretch_of(&call->operands[i]));
    return tdm_layer_run(c->trial.first, call);
}

static tdm_status reach_verdict(trial *t, verdict *v)
{
    tdm_status status = trial_collect(t);
    if (status == TDM_OK)
        status = compare(t, v);
    if (status != TDM_OK || v->bad_count == 0 || !t->reused_table)
        return status;

    /* A table may have been written to out of sight, and then this call is not to blame. */
    status = trial_repeat_afresh(t);
    return status == TDM_OK ? compare(t, v) : status;
}

static void save_call(checker *c, text *report)
{
    lock_accounts(); /* other contexts may have the same folder */
    tdm_status status = dump_trial(&c->trial, c->dump, report->bytes);
    unlock_accounts();
    if (status == TDM_OK)
        say(report, "\n  saved in %s", c->dump);
    else
        say(report, "\n  not saved: %s", tdm_last_error());
    c->dump = "";
}

static tdm_status react(checker *c, const verdict *v)
{
    text report = {0};
    say_mismatch(&report, &c->trial, v, &c->tensors);
    if (*c->dump)
        save_call(c, &report);
    fprintf(stderr, "%s\n", report.bytes);
    if (c->on_mismatch == ON_MISMATCH_ABORT)
        account_abort(&c->summary.account);
    return c->on_mismatch == ON_MISMATCH_FAIL ? fail_with_mismatch(&c->trial, v) : TDM_OK;
}

static tdm_status cannot_check(const checker *c, tdm_status status)
{
    return tdm_fail(status, "cannot check against %s: %s", backend_below(c->trial.second)->name,
                    tdm_last_error());
}

static tdm_status check_call(tdm_layer *self, const tdm_call *call)
{
    checker *c = self->state;
    if (++c->calls_seen % c->every != 0)
        return run_first(c, call);

    /* The second back end goes first, so that a call it refuses changes nothing. */
    tdm_status status = trial_begin(&c->trial, call);
    if (status == TDM_OK)
        status = summary_expect(&c->summary, call, self->origin->label);
    if (status != TDM_OK)
        return cannot_check(c, status);
    status = run_first(c, call);
    if (status != TDM_OK)
        return status;

    verdict v;
    status = reach_verdict(&c->trial, &v);
    if (status != TDM_OK)
        return cannot_check(c, status);
    summary_count(&c->summary, &v);
    return v.bad_count == 0 ? TDM_OK : react(c, &v);
}

static void describe(tdm_layer *self, FILE *file)
{
    checker *c = self->state;
    fprintf(file, "checks: %s against %s\n", backend_below(self)->name,
            backend_below(c->trial.second)->name);
    summary_describe(&c->summary, file);
}

const tdm_vtable tdm_module = {
    .size = sizeof(tdm_vtable),
    .interface_version = TDM_MODULE_INTERFACE,
    .kind = TDM_MODULE_PLUGIN,
    .name = "crosscheck",
    .summary = "repeats each call on a second back end and compares the results",
    .options = options,
    .open = open_crosscheck,
    .close = close_crosscheck,
    .upload = upload,
    .any = check_call,
    .release_pattern = release_pattern,
    .describe = describe,
    .note_tensor = note_tensor,
    .forget_tensor = forget_tensor,
};
