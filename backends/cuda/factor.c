/* TDM_CHOLESKY, by cuSOLVER, which the first loads, and TDM_SOLVE_TRIANGULAR, by cuBLAS. */
#include "backends/common/library.h"
#include "backends/cuda/support/blas.h"

#include <cusolverDn.h>
#include <stdlib.h>

static struct {
    __typeof__(cusolverDnCreate) *create;
    __typeof__(cusolverDnDestroy) *destroy;
    __typeof__(cusolverDnSetStream) *set_stream;
    __typeof__(cusolverDnXpotrf_bufferSize) *measure;
    __typeof__(cusolverDnXpotrf) *factor;
} cusolver;

static const library_symbol symbols[] = {
    {"cusolverDnCreate", &cusolver.create},
    {"cusolverDnDestroy", &cusolver.destroy},
    {"cusolverDnSetStream", &cusolver.set_stream},
    {"cusolverDnXpotrf_bufferSize", &cusolver.measure},
    {"cusolverDnXpotrf", &cusolver.factor},
    {NULL, NULL},
};

static lazy_library library = {"cusolver", CUSOLVER_VER_MAJOR, symbols, false};

static tdm_status check_solver(cusolverStatus_t result, const char *action)
{
    if (result == CUSOLVER_STATUS_SUCCESS)
        return TDM_OK;
    return tdm_fail(result == CUSOLVER_STATUS_ALLOC_FAILED ? TDM_ERR_MEMORY : TDM_ERR_BACKEND,
                    "cuSOLVER could not %s: status %d", action, (int)result);
}

void cuda_close_solver(cuda_device *device)
{
    if (device->solver)
        cusolver.destroy(device->solver);
}

static tdm_status start_solver(cuda_device *device)
{
    if (!device->solver) {
        cusolverDnHandle_t handle = NULL;
        tdm_status status = load_library(&library);
        if (status == TDM_OK)
            status = cuda_admit_library();
        if (status == TDM_OK)
            status = check_solver(cusolver.create(&handle), "start");
        if (status != TDM_OK)
            return status;
        device->solver = handle;
        cuda_skip_set_up(device);
    }
    return check_solver(cusolver.set_stream(device->solver, device->stream), "take the stream");
}

static void *matrix_of(const tdm_operand *x, int64_t matrix)
{
    return (char *)x->data + matrix * x->strides[0] * (int64_t)tdm_dtype_size(x->type);
}

static tdm_status vet(cuda_device *device, const tdm_call *call, const tdm_operand *triangles,
                      const int *failures)
{
    const tdm_operand *out = &call->operands[0];
    vetting job = {cuda_check_indices(device, call, out, out->shape[0]),
                   out->data,
                   out->shape[1] * out->shape[2],
                   triangles->data,
                   out->shape[1],
                   triangles->strides[0],
                   failures};
    job.fault.kind = failures ? TDM_FAULT_INDEFINITE : TDM_FAULT_SINGULAR;
    return cuda_launch_grid(device, cuda_vet_kernel(out->type),
                            linear_grid(out->shape[0] * BLOCK_THREADS), &job, NULL);
}

static tdm_status factor_each(cuda_device *device, const tdm_operand *a, int *failures)
{
    cudaDataType type = cuda_data_type(a->type);
    int64_t order = a->shape[1];
    size_t bytes = 0;
    size_t host_bytes = 0;
    void *room = NULL;
    tdm_status status =
        check_solver(cusolver.measure(device->solver, NULL, CUBLAS_FILL_MODE_LOWER, order, type,
                                      a->data, order, type, &bytes, &host_bytes),
                     "plan a factorisation");
    if (status == TDM_OK)
        status = tdm_scratch(device->layer, bytes, &room);
    void *host_room = status == TDM_OK && host_bytes > 0 ? malloc(host_bytes) : NULL;
    if (status == TDM_OK && host_bytes > 0 && !host_room)
        return tdm_fail(TDM_ERR_MEMORY, "out of host memory");

    for (int64_t i = 0; i < a->shape[0] && status == TDM_OK; i++)
        status = check_solver(cusolver.factor(device->solver, NULL, CUBLAS_FILL_MODE_LOWER, order,
                                              type, matrix_of(a, i), order, type, room, bytes,
                                              host_room, host_bytes, &failures[i]),
                              "factor");
    if (host_room)
        cudaStreamSynchronize(device->stream);
    free(host_room);
    return status;
}

tdm_status cuda_cholesky(cuda_device *device, const tdm_call *call)
{
    const tdm_operand *a = &call->operands[0];
    void *failures = NULL;
    tdm_status status = start_solver(device);
    if (status == TDM_OK)
        status = tdm_scratch(device->layer, a->shape[0] * sizeof(int), &failures);
    if (status == TDM_OK)
        status = factor_each(device, a, failures);
    return status == TDM_OK ? vet(device, call, a, failures) : status;
}

static cublasStatus_t solve(cublasHandle_t handle, const tdm_operand *x, const tdm_operand *a,
                            int64_t i)
{
    int64_t order = x->shape[1];
    if (x->type == TDM_F32)
        return cublas.solve_float(handle, CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N,
                                  CUBLAS_DIAG_NON_UNIT, order, x->shape[2], &(float){1},
                                  matrix_of(a, i), order, matrix_of(x, i), order);
    return cublas.solve_double(handle, CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N,
                               CUBLAS_DIAG_NON_UNIT, order, x->shape[2], &(double){1},
                               matrix_of(a, i), order, matrix_of(x, i), order);
}

tdm_status cuda_solve_triangular(cuda_device *device, const tdm_call *call)
{
    const tdm_operand *x = &call->operands[0];
    const tdm_operand *a = &call->operands[1];
    tdm_status status = cuda_start_blas(device);
    for (int64_t i = 0; i < x->shape[0] && status == TDM_OK; i++)
        status = check_blas(solve(device->blas, x, a, i), "solve");
    return status == TDM_OK ? vet(device, call, a, NULL) : status;
}
