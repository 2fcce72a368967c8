/* What gather, the scatters and the sums of ranges share. */
#ifndef BACKENDS_CUDA_INDEX_H
#define BACKENDS_CUDA_INDEX_H

#include "backends/cuda/cuda.h"

enum { OUT, IN, INDICES, OPERAND_COUNT };

/* Copies the call's operands, but leaves it to the kernel to move along axis 0 of one. */
static inline indexing take_indexed_axis(cuda_device *device, const tdm_call *call, int indexed,
                                         tdm_operand operands[OPERAND_COUNT])
{
    for (int k = 0; k < OPERAND_COUNT; k++)
        operands[k] = call->operands[k];
    operands[indexed].strides[0] = 0;

    const tdm_operand *data = &call->operands[indexed];
    return (indexing){cuda_check_indices(device, call, &operands[INDICES], data->shape[0]),
                      data->strides[0]};
}

#endif
