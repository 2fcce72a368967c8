/* What CUDA costs without Tandem, as JSON for compare.py: the time from main() to the end of a
 * first kernel, and then that of an empty launch. */
#include <cuda_runtime_api.h>
#include <err.h>
#include <stdio.h>

#include "bench/timing.h"

enum { LAUNCHES = 1000 }; /* as for small-add */

const void *empty_kernel(void);

static void require(cudaError_t error)
{
    if (error)
        errx(1, "%s", cudaGetErrorString(error));
}

static void launch(const void *queue, int launches)
{
    cudaStream_t stream = *(const cudaStream_t *)queue;
    const dim3 one = {1, 1, 1};
    for (int i = 0; i < launches; i++)
        require(cudaLaunchKernel(empty_kernel(), one, one, NULL, 0, stream));
    require(cudaStreamSynchronize(stream));
}

int main(void)
{
    double start = seconds_now();
    cudaStream_t stream = NULL;
    require(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    launch(&stream, 1);
    printf("{\"case\": \"start\", \"seconds\": %.6g}\n", seconds_now() - start);
    printf("{\"case\": \"empty-launch\", \"seconds\": %.6g}\n",
           seconds_per_call(launch, &stream, LAUNCHES));
    return 0;
}
