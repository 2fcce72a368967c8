/* Moving values, for the core's own use. */
#ifndef CORE_TENSOR_TRANSFER_H
#define CORE_TENSOR_TRANSFER_H

#include "core/request.h"

/* Waits, and delivers the elements packed and converted to `type`. Faults stay pending. */
tdm_status read_operand(request *r, void *host, const tdm_operand *in, tdm_dtype type);

/* Copies from the context of `source`, and waits for it. May leave temporaries in both. */
tdm_status copy_across(request *r, const tdm_operand *out, request *source, tdm_operand in);

#endif
