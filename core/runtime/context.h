/* What a context holds. */
#ifndef CORE_RUNTIME_CONTEXT_H
#define CORE_RUNTIME_CONTEXT_H

#include "core/formula/cache.h"
#include "core/tensor/storage.h"

typedef struct label_stack {
    char text[TDM_MAX_LABEL_LENGTH + 1];
    uint8_t outer_lengths[TDM_MAX_LABEL_LENGTH / 2 + 1]; /* of the text before each label */
    int depth;
} label_stack;

struct tdm_context {
    uint64_t serial; /* never 0 and never reused, so that a tensor can name a closed context */
    tdm_context *next_open;

    tdm_layer *top;
    uint64_t call_count;
    tdm_origin origin;
    label_stack labels;

    pool pool;
    storage *storages;
    block *scratch;       /* latest first */
    void *host_memory;    /* a tsearch() tree of what tdm_host_alloc() gave */
    void *pattern_memory; /* and one of what tdm_pattern_memory() gave */
    formula_cache formulas;
    tdm_call flat_call; /* kept by core/formula/evaluate.c, to spare each call the clearing of a
                           record */

    struct recorder *recorder; /* NULL unless the context is recording */
    void *recordings;          /* a tsearch() tree */
    uint64_t frees;            /* of storage, so far */

    tdm_error_handler *handler;
    void *handler_data;
    int open_functions; /* of tdm_begin_function(), whose steps reach no handler */
};

static inline void begin_serving(tdm_context *ctx, const char *function)
{
    ctx->origin.function = function;
    ctx->origin.serial++;
}

/* ---- context.c ---- */

/* NULL if that context is closed. */
tdm_context *find_context(uint64_t serial);

/* Gives back the scratch memory that was taken after `kept`. */
void release_scratch(tdm_context *ctx, const block *kept);

/* Hands the scratch block that starts at `memory` to the caller. NULL if there is none. */
block *detach_scratch(tdm_context *ctx, const void *memory);

const tdm_layer *backend_of(const tdm_context *ctx);

/* Waits, and fails with TDM_ERR_DATA if the back end holds a fault. */
tdm_status wait_for_faults(tdm_context *ctx);

/* ---- memory.c and pattern_memory.c ---- */

/* As tdm_host_alloc() and tdm_host_free(). */
tdm_status allocate_host(tdm_context *ctx, void **memory, size_t bytes);
tdm_status free_host(tdm_context *ctx, void *memory);

/* Queued calls may still use it. */
void free_all_host_memory(tdm_context *ctx);
void free_all_pattern_memory(tdm_context *ctx);

#endif
