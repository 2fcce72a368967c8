/* From a TDM_MAP call to a kernel's code. None of this needs a GPU. */
#ifndef BACKENDS_CUDA_MAP_H
#define BACKENDS_CUDA_MAP_H

#include "backends/cuda/kernels/list.h"
#include "backends/cuda/support/plan.h"

typedef enum map_family {
    MAP_PACKS,
    MAP_TILES,
    MAP_ROWS,
    MAP_COLUMNS,
    MAP_LIST,
    MAP_SHORT_ROWS, /* comes with MAP_ROWS, as a kernel of its own that needs fewer registers */
} map_family;

typedef enum map_access {
    ACCESS_DIRECT,
    ACCESS_STAGED,   /* through a tile */
    ACCESS_REPEATED, /* one element for each line */
    ACCESS_UNIFORM,  /* one element, read once */
    ACCESS_IMMEDIATE,
} map_access;

/* All that a kernel depends on. Sizes, strides, alignment and immediates are not here. It has no
 * padding, so it can be hashed and compared as bytes. */
typedef struct map_variant {
    uint64_t program;
    uint8_t types[MAX_VIEWS];    /* tdm_dtype */
    uint8_t accesses[MAX_VIEWS]; /* map_access */
    uint8_t working_type;
    uint8_t family;
    uint8_t width;
    uint8_t unroll;
    uint16_t tile_side;
    uint16_t widest_staged; /* in bytes */
} map_variant;

/* map_plan.c */
void plan_map(launch_plan *plan, map_variant *variant, const tdm_call *call, int processors);

/* One launch of a list. */
typedef struct list_plan {
    launch_grid grid;
    struct {
        list_table table;
        cell cells[LIST_CELLS]; /* a kernel takes only as many as it can fill */
    } arguments;
} list_plan;

void choose_list_kernel(map_variant *variant, const tdm_call *call);

/* Takes as many members as fit, from `first` on. */
void plan_list(list_plan *plan, const map_variant *variant, const tdm_call *call, int64_t first);

/* How many do, with that many operands and vectors to a member. */
static inline int list_capacity(int operands, int vectors)
{
    return (int)smaller(LIST_MEMBERS, (LIST_CELLS - operands) / larger(vectors, 1));
}

/* map_source.c: the whole source of a kernel, to be freed. Its name tells its family to NVIDIA's
 * tools. */
const char *map_kernel_name(map_family family);
tdm_status write_map_source(char **source, const tdm_program *program, const map_variant *variant);

#endif
