/* What the back ends that work in the host's memory share. */
#ifndef BACKENDS_COMMON_HOST_H
#define BACKENDS_COMMON_HOST_H

#include <tandem/backend.h>
#include <unistd.h>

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
