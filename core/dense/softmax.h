/* Softmax, for the functions that are made of it. */
#ifndef CORE_DENSE_SOFTMAX_H
#define CORE_DENSE_SOFTMAX_H

#include "core/request.h"

/* TDM_SOFTMAX or TDM_LOG_SOFTMAX. Checks its operands. */
tdm_status softmax(request *r, tdm_primitive primitive, tdm_operand out, tdm_operand in, int axis);

#endif
