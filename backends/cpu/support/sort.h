/* A stable sort by keys. */
#ifndef BACKENDS_CPU_SUPPORT_SORT_H
#define BACKENDS_CPU_SUPPORT_SORT_H

#include "backends/cpu/cpu.h"

typedef struct sort_entry {
    int64_t key, value;
} sort_entry;

typedef struct sort_room {
    sort_entry *entries; /* before a sort, and after it */
    sort_entry *spare;
    int parts;
    cpu_rooms counts;
} sort_room;

/* Takes scratch memory for sorts of up to `capacity` entries, on all threads. */
tdm_status cpu_prepare_sort(tdm_layer *self, sort_room *room, int64_t capacity);

/* Equal keys end up together, and in rising order if none is negative. */
void cpu_sort_entries(const tdm_layer *self, sort_room *room, int64_t count);

#endif
