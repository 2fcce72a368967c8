/* TDM_CONVOLVE and its gradients, by cuDNN. A context keeps the plans of its latest shapes. */
#include "backends/cuda/dnn/dnn.h"
#include "backends/cuda/support/blas.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { KEPT_PLANS = 256, MOST_DEVICES = 64, SPARE_HANDLES = 16 };

typedef struct kept_plan {
    dnn_problem problem;
    dnn_plan plan;
    uint64_t last_use;
} kept_plan;

typedef struct convolver {
    cudnnHandle_t handle;
    uint64_t uses;
    int count;
    kept_plan plans[KEPT_PLANS];
} convolver;

/* cuDNN leaks 39 KB for each handle that it makes, so a context leaves its handle to a later one.
 */
static _Atomic(cudnnHandle_t) spare_handles[MOST_DEVICES][SPARE_HANDLES];

/* NULL if there is none. */
static cudnnHandle_t take_spare(int ordinal)
{
    cudnnHandle_t handle = NULL;
    for (int i = 0; i < SPARE_HANDLES && ordinal < MOST_DEVICES && !handle; i++)
        handle = atomic_exchange(&spare_handles[ordinal][i], NULL);
    return handle;
}

static void leave_spare(int ordinal, cudnnHandle_t handle)
{
    cudnn.set_stream(handle, NULL); /* the context's is about to end */
    for (int i = 0; i < SPARE_HANDLES && ordinal < MOST_DEVICES && handle; i++)
        handle = atomic_exchange(&spare_handles[ordinal][i], handle);
    if (handle)
        cudnn.destroy(handle);
}

void cuda_close_dnn(cuda_device *device)
{
    convolver *c = device->convolver;
    if (!c)
        return;
    for (int i = 0; i < c->count; i++)
        pop_descriptors(&c->plans[i].plan.descriptors, 0);
    leave_spare(device->ordinal, c->handle);
    free(c);
}

/* Some engines use cuBLAS, which cuDNN would not find by our run path unless it is loaded. */
static tdm_status start(cuda_device *device)
{
    if (device->convolver)
        return TDM_OK;
    tdm_status status = cuda_start_blas(device);
    if (status == TDM_OK)
        status = cuda_admit_library();
    if (status != TDM_OK)
        return status;

    convolver *c = calloc(1, sizeof *c);
    if (!c)
        return tdm_fail(TDM_ERR_MEMORY, "out of host memory");
    c->handle = take_spare(device->ordinal);
    if (!c->handle)
        status = check_dnn(cudnn.create(&c->handle), "start");
    if (status == TDM_OK)
        device->convolver = c;
    else
        free(c);
    return status;
}

/* Queued work may still be using the plan that makes way. */
static kept_plan *make_room(cuda_device *device)
{
    convolver *c = device->convolver;
    if (c->count < KEPT_PLANS)
        return &c->plans[c->count++];

    kept_plan *oldest = c->plans;
    for (kept_plan *kept = c->plans; kept < c->plans + KEPT_PLANS; kept++)
        oldest = kept->last_use < oldest->last_use ? kept : oldest;
    cudaStreamSynchronize(device->stream);
    pop_descriptors(&oldest->plan.descriptors, 0);
    device->dropped_plans++;
    return oldest;
}

static tdm_status add_plan(cuda_device *device, const dnn_problem *problem, kept_plan **kept)
{
    /* Making room for a plan waits, which a capture cannot. */
    if (device->is_capturing)
        return tdm_fail(TDM_ERR_UNSUPPORTED, "a convolution's plan has made way for others");

    dnn_plan plan;
    tdm_status status = cuda_admit_plan();
    if (status == TDM_OK)
        status = make_plan(&plan, device->convolver->handle, problem, device->allows_tf32);
    if (status != TDM_OK)
        return status;
    *kept = make_room(device);
    **kept = (kept_plan){.problem = *problem, .plan = plan};
    return TDM_OK;
}

/* Gives NULL for a call that cuDNN is not to serve. */
static tdm_status find_plan(cuda_device *device, const tdm_call *call, const dnn_plan **found)
{
    *found = NULL;
    dnn_problem problem;
    if (!device->uses_dnn || !pose_problem(&problem, call))
        return TDM_OK;
    if (cuda_load_dnn() != TDM_OK) {
        tdm_log_line(TDM_LOG_INFO, "cuda: convolving by cuBLAS: %s", tdm_last_error());
        device->uses_dnn = false;
        return TDM_OK;
    }
    tdm_status status = start(device);
    if (status != TDM_OK)
        return status;

    convolver *c = device->convolver;
    kept_plan *kept = c->plans;
    while (kept < c->plans + c->count && memcmp(&kept->problem, &problem, sizeof problem) != 0)
        kept++;
    if (kept == c->plans + c->count) {
        status = add_plan(device, &problem, &kept);
        if (status != TDM_OK)
            return status;
    }
    kept->last_use = ++c->uses;
    *found = kept->plan.execution ? &kept->plan : NULL;
    return TDM_OK;
}

tdm_status cuda_declines_convolution(cuda_device *device, const tdm_call *call, bool *declined)
{
    const dnn_plan *plan = NULL;
    tdm_status status = find_plan(device, call, &plan);
    *declined = !plan;
    return status;
}

static tdm_status execute(cuda_device *device, const dnn_plan *plan, const tdm_operand *x,
                          void *workspace)
{
    const attribute attributes[] = {
        {CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS, CUDNN_TYPE_INT64, 3, (int64_t[]){0, 1, 2}},
        {CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS, CUDNN_TYPE_VOID_PTR, 3,
         (void *[]){x[0].data, x[1].data, x[2].data}},
        {CUDNN_ATTR_VARIANT_PACK_WORKSPACE, CUDNN_TYPE_VOID_PTR, 1, &workspace},
        {0},
    };
    cudnnHandle_t handle = device->convolver->handle;
    descriptor_stack stack = {.status = cudnn.set_stream(handle, device->stream)};
    descriptor pack = push_descriptor(&stack, CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR, attributes);
    cudnnStatus_t result = pack ? cudnn.execute(handle, plan->execution, pack) : stack.status;
    pop_descriptors(&stack, 0);
    return check_dnn(result, "convolve");
}

tdm_status cuda_convolve(cuda_device *device, const tdm_call *call)
{
    const dnn_plan *plan = NULL;
    void *workspace = NULL;
    tdm_status status = find_plan(device, call, &plan);
    if (status != TDM_OK)
        return status;
    if (!plan)
        return tdm_fail(TDM_ERR_UNSUPPORTED, "the cuda back end declines this convolution");
    if (plan->workspace_bytes > 0)
        status = tdm_scratch(device->layer, plan->workspace_bytes, &workspace);
    return status != TDM_OK ? status : execute(device, plan, call->operands, workspace);
}
