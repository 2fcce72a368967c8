#include "core/tensor/storage.h"

#include "core/error.h"
#include "core/runtime/context.h"
#include "core/runtime/process.h"
#include "core/runtime/recording.h"
#include "core/sparse/pattern.h"
#include "core/tensor/geometry.h"

#include <stdlib.h>

enum { CHUNK_SLOTS = 4096, MAX_CHUNKS = 65536 };

/* Chunks never move or go, so a lookup takes no lock. */
static storage *_Atomic chunks[MAX_CHUNKS];

/* Under the process's lock. */
static uint32_t slot_count;
static storage *free_slots;

static storage *unused_slot(void)
{
    if (free_slots) {
        storage *reused = free_slots;
        free_slots = reused->next;
        return reused;
    }

    uint32_t chunk = slot_count / CHUNK_SLOTS;
    if (chunk == MAX_CHUNKS)
        return NULL;
    if (!chunks[chunk])
        chunks[chunk] = calloc(CHUNK_SLOTS, sizeof(storage));
    if (!chunks[chunk])
        return NULL;

    storage *fresh = &chunks[chunk][slot_count % CHUNK_SLOTS];
    fresh->slot = slot_count++;
    return fresh;
}

static tdm_status announce(storage *s, const tdm_operand *values)
{
    tdm_status status = TDM_OK;
    for (tdm_layer *layer = s->context->top; layer && status == TDM_OK; layer = layer->next)
        if (layer->vtable->note_tensor)
            status = layer->vtable->note_tensor(layer, s->slot, values);
    if (status != TDM_OK)
        destroy_storage(s);
    return status;
}

tdm_status wrap_storage(tdm_context *ctx, const tdm_operand *values, void *memory, int64_t bytes,
                        storage **created)
{
    lock_process();
    storage *s = unused_slot();
    unlock_process();
    if (!s)
        return tdm_fail(TDM_ERR_MEMORY, "there is no room for another tensor");

    s->context = ctx;
    s->memory = memory;
    s->block = NULL;
    s->bytes = bytes;
    s->pattern = NULL;
    s->previous = NULL;
    s->next = ctx->storages;
    if (s->next)
        s->next->previous = s;
    ctx->storages = s;
    s->generation++;
    *created = s;
    return announce(s, values);
}

tdm_status create_storage(tdm_context *ctx, const tdm_tensor *t, int64_t bytes, storage **created)
{
    block *taken = NULL;
    TRY(pool_take(&ctx->pool, ctx->top, (size_t)bytes, &taken));
    const tdm_operand values = operand_of(t, taken->memory);
    tdm_status status = wrap_storage(ctx, &values, taken->memory, bytes, created);
    if (status == TDM_OK)
        (*created)->block = taken;
    else
        pool_give(&ctx->pool, taken);
    return status;
}

void destroy_storage(storage *s)
{
    for (tdm_layer *layer = s->context->top; layer; layer = layer->next)
        if (layer->vtable->forget_tensor)
            layer->vtable->forget_tensor(layer, s->slot);
    reclaim_storage(s);
}

tdm_status free_storage(storage *s)
{
    TRY(check_not_recording(s->context, "free anything"));
    destroy_storage(s);
    return TDM_OK;
}

void reclaim_storage(storage *s)
{
    s->generation++;
    s->context->frees++;
    if (s->block)
        pool_give(&s->context->pool, s->block);
    if (s->pattern)
        release_pattern(s->context, s->pattern);

    *(s->previous ? &s->previous->next : &s->context->storages) = s->next;
    if (s->next)
        s->next->previous = s->previous;
    s->context = NULL;

    lock_process();
    s->next = free_slots;
    free_slots = s;
    unlock_process();
}

storage *find_storage(uint32_t slot, uint64_t generation)
{
    storage *chunk = slot / CHUNK_SLOTS < MAX_CHUNKS ? chunks[slot / CHUNK_SLOTS] : NULL;
    if (!chunk)
        return NULL;

    storage *s = &chunk[slot % CHUNK_SLOTS];
    return s->generation == generation && s->context ? s : NULL;
}
