/* What a program may ask about a context's memory, and host memory for queued transfers. */
#include "core/context.h"
#include "core/request.h"

#include <stdlib.h>

static tdm_status get_stats(tdm_context *ctx, tdm_memory_stats *stats)
{
    if (!stats)
        return tdm_fail(TDM_ERR_ARGUMENT, "stats is NULL");
    if (stats->size != sizeof *stats)
        return tdm_fail(TDM_ERR_ARGUMENT, "stats->size is %zu; set it to sizeof *stats, %zu",
                        stats->size, sizeof *stats);

    tdm_memory_stats now = {
        .size = sizeof now,
        .used = ctx->pool.busy_bytes,
        .peak = ctx->pool.peak_busy_bytes,
        .cached = ctx->pool.idle_bytes,
        .allocations = ctx->pool.allocations,
    };
    TRY(tdm_layer_measure_memory(ctx->top, &now.available, &now.total));
    *stats = now;
    return TDM_OK;
}

tdm_status tdm_get_memory_stats(tdm_context *ctx, tdm_memory_stats *stats)
{
    request r = {.function = __func__};
    if (take_context(&r, ctx))
        r.status = get_stats(ctx, stats);
    return finish(&r);
}

tdm_status tdm_trim(tdm_context *ctx)
{
    request r = {.function = __func__};
    if (take_context(&r, ctx))
        pool_trim(&ctx->pool, ctx->top);
    return finish(&r);
}

const char *tdm_memory_space(const tdm_context *ctx)
{
    const char *space = ctx ? backend_of(ctx)->vtable->memory_space : NULL;
    return space ? space : "";
}

tdm_status tdm_address(void **address, tdm_tensor t)
{
    request r = {.function = __func__};
    tdm_operand x = take_input(&r, "t", &t);
    if (r.status == TDM_OK && !address)
        r.status = tdm_fail(TDM_ERR_ARGUMENT, "address is NULL");
    else if (r.status == TDM_OK)
        *address = x.data;
    return finish(&r);
}

static tdm_status allocate_host(tdm_context *ctx, void **memory, size_t bytes)
{
    if (!memory)
        return tdm_fail(TDM_ERR_ARGUMENT, "memory is NULL");
    block *fresh = bytes <= INT64_MAX ? calloc(1, sizeof *fresh) : NULL;
    if (!fresh)
        return tdm_fail(TDM_ERR_MEMORY, "out of host memory for %zu bytes", bytes);

    tdm_status status = tdm_layer_allocate_host(ctx->top, bytes > 0 ? bytes : 1, &fresh->memory);
    if (status != TDM_OK) {
        free(fresh);
        return status;
    }
    fresh->next = ctx->host_blocks;
    ctx->host_blocks = fresh;
    *memory = fresh->memory;
    return TDM_OK;
}

tdm_status tdm_host_alloc(tdm_context *ctx, void **memory, size_t bytes)
{
    request r = {.function = __func__};
    if (take_context(&r, ctx))
        r.status = allocate_host(ctx, memory, bytes);
    return finish(&r);
}

void release_host_block(tdm_context *ctx, block **link)
{
    block *ended = *link;
    *link = ended->next;
    tdm_layer_release_host(ctx->top, ended->memory);
    free(ended);
}

static tdm_status free_host(tdm_context *ctx, const void *memory)
{
    block **link = &ctx->host_blocks;
    while (*link && (*link)->memory != memory)
        link = &(*link)->next;
    if (!*link)
        return tdm_fail(TDM_ERR_ARGUMENT,
                        "memory is %p, which is freed, or not from this context's tdm_host_alloc()",
                        memory);
    release_host_block(ctx, link);
    return TDM_OK;
}

tdm_status tdm_host_free(tdm_context *ctx, void *memory)
{
    request r = {.function = __func__};
    if (take_context(&r, ctx) && memory)
        r.status = free_host(ctx, memory);
    return finish(&r);
}
