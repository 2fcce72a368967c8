/* Host memory that is kept from call to call. */
#ifndef PLUGINS_COMMON_BUFFER_H
#define PLUGINS_COMMON_BUFFER_H

#include <stdlib.h>
#include <tandem/backend.h>

typedef struct buffer {
    void *data;
    size_t capacity;
} buffer;

/* Growing it loses its contents. */
static inline tdm_status buffer_reserve(buffer *b, size_t bytes)
{
    if (bytes <= b->capacity)
        return TDM_OK;
    free(b->data);
    b->data = malloc(bytes);
    b->capacity = b->data ? bytes : 0;
    return b->data ? TDM_OK : tdm_fail(TDM_ERR_MEMORY, "out of host memory for %zu bytes", bytes);
}

#endif
