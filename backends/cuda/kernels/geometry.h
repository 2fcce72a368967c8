/* How a kernel is told where its elements are. Valid C and CUDA, under nvcc and NVRTC.
 *
 * Axes run from the fastest. Axis 0 is cut into packs, each one access to memory, and a thread
 * takes a slot of one or more packs. The axes below `packed_rank` number the slots. The others
 * number the positions at which the slots repeat.
 */
#ifndef BACKENDS_CUDA_KERNELS_GEOMETRY_H
#define BACKENDS_CUDA_KERNELS_GEOMETRY_H

#include <stdint.h>

enum {
    MAX_AXES = 9, /* a tensor's, and one to pack if none of those will do */
    PACK_BYTES = 16,
    MAX_PACK_WIDTH = 8,
    WARP_THREADS = 32,
    BLOCK_THREADS = 256,
    TILE_MARGIN = 8,       /* elements by which a row of a tile may start early */
    STAGE_BYTES = 16 << 10 /* of terms that a block of short lines holds */
};

/* A number to divide by, with a multiplication and a shift. */
typedef struct divisor {
    int64_t value;
    uint64_t multiplier;
    int32_t shift;
} divisor;

typedef struct geometry {
    int32_t rank;
    int32_t packed_rank;
    int64_t lengths[2];        /* of axes 0 and 1, in elements */
    int64_t whole_starts;      /* the places in a line at which a whole pack fits */
    divisor extents[MAX_AXES]; /* that of axis 0 is in slots */
    int64_t slots;
    int64_t positions;

    /* The low bits of where one view lies, in elements. Each line's packs start early by that
     * phase & alignment_mask, so that this view's are aligned wherever the line lies. */
    uint32_t phase;
    uint32_t phase_strides[MAX_AXES];
    uint32_t alignment_mask;

    /* For short lines that lie end to end: how many a block takes. Else 0. */
    int32_t staged_lines;

    /* For a reduction that is split between blocks. */
    void *partials;
    uint32_t *tickets;
} geometry;

typedef struct view {
    union {
        void *data;
        float as_float; /* an immediate, in the working type */
        double as_double;
        int64_t as_integer;
    };
    int64_t strides[MAX_AXES];
} view;

#endif
