/* TDM_LINEAR, by cuBLASLt's epilogue. A context keeps the plans of its latest shapes. */
#include "backends/common/library.h"
#include "backends/cuda/gemm.h"

#include <cublasLt.h>
#include <stdlib.h>
#include <string.h>

enum { OUT, IN, WEIGHTS, BIAS, MATRICES = BIAS };

enum {
    KEPT_PLANS = 64,
    MOST_WORKSPACE = 32 << 20,
    FULL_ALIGNMENT = 256,
    LONGEST_SIDE = 1 << 20, /* a longer one may not fit the grids of its kernels */
};

static struct {
    __typeof__(cublasLtMatmulDescCreate) *create_operation;
    __typeof__(cublasLtMatmulDescSetAttribute) *set_operation;
    __typeof__(cublasLtMatmulDescDestroy) *destroy_operation;
    __typeof__(cublasLtMatrixLayoutCreate) *create_layout;
    __typeof__(cublasLtMatrixLayoutDestroy) *destroy_layout;
    __typeof__(cublasLtMatmulPreferenceCreate) *create_preference;
    __typeof__(cublasLtMatmulPreferenceSetAttribute) *set_preference;
    __typeof__(cublasLtMatmulPreferenceDestroy) *destroy_preference;
    __typeof__(cublasLtMatmulAlgoGetHeuristic) *suggest;
    __typeof__(cublasLtMatmul) *multiply;
} lt;

static const library_symbol symbols[] = {
    {"cublasLtMatmulDescCreate", &lt.create_operation},
    {"cublasLtMatmulDescSetAttribute", &lt.set_operation},
    {"cublasLtMatmulDescDestroy", &lt.destroy_operation},
    {"cublasLtMatrixLayoutCreate", &lt.create_layout},
    {"cublasLtMatrixLayoutDestroy", &lt.destroy_layout},
    {"cublasLtMatmulPreferenceCreate", &lt.create_preference},
    {"cublasLtMatmulPreferenceSetAttribute", &lt.set_preference},
    {"cublasLtMatmulPreferenceDestroy", &lt.destroy_preference},
    {"cublasLtMatmulAlgoGetHeuristic", &lt.suggest},
    {"cublasLtMatmul", &lt.multiply},
    {NULL, NULL},
};

static lazy_library library = {"cublasLt", CUBLAS_VER_MAJOR, symbols, false};

/* All that a plan depends on. It has no padding, and is compared as bytes. */
typedef struct linear_problem {
    struct stored_matrix {
        int64_t rows, cols, leading; /* as it lies by columns */
        int32_t type, operation;
    } matrices[MATRICES];
    uint32_t alignments[BIAS + 1];
    int64_t compute_type;
} linear_problem;

typedef struct linear_plan {
    linear_problem problem;
    cublasLtMatmulDesc_t operation;
    cublasLtMatrixLayout_t layouts[MATRICES];
    cublasLtMatmulHeuristicResult_t method;
    bool is_served;
} linear_plan;

typedef struct linear_plans {
    linear_plan plans[KEPT_PLANS];
    int64_t made; /* so far; the oldest makes way */
} linear_plans;

/* A handle of cuBLAS's serves as one. */
static cublasLtHandle_t handle_of(const cuda_device *device)
{
    return (cublasLtHandle_t)device->blas;
}

static linear_problem pose_problem(const cuda_device *device, const tdm_call *call)
{
    const tdm_operand *x = call->operands;
    linear_problem problem = {
        .compute_type = blas_compute_type(device, x[IN].type),
    };
    for (int i = 0; i < MATRICES; i++) {
        blas_matrix m = blas_matrix_of(&x[i], 0);
        int fast = m.operation == CUBLAS_OP_N ? 2 : 1;
        problem.matrices[i] = (struct stored_matrix){x[i].shape[fast], x[i].shape[3 - fast],
                                                     m.leading, m.type, m.operation};
    }
    for (int i = 0; i <= BIAS; i++)
        problem.alignments[i] = 1U << __builtin_ctzll((uintptr_t)x[i].data | FULL_ALIGNMENT);
    return problem;
}

/* cuBLAS has kernels of its own for vectors. */
static bool suits_epilogue(const linear_problem *problem)
{
    for (const struct stored_matrix *m = problem->matrices; m < problem->matrices + MATRICES; m++)
        if (smaller(m->rows, m->cols) == 1 || larger(m->leading, m->cols) > LONGEST_SIDE)
            return false;
    return true;
}

/* ---- Plans ---- */

static void end_plan(linear_plan *plan)
{
    if (plan->operation)
        lt.destroy_operation(plan->operation);
    for (int i = 0; i < MATRICES; i++)
        if (plan->layouts[i])
            lt.destroy_layout(plan->layouts[i]);
}

void cuda_close_linear(cuda_device *device)
{
    for (int i = 0; device->linear && i < KEPT_PLANS; i++)
        end_plan(&device->linear->plans[i]);
    free(device->linear);
}

static cublasStatus_t set_bias(const linear_plan *plan, const void *bias)
{
    return lt.set_operation(plan->operation, CUBLASLT_MATMUL_DESC_BIAS_POINTER, &bias, sizeof bias);
}

/* As the transpose, out' = weights' in', whose bias runs down the columns as cuBLASLt's does. */
static cublasStatus_t describe_problem(linear_plan *plan)
{
    const linear_problem *p = &plan->problem;
    const struct {
        cublasLtMatmulDescAttributes_t name;
        int32_t value;
    } attributes[] = {
        {CUBLASLT_MATMUL_DESC_TRANSA, p->matrices[WEIGHTS].operation},
        {CUBLASLT_MATMUL_DESC_TRANSB, p->matrices[IN].operation},
        {CUBLASLT_MATMUL_DESC_EPILOGUE, CUBLASLT_EPILOGUE_BIAS},
    };
    cudaDataType scale_type = p->compute_type == CUBLAS_COMPUTE_64F ? CUDA_R_64F : CUDA_R_32F;

    cublasStatus_t result =
        lt.create_operation(&plan->operation, (cublasComputeType_t)p->compute_type, scale_type);
    for (size_t i = 0; i < sizeof attributes / sizeof *attributes && !result; i++)
        result = lt.set_operation(plan->operation, attributes[i].name, &attributes[i].value,
                                  sizeof attributes[i].value);
    for (int i = 0; i < MATRICES && !result; i++) {
        const struct stored_matrix *m = &p->matrices[i];
        result = lt.create_layout(&plan->layouts[i], m->type, m->rows, m->cols, m->leading);
    }
    return result;
}

static cublasStatus_t state_preference(cublasLtMatmulPreference_t preference,
                                       const linear_problem *p)
{
    const uint64_t workspace = MOST_WORKSPACE;
    const uint32_t out_alignment = (uint32_t)smaller(p->alignments[OUT], p->alignments[BIAS]);
    bool is_narrow = p->matrices[OUT].type == CUDA_R_16F || p->matrices[OUT].type == CUDA_R_16BF;
    const struct {
        cublasLtMatmulPreferenceAttributes_t name;
        uint32_t value;
    } attributes[] = {
        {CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK,
         is_narrow ? CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE : CUBLASLT_REDUCTION_SCHEME_MASK},
        {CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, p->alignments[WEIGHTS]},
        {CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES, p->alignments[IN]},
        {CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, out_alignment},
        {CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES, out_alignment},
    };
    cublasStatus_t result = lt.set_preference(preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES,
                                              &workspace, sizeof workspace);
    for (size_t i = 0; i < sizeof attributes / sizeof *attributes && !result; i++)
        result = lt.set_preference(preference, attributes[i].name, &attributes[i].value,
                                   sizeof attributes[i].value);
    return result;
}

/* Takes the first method that the heuristics offer. Nothing is timed, so each run takes the same.
 */
static cublasStatus_t choose_method(const cuda_device *device, linear_plan *plan)
{
    cublasLtMatmulPreference_t preference = NULL;
    cublasStatus_t result = lt.create_preference(&preference);
    if (result)
        return result;

    int count = 0;
    result = state_preference(preference, &plan->problem);
    if (!result)
        result = lt.suggest(handle_of(device), plan->operation, plan->layouts[WEIGHTS],
                            plan->layouts[IN], plan->layouts[OUT], plan->layouts[OUT], preference,
                            1, &plan->method, &count);
    lt.destroy_preference(preference);
    plan->is_served = !result && count > 0;
    return result == CUBLAS_STATUS_ALLOC_FAILED ? result : CUBLAS_STATUS_SUCCESS;
}

static tdm_status make_plan(cuda_device *device, linear_plan *plan, const void *bias)
{
    tdm_status status = cuda_start_blas(device);
    if (status == TDM_OK)
        status = load_library(&library);
    if (status != TDM_OK)
        return status;

    cublasStatus_t result = describe_problem(plan);
    if (!result)
        result = set_bias(plan, bias);
    if (!result)
        result = choose_method(device, plan);
    if (result)
        end_plan(plan);
    return check_blas(result, "plan a product");
}

/* Gives NULL for a call that cuBLASLt is not to serve. */
static tdm_status find_plan(cuda_device *device, const tdm_call *call, const linear_plan **found)
{
    *found = NULL;
    const linear_problem problem = pose_problem(device, call);

    /* The ReLU of some of its kernels turns NaN into 0. */
    if (call->attributes[0] != TDM_ACTIVATION_NONE || !suits_epilogue(&problem))
        return TDM_OK;
    if (!device->linear && !(device->linear = calloc(1, sizeof *device->linear)))
        return tdm_fail(TDM_ERR_MEMORY, "out of host memory");

    linear_plans *kept = device->linear;
    linear_plan *plan = kept->plans, *end = plan + smaller(kept->made, KEPT_PLANS);
    while (plan < end && memcmp(&plan->problem, &problem, sizeof problem) != 0)
        plan++;
    if (plan == end) {
        linear_plan made = {.problem = problem};
        tdm_status status = make_plan(device, &made, call->operands[BIAS].data);
        if (status != TDM_OK)
            return status;
        plan = &kept->plans[kept->made++ % KEPT_PLANS];
        end_plan(plan);
        *plan = made;
    }
    *found = plan->is_served ? plan : NULL;
    return TDM_OK;
}

/* ---- Calls ---- */

tdm_status cuda_declines_linear(cuda_device *device, const tdm_call *call, bool *declined)
{
    *declined = false;
    if (cuda_splits(device, call))
        return TDM_OK;
    const linear_plan *plan = NULL;
    tdm_status status = find_plan(device, call, &plan);
    *declined = !plan;
    return status;
}

static tdm_status execute(const cuda_device *device, const linear_plan *plan, const tdm_operand *x,
                          void *workspace)
{
    static const float one = 1;
    static const double wide_one = 1, zero = 0; /* whose bytes are a float's 0 too */
    const void *alpha = x[OUT].type == TDM_F64 ? (const void *)&wide_one : &one;

    cublasStatus_t result = set_bias(plan, x[BIAS].data);
    if (!result)
        result =
            lt.multiply(handle_of(device), plan->operation, alpha, x[WEIGHTS].data,
                        plan->layouts[WEIGHTS], x[IN].data, plan->layouts[IN], &zero, x[OUT].data,
                        plan->layouts[OUT], x[OUT].data, plan->layouts[OUT], &plan->method.algo,
                        workspace, plan->method.workspaceSize, device->stream);
    return check_blas(result, "multiply");
}

tdm_status cuda_linear(cuda_device *device, const tdm_call *call)
{
    if (cuda_splits(device, call))
        return cuda_multiply_split(device, call);

    const linear_plan *plan = NULL;
    void *workspace = NULL;
    tdm_status status = find_plan(device, call, &plan);
    if (status != TDM_OK)
        return status;
    if (!plan)
        return tdm_fail(TDM_ERR_UNSUPPORTED, "the cuda back end declines to fuse this product");
    if (plan->method.workspaceSize > 0)
        status = tdm_scratch(device->layer, plan->method.workspaceSize, &workspace);
    return status != TDM_OK ? status : execute(device, plan, call->operands, workspace);
}
