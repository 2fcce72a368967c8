/* Reductions of operands, for the functions that are made of them. They check their arguments. */
#ifndef CORE_DENSE_REDUCE_H
#define CORE_DENSE_REDUCE_H

#include "core/request.h"

tdm_status check_order_of_norm(double p);
tdm_status norm(request *r, const tdm_operand *out, const tdm_operand *in, double p);
tdm_status all_close(request *r, const tdm_operand *out, const tdm_operand pair[2], double relative,
                     double absolute);

#endif
