/* One handle to a stream keeps cuBLAS repeatable, and its math mode keeps float from becoming
 * TF32, and the partial sums of a narrow product in float. */
#include "backends/cuda/support/blas.h"

#include "backends/common/library.h"

struct cublas_functions cublas;

static const library_symbol symbols[] = {
    {"cublasCreate_v2", &cublas.create},
    {"cublasDestroy_v2", &cublas.destroy},
    {"cublasSetStream_v2", &cublas.set_stream},
    {"cublasSetWorkspace_v2", &cublas.set_workspace},
    {"cublasSetMathMode", &cublas.set_math_mode},
    {"cublasGetStatusString", &cublas.describe},
    {"cublasGemmEx_64", &cublas.gemm},
    {"cublasGemmStridedBatchedEx_64", &cublas.gemm_batch},
    {"cublasStrsm_v2_64", &cublas.solve_float},
    {"cublasDtrsm_v2_64", &cublas.solve_double},
    {NULL, NULL},
};

static lazy_library library = {"cublas", CUBLAS_VER_MAJOR, symbols, false};

tdm_status check_blas(cublasStatus_t result, const char *action)
{
    if (result == CUBLAS_STATUS_SUCCESS)
        return TDM_OK;
    return tdm_fail(result == CUBLAS_STATUS_ALLOC_FAILED ? TDM_ERR_MEMORY : TDM_ERR_BACKEND,
                    "cuBLAS could not %s: %s", action, cublas.describe(result));
}

void cuda_close_blas(cuda_device *device)
{
    if (device->blas)
        cublas.destroy(device->blas);
    cudaFree(device->blas_workspace);
}

/* With its own workspace, cuBLAS would allocate at each launch of a graph. The sizes are those that
 * its manual advises. A change of stream discards the workspace. */
static tdm_status take_stream(cuda_device *device)
{
    size_t bytes = (size_t)(device->architecture >= HOPPER ? 32 : 4) << 20;
    tdm_status status = TDM_OK;
    if (!device->blas_workspace)
        status = cuda_check(cudaMalloc(&device->blas_workspace, bytes), "make room for cuBLAS");
    if (status == TDM_OK)
        status = check_blas(cublas.set_stream(device->blas, device->stream), "take the stream");
    if (status == TDM_OK)
        status = check_blas(cublas.set_workspace(device->blas, device->blas_workspace, bytes),
                            "take its workspace");
    return status;
}

tdm_status cuda_start_blas(cuda_device *device)
{
    tdm_status status = TDM_OK;
    if (!device->blas) {
        cublasHandle_t handle = NULL;
        status = load_library(&library);
        if (status == TDM_OK)
            status = cuda_admit_library();
        if (status == TDM_OK)
            status = check_blas(cublas.create(&handle), "start");
        device->blas = status == TDM_OK ? handle : NULL;
        if (device->blas) /* which fails only for a mode that does not exist */
            cublas.set_math_mode(handle, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION);
        cuda_skip_set_up(device);
    }
    if (status == TDM_OK && !device->blas_has_stream)
        status = take_stream(device);
    device->blas_has_stream = status == TDM_OK;
    return status;
}
