/* What the files of TDM_GEMM and TDM_LINEAR share. */
#ifndef BACKENDS_CUDA_GEMM_H
#define BACKENDS_CUDA_GEMM_H

#include "backends/cuda/support/blas.h"

/* ---- gemm.c ---- */

/* A matrix as cuBLAS sees it: column-major, and so transposed. */
typedef struct blas_matrix {
    void *data;
    cudaDataType type;
    cublasOperation_t operation;
    int64_t leading;
    int64_t batch_stride;
} blas_matrix;

/* From matrix `first` of the operand's batch on. */
blas_matrix blas_matrix_of(const tdm_operand *operand, int64_t first);

cublasComputeType_t blas_compute_type(const cuda_device *device, tdm_dtype factor_type);

/* ---- gemm_split.c ---- */

/* The most by which splitting changes a term: 2^-21 for its pieces, and as much for faint terms. */
#define SPLIT_TERM_ERROR 0x1p-20

/* For a call of either primitive. */
bool cuda_splits(const cuda_device *device, const tdm_call *call);
cuda_slot cuda_multiply_split;

#endif
