/* cuBLAS, which is loaded and started by the first call that needs it. */
#ifndef BACKENDS_CUDA_SUPPORT_BLAS_H
#define BACKENDS_CUDA_SUPPORT_BLAS_H

#include "backends/cuda/cuda.h"

#include <cublas_v2.h>

/* Set once cuda_start_blas() has succeeded. */
extern struct cublas_functions {
    __typeof__(cublasCreate_v2) *create;
    __typeof__(cublasDestroy_v2) *destroy;
    __typeof__(cublasSetStream_v2) *set_stream;
    __typeof__(cublasSetWorkspace_v2) *set_workspace;
    __typeof__(cublasSetMathMode) *set_math_mode;
    __typeof__(cublasGetStatusString) *describe;
    __typeof__(cublasGemmEx_64) *gemm;
    __typeof__(cublasGemmStridedBatchedEx_64) *gemm_batch;
    __typeof__(cublasStrsm_v2_64) *solve_float;
    __typeof__(cublasDtrsm_v2_64) *solve_double;
} cublas;

/* Makes device->blas ready to queue work on the device's present stream. */
tdm_status cuda_start_blas(cuda_device *device);

tdm_status check_blas(cublasStatus_t result, const char *action);

#endif
