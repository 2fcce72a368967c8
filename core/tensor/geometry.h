/* Shapes and strides. */
#ifndef CORE_TENSOR_GEOMETRY_H
#define CORE_TENSOR_GEOMETRY_H

#include <string.h>
#include <tandem/backend.h>

/* As tdm_dtype_size(), for the paths that every call takes. */
static inline int64_t size_of(tdm_dtype type)
{
    static const int8_t sizes[] = {[TDM_F32] = 4, [TDM_F64] = 8, [TDM_F16] = 2, [TDM_BF16] = 2,
                                   [TDM_I32] = 4, [TDM_I64] = 8, [TDM_U8] = 1};
    return (size_t)type < sizeof sizes ? sizes[type] : 0;
}

/* Field by field, since x86 compilers clear a struct this large by an instruction that takes as
 * long to start as a tenth of a call. */
static inline void clear_operand(tdm_operand *x, void *data, tdm_dtype type, int rank)
{
    x->data = data;
    x->type = type;
    x->rank = rank;
    memset(x->shape, 0, sizeof x->shape);
    memset(x->strides, 0, sizeof x->strides);
    x->value = 0;
    x->immediate = false;
}

/* Whether the extents are not negative and, leaving out zeros, their product fits an int64. */
bool countable(int rank, const int64_t *shape);
int64_t product(int rank, const int64_t *shape);

/* Whether a tensor is well formed, and all its elements are in the first `bytes` of its storage. */
bool lies_within(const tdm_tensor *t, int64_t bytes);

/* Strides are 0 on axes of extent 1, and throughout an empty operand. */
tdm_operand operand_of(const tdm_tensor *t, void *storage_memory);
tdm_operand immediate(double value);

int64_t count_of(const tdm_operand *x);
void set_packed_strides(int rank, const int64_t *shape, int64_t *strides);
bool is_packed(const tdm_operand *x);
bool same_shape(const tdm_operand *x, const tdm_operand *y);
bool same_view(const tdm_operand *x, const tdm_operand *y);

/* Whether x broadcasts to the shape. Extra leading axes of extent 1 do not count against it. */
bool broadcasts_to(const tdm_operand *x, int rank, const int64_t *shape);

/* Adds or drops leading axes of extent 1. */
void set_rank(tdm_operand *x, int rank);

/* Moves the start of x along an axis. */
void advance(tdm_operand *x, int axis, int64_t positions);

/* `count` positions of an axis, from `start` on. */
tdm_operand part_of(tdm_operand x, int axis, int64_t start, int64_t count);
tdm_operand reversed(tdm_operand x, int axis);
tdm_operand with_axes_swapped(tdm_operand x, int first, int second);

/* Replaces an axis by two whose extents multiply to its own. The rank must have room. */
tdm_operand split_axis(tdm_operand x, int axis, int64_t outer, int64_t inner);

/* A packed operand, with all its elements on one axis. */
tdm_operand as_vector(tdm_operand x);

/* With one more axis, of extent 1. The rank must have room. */
tdm_operand with_last_axis(tdm_operand x);

/* The layout of x's elements when packed with its axes in this order, outermost first. No data. */
tdm_operand packed_in_order(tdm_operand x, const int *order);

/* A vector at a higher rank, lying along `axis`. */
tdm_operand laid_along(tdm_operand vector, int rank, int axis);

/* Replaces the axes from `first` on by one that passes over all their elements, and over any gaps
 * between them, in the order of memory. *origin is where the first element then lies on it. */
tdm_operand flattened(tdm_operand x, int first, int64_t *origin);

/* Of the matrices in the last two axes. */
int64_t rows_of(const tdm_operand *x);
int64_t cols_of(const tdm_operand *x);
tdm_operand transposed(tdm_operand x);

/* Gives extent 1 to those of the axes `first` to `stop` - 1 along which x only repeats itself. */
void collapse_repeats(tdm_operand *x, int first, int stop);

/* For messages: "[2, 3]". */
typedef struct shape_text {
    char text[TDM_MAX_RANK * sizeof "-9223372036854775808, " + sizeof "[]"];
} shape_text;

shape_text numbers_text(int count, const int64_t *numbers);
shape_text shape_of(const tdm_operand *x);

#endif
