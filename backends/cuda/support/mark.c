/* Marks in the queue, which are CUDA's events. */
#include "backends/cuda/cuda.h"

tdm_status cuda_set_mark(cuda_device *device, void **mark)
{
    cudaEvent_t event = *mark;
    cudaError_t error = event ? cudaSuccess : cudaEventCreate(&event);
    if (!error) {
        *mark = device->fresh_mark = event;
        error = cudaEventRecord(event, device->stream);
    }
    return cuda_check(error, "mark the stream");
}

void cuda_skip_set_up(cuda_device *device)
{
    if (device->fresh_mark)
        cudaEventRecord(device->fresh_mark, device->stream);
}

tdm_status cuda_time_marks(void *earlier, void *later, bool waits, double *seconds)
{
    float milliseconds = 0;
    cudaError_t error = waits ? cudaEventSynchronize(later) : cudaEventQuery(later);
    *seconds = -1;
    if (error == cudaErrorNotReady)
        return TDM_OK;
    if (!error)
        error = cudaEventElapsedTime(&milliseconds, earlier, later);
    if (!error)
        *seconds = milliseconds > 0 ? milliseconds / 1e3 : 0;
    return cuda_check(error, "time the stream");
}

void cuda_release_mark(cuda_device *device, void *mark)
{
    if (device->fresh_mark == mark)
        device->fresh_mark = NULL;
    cudaEventDestroy(mark);
}
