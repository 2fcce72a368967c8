/* What a program may ask about a context's memory, and host memory for queued transfers. */
#include "core/check.h"
#include "core/request.h"
#include "core/runtime/context.h"
#include "core/runtime/recording.h"

#include <search.h>
#include <string.h>

static tdm_status measure(tdm_context *ctx, tdm_memory_stats *stats)
{
    if (!stats)
        return tdm_fail(TDM_ERR_ARGUMENT, "stats is NULL");
    TRY(check_struct_size("stats", stats->size, sizeof *stats));

    tdm_memory_stats now = {
        .size = stats->size,
        .used = ctx->pool.busy_bytes,
        .peak = ctx->pool.peak_busy_bytes,
        .cached = ctx->pool.idle_bytes,
        .allocations = ctx->pool.allocations,
    };
    TRY(tdm_layer_measure_memory(ctx->top, &now.available, &now.total));
    memcpy(stats, &now, now.size);
    return TDM_OK;
}

tdm_status tdm_measure_memory(tdm_memory_stats *stats, tdm_context *ctx)
{
    request r = {.function = __func__};
    if (take_context(&r, ctx))
        r.status = measure(ctx, stats);
    return finish(&r);
}

size_t tdm_memory_in_use(const tdm_layer *self)
{
    return self->context->pool.busy_bytes;
}

tdm_status tdm_trim(tdm_context *ctx)
{
    request r = {.function = __func__};
    if (take_context(&r, ctx))
        r.status = check_not_recording(ctx, "free anything");
    if (r.status == TDM_OK)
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

static int compare_addresses(const void *a, const void *b)
{
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

tdm_status allocate_host(tdm_context *ctx, void **memory, size_t bytes)
{
    if (!memory)
        return tdm_fail(TDM_ERR_ARGUMENT, "memory is NULL");
    if (bytes > INT64_MAX)
        return tdm_fail(TDM_ERR_MEMORY, "out of host memory for %zu bytes", bytes);

    void *fresh = NULL;
    TRY(tdm_layer_allocate_host(ctx->top, bytes > 0 ? bytes : 1, &fresh));
    if (!tsearch(fresh, &ctx->host_memory, compare_addresses)) {
        tdm_layer_release_host(ctx->top, fresh);
        return tdm_fail(TDM_ERR_MEMORY, "out of host memory");
    }
    *memory = fresh;
    return TDM_OK;
}

tdm_status tdm_host_alloc(void **memory, tdm_context *ctx, size_t bytes)
{
    request r = {.function = __func__};
    if (take_context(&r, ctx))
        r.status = allocate_host(ctx, memory, bytes);
    return finish(&r);
}

tdm_status free_host(tdm_context *ctx, void *memory)
{
    if (!tdelete(memory, &ctx->host_memory, compare_addresses))
        return tdm_fail(TDM_ERR_ARGUMENT,
                        "memory is %p, which is freed, or not from this context's tdm_host_alloc()",
                        memory);
    tdm_layer_release_host(ctx->top, memory);
    return TDM_OK;
}

void free_all_host_memory(tdm_context *ctx)
{
    while (ctx->host_memory)
        free_host(ctx, *(void **)ctx->host_memory);
}

tdm_status tdm_host_free(tdm_context *ctx, void *memory)
{
    request r = {.function = __func__};
    if (take_context(&r, ctx) && memory)
        r.status = check_not_recording(ctx, "free anything");
    if (r.status == TDM_OK && memory)
        r.status = free_host(ctx, memory);
    return finish(&r);
}
