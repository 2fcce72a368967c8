/* What the back ends that work in the host's memory share. */
#ifndef BACKENDS_COMMON_HOST_H
#define BACKENDS_COMMON_HOST_H

#include <stdlib.h>
#include <string.h>
#include <tandem/backend.h>
#include <unistd.h>

static inline tdm_status allocate_host_memory(size_t alignment, size_t bytes, void **memory)
{
    if (posix_memalign(memory, alignment, bytes) != 0)
        return tdm_fail(TDM_ERR_MEMORY, "out of host memory for %zu bytes", bytes);
    return TDM_OK;
}

static inline void release_host_memory(tdm_layer *self, void *memory)
{
    (void)self;
    free(memory);
}

static inline tdm_status copy_host_memory(tdm_layer *self, void *to, const void *from, size_t bytes)
{
    (void)self;
    memcpy(to, from, bytes);
    return TDM_OK;
}

static inline tdm_status measure_host_memory(tdm_layer *self, size_t *available, size_t *total)
{
    (void)self;
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    *available = (size_t)sysconf(_SC_AVPHYS_PAGES) * page;
    *total = (size_t)sysconf(_SC_PHYS_PAGES) * page;
    return TDM_OK;
}

/* Hands a pending fault to the caller of sync. */
static inline void move_fault(tdm_fault *to, tdm_fault *pending)
{
    if (!to)
        return;
    pending->size = to->size;
    *to = *pending;
    pending->function = NULL;
}

#endif
