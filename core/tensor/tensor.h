/* Making tensors, for the core's own use. */
#ifndef CORE_TENSOR_TENSOR_H
#define CORE_TENSOR_TENSOR_H

#include "core/request.h"

/* A new tensor that takes over a whole packed temporary. */
tdm_status publish_tensor(request *r, tdm_tensor *made, const tdm_operand *x);

#endif
