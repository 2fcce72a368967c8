/* The views are sorted by address. The middle one of a run knows the footprint of the whole run, so
 * a search passes over the runs that lie elsewhere. */
#include "core/tensor/view_tree.h"

#include "core/tensor/overlap.h"

#include <stdlib.h>

/* Within `range`, the first `width` bytes of every `pitch`. Blocks of columns have nearly the same
 * range, and only those stripes tell them apart. A pitch of 0 stands for the whole range. */
typedef struct footprint {
    byte_range range;
    uintptr_t pitch, width;
} footprint;

typedef struct view_node {
    const tdm_operand *view;
    footprint covered;
} view_node;

static footprint footprint_of(const tdm_operand *x)
{
    footprint print = {.range = range_of(x)};
    for (int axis = 0; axis < x->rank; axis++) {
        uintptr_t pitch = llabs(x->strides[axis]) * tdm_dtype_size(x->type);
        if (pitch > print.pitch) {
            print.pitch = pitch;
            print.width = print.range.stop - print.range.start - pitch * (x->shape[axis] - 1);
        }
    }
    return print;
}

/* `late` starts no earlier than `early`. */
static footprint join(footprint early, footprint late)
{
    if (early.pitch != late.pitch)
        early.pitch = 0;
    uintptr_t reach =
        early.pitch ? (late.range.start - early.range.start) % early.pitch + late.width : 0;
    early.width = reach > early.width ? reach : early.width;
    early.range.stop = late.range.stop > early.range.stop ? late.range.stop : early.range.stop;
    return early;
}

static bool may_meet(const footprint *a, const footprint *b)
{
    if (a->range.start > b->range.start)
        return may_meet(b, a);
    if (a->range.stop <= b->range.start)
        return false;
    if (a->pitch == 0 || a->pitch != b->pitch)
        return true;
    uintptr_t offset = (b->range.start - a->range.start) % a->pitch;
    return offset < a->width || offset + b->width > a->pitch;
}

static int compare_starts(const void *a, const void *b)
{
    uintptr_t first = ((const view_node *)a)->covered.range.start;
    uintptr_t second = ((const view_node *)b)->covered.range.start;
    return (first > second) - (first < second);
}

/* The run is not empty. */
static footprint cover(view_node *run, size_t count)
{
    size_t before = count / 2;
    size_t after = count - before - 1;
    view_node *middle = run + before;
    if (after > 0)
        middle->covered = join(middle->covered, cover(middle + 1, after));
    if (before > 0)
        middle->covered = join(cover(run, before), middle->covered);
    return middle->covered;
}

tdm_status make_view_tree(view_tree *tree, const tdm_operand *first, size_t spacing, size_t count)
{
    *tree = (view_tree){calloc(count + 1, sizeof *tree->nodes), count};
    if (!tree->nodes)
        return tdm_fail(TDM_ERR_MEMORY, "out of host memory");

    for (size_t i = 0; i < count; i++) {
        const tdm_operand *view = (const void *)((const char *)first + i * spacing);
        tree->nodes[i] = (view_node){view, footprint_of(view)};
    }
    qsort(tree->nodes, count, sizeof *tree->nodes, compare_starts);
    if (count > 0)
        cover(tree->nodes, count);
    return TDM_OK;
}

void free_view_tree(view_tree *tree)
{
    free(tree->nodes);
}

static const tdm_operand *search(const view_node *run, size_t count, const view_node *sought)
{
    size_t before = count / 2;
    const view_node *middle = run + before;
    if (count == 0 || !may_meet(&middle->covered, &sought->covered))
        return NULL;
    if (middle->view != sought->view && overlaps(middle->view, sought->view))
        return middle->view;
    const tdm_operand *found = search(run, before, sought);
    return found ? found : search(middle + 1, count - before - 1, sought);
}

const tdm_operand *find_overlapping(const view_tree *tree, const tdm_operand *x)
{
    return search(tree->nodes, tree->count, &(view_node){x, footprint_of(x)});
}
