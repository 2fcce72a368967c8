/* Gather and scatter, for the functions that are made of them. They check their operands. */
#ifndef CORE_DENSE_INDEX_H
#define CORE_DENSE_INDEX_H

#include "core/request.h"

tdm_status gather_operand(request *r, const tdm_operand *out, const tdm_operand *in, int axis,
                          const tdm_operand *indices);
tdm_status scatter_add_operand(request *r, const tdm_operand *out, double alpha,
                               const tdm_operand *in, int axis, const tdm_operand *indices);

/* TDM_SCATTER or TDM_SCATTER_ADD along axis 0 of a vector or a matrix, where no index but -1
 * repeats. Needs no memory, if `out` overlaps nothing. */
tdm_status scatter_distinct(request *r, tdm_primitive primitive, const tdm_operand *out,
                            double alpha, const tdm_operand *in, const tdm_operand *indices);

/* A temporary with the elements or rows of `in` at some positions, and 0 for -1. `made` may be
 * either input. */
tdm_status pick(request *r, tdm_operand *made, const tdm_operand *in, const tdm_operand *positions);

#endif
