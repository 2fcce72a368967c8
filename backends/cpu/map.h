/* TDM_MAP. A program is interpreted a tile at a time. Operands that the kernels cannot take as they
 * lie pass through buffers in the first-level cache, so that memory is read and written once. */
#ifndef BACKENDS_CPU_MAP_H
#define BACKENDS_CPU_MAP_H

#include "backends/cpu/support/reduce.h"

enum { MAP_NONE = -1 };

/* For the buffers of one part, in an elementwise program. */
enum { MAP_TILE_BYTES = 32 << 10 };

/* Threads share a vector in runs of this many elements, which are whole strips. */
enum { MAP_GRAIN = 128 };

/* An input may be read both before and after a reduction. */
enum { MAP_MAX_LOADS = 2 * TDM_MAX_FORMULA_INPUTS };

/* A porter's spare takes this many buffers: its elements are at most twice the working type's. */
enum { MAP_SPARE_BUFFERS = 2 };

/* What the plan knows about one step. */
typedef struct map_step {
    int16_t last_use; /* the last step that reads it */
    int16_t buffer;   /* or strip, if it is fleeting; MAP_NONE if it never leaves the registers */
    int16_t output;   /* one that it may write directly, or MAP_NONE */
    int16_t fetched;  /* an input that this operation fetches ahead, or MAP_NONE */
    bool uniform;     /* the same for every element, and so computed once */
    bool fleeting;    /* read by operations alone: no result, and no term of the reduction */
    bool plain;       /* some user cannot take it scaled */
    bool scaled;      /* an input times a uniform value, which its users work out as they read it */
    bool copied;      /* an input that an output overwrites before it is stored */
    bool swapped;     /* takes its two arguments in the other order */
    bool chained;     /* then finds the first in registers */
} map_step;

/* The steps that run for each tile, as a range of the plan's schedule. The loads come first. */
typedef struct map_stage {
    int first, first_operation, end;
} map_stage;

typedef struct map_plan {
    const tdm_call *call;
    const cpu_kernels *kernels;
    const tdm_operand *inputs;
    int buffer_count, strip_count;
    bool in_place; /* the work goes row by row, and no operand needs a buffer */
    double cost;   /* of one element of the domain, in additions */
    bool streams[TDM_MAX_FORMULA_OUTPUTS];
    map_step steps[TDM_MAX_FORMULA_STEPS];
    int16_t schedule[TDM_MAX_FORMULA_STEPS];
    map_stage terms;   /* before the reduction */
    map_stage results; /* after it, or the whole program if there is none */

    /* Set by map_prepare(). */
    int64_t area, buffer_bytes;
    cpu_rooms rooms; /* for each part: strips, buffers, a porter's spare, then the extra arrays */
    char *uniforms;  /* a line for each step */
} map_plan;

/* One part's progress through the program. */
typedef struct map_worker {
    const map_plan *plan;
    cpu_porter porter;
    char *strips, *buffers;
    char *extra; /* arrays of a buffer's size, for the caller of map_prepare() */
    cpu_values values[TDM_MAX_FORMULA_STEPS];
    struct map_held {
        const void *source;
        int64_t rows, cols;
    } held[MAP_MAX_LOADS]; /* the tile in each input's buffer */
} map_worker;

/* ---- map_plan.c ---- */

tdm_status map_analyse(const tdm_layer *self, const tdm_call *call, map_plan *plan);

/* The elements of a tile if all buffers are to fit in about `bytes`. */
int64_t map_capacity(const map_plan *plan, int64_t bytes);

/* Reserves memory for tiles of `area` elements, and computes the uniform steps. */
tdm_status map_prepare(tdm_layer *self, map_plan *plan, int parts, int64_t area, int extra_arrays);

/* ---- map_tile.c ---- */

void map_start_worker(map_worker *worker, const map_plan *plan, int part);
void map_end_worker(const map_worker *worker);

void map_run_stage(map_worker *worker, map_stage stage, const cpu_tile *tile);

/* Runs the last stage, and stores its results. */
void map_finish_tile(map_worker *worker, const cpu_tile *tile);

/* The same for any run of positions in a call of rank 1. */
void map_finish_range(map_worker *worker, int64_t first, int64_t end);

/* ---- map_reduce.c ---- */

tdm_status map_reduce(tdm_layer *self, map_plan *plan);

#endif
