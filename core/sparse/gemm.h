/* The product of a sparse matrix and a dense one, for the functions that are made of it. */
#ifndef CORE_SPARSE_GEMM_H
#define CORE_SPARSE_GEMM_H

#include "core/sparse/pattern.h"

/* Two matrices of one type, whose product has a shape that can be counted. */
tdm_status check_factors(tdm_operand a, tdm_operand b);

/* out = alpha a b + beta out, for any views of matrices that fit. */
tdm_status multiply_compressed(request *r, const tdm_operand *out, double alpha, compressed a,
                               tdm_operand b, double beta);

/* A new column of totals, as the product with a column of ones. */
tdm_status sum_rows(request *r, tdm_operand *made, const compressed *rows, int64_t cols);

/* TDM_SAMPLED_GEMM, for any views of `a` and `b`. */
tdm_status multiply_at(request *r, const tdm_operand *out, double alpha, const tdm_operand at[2],
                       tdm_operand a, tdm_operand b, double beta);

#endif
