/* A context's recordings: their handles, and their replay, record by record or as one graph. */
#include "core/runtime/recording.h"

#include "core/request.h"
#include "core/runtime/context.h"

#include <search.h>
#include <stdlib.h>

static int compare_serials(const void *left, const void *right)
{
    const tape *x = left;
    const tape *y = right;
    return (x->serial > y->serial) - (x->serial < y->serial);
}

static void release_graph(tdm_context *ctx, tape *t)
{
    if (t->stage == CAPTURED)
        ctx->top->vtable->release_graph(ctx->top, t->graph);
    pool_give_all(&ctx->pool, &t->graph_scratch);
    t->stage = NEVER_RUN;
}

static void free_recording(tdm_context *ctx, tape *t)
{
    tdelete(t, &ctx->recordings, compare_serials);
    release_graph(ctx, t);
    pool_give_all(&ctx->pool, &t->temporaries);
    for (size_t i = 0; i < count_calls(t); i++)
        free(record_at(t, i));
    free_list(&t->calls);
    free_list(&t->uses);
    free(t);
}

void free_all_recordings(tdm_context *ctx)
{
    if (ctx->recorder)
        stop_recorder(ctx);
    while (ctx->recordings)
        free_recording(ctx, *(tape **)ctx->recordings);
}

/* ---- Making and freeing ---- */

static tdm_status begin(tdm_context *ctx)
{
    TRY(check_not_recording(ctx, "begin another recording"));
    tape *t = calloc(1, sizeof *t);
    if (t)
        *t = (tape){.serial = ctx->origin.serial, .checked = ctx->frees};
    if (!t || !tsearch(t, &ctx->recordings, compare_serials)) {
        free(t);
        return tdm_fail(TDM_ERR_MEMORY, "out of host memory");
    }

    tdm_status status = start_recorder(ctx, t);
    if (status != TDM_OK)
        free_recording(ctx, t);
    return status;
}

tdm_status tdm_begin_recording(tdm_context *ctx)
{
    request r = {.function = __func__};
    if (take_context(&r, ctx))
        r.status = begin(ctx);
    return finish(&r);
}

static tdm_status end(tdm_context *ctx, tdm_recording *made)
{
    if (!made) {
        if (ctx->recorder)
            free_recording(ctx, stop_recorder(ctx));
        return TDM_OK;
    }
    if (!ctx->recorder)
        return tdm_fail(TDM_ERR_ARGUMENT, "ctx is not recording");
    *made = (tdm_recording){.owner = ctx->serial, .serial = stop_recorder(ctx)->serial};
    return TDM_OK;
}

tdm_status tdm_end_recording(tdm_recording *recording, tdm_context *ctx)
{
    request r = {.function = __func__};
    if (recording)
        *recording = (tdm_recording){0};
    if (take_context(&r, ctx))
        r.status = end(ctx, recording);
    return finish(&r);
}

static tdm_status find_recording(request *r, const tdm_recording *handle, tape **found)
{
    if (handle->owner == 0)
        return tdm_fail(TDM_ERR_ARGUMENT, "recording is invalid: it was never made");
    TRY(take_owner(r, "recording", handle->owner));
    TRY(check_not_recording(r->context, "use another recording"));

    const tape key = {.serial = handle->serial};
    tape **node = tfind(&key, &r->context->recordings, compare_serials);
    if (!node)
        return tdm_fail(TDM_ERR_ARGUMENT, "recording was freed");
    *found = *node;
    return TDM_OK;
}

/* NULL on failure. */
static tape *take_recording(request *r, const tdm_recording *handle)
{
    tape *found = NULL;
    r->status = find_recording(r, handle, &found);
    return found;
}

tdm_status tdm_recording_free(tdm_recording recording)
{
    request r = {.function = __func__};
    tape *found = take_recording(&r, &recording);
    if (found)
        free_recording(r.context, found);
    return finish(&r);
}

/* ---- Replaying ---- */

static tdm_status check_uses(const tdm_context *ctx, tape *t)
{
    const use *uses = t->uses.data;
    for (size_t i = 0; t->checked != ctx->frees && i < t->uses.bytes / sizeof *uses; i++)
        if (!find_storage(uses[i].slot, uses[i].generation))
            return tdm_fail(TDM_ERR_TENSOR, "an operand of the recording's %s was freed",
                            uses[i].function);
    t->checked = ctx->frees;
    return TDM_OK;
}

/* The layers see each call as the program made it. */
static tdm_status issue_records(tdm_context *ctx, const tape *t)
{
    const char *function = ctx->origin.function;
    tdm_status status = TDM_OK;
    for (size_t i = 0; i < count_calls(t) && status == TDM_OK; i++) {
        record *next = record_at(t, i);
        if (next->is_first)
            begin_serving(ctx, next->call.function);
        ctx->origin.label = next->label;
        next->call.number = ++ctx->call_count;
        status = tdm_issue(ctx, &next->call);
        if (status != TDM_OK)
            tdm_fail(status, "%s%s%s: %s", next->call.function, *next->label ? " in " : "",
                     next->label, tdm_last_error());
    }
    ctx->origin.function = function;
    ctx->origin.label = ctx->labels.text;
    return status;
}

/* A graph only saves time, so a replay goes on without one. */
static void capture(tdm_context *ctx, tape *t)
{
    tdm_layer *backend = ctx->top;
    t->stage = NEVER_CAPTURED;
    if (backend->next || !backend->vtable->capture_graph || count_calls(t) == 0)
        return;

    char last_error[MESSAGE_SIZE];
    tdm_format(last_error, sizeof last_error, "%s", tdm_last_error());
    ctx->pool.reserve = &t->graph_scratch;
    tdm_status status =
        backend->vtable->capture_graph(backend, t->calls.data, count_calls(t), &t->graph);
    release_scratch(ctx, NULL);
    ctx->pool.reserve = NULL;
    if (status == TDM_OK) {
        t->stage = CAPTURED;
        tdm_log_line(TDM_LOG_INFO, "%zu records are replayed as a graph", count_calls(t));
        return;
    }
    pool_give_all(&ctx->pool, &t->graph_scratch);
    tdm_log_line(TDM_LOG_INFO, "%zu records are replayed one by one, because: %s", count_calls(t),
                 tdm_last_error());
    tdm_fail(TDM_OK, "%s", last_error);
}

/* The first replay lets the back end compile and plan, which a graph could not hold. */
static tdm_status replay(tdm_context *ctx, tape *t)
{
    TRY(check_uses(ctx, t));
    if (t->stage == HAS_RUN)
        capture(ctx, t);
    if (t->stage == CAPTURED) {
        bool is_outdated = false;
        TRY(ctx->top->vtable->launch_graph(ctx->top, t->graph, &is_outdated));
        if (!is_outdated)
            return TDM_OK;
        release_graph(ctx, t);
    }
    TRY(issue_records(ctx, t));
    if (t->stage == NEVER_RUN)
        t->stage = HAS_RUN;
    return TDM_OK;
}

tdm_status tdm_replay(tdm_recording recording)
{
    request r = {.function = __func__};
    tape *found = take_recording(&r, &recording);
    if (found)
        r.status = replay(r.context, found);
    return finish(&r);
}
