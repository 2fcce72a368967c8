/* TDM_PRODUCT_COUNT and TDM_PRODUCT_FILL, by cuSPARSE, which is loaded by the first of them.
 *
 * Its first algorithm repeats bit for bit. It cannot find a pattern alone, so a count multiplies
 * zeros. Its memory grows with the terms, which the core bounds.
 */
#include "backends/common/library.h"
#include "backends/cuda/cuda.h"

#include <cusparse.h>

static struct {
    __typeof__(cusparseCreate) *create;
    __typeof__(cusparseDestroy) *destroy;
    __typeof__(cusparseSetStream) *set_stream;
    __typeof__(cusparseGetErrorString) *describe;
    __typeof__(cusparseCreateCsr) *create_matrix;
    __typeof__(cusparseDestroySpMat) *destroy_matrix;
    __typeof__(cusparseCsrSetPointers) *set_arrays;
    __typeof__(cusparseSpMatGetSize) *get_size;
    __typeof__(cusparseSpGEMM_createDescr) *create_product;
    __typeof__(cusparseSpGEMM_destroyDescr) *destroy_product;
    __typeof__(cusparseSpGEMM_workEstimation) *estimate;
    __typeof__(cusparseSpGEMM_compute) *compute;
    __typeof__(cusparseSpGEMM_copy) *deliver;
} cusparse;

static const library_symbol symbols[] = {
    {"cusparseCreate", &cusparse.create},
    {"cusparseDestroy", &cusparse.destroy},
    {"cusparseSetStream", &cusparse.set_stream},
    {"cusparseGetErrorString", &cusparse.describe},
    {"cusparseCreateCsr", &cusparse.create_matrix},
    {"cusparseDestroySpMat", &cusparse.destroy_matrix},
    {"cusparseCsrSetPointers", &cusparse.set_arrays},
    {"cusparseSpMatGetSize", &cusparse.get_size},
    {"cusparseSpGEMM_createDescr", &cusparse.create_product},
    {"cusparseSpGEMM_destroyDescr", &cusparse.destroy_product},
    {"cusparseSpGEMM_workEstimation", &cusparse.estimate},
    {"cusparseSpGEMM_compute", &cusparse.compute},
    {"cusparseSpGEMM_copy", &cusparse.deliver},
    {NULL, NULL},
};

static lazy_library library = {"cusparse", CUSPARSE_VER_MAJOR, symbols, false};

static tdm_status check_sparse(cusparseStatus_t result, const char *action)
{
    if (result == CUSPARSE_STATUS_SUCCESS)
        return TDM_OK;
    return tdm_fail(result == CUSPARSE_STATUS_ALLOC_FAILED ? TDM_ERR_MEMORY : TDM_ERR_BACKEND,
                    "cuSPARSE could not %s: %s", action, cusparse.describe(result));
}

void cuda_close_sparse(cuda_device *device)
{
    if (device->sparse)
        cusparse.destroy(device->sparse);
}

static tdm_status start_sparse(cuda_device *device)
{
    if (!device->sparse) {
        cusparseHandle_t handle = NULL;
        tdm_status status = load_library(&library);
        if (status == TDM_OK)
            status = cuda_admit_library();
        if (status == TDM_OK)
            status = check_sparse(cusparse.create(&handle), "start");
        if (status != TDM_OK)
            return status;
        device->sparse = handle;
        cuda_skip_set_up(device);
    }
    return check_sparse(cusparse.set_stream(device->sparse, device->stream), "take the stream");
}

typedef struct csr {
    int64_t rows, cols, entries;
    void *offsets, *indices, *values;
} csr;

enum { OUT, A, B, MATRICES };

typedef struct product {
    cuda_device *device;
    tdm_dtype type;
    csr arrays[MATRICES]; /* those that `out` lacks are scratch */
    cusparseSpMatDescr_t matrices[MATRICES];
    cusparseSpGEMMDescr_t plan;
} product;

static const void *constant(const product *p, int value)
{
    static const float floats[] = {0, 1};
    static const double doubles[] = {0, 1};
    return p->type == TDM_F32 ? (const void *)&floats[value] : &doubles[value];
}

static tdm_status describe(product *p)
{
    cusparseStatus_t result = cusparse.create_product(&p->plan);
    for (int i = 0; i < MATRICES && result == CUSPARSE_STATUS_SUCCESS; i++) {
        const csr *x = &p->arrays[i];
        result =
            cusparse.create_matrix(&p->matrices[i], x->rows, x->cols, x->entries, x->offsets,
                                   x->indices, x->values, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                                   CUSPARSE_INDEX_BASE_ZERO, cuda_data_type(p->type));
    }
    return check_sparse(result, "describe a product");
}

/* A stage is called once to ask for memory, and again with it. */
static tdm_status run_stage(const product *p, __typeof__(cusparse.compute) stage)
{
    size_t bytes = 0;
    void *memory = NULL;
    for (;;) {
        cusparseStatus_t result = stage(
            p->device->sparse, CUSPARSE_OPERATION_NON_TRANSPOSE, CUSPARSE_OPERATION_NON_TRANSPOSE,
            constant(p, 1), p->matrices[A], p->matrices[B], constant(p, 0), p->matrices[OUT],
            cuda_data_type(p->type), CUSPARSE_SPGEMM_ALG1, p->plan, &bytes, memory);
        if (result != CUSPARSE_STATUS_SUCCESS || memory)
            return check_sparse(result, "multiply");
        tdm_status status = tdm_scratch(p->device->layer, bytes, &memory);
        if (status != TDM_OK)
            return status;
    }
}

static tdm_status deliver(product *p)
{
    csr *out = &p->arrays[OUT];
    tdm_status status = check_sparse(
        cusparse.get_size(p->matrices[OUT], &out->rows, &out->cols, &out->entries), "count");
    if (status == TDM_OK && !out->indices)
        status = tdm_scratch(p->device->layer, out->entries * sizeof(int32_t), &out->indices);
    if (status == TDM_OK && !out->values)
        status =
            tdm_scratch(p->device->layer, out->entries * tdm_dtype_size(p->type), &out->values);
    if (status != TDM_OK)
        return status;

    cusparseStatus_t result =
        cusparse.set_arrays(p->matrices[OUT], out->offsets, out->indices, out->values);
    if (result == CUSPARSE_STATUS_SUCCESS)
        result = cusparse.deliver(p->device->sparse, CUSPARSE_OPERATION_NON_TRANSPOSE,
                                  CUSPARSE_OPERATION_NON_TRANSPOSE, constant(p, 1), p->matrices[A],
                                  p->matrices[B], constant(p, 0), p->matrices[OUT],
                                  cuda_data_type(p->type), CUSPARSE_SPGEMM_ALG1, p->plan);
    return check_sparse(result, "deliver a product");
}

static tdm_status multiply(product *p)
{
    tdm_status status = start_sparse(p->device);
    if (status == TDM_OK)
        status = describe(p);
    if (status == TDM_OK)
        status = run_stage(p, cusparse.estimate);
    if (status == TDM_OK)
        status = run_stage(p, cusparse.compute);
    if (status == TDM_OK)
        status = deliver(p);

    for (int i = 0; i < MATRICES; i++)
        if (p->matrices[i])
            cusparse.destroy_matrix(p->matrices[i]);
    if (p->plan)
        cusparse.destroy_product(p->plan);
    return status;
}

/* x holds the offsets and indices of a, and y those of b. */
static product product_of(cuda_device *device, const tdm_call *call, const tdm_operand *x,
                          const tdm_operand *y)
{
    int64_t rows = x[0].shape[0] - 1;
    int64_t inner = y[0].shape[0] - 1;
    return (product){
        device, .arrays = {
                    [OUT] = {rows, .cols = call->product_cols},
                    [A] = {rows, inner, x[1].shape[0], x[0].data, x[1].data, NULL},
                    [B] = {inner, call->product_cols, y[1].shape[0], y[0].data, y[1].data, NULL},
                }};
}

tdm_status cuda_product_count(cuda_device *device, const tdm_call *call)
{
    const tdm_operand *x = call->operands;
    product p = product_of(device, call, &x[1], &x[3]);
    size_t bytes = larger(p.arrays[A].entries, p.arrays[B].entries) * sizeof(float);
    void *zeros = NULL;
    tdm_status status = tdm_scratch(device->layer, bytes, &zeros);
    if (status == TDM_OK)
        status = cuda_check(cudaMemsetAsync(zeros, 0, bytes, device->stream), "clear memory");

    p.type = TDM_F32;
    p.arrays[OUT].offsets = x[0].data;
    p.arrays[A].values = p.arrays[B].values = zeros;
    return status != TDM_OK ? status : multiply(&p);
}

/* cuSPARSE writes the offsets again, so it gets scratch for them. */
tdm_status cuda_product_fill(cuda_device *device, const tdm_call *call)
{
    const tdm_operand *x = call->operands;
    product p = product_of(device, call, &x[3], &x[6]);
    p.type = x[1].type;
    p.arrays[OUT].indices = x[0].data;
    p.arrays[OUT].values = x[1].data;
    p.arrays[A].values = x[5].data;
    p.arrays[B].values = x[8].data;
    tdm_status status =
        tdm_scratch(device->layer, x[2].shape[0] * sizeof(int32_t), &p.arrays[OUT].offsets);
    return status != TDM_OK ? status : multiply(&p);
}
