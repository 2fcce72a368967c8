/* What reductions share: the way that they cut up their work, and pairwise totals. */
#ifndef BACKENDS_CPU_SUPPORT_REDUCE_H
#define BACKENDS_CPU_SUPPORT_REDUCE_H

#include "backends/cpu/support/tile.h"

#include <stdalign.h>

/* Results are made a group at a time, along one kept axis, from tiles that follow the input through
 * memory. So a result's terms run either along a row of each tile, or down a column. */
typedef struct cpu_reduction {
    cpu_tiling groups; /* over the kept axes */
    cpu_tiling terms;  /* over the reduced axes */
    bool along_rows;
    int parts;
    bool splits_terms; /* the parts share each group's terms, for want of groups to share */
} cpu_reduction;

/* The last axes of `domain`, from `kept_rank` on, are reduced. Each term costs `cost` additions. */
void cpu_plan_reduction(const tdm_layer *self, cpu_reduction *reduction, const tdm_operand *in,
                        const int64_t *domain, int kept_rank, int64_t capacity, double cost);

/* The results that a tile of terms belongs to, as a tile of one row. */
cpu_tile cpu_results_of(const cpu_reduction *reduction, const cpu_tile *terms);

/* Combines any number of arrays, element by element, as a tree with eight branches at each node.
 * Like the digits of a counter, each level holds the total of fewer than eight from below. */
typedef struct cpu_cascade {
    alignas(CPU_LINE) char identity[CPU_LINE];
    const cpu_kernels *kernels;
    tdm_opcode opcode; /* TDM_OP_ADD, _MAXIMUM or _MINIMUM */
    char *levels;
    int64_t width;
    int64_t count;
} cpu_cascade;

/* How many arrays of its width a cascade needs in order to take `count`. */
int cpu_cascade_levels(int64_t count);

void cpu_cascade_start(cpu_cascade *cascade, const cpu_kernels *kernels, tdm_opcode opcode,
                       void *levels, int64_t width);

/* An array may be shorter than the width. */
void cpu_cascade_add(cpu_cascade *cascade, cpu_values values, int64_t length, const void *ahead);

/* Ends the cascade. The total lies among its levels. */
void *cpu_cascade_total(cpu_cascade *cascade);

#endif
