/* Finding, among many views, one that overlaps another, without trying them all. */
#ifndef CORE_TENSOR_VIEW_TREE_H
#define CORE_TENSOR_VIEW_TREE_H

#include <tandem/backend.h>

typedef struct view_tree {
    struct view_node *nodes;
    size_t count;
} view_tree;

/* The views have elements, lie `spacing` bytes apart in an array, and must outlive the tree. */
tdm_status make_view_tree(view_tree *tree, const tdm_operand *first, size_t spacing, size_t count);
void free_view_tree(view_tree *tree);

/* A member that overlaps x and is not x itself, or NULL. */
const tdm_operand *find_overlapping(const view_tree *tree, const tdm_operand *x);

#endif
