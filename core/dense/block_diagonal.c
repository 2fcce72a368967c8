/* Block-diagonal matrices, which are lists of their blocks. */
#include "core/check.h"
#include "core/dense/gemm_list.h"
#include "core/formula/map.h"
#include "core/temporary.h"
#include "core/tensor/geometry.h"
#include "core/tensor/overlap.h"

#include <stdlib.h>

typedef struct diagonal_block {
    tdm_operand x; /* apart from the call's output */
    int64_t home;
    int64_t row, col;
} diagonal_block;

typedef struct block_matrix {
    diagonal_block *blocks;
    size_t count;
    const char *model; /* the name of the operand whose type it must have */
    tdm_operand whole; /* only its shape and type count */
} block_matrix;

static tdm_status take_block(request *r, block_matrix *d, const tdm_operand *out,
                             const tdm_tensor *t)
{
    const item_name name = name_item("blocks", d->count);
    int64_t *extents = d->whole.shape;
    diagonal_block *each = &d->blocks[d->count++];
    *each = (diagonal_block){take_input(r, name.text, t), t->slot, extents[0], extents[1]};
    TRY(r->status);
    TRY(check_rank(name.text, &each->x, 2));
    TRY(check_same_type(name.text, &each->x, d->model, &d->whole));
    if (__builtin_add_overflow(extents[0], rows_of(&each->x), &extents[0]) ||
        __builtin_add_overflow(extents[1], cols_of(&each->x), &extents[1]))
        return tdm_fail(TDM_ERR_SHAPE, "the extents of the blocks overflow 64 bits");

    if (overlaps(&each->x, out))
        each->home = -(int64_t)d->count;
    return keep_apart(r, &each->x, out);
}

static tdm_status take_blocks(request *r, block_matrix *d, const tdm_operand *out, size_t count,
                              const tdm_tensor *blocks)
{
    TRY(check_rank("out", out, 2));
    TRY(check_list_length(count));
    if (!blocks && count > 0)
        return tdm_fail(TDM_ERR_ARGUMENT, "blocks is NULL");
    d->blocks = calloc(count + 1, sizeof *d->blocks);
    if (!d->blocks)
        return tdm_fail(TDM_ERR_MEMORY, "out of host memory");

    for (size_t i = 0; i < count; i++)
        TRY(take_block(r, d, out, &blocks[i]));
    return TDM_OK;
}

static tdm_operand columns_of(const tdm_operand *x, const diagonal_block *each)
{
    return part_of(*x, 1, each->col, cols_of(&each->x));
}

static tdm_status write_blocks(request *r, const tdm_operand *out, const block_matrix *d)
{
    TRY(check_same_shape("out", out, "the block-diagonal matrix", &d->whole));
    TRY(fill_operand(r, out, 0));
    for (const diagonal_block *each = d->blocks; each < d->blocks + d->count; each++) {
        tdm_operand place = part_of(columns_of(out, each), 0, each->row, rows_of(&each->x));
        TRY(copy_operand(r, &place, &each->x));
    }
    return TDM_OK;
}

tdm_status tdm_block_diagonal(tdm_tensor out, size_t count, const tdm_tensor *blocks)
{
    request r = {.function = __func__};
    tdm_operand result = take_output(&r, "out", &out);
    block_matrix d = {.model = "out", .whole = {.type = result.type, .rank = 2}};
    if (r.status == TDM_OK)
        r.status = take_blocks(&r, &d, &result, count, blocks);
    if (r.status == TDM_OK)
        r.status = write_blocks(&r, &result, &d);
    free(d.blocks);
    return finish(&r);
}

static tdm_status list_block_products(request *r, batch_list *list, const tdm_operand *out,
                                      tdm_operand a, const block_matrix *d)
{
    static const char *const names[] = {"out", "a", "the block-diagonal matrix"};
    TRY(check_rank("a", &a, 2));
    TRY(check_product((tdm_operand[]){*out, a, d->whole}, names));
    TRY(keep_apart(r, &a, out));
    TRY(begin_batches(list, d->count));

    for (const diagonal_block *each = d->blocks; each < d->blocks + d->count; each++)
        add_batch(list, (batch){.x = {columns_of(out, each),
                                      part_of(a, 1, each->row, rows_of(&each->x)), each->x},
                                .homes[B] = each->home});
    return TDM_OK;
}

tdm_status tdm_gemm_block_diagonal(tdm_tensor out, double alpha, tdm_tensor a, size_t count,
                                   const tdm_tensor *blocks, double beta)
{
    request r = {.function = __func__};
    batch_list list = {0};
    tdm_operand result = take_output(&r, "out", &out);
    tdm_operand left = take_input(&r, "a", &a);
    block_matrix d = {.model = "a", .whole = {.type = left.type, .rank = 2}};
    if (r.status == TDM_OK)
        r.status = take_blocks(&r, &d, &result, count, blocks);
    if (r.status == TDM_OK)
        r.status = list_block_products(&r, &list, &result, left, &d);
    if (r.status == TDM_OK)
        r.status = run_batches(&r, &list, alpha, beta);
    free(list.batches);
    free(d.blocks);
    return finish(&r);
}
