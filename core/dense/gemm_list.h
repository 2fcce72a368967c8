/* Lists of products. Neighbours that are evenly spaced views of the same tensors join into one
 * batch. */
#ifndef CORE_DENSE_GEMM_LIST_H
#define CORE_DENSE_GEMM_LIST_H

#include "core/dense/gemm.h"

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

/* Such as "a[3]". */
item_name name_item(const char *list, size_t i);

tdm_status check_list_length(size_t count);

/* With room for `count` products. The caller frees list->batches. */
tdm_status begin_batches(batch_list *list, size_t count);

/* Takes matrices that fit. */
void add_batch(batch_list *list, batch next);

/* No output may overlap an operand of another product. */
tdm_status run_batches(request *r, const batch_list *list, double alpha, double beta);

#endif
