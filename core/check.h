/* Checks that several families of functions share. Each fails with a message naming the argument.
 */
#ifndef CORE_CHECK_H
#define CORE_CHECK_H

#include <tandem/backend.h>

static inline bool is_integer(tdm_dtype type)
{
    return type == TDM_I32 || type == TDM_I64 || type == TDM_U8;
}

/* The floating type that computes with values of `type`. */
tdm_dtype computing_type(tdm_dtype type);

/* The narrower of TDM_I32 and TDM_I64 that holds every position below `extent`. */
tdm_dtype position_type(int64_t extent);

/* A rank in range, and extents that are not negative and can be counted. */
tdm_status check_shape(int rank, const int64_t *shape);

/* Turns a negative axis into its positive form. */
tdm_status check_axis(int *axis, int rank);

tdm_status check_dtype(tdm_dtype type);
tdm_status check_integer(const char *name, const tdm_operand *x);

/* TDM_F32 or TDM_F64. */
tdm_status check_real(const char *name, const tdm_operand *x);

/* Those, or a narrow floating type. */
tdm_status check_floating(const char *name, const tdm_operand *x);

/* TDM_I32 or TDM_I64, and wide enough for every position below `extent`. */
tdm_status check_holds_positions(const char *name, const tdm_operand *x, int64_t extent);

/* That `out` can hold a position on `axis` for each line of `in`. Gives it the rank of `in`. */
tdm_status check_leaders(tdm_operand *out, const tdm_operand *in, int axis);

tdm_status check_rank(const char *name, const tdm_operand *x, int rank);
tdm_status check_least_rank(const char *name, const tdm_operand *x, int rank);

/* In its last two axes. */
tdm_status check_square(const char *name, const tdm_operand *x);
tdm_status check_triangle(tdm_triangle triangle);

tdm_status check_same_type(const char *name, const tdm_operand *x, const char *model_name,
                           const tdm_operand *model);
tdm_status check_same_shape(const char *name, const tdm_operand *x, const char *model_name,
                            const tdm_operand *model);

/* Both of those. */
tdm_status check_alike(const char *name, const tdm_operand *x, const char *model_name,
                       const tdm_operand *model);

/* The same shape but on `axis`, which is in range for `model`. */
tdm_status check_same_off_axis(const char *name, const tdm_operand *x, const char *model_name,
                               const tdm_operand *model, int axis);

/* That a struct of the user's has a `size` that this or an earlier release could have given it. */
tdm_status check_struct_size(const char *name, size_t size, size_t own_size);

/* Copies the user's options, if any, over the defaults in `taken`. Both begin with their size. So
 * the fields that an older program lacks keep their defaults. */
tdm_status take_options(void *taken, const char *name, const void *given);

/* A field of options that runs from 0 to `most`. */
tdm_status check_choice(const char *name, int value, int most);

/* From 0 to 1; and finite, from 0 up. */
tdm_status check_share(const char *name, double value);
tdm_status check_not_negative(const char *name, double value);

/* For two operands that are both written. */
tdm_status check_disjoint(const char *name, const tdm_operand *x, const char *other_name,
                          const tdm_operand *other);

#endif
