/* Remembering a fault, on the device, until the next sync. */
#include "backends/cuda/cuda.h"

index_check cuda_check_indices(cuda_device *device, const tdm_call *call,
                               const tdm_operand *indices, int64_t extent)
{
    return (index_check){.record = &device->ledger->fault,
                         .number = ++device->checks,
                         .extent = extent,
                         .function = call->function,
                         .type = indices->type};
}

tdm_status cuda_seal_fault(cuda_device *device)
{
    fault_record *record = &device->ledger->fault;
    return cuda_launch_grid(device, cuda_seal_kernel(), (launch_grid){{1, 1}, {1, 1}}, &record,
                            NULL);
}

tdm_status cuda_sync(cuda_device *device, tdm_fault *fault)
{
    if (fault)
        fault->function = NULL;
    if (!fault || device->checks_fetched == device->checks)
        return cuda_check(cudaStreamSynchronize(device->stream), "finish the queued calls");

    fault_record record = {0};
    tdm_status status = cuda_download(device, &record, &device->ledger->fault, sizeof record);
    if (status != TDM_OK)
        return status;
    device->checks_fetched = device->checks;
    if (record.check == 0)
        return TDM_OK;

    fault->function = record.function;
    fault->index = (int64_t)(INT64_MAX - record.shortfall);
    fault->extent = record.extent;
    fault->kind = record.kind;
    return cuda_check(cudaMemsetAsync(&device->ledger->fault, 0, sizeof record, device->stream),
                      "clear a fault");
}
