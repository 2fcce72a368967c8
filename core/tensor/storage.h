/* The slots that tensors refer to. A slot outlives its context, and changes generation when it is
 * freed, so that a stale tensor is always told from a live one. */
#ifndef CORE_TENSOR_STORAGE_H
#define CORE_TENSOR_STORAGE_H

#include "core/runtime/pool.h"

#include <stdatomic.h>

typedef struct storage {
    atomic_uint_least64_t generation;
    uint32_t slot;
    tdm_context *context; /* NULL while the slot is free */
    void *memory;
    block *block; /* NULL for memory of the program's */
    int64_t bytes;
    struct pattern *pattern; /* of the sparse matrix whose values these are, or NULL */
    tdm_dtype value_type;    /* likewise */
    struct storage *next;    /* among the context's slots, or the free ones */
    struct storage *previous;
} storage;

/* These tell the layers what the storage holds. */
tdm_status create_storage(tdm_context *ctx, const tdm_tensor *t, int64_t bytes, storage **created);
tdm_status wrap_storage(tdm_context *ctx, const tdm_operand *values, void *memory, int64_t bytes,
                        storage **created);
void destroy_storage(storage *s);

/* Destroys at the program's wish, unless the context is recording. */
tdm_status free_storage(storage *s);

/* Destroys what the program left, and tells no layer. */
void reclaim_storage(storage *s);

/* NULL if that generation of the slot has ended, or never was. */
storage *find_storage(uint32_t slot, uint64_t generation);

#endif
