/* The matrix product, for the functions that are made of it. */
#ifndef CORE_DENSE_GEMM_H
#define CORE_DENSE_GEMM_H

#include "core/request.h"

/* The operands of a product, as an array holds them. */
enum { OUT, A, B, PRODUCT_OPERANDS };

tdm_status check_product(const tdm_operand x[PRODUCT_OPERANDS],
                         const char *const names[PRODUCT_OPERANDS]);

/* The same, but it refuses narrow factors. */
tdm_status check_real_product(const tdm_operand x[PRODUCT_OPERANDS],
                              const char *const names[PRODUCT_OPERANDS]);

/* Whether TDM_GEMM can write to it as it lies. */
bool lies_by_rows(const tdm_operand *out);

/* Such a matrix, or a prepared factor, as TDM_GEMM takes it. */
tdm_operand batch_of_one(const tdm_operand *x);

/* Replaces a factor by a copy if it overlaps `out` or BLAS could not take it. The product does so
 * too, so this is for a factor that serves in several. */
tdm_status prepare_factor(request *r, tdm_operand *factor, const tdm_operand *out);

/* For operands that fit. */
tdm_status run_product(request *r, const tdm_operand x[PRODUCT_OPERANDS], double alpha,
                       double beta);

/* Takes the scratch memory that run_product() would, for an output that has elements, and
 * copies nothing. */
tdm_status rehearse_product(request *r, const tdm_operand x[PRODUCT_OPERANDS], double alpha);

#endif
