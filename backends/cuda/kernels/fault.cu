/* The upkeep of the device's note of a fault. */
#include "backends/cuda/kernels/own.cuh"

namespace
{

__global__ void seal(fault_record *record)
{
    begin_kernel();
    if (record->check != 0)
        record->check = UINT64_MAX;
}

} // namespace

const void *cuda_seal_kernel(void)
{
    return handle(seal);
}
