/* TDM_PRODUCT_COUNT and TDM_PRODUCT_FILL. A row's terms are listed, sorted by column and added. */
#include "backends/reference/reference.h"

#include <stdlib.h>

typedef struct factor {
    const tdm_operand *offsets, *indices;
    const tdm_operand *values; /* NULL for a count */
} factor;

typedef struct term {
    int64_t col;
    double value;
} term;

static int by_column(const void *left, const void *right)
{
    const term *x = left;
    const term *y = right;
    return (x->col > y->col) - (x->col < y->col);
}

/* Replaces `row` by row i of the product, and returns its length. */
static int64_t multiply_row(term *row, const factor *a, const factor *b, int64_t i)
{
    int64_t terms = 0;
    for (int64_t e = integer_at(a->offsets, i); e < integer_at(a->offsets, i + 1); e++) {
        int64_t k = integer_at(a->indices, e);
        for (int64_t f = integer_at(b->offsets, k); f < integer_at(b->offsets, k + 1); f++)
            row[terms++] = (term){integer_at(b->indices, f),
                                  a->values ? real_at(a->values, e) * real_at(b->values, f) : 0};
    }
    qsort(row, terms, sizeof *row, by_column);

    int64_t length = 0;
    for (int64_t t = 0; t < terms;) {
        int64_t col = row[t].col;
        running_sum sum = {0};
        for (; t < terms && row[t].col == col; t++)
            add_term(&sum, row[t].value);
        row[length++] = (term){col, total(sum)};
    }
    return length;
}

/* A row meets each entry of b at most once. */
static tdm_status make_row(tdm_layer *self, term **row, const factor *b)
{
    void *memory = NULL;
    tdm_status status = tdm_scratch(self, b->indices->shape[0] * sizeof(term), &memory);
    *row = memory;
    return status;
}

tdm_status reference_product_count(tdm_layer *self, const tdm_call *call)
{
    const tdm_operand *x = call->operands;
    const factor a = {&x[1], &x[2], NULL};
    const factor b = {&x[3], &x[4], NULL};
    term *row = NULL;
    tdm_status status = make_row(self, &row, &b);
    if (status != TDM_OK)
        return status;

    int32_t *offsets = x[0].data;
    offsets[0] = 0;
    for (int64_t i = 0; i + 1 < x[0].shape[0]; i++)
        offsets[i + 1] = offsets[i] + (int32_t)multiply_row(row, &a, &b, i);
    return TDM_OK;
}

tdm_status reference_product_fill(tdm_layer *self, const tdm_call *call)
{
    const tdm_operand *x = call->operands;
    const factor a = {&x[3], &x[4], &x[5]};
    const factor b = {&x[6], &x[7], &x[8]};
    term *row = NULL;
    tdm_status status = make_row(self, &row, &b);

    for (int64_t i = 0; i + 1 < x[2].shape[0] && status == TDM_OK; i++) {
        int64_t first = integer_at(&x[2], i);
        int64_t length = multiply_row(row, &a, &b, i);
        for (int64_t t = 0; t < length; t++) {
            store_integer(x[0].data, x[0].type, first + t, row[t].col);
            store_real(x[1].data, x[1].type, first + t, row[t].value);
        }
    }
    return status;
}
