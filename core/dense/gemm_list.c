/* Lists of products, and block-diagonal matrices. Neighbours in a list that are evenly spaced views
 * of the same tensors join into one batch. */
#include "core/check.h"
#include "core/dense/gemm.h"
#include "core/formula/map.h"
#include "core/runtime/context.h"
#include "core/temporary.h"
#include "core/tensor/geometry.h"
#include "core/tensor/overlap.h"
#include "core/tensor/view_tree.h"

#include <stdlib.h>

typedef struct batch {
    tdm_operand x[PRODUCT_OPERANDS]; /* of rank 3 */
    int64_t homes[PRODUCT_OPERANDS]; /* equal for operands that lie in one allocation */
    size_t first;                    /* in the user's list */
} batch;

typedef struct batch_list {
    batch *batches;
    size_t count;
} batch_list;

typedef struct item_name {
    char text[sizeof "outputs[18446744073709551615]"];
} item_name;

static item_name name_item(const char *list, size_t i)
{
    item_name name;
    tdm_format(name.text, sizeof name.text, "%s[%zu]", list, i);
    return name;
}

static tdm_status check_count(size_t count)
{
    if (count > TDM_MAX_GEMM_LIST)
        return tdm_fail(TDM_ERR_ARGUMENT, "count is %zu; it must be at most %d", count,
                        TDM_MAX_GEMM_LIST);
    return TDM_OK;
}

static tdm_status begin_list(batch_list *list, size_t count)
{
    *list = (batch_list){calloc(count + 1, sizeof(batch)), 0};
    return list->batches ? TDM_OK : tdm_fail(TDM_ERR_MEMORY, "out of host memory");
}

/* In elements, from the last matrix of a batch to the next one, if that is otherwise the same. */
static bool find_step(const tdm_operand *so_far, const tdm_operand *next, int64_t *step)
{
    tdm_operand last = part_of(*so_far, 0, so_far->shape[0] - 1, 1);
    *step = ((char *)next->data - (char *)last.data) / (int64_t)tdm_dtype_size(last.type);
    last.data = next->data;
    return same_view(&last, next) && (so_far->shape[0] == 1 || *step == so_far->strides[0]);
}

static bool extend(batch *so_far, const batch *next)
{
    int64_t steps[PRODUCT_OPERANDS];
    for (int i = 0; i < PRODUCT_OPERANDS; i++)
        if (so_far->homes[i] != next->homes[i] || !find_step(&so_far->x[i], &next->x[i], &steps[i]))
            return false;

    for (int i = 0; i < PRODUCT_OPERANDS; i++) {
        so_far->x[i].shape[0]++;
        so_far->x[i].strides[0] = steps[i];
    }
    return true;
}

/* Takes matrices that fit. */
static void append(batch_list *list, batch next)
{
    if (count_of(&next.x[OUT]) == 0)
        return;
    for (int i = 0; i < PRODUCT_OPERANDS; i++)
        set_rank(&next.x[i], 3);
    if (list->count == 0 || !extend(&list->batches[list->count - 1], &next))
        list->batches[list->count++] = next;
}

/* The rehearsal leaves in the pool what each product needs, so that none fails for want of a copy
 * after an earlier one has written. Holding all copies at once could take far more. */
static tdm_status run_list(request *r, const batch_list *list, double alpha, double beta)
{
    const block *kept = list->count > 0 ? r->context->scratch : NULL;
    for (size_t i = 1; i < list->count; i++) {
        TRY(rehearse_product(r, list->batches[i].x, alpha));
        release_scratch(r->context, kept);
    }
    for (size_t i = 0; i < list->count; i++) {
        TRY(run_product(r, list->batches[i].x, alpha, beta));
        release_scratch(r->context, kept);
    }
    return TDM_OK;
}

/* ---- Any triples ---- */

static tdm_status take_triple(request *r, batch_list *list, const tdm_tensor *const lists[],
                              size_t i)
{
    const item_name items[] = {name_item("outputs", i), name_item("a", i), name_item("b", i)};
    const char *const names[] = {items[OUT].text, items[A].text, items[B].text};
    batch next = {.first = i};

    for (int k = 0; k < PRODUCT_OPERANDS; k++) {
        next.x[k] = (k == OUT ? take_output : take_input)(r, names[k], &lists[k][i]);
        next.homes[k] = lists[k][i].slot;
        TRY(r->status);
        TRY(check_rank(names[k], &next.x[k], 2));
    }
    TRY(check_product(next.x, names));
    append(list, next);
    return TDM_OK;
}

static tdm_status separate_batch(request *r, batch *each, const view_tree *outputs)
{
    const tdm_operand *out = &each->x[OUT];
    if (overlaps_itself(out) || find_overlapping(outputs, out))
        return tdm_fail(TDM_ERR_SHAPE, "two outputs overlap, and one is outputs[%zu]%s",
                        each->first, out->shape[0] > 1 ? " or is evenly spaced from it" : "");

    for (int k = A; k <= B; k++) {
        const tdm_operand *written = find_overlapping(outputs, &each->x[k]);
        if (written)
            TRY(keep_apart(r, &each->x[k], written));
    }
    return TDM_OK;
}

static tdm_status separate_operands(request *r, const batch_list *list)
{
    view_tree outputs;
    tdm_status status =
        make_view_tree(&outputs, &list->batches->x[OUT], sizeof(batch), list->count);
    for (size_t i = 0; i < list->count && status == TDM_OK; i++)
        status = separate_batch(r, &list->batches[i], &outputs);
    free_view_tree(&outputs);
    return status;
}

static tdm_status gemm_list(request *r, batch_list *list, size_t count,
                            const tdm_tensor *const lists[], double alpha, double beta)
{
    if (count > 0 && (!lists[OUT] || !lists[A] || !lists[B]))
        return tdm_fail(TDM_ERR_ARGUMENT, "%s is NULL",
                        !lists[OUT] ? "outputs"
                        : !lists[A] ? "a"
                                    : "b");
    TRY(check_count(count));
    TRY(begin_list(list, count));
    for (size_t i = 0; i < count; i++)
        TRY(take_triple(r, list, lists, i));
    TRY(separate_operands(r, list));
    return run_list(r, list, alpha, beta);
}

tdm_status tdm_gemm_list(size_t count, const tdm_tensor *outputs, double alpha, const tdm_tensor *a,
                         const tdm_tensor *b, double beta)
{
    request r = {.function = __func__, .owner = outputs && count > 0 ? outputs->owner : 0};
    batch_list list = {0};
    r.status = gemm_list(&r, &list, count, (const tdm_tensor *[]){outputs, a, b}, alpha, beta);
    free(list.batches);
    return finish(&r);
}

/* ---- Block-diagonal matrices ---- */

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
    TRY(check_count(count));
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
    TRY(begin_list(list, d->count));

    for (const diagonal_block *each = d->blocks; each < d->blocks + d->count; each++)
        append(list, (batch){.x = {columns_of(out, each),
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
        r.status = run_list(&r, &list, alpha, beta);
    free(list.batches);
    free(d.blocks);
    return finish(&r);
}
