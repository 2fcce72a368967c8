/* Copies of an operand of the first back end: one on the host, and perhaps one on a second. */
#ifndef PLUGINS_COMMON_MIRROR_H
#define PLUGINS_COMMON_MIRROR_H

#include "plugins/common/buffer.h"

/* The copies leave out the source's gaps. They keep the order and the signs of its strides, and its
 * broadcasting, so what the core promises of the source holds for them too. */
typedef struct mirror {
    tdm_operand source;
    tdm_operand twin; /* the copy on the second back end; its strides serve the host's too */
    int64_t count;    /* of elements in a copy */
    int64_t origin;   /* where element (0, 0, ..) lies among them */
    size_t bytes;
    buffer host;
    tdm_dtype remote_type; /* which replaces the twin's on the second back end */
    void *remote;
    size_t remote_capacity;
} mirror;

/* Lays out the copies of `source`, and makes room on the second back end. Neither moves data. */
void mirror_plan(mirror *m, const tdm_operand *source);
tdm_status mirror_reserve(mirror *m, tdm_layer *second, tdm_dtype type);
void mirror_free(mirror *m, tdm_layer *second);

/* Read and write the source. `window` is working space. Once a mirror is prepared for them, they
 * fail only if a transfer does. */
tdm_status mirror_prepare(const mirror *m, buffer *copy, buffer *window);
tdm_status mirror_fetch(const mirror *m, tdm_layer *first, buffer *into, buffer *window);
tdm_status mirror_store(const mirror *m, tdm_layer *first, buffer *from, buffer *window);

/* Write and read the twin, in the remote type. */
tdm_status mirror_send(const mirror *m, tdm_layer *second, const buffer *from);
tdm_status mirror_receive(const mirror *m, tdm_layer *second, buffer *into);

/* Between a place in a copy and a position in the operand. The last two need an operand that does
 * not overlap itself. */
int64_t mirror_place(const mirror *m, const int64_t *position);
int64_t mirror_coordinate(const mirror *m, int64_t place, int axis);
void mirror_position(const mirror *m, int64_t place, int64_t *position);

/* The addresses from an operand's lowest byte to just past its highest. */
typedef struct stretch {
    uintptr_t start;
    uintptr_t end;
} stretch;

stretch stretch_of(const tdm_operand *operand);

static inline bool stretches_meet(stretch a, stretch b)
{
    return a.start < b.end && b.start < a.end;
}

#endif
