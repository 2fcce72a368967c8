/* The reference back end: serial loops in double that read like the formula. The other back ends
 * are tested against it, so it prefers being plain to being fast. */
#ifndef BACKENDS_REFERENCE_REFERENCE_H
#define BACKENDS_REFERENCE_REFERENCE_H

#include "backends/common/element.h"

#include <tandem/backend.h>

typedef struct reference_state {
    tdm_fault fault;      /* the earliest that no sync has collected */
    uint64_t call_number; /* that it came from */
} reference_state;

/* ---- The primitives: a line to each file, in the order of their names ---- */

tdm_slot reference_argmax;
tdm_slot reference_convolve;
tdm_slot reference_deviations;
tdm_slot reference_cholesky, reference_solve_triangular;
tdm_slot reference_gather;
tdm_slot reference_gemm;
tdm_slot reference_sort, reference_search, reference_nonzero;
tdm_slot reference_linear;
tdm_slot reference_map;
tdm_slot reference_uniform, reference_normal, reference_permutation, reference_mask;
tdm_slot reference_iota, reference_sum_ranges;
tdm_slot reference_scatter, reference_scatter_add;
tdm_slot reference_softmax, reference_log_softmax, reference_softmax_cross_entropy;
tdm_slot reference_sparse_gemm, reference_sparse_argmax, reference_sampled_gemm;
tdm_slot reference_product_count, reference_product_fill;
tdm_slot reference_top_k;
tdm_slot reference_unfold, reference_fold, reference_max_pool, reference_sum_pool, reference_unpool;

/* ---- map_steps.c ---- */

/* One step of a program, neither a load nor a reduction. */
double reference_real_step(tdm_opcode opcode, double x, double y, double z);
int64_t reference_integer_step(tdm_opcode opcode, int64_t x, int64_t y, int64_t z);

/* ---- fault.c ---- */

/* Keeps a fault for the next sync. */
void reference_note_fault(tdm_layer *self, const tdm_call *call, tdm_fault_kind kind, int64_t index,
                          int64_t extent);

/* Returns `index` if it is below `extent`, and else -1. A bad one is a fault. */
int64_t reference_checked_index(tdm_layer *self, const tdm_call *call, int64_t index,
                                int64_t extent);

tdm_status reference_sync(tdm_layer *self, tdm_fault *fault);

/* ---- Positions: one coordinate for each axis ---- */

/* Moves axes `first` to `end` - 1 to their next position in row-major order. After the last one it
 * returns false, with those axes at 0 again. */
static inline bool advance(int64_t *position, const int64_t *shape, int first, int end)
{
    for (int axis = end - 1; axis >= first; axis--) {
        if (++position[axis] < shape[axis])
            return true;
        position[axis] = 0;
    }
    return false;
}

static inline int64_t offset_of(const tdm_operand *operand, const int64_t *position)
{
    int64_t offset = 0;
    for (int axis = 0; axis < operand->rank; axis++)
        offset += position[axis] * operand->strides[axis];
    return offset;
}

/* ---- Lines: the elements that differ on one axis alone ---- */

typedef struct line {
    void *data;
    tdm_dtype type;
    int64_t start;
    int64_t stride;
    int64_t length;
} line;

/* The whole line along `axis` that passes through `position`. */
static inline line line_through(const tdm_operand *operand, const int64_t *position, int axis)
{
    int64_t stride = operand->strides[axis];
    int64_t start = offset_of(operand, position) - position[axis] * stride;
    return (line){operand->data, operand->type, start, stride, operand->shape[axis]};
}

static inline int64_t offset_in(const line *x, int64_t i)
{
    return x->start + i * x->stride;
}

static inline double get(const line *x, int64_t i)
{
    return load_real(x->data, x->type, offset_in(x, i));
}

static inline void put(const line *x, int64_t i, double value)
{
    store_real(x->data, x->type, offset_in(x, i), value);
}

double reference_dot(const line *x, const line *y);

/* The position of the greatest of sign x, in a line that has elements. */
int64_t reference_leader(const line *x, double sign);

/* ---- Packed vectors ---- */

static inline int64_t integer_at(const tdm_operand *vector, int64_t i)
{
    return load_integer(vector->data, vector->type, i);
}

static inline double real_at(const tdm_operand *vector, int64_t i)
{
    return load_real(vector->data, vector->type, i);
}

/* ---- Neumaier's compensated sum, whose error does not grow with its length ---- */

typedef struct running_sum {
    double rounded;
    double lost;
} running_sum;

static inline void add_term(running_sum *sum, double term)
{
    double before = sum->rounded;
    sum->rounded += term;
    sum->lost +=
        fabs(before) >= fabs(term) ? before - sum->rounded + term : term - sum->rounded + before;
}

static inline double total(running_sum sum)
{
    return isfinite(sum.rounded) ? sum.rounded + sum.lost : sum.rounded;
}

#endif
