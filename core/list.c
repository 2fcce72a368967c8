#include "core/list.h"

#include <stdlib.h>

tdm_status check_limit(size_t bytes, size_t most_bytes)
{
    if (most_bytes > 0 && bytes > most_bytes)
        return tdm_fail(TDM_ERR_MEMORY, "the object needs %zu bytes, and most_bytes is %zu", bytes,
                        most_bytes);
    return TDM_OK;
}

tdm_status resize_list(list *l, size_t bytes)
{
    if (bytes >= l->capacity) {
        TRY(check_limit(bytes, l->most_bytes));
        size_t capacity = bytes / 2 >= l->capacity ? bytes + 1 : 2 * l->capacity;
        if (l->most_bytes > 0 && capacity - 1 > l->most_bytes)
            capacity = l->most_bytes + 1;

        void *grown = bytes < PTRDIFF_MAX ? realloc(l->data, capacity) : NULL;
        if (!grown)
            return tdm_fail(TDM_ERR_MEMORY, "out of host memory for %zu bytes", bytes);
        l->data = grown;
        l->capacity = capacity;
    }
    l->bytes = bytes;
    return TDM_OK;
}

void free_list(list *l)
{
    free(l->data);
    *l = (list){.most_bytes = l->most_bytes};
}
