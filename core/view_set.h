/* Finding, among many views, one that overlaps another, without trying them all. */
#ifndef CORE_VIEW_SET_H
#define CORE_VIEW_SET_H

#include <tandem/backend.h>

typedef struct view_set {
    struct view_node *nodes;
    size_t count;
} view_set;

/* The views have elements, lie `spacing` bytes apart in an array, and must outlive the set. */
tdm_status make_view_set(view_set *set, const tdm_operand *first, size_t spacing, size_t count);
void free_view_set(view_set *set);

/* A member that overlaps x and is not x itself, or NULL. */
const tdm_operand *find_overlapping(const view_set *set, const tdm_operand *x);

#endif
