#include "core/dense/gemm_list.h"

#include "core/check.h"
#include "core/runtime/context.h"
#include "core/temporary.h"
#include "core/tensor/geometry.h"
#include "core/tensor/overlap.h"
#include "core/tensor/view_tree.h"

#include <stdlib.h>

item_name name_item(const char *list, size_t i)
{
    item_name name;
    tdm_format(name.text, sizeof name.text, "%s[%zu]", list, i);
    return name;
}

tdm_status check_list_length(size_t count)
{
    if (count > TDM_MAX_GEMM_LIST)
        return tdm_fail(TDM_ERR_ARGUMENT, "count is %zu; it must be at most %d", count,
                        TDM_MAX_GEMM_LIST);
    return TDM_OK;
}

tdm_status begin_batches(batch_list *list, size_t count)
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

void add_batch(batch_list *list, batch next)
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
tdm_status run_batches(request *r, const batch_list *list, double alpha, double beta)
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

/* ---- The user's lists ---- */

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
    add_batch(list, next);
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
    TRY(check_list_length(count));
    TRY(begin_batches(list, count));
    for (size_t i = 0; i < count; i++)
        TRY(take_triple(r, list, lists, i));
    TRY(separate_operands(r, list));
    return run_batches(r, list, alpha, beta);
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
