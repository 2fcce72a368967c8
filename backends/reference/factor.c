/* TDM_CHOLESKY and TDM_SOLVE_TRIANGULAR. */
#include "backends/reference/reference.h"

#include <float.h>

static line row_of(const tdm_operand *x, int64_t matrix, int64_t row)
{
    return line_through(x, (int64_t[TDM_MAX_RANK]){matrix, row, 0}, 2);
}

static line column_of(const tdm_operand *x, int64_t matrix, int64_t col)
{
    return line_through(x, (int64_t[TDM_MAX_RANK]){matrix, 0, col}, 1);
}

/* x[i], less the products of the elements before i. */
static double remainder_at(const line *x, const line *weights, int64_t i)
{
    running_sum sum = {get(x, i), 0};
    for (int64_t k = 0; k < i; k++)
        add_term(&sum, -get(weights, k) * get(x, k));
    return total(sum);
}

static void fail(tdm_layer *self, const tdm_call *call, tdm_fault_kind kind, int64_t matrix)
{
    const tdm_operand *out = &call->operands[0];
    reference_note_fault(self, call, kind, matrix, out->shape[0]);
    for (int64_t col = 0; col < out->shape[2]; col++) {
        line x = column_of(out, matrix, col);
        for (int64_t i = 0; i < x.length; i++)
            put(&x, i, NAN);
    }
}

static bool factor(const tdm_operand *a, int64_t matrix)
{
    for (int64_t i = 0; i < a->shape[1]; i++) {
        line row = row_of(a, matrix, i);
        for (int64_t j = 0; j < i; j++) {
            line above = row_of(a, matrix, j);
            put(&row, j, remainder_at(&row, &above, j) / get(&above, j));
        }
        put(&row, i, sqrt(remainder_at(&row, &row, i)));
        if (!(get(&row, i) > 0 && get(&row, i) < INFINITY))
            return false;
    }
    return true;
}

tdm_status reference_cholesky(tdm_layer *self, const tdm_call *call)
{
    const tdm_operand *a = &call->operands[0];
    for (int64_t matrix = 0; matrix < a->shape[0]; matrix++)
        if (!factor(a, matrix))
            fail(self, call, TDM_FAULT_INDEFINITE, matrix);
    return TDM_OK;
}

static bool solve(const tdm_operand *x, const tdm_operand *a, int64_t matrix)
{
    double least_normal = a->type == TDM_F32 ? FLT_MIN : DBL_MIN;
    for (int64_t i = 0; i < x->shape[1]; i++) {
        line row = row_of(a, matrix, i);
        if (fabs(get(&row, i)) < least_normal)
            return false;
        for (int64_t j = 0; j < x->shape[2]; j++) {
            line column = column_of(x, matrix, j);
            put(&column, i, remainder_at(&column, &row, i) / get(&row, i));
        }
    }
    return true;
}

tdm_status reference_solve_triangular(tdm_layer *self, const tdm_call *call)
{
    const tdm_operand *x = &call->operands[0];
    for (int64_t matrix = 0; matrix < x->shape[0]; matrix++)
        if (!solve(x, &call->operands[1], matrix))
            fail(self, call, TDM_FAULT_SINGULAR, matrix);
    return TDM_OK;
}
