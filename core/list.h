/* Host memory that grows as data arrives. With it, no count in a file is taken on trust. */
#ifndef CORE_LIST_H
#define CORE_LIST_H

#include "core/error.h"

#include <string.h>

/* Start it zeroed. */
typedef struct list {
    void *data;
    size_t bytes, capacity;
    size_t most_bytes; /* 0 for no limit */
} list;

tdm_status check_limit(size_t bytes, size_t most_bytes);

/* Keeps what the list holds, as far as it fits. `data` is then not NULL. */
tdm_status resize_list(list *l, size_t bytes);

void free_list(list *l);

static inline tdm_status append(list *l, const void *item, size_t size)
{
    size_t before = l->bytes;
    if (l->capacity - before > size)
        l->bytes += size;
    else
        TRY(resize_list(l, before + size));
    memcpy((char *)l->data + before, item, size);
    return TDM_OK;
}

static inline tdm_status append_integer(list *l, int64_t value)
{
    return append(l, &value, sizeof value);
}

/* As TDM_F32 or TDM_F64. */
static inline tdm_status append_real(list *l, tdm_dtype type, double value)
{
    return type == TDM_F32 ? append(l, &(float){(float)value}, sizeof(float))
                           : append(l, &value, sizeof value);
}

static inline double real_at(const list *l, tdm_dtype type, int64_t i)
{
    return type == TDM_F32 ? ((const float *)l->data)[i] : ((const double *)l->data)[i];
}

static inline int64_t integer_at(const list *l, int64_t i)
{
    return ((const int64_t *)l->data)[i];
}

#endif
