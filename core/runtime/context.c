#include "core/runtime/context.h"

#include "core/request.h"
#include "core/runtime/log.h"
#include "core/runtime/process.h"
#include "core/runtime/recording.h"
#include "core/runtime/stack.h"

#include <inttypes.h>
#include <stdlib.h>

/* Under the process's lock. */
static tdm_context *open_contexts;
static uint64_t latest_serial;

static void enlist(tdm_context *ctx)
{
    lock_process();
    ctx->serial = ++latest_serial;
    ctx->next_open = open_contexts;
    open_contexts = ctx;
    unlock_process();
}

/* Returns whether the context was open. */
static bool delist(const tdm_context *ctx)
{
    lock_process();
    tdm_context **link = &open_contexts;
    while (*link && *link != ctx)
        link = &(*link)->next_open;
    bool was_open = *link != NULL;
    if (was_open)
        *link = (*link)->next_open;
    unlock_process();
    return was_open;
}

tdm_context *find_context(uint64_t serial)
{
    lock_process();
    tdm_context *ctx = open_contexts;
    while (ctx && ctx->serial != serial)
        ctx = ctx->next_open;
    unlock_process();
    return ctx;
}

static tdm_status open_context(tdm_context **opened, const char *backend, const char *plugins)
{
    if (!opened)
        return tdm_fail(TDM_ERR_ARGUMENT, "ctx is NULL");
    *opened = NULL;
    TRY(configure_log());

    tdm_context *ctx = calloc(1, sizeof *ctx);
    if (!ctx)
        return tdm_fail(TDM_ERR_MEMORY, "out of host memory");
    ctx->origin = (tdm_origin){"tdm_open", 1, ctx->labels.text};
    enlist(ctx);

    tdm_status status =
        open_stack(ctx, backend ? backend : environment_or("TANDEM_BACKEND", ""),
                   plugins ? plugins : environment_or("TANDEM_PLUGINS", ""), &ctx->top);
    if (status == TDM_OK)
        *opened = ctx;
    else
        tdm_close(ctx);
    return status;
}

tdm_status tdm_open(tdm_context **ctx, const char *backend, const char *plugins)
{
    request r = {.function = __func__};
    r.status = open_context(ctx, backend, plugins);
    return finish(&r);
}

void tdm_close(tdm_context *ctx)
{
    if (!delist(ctx))
        return;

    begin_serving(ctx, __func__);
    free_all_recordings(ctx);
    while (ctx->storages)
        reclaim_storage(ctx->storages);
    release_scratch(ctx, NULL);
    free_all_host_memory(ctx);
    free_all_pattern_memory(ctx);
    pool_trim(&ctx->pool, ctx->top);
    while (ctx->top)
        pop_layer(&ctx->top);
    clear_formulas(&ctx->formulas);
    free(ctx);
}

tdm_status wait_for_faults(tdm_context *ctx)
{
    tdm_fault fault = {.size = sizeof fault};
    TRY(tdm_layer_sync(ctx->top, &fault));
    if (!fault.function)
        return TDM_OK;
    if (fault.kind == TDM_FAULT_INDEX)
        return tdm_fail(TDM_ERR_DATA,
                        "an earlier %s met the index %" PRId64 ", out of range for extent %" PRId64,
                        fault.function, fault.index, fault.extent);

    char which[64] = "";
    if (fault.extent > 1)
        tdm_format(which, sizeof which, ", at position %" PRId64 " of its batch", fault.index);
    return tdm_fail(TDM_ERR_DATA, "an earlier %s met a matrix that %s%s", fault.function,
                    fault.kind == TDM_FAULT_SINGULAR ? "has a 0 or subnormal on its diagonal"
                                                     : "is not positive definite",
                    which);
}

tdm_status tdm_sync(tdm_context *ctx)
{
    request r = {.function = __func__};
    if (take_context(&r, ctx))
        r.status = wait_for_faults(ctx);
    return finish(&r);
}

tdm_status tdm_set_error_handler(tdm_context *ctx, tdm_error_handler *handler, void *user)
{
    request r = {.function = __func__};
    if (take_context(&r, ctx)) {
        ctx->handler = handler;
        ctx->handler_data = user;
    }
    return finish(&r);
}

const tdm_layer *backend_of(const tdm_context *ctx)
{
    const tdm_layer *layer = ctx->top;
    while (layer->next)
        layer = layer->next;
    return layer;
}

const char *tdm_backend_name(const tdm_context *ctx)
{
    return ctx ? backend_of(ctx)->vtable->name : "none";
}

tdm_status tdm_stream(void **stream, tdm_context *ctx)
{
    request r = {.function = __func__};
    if (take_context(&r, ctx))
        r.status = stream ? tdm_layer_get_stream(ctx->top, stream)
                          : tdm_fail(TDM_ERR_ARGUMENT, "stream is NULL");
    return finish(&r);
}

tdm_status tdm_set_stream(tdm_context *ctx, void *stream)
{
    request r = {.function = __func__};
    if (take_context(&r, ctx))
        r.status = tdm_layer_set_stream(ctx->top, stream);
    return finish(&r);
}

tdm_layer *tdm_outermost_layer(tdm_context *ctx)
{
    return ctx->top;
}

tdm_status tdm_scratch(tdm_layer *self, size_t bytes, void **memory)
{
    if (bytes > INT64_MAX)
        return tdm_fail(TDM_ERR_MEMORY, "out of memory for %zu bytes", bytes);

    tdm_context *ctx = self->context;
    block *taken = NULL;
    TRY(pool_take(&ctx->pool, ctx->top, bytes, &taken));
    taken->next = ctx->scratch;
    ctx->scratch = taken;
    *memory = taken->memory;
    return TDM_OK;
}

void release_scratch(tdm_context *ctx, const block *kept)
{
    while (ctx->scratch != kept) {
        block *latest = ctx->scratch;
        ctx->scratch = latest->next;
        pool_give(&ctx->pool, latest);
    }
}

block *detach_scratch(tdm_context *ctx, const void *memory)
{
    block **link = &ctx->scratch;
    while (*link && (*link)->memory != memory)
        link = &(*link)->next;
    block *found = *link;
    if (found)
        *link = found->next;
    return found;
}

tdm_status tdm_issue(tdm_context *ctx, const tdm_call *call)
{
    const block *kept = ctx->scratch;
    tdm_status status = tdm_layer_run(ctx->top, call);
    release_scratch(ctx, kept);
    return status;
}
