/* TDM_SPARSE_GEMM, TDM_SPARSE_ARGMAX and TDM_SAMPLED_GEMM. */
#include "backends/reference/reference.h"

static double element(const tdm_operand *matrix, int64_t row, int64_t col)
{
    return load_real(matrix->data, matrix->type,
                     row * matrix->strides[0] + col * matrix->strides[1]);
}

/* out[at] = alpha sum + beta out[at]. */
static void store_sum(const tdm_call *call, int64_t at, running_sum sum)
{
    const tdm_operand *out = &call->operands[0];
    double result = call->attributes[0] * total(sum);
    if (call->attributes[1] != 0)
        result += call->attributes[1] * real_at(out, at);
    store_real(out->data, out->type, at, result);
}

tdm_status reference_sparse_gemm(tdm_layer *self, const tdm_call *call)
{
    (void)self;
    const tdm_operand *out = &call->operands[0];
    const tdm_operand *offsets = &call->operands[1];
    const tdm_operand *indices = &call->operands[2];
    const tdm_operand *values = &call->operands[3];
    const tdm_operand *b = &call->operands[4];

    for (int64_t i = 0; i < out->shape[0]; i++) {
        for (int64_t j = 0; j < out->shape[1]; j++) {
            running_sum sum = {0};
            for (int64_t e = integer_at(offsets, i); e < integer_at(offsets, i + 1); e++)
                add_term(&sum, real_at(values, e) * element(b, integer_at(indices, e), j));
            store_sum(call, i * out->strides[0] + j, sum);
        }
    }
    return TDM_OK;
}

tdm_status reference_sampled_gemm(tdm_layer *self, const tdm_call *call)
{
    (void)self;
    const tdm_operand *rows = &call->operands[1];
    const tdm_operand *cols = &call->operands[2];
    const tdm_operand *a = &call->operands[3];
    const tdm_operand *b = &call->operands[4];

    for (int64_t e = 0; e < rows->shape[0]; e++) {
        running_sum sum = {0};
        for (int64_t k = 0; k < a->shape[1]; k++)
            add_term(&sum, element(a, integer_at(rows, e), k) * element(b, integer_at(cols, e), k));
        store_sum(call, e, sum);
    }
    return TDM_OK;
}

tdm_status reference_sparse_argmax(tdm_layer *self, const tdm_call *call)
{
    (void)self;
    const tdm_operand *out = &call->operands[0];
    const tdm_operand *offsets = &call->operands[1];
    const tdm_operand *values = &call->operands[2];

    for (int64_t i = 0; i < out->shape[0]; i++) {
        int64_t first = integer_at(offsets, i);
        line row = {values->data, values->type, first, 1, integer_at(offsets, i + 1) - first};
        store_integer(out->data, out->type, i,
                      row.length > 0 ? first + reference_leader(&row, 1) : -1);
    }
    return TDM_OK;
}
