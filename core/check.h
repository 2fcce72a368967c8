/* Checks that several families of functions share. Each fails with a message naming the argument.
 */
#ifndef CORE_CHECK_H
#define CORE_CHECK_H

#include <tandem/backend.h>

bool is_integer(tdm_dtype type);

/* A rank in range, and extents that are not negative and can be counted. */
tdm_status check_shape(int rank, const int64_t *shape);

/* Turns a negative axis into its positive form. */
tdm_status check_axis(int *axis, int rank);

/* TDM_F32 or TDM_F64. */
tdm_status check_real(const char *name, const tdm_operand *x);

/* TDM_I32 or TDM_I64, and wide enough for every position below `extent`. */
tdm_status check_holds_positions(const char *name, const tdm_operand *x, int64_t extent);

tdm_status check_rank(const char *name, const tdm_operand *x, int rank);

tdm_status check_same_type(const char *name, const tdm_operand *x, const char *model_name,
                           const tdm_operand *model);
tdm_status check_same_shape(const char *name, const tdm_operand *x, const char *model_name,
                            const tdm_operand *model);

/* For two operands that are both written. */
tdm_status check_disjoint(const char *name, const tdm_operand *x, const char *other_name,
                          const tdm_operand *other);

#endif
