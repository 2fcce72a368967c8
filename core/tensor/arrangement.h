/* Reordering and merging the axes of a call's operands, so that a back end meets few cases. */
#ifndef CORE_TENSOR_ARRANGEMENT_H
#define CORE_TENSOR_ARRANGEMENT_H

#include <tandem/backend.h>

typedef struct axis_list {
    int count;
    int axes[TDM_MAX_RANK];
} axis_list;

/* The axes below `rank`, in order, but for `left_out`, which may be -1. */
axis_list axes_except(int rank, int left_out);

/* Orders axes by the size of x's strides, with the least last. */
void sort_axes(axis_list *list, const tdm_operand *x);

/* Set the first three fields, append groups of axes, then apply. */
typedef struct arrangement {
    tdm_operand *operands; /* of one rank */
    int operand_count;
    const int64_t *domain; /* the extents to which they broadcast */

    /* The new axes. A second group can take the rank one past what an operand holds. */
    int rank;
    int64_t extents[TDM_MAX_RANK + 1];
    axis_list sources[TDM_MAX_RANK + 1];
} arrangement;

/* Appends at least one axis: the group, less axes of extent 1, and with neighbours merged where
 * every operand allows. A group of one axis stays as it is. Returns how many were appended. */
int append_axes(arrangement *a, const axis_list *group);

void apply_arrangement(const arrangement *a);

/* Makes `axis` the operands' last or first, and merges the others in the memory order of `lead`,
 * one of the operands. Off that axis, the rest broadcast to `lead`. */
void put_axis_last(tdm_operand *operands, int count, const tdm_operand *lead, int axis);
void put_axis_first(tdm_operand *operands, int count, const tdm_operand *lead, int axis);

#endif
