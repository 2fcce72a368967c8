/* Queueing kernels. */
#include "backends/cuda/cuda.h"

typedef struct launch_needs {
    bool has_clusters;
    int shared_bytes;
} launch_needs;

static tdm_status launch(cuda_device *device, const void *kernel, launch_grid grid,
                         launch_needs needs, const void *first, const void *second)
{
    if (grid.blocks[0] > INT32_MAX)
        return tdm_fail(TDM_ERR_UNSUPPORTED, "the call has too many elements for one CUDA grid");
    tdm_status status = cuda_admit_kernel(device, kernel);
    if (status == TDM_OK && needs.shared_bytes > 0)
        status =
            cuda_check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                            needs.shared_bytes),
                       "give a kernel shared memory");
    if (status != TDM_OK)
        return status;

    /* The first attribute relies on begin_kernel(). The second is passed only for clusters. */
    cudaLaunchAttribute attributes[] = {
        {.id = cudaLaunchAttributeProgrammaticStreamSerialization,
         .val.programmaticStreamSerializationAllowed = 1},
        {.id = cudaLaunchAttributeClusterDimension,
         .val.clusterDim = {1, (unsigned)grid.blocks[1], 1}},
    };
    const cudaLaunchConfig_t config = {
        .gridDim = {(unsigned)grid.blocks[0], (unsigned)grid.blocks[1], 1},
        .blockDim = {(unsigned)grid.threads[0], (unsigned)grid.threads[1], 1},
        .dynamicSmemBytes = needs.shared_bytes,
        .stream = device->stream,
        .attrs = attributes,
        .numAttrs = device->level >= HOPPER ? 1 + needs.has_clusters : 0,
    };
    void *parameters[] = {(void *)first, (void *)second};
    return cuda_check(cudaLaunchKernelExC(&config, kernel, parameters), "launch a kernel");
}

tdm_status cuda_launch_grid(cuda_device *device, const void *kernel, launch_grid grid,
                            const void *first, const void *second)
{
    return launch(device, kernel, grid, (launch_needs){0}, first, second);
}

tdm_status cuda_launch_clusters(cuda_device *device, const void *kernel, const launch_plan *plan,
                                const void *second)
{
    launch_needs needs = {.has_clusters = plan->grid.blocks[1] > 1};
    return launch(device, kernel, plan->grid, needs, &plan->arguments, second);
}

tdm_status cuda_launch_with_room(cuda_device *device, const void *kernel, launch_grid grid,
                                 int shared_bytes, const void *first)
{
    return launch(device, kernel, grid, (launch_needs){.shared_bytes = shared_bytes}, first, NULL);
}

tdm_status cuda_launch(cuda_device *device, const void *kernel, launch_plan *plan,
                       const void *second)
{
    geometry *shape = &plan->arguments.shape;
    if (plan->partial_bytes > 0) {
        shape->tickets = device->ledger->tickets;
        tdm_status status = tdm_scratch(device->layer, plan->partial_bytes, &shape->partials);
        if (status != TDM_OK)
            return status;
    }
    return cuda_launch_grid(device, kernel, plan->grid, &plan->arguments, second);
}
