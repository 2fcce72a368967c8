/* Room for code on the GPU. CUDA loads a kernel at its first launch, and one that finds no memory
 * then stays broken, even once there is some. So nothing is loaded unless there is room to spare.
 */
#include "backends/cuda/cuda.h"

#include <search.h>

/* A cuSOLVER that fails to start spoils the next call of cuBLAS, and 64 MiB is too little for it.
 */
enum { KERNEL_MEBIBYTES = 16, PLAN_MEBIBYTES = 64, LIBRARY_MEBIBYTES = 256 };

static tdm_status check_room(size_t mebibytes, const char *action)
{
    size_t available = 0, total = 0;
    tdm_status status = cuda_check(cudaMemGetInfo(&available, &total), "measure memory");
    if (status != TDM_OK || available >> 20 >= mebibytes)
        return status;
    return tdm_fail(TDM_ERR_MEMORY, "the GPU has %zu MiB of memory free, and needs %zu to %s",
                    available >> 20, mebibytes, action);
}

static int compare_kernels(const void *a, const void *b)
{
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

tdm_status cuda_admit_kernel(cuda_device *device, const void *kernel)
{
    if (tfind(kernel, &device->admitted, compare_kernels))
        return TDM_OK;
    tdm_status status = check_room(KERNEL_MEBIBYTES, "load a kernel");
    if (status == TDM_OK)
        tsearch(kernel, &device->admitted, compare_kernels); /* or else it is checked again */
    return status;
}

tdm_status cuda_admit_library(void)
{
    return check_room(LIBRARY_MEBIBYTES, "start a library");
}

tdm_status cuda_admit_plan(void)
{
    return check_room(PLAN_MEBIBYTES, "plan a convolution");
}

static void keep_kernel(void *kernel)
{
    (void)kernel;
}

void cuda_forget_admissions(cuda_device *device)
{
    tdestroy(device->admitted, keep_kernel);
}
