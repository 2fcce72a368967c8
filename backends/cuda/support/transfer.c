/* Moving bytes to and from the device, and telling where they are. */
#include "backends/cuda/cuda.h"

#include <stdlib.h>
#include <string.h>

enum { SEGMENTS = 4, SEGMENT_BYTES = 1 << 20, UPLOAD_ALIGNMENT = 64 };

/* Small uploads are queued from pinned memory, so that they need not wait for earlier calls. One
 * waits only if the stream has yet to take what its segment held on the last lap. */
typedef struct upload_ring {
    char *bytes;
    cudaEvent_t taken[SEGMENTS];
    int segment;
    size_t used; /* of that segment */
} upload_ring;

void cuda_close_uploads(cuda_device *device)
{
    upload_ring *ring = device->uploads;
    if (!ring)
        return;
    for (int i = 0; i < SEGMENTS && ring->taken[i]; i++)
        cudaEventDestroy(ring->taken[i]);
    cudaFreeHost(ring->bytes);
    free(ring);
    device->uploads = NULL;
}

static cudaError_t open_uploads(cuda_device *device)
{
    upload_ring *ring = device->uploads = calloc(1, sizeof *ring);
    if (!ring)
        return cudaErrorMemoryAllocation;

    cudaError_t error = cudaMallocHost((void **)&ring->bytes, (size_t)SEGMENTS * SEGMENT_BYTES);
    for (int i = 0; i < SEGMENTS && !error; i++)
        error = cudaEventCreateWithFlags(&ring->taken[i], cudaEventDisableTiming);
    if (error)
        cuda_close_uploads(device);
    return error;
}

static cudaError_t start_next_segment(upload_ring *ring, cudaStream_t stream)
{
    int next = (ring->segment + 1) % SEGMENTS;
    cudaError_t error = cudaEventRecord(ring->taken[ring->segment], stream);
    if (!error)
        error = cudaEventSynchronize(ring->taken[next]);
    if (!error) {
        ring->segment = next;
        ring->used = 0;
    }
    return error;
}

static cudaError_t queue_upload(cuda_device *device, void *memory, const void *host, size_t bytes)
{
    cudaError_t error = device->uploads ? cudaSuccess : open_uploads(device);
    upload_ring *ring = device->uploads;
    if (!error && bytes > SEGMENT_BYTES - ring->used)
        error = start_next_segment(ring, device->stream);
    if (error)
        return error;

    char *staged = ring->bytes + (size_t)ring->segment * SEGMENT_BYTES + ring->used;
    ring->used += round_up((int64_t)bytes, UPLOAD_ALIGNMENT);
    memcpy(staged, host, bytes);
    return cudaMemcpyAsync(memory, staged, bytes, cudaMemcpyHostToDevice, device->stream);
}

static cudaError_t copy_and_wait(cuda_device *device, void *to, const void *from, size_t bytes,
                                 enum cudaMemcpyKind kind)
{
    cudaError_t error = cudaMemcpyAsync(to, from, bytes, kind, device->stream);
    return error ? error : cudaStreamSynchronize(device->stream);
}

tdm_status cuda_upload(cuda_device *device, void *memory, const void *host, size_t bytes)
{
    return cuda_check(bytes <= SEGMENT_BYTES
                          ? queue_upload(device, memory, host, bytes)
                          : copy_and_wait(device, memory, host, bytes, cudaMemcpyHostToDevice),
                      "copy to the GPU");
}

tdm_status cuda_download(cuda_device *device, void *host, const void *memory, size_t bytes)
{
    return cuda_check(copy_and_wait(device, host, memory, bytes, cudaMemcpyDeviceToHost),
                      "copy from the GPU");
}

tdm_status cuda_copy(cuda_device *device, void *to, const void *from, size_t bytes, bool waits)
{
    return cuda_check(waits ? copy_and_wait(device, to, from, bytes, cudaMemcpyDefault)
                            : cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, device->stream),
                      "copy");
}

static tdm_status check_address(const cuda_device *device, const void *address)
{
    struct cudaPointerAttributes about;
    tdm_status status = cuda_check(cudaPointerGetAttributes(&about, address), "look up an address");
    if (status != TDM_OK || about.type == cudaMemoryTypeManaged)
        return status;
    if (about.type != cudaMemoryTypeDevice)
        return tdm_fail(TDM_ERR_ARGUMENT, "%p is not in a GPU's memory", address);
    if (about.device != device->ordinal)
        return tdm_fail(TDM_ERR_ARGUMENT, "%p is on device %d, but the context is on device %d",
                        address, about.device, device->ordinal);
    return TDM_OK;
}

tdm_status cuda_check_memory(const cuda_device *device, const void *memory, size_t bytes)
{
    tdm_status status = check_address(device, memory);
    return status == TDM_OK ? check_address(device, (const char *)memory + bytes - 1) : status;
}
