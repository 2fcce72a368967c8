/* Repeats a call on the second back end, and spares it the copying of tables that are unchanged. */
#include "plugins/crosscheck/trial.h"

#include <stdlib.h>

#include "backends/common/element.h"

enum {
    TABLE_LEAST_BYTES = 1 << 16,
    TABLE_LEAST_RATIO = 8, /* of its size to that of the call's first output */
};

tdm_status trial_open(trial *t, tdm_layer *first, const char *against)
{
    t->first = first;
    tdm_status status = tdm_open(&t->second_context, against, "");
    if (status != TDM_OK)
        return tdm_fail(status, "cannot check against \"%s\": %s", against, tdm_last_error());
    t->second = tdm_outermost_layer(t->second_context);
    return TDM_OK;
}

void trial_close(trial *t)
{
    for (int i = 0; i < MAX_OPERANDS; i++)
        mirror_free(&t->mirrors[i], t->second);
    for (int i = 0; i < MAX_TABLES; i++)
        mirror_free(&t->tables[i].copies, t->second);
    for (int i = 0; i < MAX_OUTPUTS; i++) {
        free(t->outcomes[i].first.data);
        free(t->outcomes[i].second.data);
        free(t->outcomes[i].term_sizes.data);
        free(t->outcomes[i].term_counts.data);
        free(t->outcomes[i].partial_sizes.data);
    }
    free(t->spare.data);
    tdm_close(t->second_context);
}

bool trial_reads(const trial *t, int operand)
{
    return operand >= t->call->output_count || t->info->updates;
}

tdm_status trial_convert(trial *t, const mirror *m)
{
    tdm_status status = buffer_reserve(&t->spare, m->count * tdm_dtype_size(m->remote_type));
    for (int64_t i = 0; i < m->count && status == TDM_OK; i++)
        store_real(t->spare.data, m->remote_type, i, load_real(m->host.data, m->twin.type, i));
    return status;
}

static tdm_status send_host_copy(trial *t, const mirror *m)
{
    if (m->remote_type == m->twin.type)
        return mirror_send(m, t->second, &m->host);
    tdm_status status = trial_convert(t, m);
    return status == TDM_OK ? mirror_send(m, t->second, &t->spare) : status;
}

static tdm_status copy_across(trial *t, mirror *m)
{
    tdm_status status = mirror_fetch(m, t->first, &m->host, &t->spare);
    return status == TDM_OK ? send_host_copy(t, m) : status;
}

static tdm_status make_room(const trial *t, mirror *m, const tdm_operand *source)
{
    mirror_plan(m, source);
    return mirror_reserve(m, t->second,
                          t->is_widened && !is_integer_type(source->type) ? TDM_F64 : source->type);
}

/* ---- Tables ---- */

/* Only an exact call qualifies, since the other comparisons may alter the twins. */
static bool is_table(const trial *t, int operand)
{
    if (t->info->comparison != TDM_COMPARE_EXACT || operand < t->call->output_count)
        return false;
    stretch s = stretch_of(&t->call->operands[operand]);
    size_t bytes = s.end - s.start;
    return bytes >= TABLE_LEAST_BYTES && bytes / TABLE_LEAST_RATIO >= t->operands[0]->bytes;
}

/* The table that holds `source`, else the one longest unused, or NULL if this call needs all. */
static table *table_for(trial *t, const tdm_operand *source)
{
    table *oldest = t->tables;
    for (table *entry = t->tables; entry < t->tables + MAX_TABLES; entry++) {
        if (is_same_view(&entry->copies.source, source))
            return entry;
        if (entry->last_use < oldest->last_use)
            oldest = entry;
    }
    if (oldest->last_use == t->serial)
        return NULL;
    oldest->current = false;
    return oldest;
}

static tdm_status load_table(trial *t, table *entry, const tdm_operand *source)
{
    tdm_status status = make_room(t, &entry->copies, source);
    if (status == TDM_OK)
        status = copy_across(t, &entry->copies);
    entry->current = status == TDM_OK;
    return status;
}

void trial_note_write(trial *t, stretch written)
{
    for (table *entry = t->tables; entry < t->tables + MAX_TABLES; entry++)
        if (entry->current)
            entry->current = !stretches_meet(written, stretch_of(&entry->copies.source));
}

/* ---- Running ---- */

static tdm_status stage(trial *t, int operand)
{
    const tdm_operand *source = &t->call->operands[operand];
    table *entry = is_table(t, operand) ? table_for(t, source) : NULL;
    if (entry) {
        t->operands[operand] = &entry->copies;
        t->reused_table |= entry->current;
        entry->last_use = t->serial;
        return entry->current ? TDM_OK : load_table(t, entry, source);
    }

    mirror *m = t->operands[operand] = &t->mirrors[operand];
    tdm_status status = make_room(t, m, source);
    return status == TDM_OK && trial_reads(t, operand) ? copy_across(t, m) : status;
}

tdm_status trial_restore(trial *t, int operand_count)
{
    tdm_status status = TDM_OK;
    for (int i = 0; i < operand_count && status == TDM_OK; i++)
        if (trial_reads(t, i))
            status = send_host_copy(t, t->operands[i]);
    return status;
}

tdm_status trial_run(trial *t, const double *attributes)
{
    tdm_operand twins[MAX_OPERANDS];
    for (int i = 0; i < t->call->operand_count; i++) {
        twins[i] = t->operands[i]->twin;
        twins[i].type = t->operands[i]->remote_type;
    }

    tdm_call call = *t->call;
    call.size = sizeof call;
    call.operands = twins;
    if (t->is_widened && call.program)
        call.working_type = TDM_F64;
    memcpy(call.attributes, attributes, sizeof call.attributes);

    /* The first back end reports faults in the data, and once is enough. */
    tdm_fault dropped = {.size = sizeof dropped};
    tdm_status status = tdm_issue(t->second_context, &call);
    return status == TDM_OK ? tdm_layer_sync(t->second, &dropped) : status;
}

static tdm_status get_second_results(trial *t)
{
    tdm_status status = trial_run(t, t->call->attributes);
    for (int i = 0; i < t->call->output_count && status == TDM_OK; i++)
        status = mirror_receive(t->operands[i], t->second, &t->outcomes[i].second);
    return status;
}

/* Random values are other values in double, and exact results have no digits to lose. */
static bool may_lose_digits(const tdm_call *call, tdm_comparison comparison)
{
    if (comparison == TDM_COMPARE_EXACT || comparison == TDM_COMPARE_ROUNDED)
        return false;
    if (call->program)
        return call->working_type == TDM_F32;
    for (int i = 0; i < call->output_count; i++)
        if (call->operands[i].type == TDM_F32)
            return true;
    return false;
}

tdm_status trial_begin(trial *t, const tdm_call *call)
{
    tdm_status status = check_known(call);
    if (status != TDM_OK)
        return status;

    t->call = call;
    t->info = tdm_describe_primitive(call->primitive);
    t->reused_table = false;
    t->is_widened = t->widens && may_lose_digits(call, t->info->comparison);
    t->serial++;
    for (int i = 0; i < call->operand_count && status == TDM_OK; i++)
        status = stage(t, i);
    return status == TDM_OK ? get_second_results(t) : status;
}

tdm_status trial_collect(trial *t)
{
    tdm_status status = TDM_OK;
    for (int i = 0; i < t->call->output_count && status == TDM_OK; i++)
        status = mirror_fetch(t->operands[i], t->first, &t->outcomes[i].first, &t->spare);
    return status;
}

tdm_status trial_repeat_afresh(trial *t)
{
    tdm_status status = trial_restore(t, t->call->output_count);
    for (table *entry = t->tables; entry < t->tables + MAX_TABLES && status == TDM_OK; entry++) {
        if (entry->last_use == t->serial) {
            status = copy_across(t, &entry->copies);
            entry->current = status == TDM_OK;
        }
    }
    return status == TDM_OK ? get_second_results(t) : status;
}
