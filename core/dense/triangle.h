/* Triangles of matrices, for the functions that are made of them. Operands are not checked. */
#ifndef CORE_DENSE_TRIANGLE_H
#define CORE_DENSE_TRIANGLE_H

#include "core/request.h"

/* The row and column of each element of `model`'s matrices, as operands that broadcast to it. */
tdm_status make_coordinates(request *r, tdm_operand *row, tdm_operand *col,
                            const tdm_operand *model);

/* tdm_triangular() and tdm_symmetrize() of the lower triangle. */
tdm_status keep_lower(request *r, const tdm_operand *out, const tdm_operand *in);
tdm_status mirror_lower(request *r, const tdm_operand *out, const tdm_operand *in);

#endif
