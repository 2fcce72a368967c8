#include "tests/differential/chain.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <tandem/backend.h>

/* Refusals that come one after another this often mean that a chain would never end. */
enum { MOST_IDLE_STEPS = 1000 };

/* A sparse result with more is not worth the time of later steps. */
enum { MOST_KEPT_ENTRIES = 1 << 15 };

typedef struct choice {
    const family *family;
    const operation *operation;
    int64_t calls;
} choice;

typedef struct answer {
    tdm_status status;
    char words[512];
} answer;

typedef struct chain {
    const settings *settings;
    FILE *report;
    tally *tally;
    pool pool;
    choice menu[MOST_OPERATIONS];
    int menu_length;

    uint64_t step_number;
    step step;
    operands operands[SIDES];
    answer replies[SIDES], faults[SIDES];
    char seen[LONGEST_STORE * sizeof(double)]; /* a store, as it was read back */
} chain;

TDM_PRINTF(2, 3) static bool disagree(chain *c, const char *format, ...)
{
    fprintf(c->report, "seed %" PRId64 ", step %" PRIu64 ", %s: ", c->settings->seed,
            c->step_number, c->step.operation->name);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(c->report, format, arguments);
    va_end(arguments);
    fputc('\n', c->report);
    describe_step(&c->step, &c->pool, c->report);
    fflush(c->report);
    return false;
}

static bool succeeds(chain *c, tdm_status status)
{
    return status == TDM_OK || disagree(c, "around the call, %s", tdm_last_error());
}

/* ---- Making the call ---- */

/* The step's store number i, or NULL if it has none or an earlier view has the same. */
static store *distinct_store(const step *s, int i)
{
    for (int earlier = 0; earlier < i; earlier++)
        if (s->views[earlier].store == s->views[i].store)
            return NULL;
    return s->views[i].store;
}

static tdm_status send_stores(const step *s)
{
    tdm_status status = TDM_OK;
    for (int i = 0; i < s->view_count && status == TDM_OK; i++) {
        store *st = distinct_store(s, i);
        if (!st)
            continue;
        for (int side = st->edited ? TESTED : WITNESS; side < SIDES && status == TDM_OK; side++)
            status = tdm_write(st->sides[side], st->values, bytes_of(st->sides[side]));
        st->edited = false;
    }
    return status;
}

static tdm_status set_operands(chain *c)
{
    const step *s = &c->step;
    for (int side = 0; side < SIDES; side++) {
        operands *o = &c->operands[side];
        o->ctx = c->pool.contexts[side];
        for (int i = 0; i < s->view_count; i++)
            o->dense[i] = on_side(s->views[i], side);
        for (int i = 0; i < s->matrix_count; i++) {
            tdm_sparse m = s->matrices[i];
            o->sparse[i] = side == TESTED ? m : tdm_sparse_clone_to(o->ctx, m.type, m);
            if (!tdm_sparse_valid(o->sparse[i]))
                return TDM_ERR_TENSOR;
        }
    }
    return send_stores(s);
}

static answer answer_of(tdm_status status)
{
    answer a = {.status = status};
    snprintf(a.words, sizeof a.words, "%s", status == TDM_OK ? "nothing" : tdm_last_error());
    return a;
}

static void release_operands(chain *c)
{
    for (int i = 0; i < MOST_MATRICES; i++) {
        tdm_sparse made = c->operands[TESTED].made[i];
        if (tdm_sparse_valid(made) && made.entries <= MOST_KEPT_ENTRIES &&
            made.shape[0] * made.shape[1] <= LONGEST_STORE)
            adopt_matrix(&c->pool, &c->step, made);
        else
            tdm_sparse_free(made);
        tdm_sparse_free(c->operands[WITNESS].made[i]);
        tdm_sparse_free(c->operands[WITNESS].sparse[i]);
    }
    memset(c->operands, 0, sizeof c->operands);
}

/* ---- Checks ---- */

static bool answers_agree(chain *c, const answer *a, const char *question)
{
    return (a[TESTED].status == a[WITNESS].status && !strcmp(a[TESTED].words, a[WITNESS].words)) ||
           disagree(c, "%s differ\n  %s: %s\n  %s: %s", question, c->settings->backend,
                    a[TESTED].words, c->settings->against, a[WITNESS].words);
}

static void take_output(const tdm_tensor *t, char *values, const char *seen)
{
    size_t size = tdm_dtype_size(t->type);
    for (int64_t i = 0, count = tdm_count(*t); i < count; i++) {
        size_t at = place_of(t, i) * size;
        memcpy(values + at, seen + at, size);
    }
}

/* Brings the step's stores up to date. A stray write to another shows when that is next used. */
static bool only_outputs_changed(chain *c)
{
    const step *s = &c->step;
    tdm_status reply = c->replies[TESTED].status;
    int written = reply == TDM_OK || reply == TDM_ERR_MISMATCH ? s->output_count : 0;
    bool clean = true;

    for (int i = 0; i < s->view_count; i++) {
        store *st = distinct_store(s, i);
        if (!st)
            continue;
        size_t bytes = bytes_of(st->sides[TESTED]);
        if (!succeeds(c, tdm_read(c->seen, bytes, st->sides[TESTED])))
            return false;
        for (const view *out = s->views; out < s->views + written; out++)
            if (out->store == st)
                take_output(&out->tensor, st->values, c->seen);
        if (memcmp(st->values, c->seen, bytes) == 0)
            continue;

        size_t at = 0;
        while (((char *)st->values)[at] == c->seen[at])
            at++;
        clean = disagree(c, "element %zu of store %d changed, and is no output",
                         at / tdm_dtype_size(st->sides[TESTED].type), (int)(st - c->pool.stores));
        memcpy(st->values, c->seen, bytes);
    }
    return clean;
}

/* Rounding decides whether a barely definite matrix has a factor, and crosscheck has judged that.
 */
static bool one_side_failed_to_factor(chain *c)
{
    if (!strstr(c->faults[TESTED].words, "definite") &&
        !strstr(c->faults[WITNESS].words, "definite"))
        return false;
    const view *out = &c->step.views[0];
    tdm_tensor witness = out->store->sides[WITNESS];
    return tdm_read(c->seen, bytes_of(witness), witness) == TDM_OK &&
           take_census(&out->tensor, c->seen).nans !=
               take_census(&out->tensor, out->store->values).nans;
}

/* Of the values of the sparse matrices that the step only reads. */
static bool take_fingerprint(chain *c, uint64_t *print)
{
    const step *s = &c->step;
    tdm_status status = TDM_OK;
    for (const tdm_sparse *m = s->matrices; m < s->matrices + s->matrix_count; m++) {
        if (status != TDM_OK || (s->writes_matrix && m->slot == s->matrices[0].slot))
            continue;
        tdm_tensor values = tdm_sparse_values(*m);
        size_t bytes = bytes_of(values);
        unsigned char *copy = malloc(bytes + 1);
        status = tdm_read(copy, bytes, values);
        for (size_t i = 0; i < bytes && status == TDM_OK; i++)
            *print = 31 * *print + copy[i];
        free(copy);
    }
    return succeeds(c, status);
}

static bool call_agrees(chain *c, const family *f)
{
    uint64_t before = 0;
    uint64_t after = 0;
    if (!take_fingerprint(c, &before))
        return false;
    for (int side = 0; side < SIDES; side++) {
        c->replies[side] = answer_of(f->call(&c->step, &c->operands[side]));
        c->faults[side] = answer_of(tdm_sync(c->pool.contexts[side]));
    }
    bool stayed_within = only_outputs_changed(c) && take_fingerprint(c, &after) &&
                         (before == after || disagree(c, "a sparse input changed"));
    if (c->replies[TESTED].status == TDM_ERR_MISMATCH)
        return disagree(c, "%s", c->replies[TESTED].words);
    return stayed_within && answers_agree(c, c->replies, "the refusals") &&
           (one_side_failed_to_factor(c) || answers_agree(c, c->faults, "the faults"));
}

/* ---- The chain ---- */

static void note_success(chain *c)
{
    const step *s = &c->step;
    c->tally->calls++;
    c->tally->faults += c->faults[TESTED].status != TDM_OK;
    if (s->output_count == 0 || tdm_count(s->views[0].tensor) == 0)
        return;

    const view *out = &s->views[0];
    census found = take_census(&out->tensor, out->store->values);
    c->tally->with_nans += found.nans > 0;
    c->tally->with_infinities += found.infinities > 0;
    c->tally->decayed += found.ordinary == 0;
    c->pool.latest[out->tensor.type] = *out;
}

/* Returns whether a call succeeded. */
static bool take_step(chain *c)
{
    c->step_number++;
    dice choices = {c->settings->seed, 2 * c->step_number, 0};
    dice values = {c->settings->seed, 2 * c->step_number + 1, 0};
    choice *chosen = &c->menu[below(&choices, c->menu_length)];

    bool agreed =
        succeeds(c, draw_step(&c->step, chosen->operation, &c->pool, &choices, &values)) &&
        succeeds(c, set_operands(c)) && call_agrees(c, chosen->family);
    bool succeeded = agreed && c->replies[TESTED].status == TDM_OK;
    if (succeeded)
        note_success(c);
    chosen->calls += succeeded;
    c->tally->refusals += agreed && !succeeded;
    c->tally->disagreements += !agreed;
    release_operands(c);
    return succeeded;
}

static void add_to_menu(chain *c, const family *f)
{
    const char *only = c->settings->function;
    for (const operation *op = f->operations; op < f->operations + f->count; op++)
        if (c->menu_length < MOST_OPERATIONS && (!only || strcmp(only, op->name) == 0))
            c->menu[c->menu_length++] = (choice){f, op, 0};
}

static tdm_status open_chain(chain *c)
{
    const settings *s = c->settings;
    add_to_menu(c, s->family ? s->family : &dense_family);
    if (!s->family) {
        add_to_menu(c, &sparse_family);
        add_to_menu(c, &network_family);
    }
    if (c->menu_length == 0)
        return tdm_fail(TDM_ERR_ARGUMENT, "no step calls %s", s->function);

    char plugin[256] = "";
    if (!s->without_crosscheck)
        snprintf(plugin, sizeof plugin, "crosscheck:against=%s", s->against);
    tdm_status status = tdm_open(&c->pool.contexts[TESTED], s->backend, plugin);
    if (status == TDM_OK)
        status = tdm_open(&c->pool.contexts[WITNESS], s->against, "");
    return status == TDM_OK ? stock_pool(&c->pool, &(dice){s->seed, 0, 0}) : status;
}

/* The operations of one function stand together. */
static void write_counts(chain *c)
{
    int64_t calls = 0;
    fprintf(c->report, "%-34s %8s\n", "function", "calls");
    for (int i = 0; i < c->menu_length; i++) {
        const char *name = c->menu[i].operation->name;
        calls += c->menu[i].calls;
        if (i + 1 < c->menu_length && strcmp(name, c->menu[i + 1].operation->name) == 0)
            continue;
        if (calls > 0)
            fprintf(c->report, "%-34s %8" PRId64 "\n", name, calls);
        else
            fprintf(c->report, "%-34s  not run\n", name);
        calls = 0;
    }
    tdm_layer_describe(tdm_outermost_layer(c->pool.contexts[TESTED]), c->report);
}

static void write_tally(const chain *c)
{
    const tally *t = c->tally;
    fprintf(c->report,
            "of the calls, %" PRId64 " met faults in data, %" PRId64 " gave NaN, %" PRId64
            " gave infinities, and %" PRId64 " gave nothing but those and zeros\n"
            "seed %" PRId64 ": %" PRId64 " calls succeeded, %" PRId64 " were refused, %" PRId64
            " disagreed\n",
            t->faults, t->with_nans, t->with_infinities, t->decayed, c->settings->seed, t->calls,
            t->refusals, t->disagreements);
}

bool run_chain(const settings *wanted, FILE *report, tally *counts)
{
    *counts = (tally){0};
    chain *c = calloc(1, sizeof *c);
    if (!c)
        return false;
    c->settings = wanted;
    c->report = report;
    c->tally = counts;

    bool opened = open_chain(c) == TDM_OK;
    if (opened) {
        int idle = 0;
        while (counts->calls < wanted->calls && counts->disagreements <= wanted->patience &&
               idle < MOST_IDLE_STEPS)
            idle = take_step(c) ? 0 : idle + 1;
        write_counts(c);
        write_tally(c);
    } else {
        fprintf(report, "the chain cannot start: %s\n", tdm_last_error());
    }
    close_pool(&c->pool);
    free(c);
    return opened && counts->calls == wanted->calls && counts->disagreements == 0;
}
