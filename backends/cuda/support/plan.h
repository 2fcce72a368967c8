/* Plans: a kernel's first parameter and its grid, worked out from a call's operands. No GPU is
 * needed. Begin a plan, add the packed axes and any others, then spread it over threads. */
#ifndef BACKENDS_CUDA_SUPPORT_PLAN_H
#define BACKENDS_CUDA_SUPPORT_PLAN_H

#include "backends/common/integers.h"
#include "backends/cuda/kernels/geometry.h"

#include <tandem/backend.h>

enum {
    MAX_VIEWS = TDM_MAX_FORMULA_OUTPUTS + TDM_MAX_FORMULA_INPUTS,
    MAX_TICKETS = 4096,     /* of a split reduction: one for each block along x */
    MAX_PARTIAL_BYTES = 16, /* in any reduction's partial result */
};

typedef struct launch_grid {
    int64_t blocks[2];
    int threads[2];
} launch_grid;

typedef struct launch_plan {
    launch_grid grid;
    const tdm_operand *operands;
    int view_count;
    int lead;
    int64_t lengths[MAX_AXES];
    size_t partial_bytes; /* that shape.partials must have */
    struct {
        geometry shape;
        view views[MAX_VIEWS]; /* a kernel takes only as many as it has */
    } arguments;
} launch_plan;

/* Some of a call's axes, or of its views, as bits. */
typedef unsigned axis_set;
typedef unsigned view_set;

static inline axis_set first_axes(int count)
{
    return (1U << count) - 1;
}

/* The bits needed to count to `number`. */
static inline int bit_width(int64_t number)
{
    return number > 0 ? 64 - __builtin_clzll((uint64_t)number) : 0;
}

static inline int64_t power_of_two_above(int64_t number)
{
    return (int64_t)1 << bit_width(number - 1);
}

static inline int pack_width(tdm_dtype type)
{
    return (int)smaller(PACK_BYTES / (int64_t)tdm_dtype_size(type), MAX_PACK_WIDTH);
}

divisor make_divisor(int64_t value);

/* A thread for each of `count` things. */
launch_grid linear_grid(int64_t count);

/* The axis on which an operand's elements lie closest together, or -1 if they are all one. */
int fastest_axis(const tdm_operand *operand);

/* The lead operand decides the order of the axes, and is the one whose packs are aligned. */
void plan_begin(launch_plan *plan, const tdm_operand *operands, int count, int lead);

/* Appends axes of `domain`, the lead's fastest first, merging those that every view allows. */
void plan_add_axes(launch_plan *plan, const int64_t *domain, axis_set axes);

/* Ends the packed axes, and the second time the others. */
void plan_end_axes(launch_plan *plan);

/* All of the above: the packed axes, then the others. */
void plan_axes(launch_plan *plan, const int64_t *domain, axis_set packed, axis_set others);

/* The packs that cover any line once it is aligned to `alignment` elements. */
int64_t plan_align(launch_plan *plan, int width, int alignment);

/* Fixes the slots in a line. */
void plan_cut(launch_plan *plan, int64_t slots_in_line);

/* Both of those, for slots of `unroll` packs. */
void plan_slots(launch_plan *plan, int width, int unroll);

/* For map_packs() and its like: a thread for each slot. */
void plan_packs(launch_plan *plan, int width, int unroll);

/* The views that are better read along an axis other than 0, if any. That axis becomes axis 1. */
view_set plan_find_transposed(launch_plan *plan, int first_input);

/* For map_tiles(). */
void plan_tiles(launch_plan *plan, int side);

/* What a plan must know of the formula of a reduction. */
typedef struct reduction_kernel {
    bool by_columns;
    int width, unroll;
    view_set terms; /* the views that are read for each term */
    tdm_dtype term_type;
} reduction_kernel;

/* Returns whether to go by columns, which is where the lead's fastest axis is kept. */
bool plan_reduction_axes(launch_plan *plan, const int64_t *domain, int rank, int reduced_rank);
void plan_reduction(launch_plan *plan, const reduction_kernel *kernel, int processors);

/* For a Stage, in place of plan_reduction(). Returns whether the lines suit one. */
bool plan_stage(launch_plan *plan, const reduction_kernel *kernel);

/* Both, for a built-in kernel that reduces the lead as it stands along its last axis. */
bool plan_plain_reduction(launch_plan *plan, int processors);

#endif
