/* Convolution as products of matrices, one block of images and positions at a time:
 *
 *     results (kernels x columns) = weights (kernels x terms) patches (terms x columns)
 *
 * A term is a channel and a tap. A column is an image and a position along the axes that share the
 * kernels. Each group, and each position along the other axes, is a product of its own.
 */
#include "core/check.h"
#include "core/dense/gemm.h"
#include "core/formula/map.h"
#include "core/nn/convolve.h"
#include "core/temporary.h"
#include "core/tensor/arrangement.h"
#include "core/tensor/geometry.h"

enum { BLOCK_BYTES = 256 << 20 }; /* of patches and results, unless one column has more */

/* A box in the result. It has all the channels. */
typedef struct box {
    int64_t start[IMAGE_RANK], shape[IMAGE_RANK];
} box;

typedef struct lowering {
    const convolution *c;
    box block;
    tdm_operand weights; /* all the kernels, in the order of the products */
    void *patches, *results;
} lowering;

static bool is_unshared(const convolution *c, int spatial_axis)
{
    return c->parts[KERNELS].shape[KERNEL_POSITIONS + spatial_axis] > 1;
}

/* ---- Blocks ---- */

/* One axis is cut. A block has one position of those before it, and the whole of those after. */
static box first_block(const convolution *c)
{
    const tdm_operand *result = &c->parts[RESULT];
    int64_t room = BLOCK_BYTES / (int64_t)tdm_dtype_size(result->type);
    room /= c->parts[IMAGE].shape[CHANNEL] * taps_of(&c->sweep) + result->shape[CHANNEL];

    box b = {.shape[CHANNEL] = result->shape[CHANNEL]};
    for (int axis = IMAGE_RANK - 1; axis >= 0; axis--) {
        if (axis == CHANNEL)
            continue;
        b.shape[axis] = room < 1 ? 1 : room < result->shape[axis] ? room : result->shape[axis];
        room /= result->shape[axis];
    }
    return b;
}

static bool next_block(box *b, const convolution *c)
{
    const box full = first_block(c);
    for (int axis = IMAGE_RANK - 1; axis >= 0; axis--) {
        b->start[axis] += b->shape[axis];
        int64_t left = c->parts[RESULT].shape[axis] - b->start[axis];
        b->shape[axis] = left > 0 && left < full.shape[axis] ? left : full.shape[axis];
        if (left > 0)
            return true;
        b->start[axis] = 0;
    }
    return false;
}

static tdm_operand result_in_block(const lowering *l)
{
    tdm_operand x = l->c->parts[RESULT];
    for (int axis = 0; axis < IMAGE_RANK; axis++)
        x = part_of(x, axis, l->block.start[axis], l->block.shape[axis]);
    return x;
}

static int64_t clamped(int64_t value, int64_t most)
{
    return value < 0 ? 0 : value > most ? most : value;
}

/* What the block's windows cover of the image, and their sweep over that. */
static tdm_operand image_in_block(const lowering *l, sweep *s)
{
    const box *b = &l->block;
    tdm_operand x = part_of(l->c->parts[IMAGE], BATCH, b->start[BATCH], b->shape[BATCH]);
    *s = l->c->sweep;
    for (int i = 0, axis = SPACE; i < SPATIAL_RANK; i++, axis++) {
        tdm_window_axis *w = &s->axes[i];
        int64_t first = b->start[axis] * w->stride - w->padding;
        int64_t last = first + (b->shape[axis] - 1) * w->stride + (w->taps - 1) * w->dilation;
        int64_t start = clamped(first, x.shape[axis]);
        x = part_of(x, axis, start, clamped(last + 1, x.shape[axis]) - start);
        w->padding = start - first;
        s->positions[i] = b->shape[axis];
    }
    return x;
}

/* ---- Layouts ---- */

/* Lays out patches or results, whose last three axes are positions, as the products want them. */
static tdm_operand laid_for_products(const lowering *l, tdm_operand x, void *memory)
{
    int positions = x.rank - SPATIAL_RANK;
    axis_list order = {0};
    for (int i = 0; i < SPATIAL_RANK; i++)
        if (is_unshared(l->c, i))
            order.axes[order.count++] = positions + i;
    for (int axis = CHANNEL; axis < positions; axis++)
        order.axes[order.count++] = axis;
    order.axes[order.count++] = BATCH;
    for (int i = 0; i < SPATIAL_RANK; i++)
        if (!is_unshared(l->c, i))
            order.axes[order.count++] = positions + i;

    x = packed_in_order(x, order.axes);
    x.data = memory;
    return x;
}

static tdm_operand results_of(const lowering *l)
{
    return laid_for_products(l, result_in_block(l), l->results);
}

static tdm_operand patches_of(const lowering *l)
{
    tdm_operand x = l->c->parts[IMAGE];
    x.rank = PATCHES_RANK;
    x.shape[BATCH] = l->block.shape[BATCH];
    for (int i = 0; i < SPATIAL_RANK; i++) {
        x.shape[SPACE + i] = l->c->sweep.axes[i].taps;
        x.shape[IMAGE_RANK + i] = l->block.shape[SPACE + i];
    }
    return laid_for_products(l, x, l->patches);
}

static tdm_operand stack_at(void *memory, tdm_dtype type, int64_t count, int64_t rows, int64_t cols)
{
    tdm_operand stack = {.type = type, .rank = 3, .shape = {count, rows, cols}};
    stack = packed_in_order(stack, (int[]){0, 1, 2});
    stack.data = memory;
    return stack;
}

/* ---- Work ---- */

/* Finds the sought one of the block's three stacks of matrices. The kernels' gradient adds up. */
static tdm_status multiply_block(request *r, const lowering *l)
{
    const convolution *c = l->c;
    tdm_operand weights = l->weights;
    int64_t count = c->sweep.groups, columns = l->block.shape[BATCH];
    for (int i = 0; i < SPATIAL_RANK; i++) {
        int64_t extent = l->block.shape[SPACE + i];
        if (is_unshared(c, i))
            advance(&weights, KERNEL_POSITIONS + i, l->block.start[SPACE + i]);
        *(is_unshared(c, i) ? &count : &columns) *= extent;
    }

    int64_t kernels = weights.shape[0] / c->sweep.groups;
    int64_t terms = weights.shape[KERNEL_CHANNELS] * taps_of(&c->sweep);
    const tdm_operand w = stack_at(weights.data, weights.type, count, kernels, terms);
    const tdm_operand x = stack_at(l->patches, weights.type, count, terms, columns);
    const tdm_operand y = stack_at(l->results, weights.type, count, kernels, columns);
    switch (c->sought) {
    case RESULT: return run_product(r, (tdm_operand[]){y, w, x}, 1, 0);
    case IMAGE: return run_product(r, (tdm_operand[]){x, transposed(w), y}, 1, 0);
    default: return run_product(r, (tdm_operand[]){w, y, transposed(x)}, 1, 1);
    }
}

static tdm_status run_block(request *r, const lowering *l, bool is_first)
{
    const convolution *c = l->c;
    sweep s;
    const tdm_operand image = image_in_block(l, &s), patches = patches_of(l);
    const tdm_operand result = result_in_block(l), results = results_of(l);

    if (c->sought != IMAGE)
        TRY(unfold(r, &s, patches, image));
    if (c->sought != RESULT)
        TRY(copy_operand(r, &results, &result));
    TRY(multiply_block(r, l));

    if (c->sought == RESULT)
        return blend_operand(r, &result, c->alpha, &results, c->beta);
    if (c->sought == KERNELS)
        return TDM_OK;
    if (same_shape(&result, &c->parts[RESULT]))
        return fold(r, &c->sweep, c->parts[IMAGE], c->alpha, patches, c->beta);
    if (is_first)
        TRY(scale_output(r, &c->parts[IMAGE], c->beta));
    return fold(r, &s, image, c->alpha, patches, 1);
}

static tdm_status allocate_blocks(request *r, lowering *l)
{
    /* Only views that repeat themselves could make one column overflow. */
    TRY(check_shape(3, (int64_t[]){2, l->c->parts[IMAGE].shape[CHANNEL], taps_of(&l->c->sweep)}));
    l->block = first_block(l->c);
    tdm_operand patches = patches_of(l), results = results_of(l);
    TRY(allocate_temporary(r, &patches));
    TRY(allocate_temporary(r, &results));
    l->patches = patches.data;
    l->results = results.data;
    return TDM_OK;
}

tdm_status convolve_by_products(request *r, const convolution *c)
{
    const tdm_operand *kernels = &c->parts[KERNELS];
    lowering l = {c, .weights = packed_in_order(*kernels, (int[]){1, 2, 3, 0, 4, 5, 6, 7})};
    TRY(allocate_temporary(r, &l.weights));
    TRY(allocate_blocks(r, &l));
    TRY(c->sought == KERNELS ? fill_operand(r, &l.weights, 0)
                             : copy_operand(r, &l.weights, kernels));

    TRY(run_block(r, &l, true));
    while (next_block(&l.block, c))
        TRY(run_block(r, &l, false));
    return c->sought == KERNELS ? blend_operand(r, kernels, c->alpha, &l.weights, c->beta) : TDM_OK;
}
