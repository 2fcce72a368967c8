/* Memory that a back end keeps for as long as a sparse pattern lives. */
#include "core/error.h"
#include "core/runtime/context.h"

#include <search.h>
#include <stdlib.h>

typedef struct holding {
    uint64_t pattern;
    size_t bytes;
    block *block;
} holding;

static int compare_patterns(const void *left, const void *right)
{
    const holding *x = left;
    const holding *y = right;
    return (x->pattern > y->pattern) - (x->pattern < y->pattern);
}

static holding *find_holding(tdm_context *ctx, uint64_t pattern)
{
    holding **found = tfind(&(holding){.pattern = pattern}, &ctx->pattern_memory, compare_patterns);
    return found ? *found : NULL;
}

static void end_holding(tdm_context *ctx, holding *held)
{
    if (!held)
        return;
    tdelete(held, &ctx->pattern_memory, compare_patterns);
    pool_give(&ctx->pool, held->block);
    free(held);
}

static tdm_status hold_scratch(tdm_context *ctx, uint64_t pattern, size_t bytes, void *memory)
{
    holding *fresh = malloc(sizeof *fresh);
    if (fresh)
        *fresh = (holding){pattern, bytes, NULL};
    if (!fresh || !tsearch(fresh, &ctx->pattern_memory, compare_patterns)) {
        free(fresh);
        return tdm_fail(TDM_ERR_MEMORY, "out of host memory");
    }
    fresh->block = detach_scratch(ctx, memory);
    return TDM_OK;
}

tdm_status tdm_pattern_memory(tdm_layer *self, uint64_t pattern, size_t bytes, void **memory,
                              bool *is_new)
{
    holding *held = find_holding(self->context, pattern);
    *is_new = !held || held->bytes != bytes;
    if (!*is_new) {
        *memory = held->block->memory;
        return TDM_OK;
    }
    end_holding(self->context, held);
    TRY(tdm_scratch(self, bytes, memory));
    return pattern == 0 ? TDM_OK : hold_scratch(self->context, pattern, bytes, *memory);
}

void tdm_layer_release_pattern(tdm_layer *layer, uint64_t pattern)
{
    tdm_context *ctx = layer->context;
    for (; layer; layer = layer->next)
        if (layer->vtable->release_pattern)
            layer->vtable->release_pattern(layer, pattern);
    end_holding(ctx, find_holding(ctx, pattern));
}

void free_all_pattern_memory(tdm_context *ctx)
{
    while (ctx->pattern_memory)
        end_holding(ctx, *(holding **)ctx->pattern_memory);
}
