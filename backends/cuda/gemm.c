/* TDM_GEMM, by cuBLAS. */
#include "backends/cuda/gemm.h"

#include "backends/common/window.h"

/* Each of two factors keeps 11 bits, and may be cut off and not rounded. */
static const double TF32_TERM_ERROR = 0x1p-9;

blas_matrix blas_matrix_of(const tdm_operand *operand, int64_t first)
{
    const int64_t *strides = operand->strides;
    bool row_major = strides[2] == 1 && strides[1] >= operand->shape[2];
    return (blas_matrix){
        .data = (char *)operand->data + first * strides[0] * (int64_t)tdm_dtype_size(operand->type),
        .type = cuda_data_type(operand->type),
        .operation = row_major ? CUBLAS_OP_N : CUBLAS_OP_T,
        .leading = row_major ? strides[1] : strides[2],
        .batch_stride = strides[0],
    };
}

cublasComputeType_t blas_compute_type(const cuda_device *device, tdm_dtype factor_type)
{
    if (factor_type == TDM_F64)
        return CUBLAS_COMPUTE_64F;
    return factor_type == TDM_F32 && device->allows_tf32 ? CUBLAS_COMPUTE_32F_FAST_TF32
                                                         : CUBLAS_COMPUTE_32F;
}

double cuda_term_error(const cuda_device *device, const tdm_call *call)
{
    bool is_product = call->primitive == TDM_GEMM || call->primitive == TDM_LINEAR;
    if (is_product && cuda_splits(device, call))
        return SPLIT_TERM_ERROR;
    if ((is_product || is_convolution(call)) && device->allows_tf32 &&
        call->operands[1].type == TDM_F32)
        return TF32_TERM_ERROR;
    return 0;
}

/* Asks for the transpose of `count` products: out' = b' a'. */
static tdm_status multiply(const cuda_device *device, const tdm_call *call, int64_t first,
                           int64_t count)
{
    blas_matrix out = blas_matrix_of(&call->operands[0], first);
    blas_matrix a = blas_matrix_of(&call->operands[1], first);
    blas_matrix b = blas_matrix_of(&call->operands[2], first);
    int64_t m = call->operands[0].shape[1];
    int64_t n = call->operands[0].shape[2];
    int64_t k = call->operands[1].shape[2];

    bool single = call->operands[0].type != TDM_F64;
    cublasComputeType_t compute = blas_compute_type(device, call->operands[1].type);
    const float narrow[] = {(float)call->attributes[0], (float)call->attributes[1]};
    const void *alpha = single ? (const void *)&narrow[0] : &call->attributes[0];
    const void *beta = single ? (const void *)&narrow[1] : &call->attributes[1];

    if (count == 1)
        return check_blas(cublas.gemm(device->blas, b.operation, a.operation, n, m, k, alpha,
                                      b.data, b.type, b.leading, a.data, a.type, a.leading, beta,
                                      out.data, out.type, out.leading, compute,
                                      CUBLAS_GEMM_DEFAULT),
                          "multiply");
    return check_blas(cublas.gemm_batch(device->blas, b.operation, a.operation, n, m, k, alpha,
                                        b.data, b.type, b.leading, b.batch_stride, a.data, a.type,
                                        a.leading, a.batch_stride, beta, out.data, out.type,
                                        out.leading, out.batch_stride, count, compute,
                                        CUBLAS_GEMM_DEFAULT),
                      "multiply");
}

tdm_status cuda_gemm(cuda_device *device, const tdm_call *call)
{
    if (cuda_splits(device, call))
        return cuda_multiply_split(device, call);
    tdm_status status = cuda_start_blas(device);

    /* cuBLAS does not promise to take a batch that runs backwards. */
    int64_t batch = call->operands[0].shape[0];
    int64_t at_once = batch;
    for (int i = 0; i < call->operand_count; i++)
        if (call->operands[i].strides[0] < 0)
            at_once = 1;

    for (int64_t first = 0; first < batch && status == TDM_OK; first += at_once)
        status = multiply(device, call, first, at_once);
    return status;
}
