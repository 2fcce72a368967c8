/* Recordings, as CUDA graphs. */
#include "backends/cuda/cuda.h"

#include <stdlib.h>

typedef struct cuda_graph {
    cudaGraphExec_t launcher;
    bool checks_indices;
    uint64_t dropped_plans; /* the device's count at the capture */
} cuda_graph;

static void use_stream(cuda_device *device, cudaStream_t stream)
{
    device->blas_has_stream &= stream == device->stream;
    device->stream = stream;
}

static tdm_status queue_calls(cuda_device *device, const tdm_call *const *calls, size_t count,
                              cuda_graph *graph)
{
    uint64_t checks = device->checks;
    tdm_status status = TDM_OK;
    for (size_t i = 0; i < count && status == TDM_OK; i++)
        status = tdm_issue(device->layer->context, calls[i]);
    graph->checks_indices = device->checks != checks;
    return status == TDM_OK && graph->checks_indices ? cuda_seal_fault(device) : status;
}

/* The relaxed mode lets the pool allocate, and leaves the program's other threads alone. */
static tdm_status capture(cuda_device *device, const tdm_call *const *calls, size_t count,
                          cuda_graph *graph)
{
    tdm_status status = cuda_check(
        cudaStreamBeginCapture(device->stream, cudaStreamCaptureModeRelaxed), "begin a graph");
    if (status != TDM_OK)
        return status;
    device->is_capturing = true;
    status = queue_calls(device, calls, count, graph);
    device->is_capturing = false;

    cudaGraph_t draft = NULL;
    cudaError_t error = cudaStreamEndCapture(device->stream, &draft);
    if (status != TDM_OK)
        cudaGetLastError();
    else if (!error)
        error = cudaGraphInstantiate(&graph->launcher, draft, 0);
    if (draft)
        cudaGraphDestroy(draft);
    return status != TDM_OK ? status : cuda_check(error, "make a graph");
}

/* A lent stream is the program's, and may be the default one, which cannot be captured. */
tdm_status cuda_capture_graph(cuda_device *device, const tdm_call *const *calls, size_t count,
                              void **made)
{
    for (size_t i = 0; i < count; i++)
        if (calls[i]->primitive == TDM_CHOLESKY)
            return tdm_fail(TDM_ERR_UNSUPPORTED, "%s uses cuSOLVER, which a graph cannot hold",
                            calls[i]->function);

    cuda_graph *graph = malloc(sizeof *graph);
    if (!graph)
        return tdm_fail(TDM_ERR_MEMORY, "out of host memory");
    graph->dropped_plans = device->dropped_plans;

    cudaStream_t stream = device->stream;
    use_stream(device, device->own_stream);
    tdm_status status = capture(device, calls, count, graph);
    use_stream(device, stream);
    if (status == TDM_OK)
        *made = graph;
    else
        free(graph);
    return status;
}

/* One of cuDNN's plans may own the code of its kernels. */
tdm_status cuda_launch_graph(cuda_device *device, const void *made, bool *is_outdated)
{
    const cuda_graph *graph = made;
    *is_outdated = graph->dropped_plans != device->dropped_plans;
    if (*is_outdated)
        return TDM_OK;
    device->checks += graph->checks_indices;
    return cuda_check(cudaGraphLaunch(graph->launcher, device->stream), "launch a graph");
}

/* CUDA lets a launch that is under way finish. */
void cuda_release_graph(cuda_device *device, void *made)
{
    cuda_graph *graph = made;
    if (cuda_enter(device) == TDM_OK) {
        cudaGraphExecDestroy(graph->launcher);
        cuda_leave();
    }
    free(graph);
}
