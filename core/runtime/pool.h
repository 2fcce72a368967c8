/* A cache of a back end's memory. A context has one queue, so a block that is given back can be
 * reused at once, even while earlier calls are still at work on it. */
#ifndef CORE_RUNTIME_POOL_H
#define CORE_RUNTIME_POOL_H

#include <tandem/backend.h>

enum { CLASSES_PER_DOUBLING = 8, POOL_CLASSES = 65 * CLASSES_PER_DOUBLING };

typedef struct block {
    void *memory;
    size_t bytes;
    struct block *next; /* for whoever holds the block */
} block;

/* Starts zeroed. */
typedef struct pool {
    block *idle[POOL_CLASSES];
    size_t idle_bytes;
    size_t busy_bytes;
    size_t peak_busy_bytes;
    uint64_t allocations;

    /* Unless NULL, blocks are given back to this list, where they stay busy, and are sought there
     * first. So a recording keeps the memory that its calls name. */
    block **reserve;
} pool;

/* `bytes` is at most INT64_MAX, and may be 0. */
tdm_status pool_take(pool *p, tdm_layer *source, size_t bytes, block **taken);
void pool_give(pool *p, block *given);

/* Empties a list, such as a former reserve. */
void pool_give_all(pool *p, block **list);

/* Hands all idle blocks back to `source`. */
void pool_trim(pool *p, tdm_layer *source);

#endif
