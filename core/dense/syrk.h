/* The product of a matrix and its transpose, for the functions that are made of it. */
#ifndef CORE_DENSE_SYRK_H
#define CORE_DENSE_SYRK_H

#include "core/request.h"

/* tdm_syrk() in the lower triangle of an output that has elements. */
tdm_status update_lower(request *r, const tdm_operand *out, double alpha, tdm_operand a,
                        double beta);

#endif
