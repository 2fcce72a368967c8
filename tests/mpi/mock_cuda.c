#include "tests/mpi/mock.h"

#include <cuda.h>
#include <stdlib.h>
#include <string.h>
#include <tandem/backend.h>

mock_gpu mock_own_gpu;
const mock_gpu *mock_current_gpu;

void mock_require(int condition, const char *rule)
{
    if (!condition) {
        fprintf(stderr, "mock GPU: %s\n", rule);
        abort();
    }
}

static int count_gpus(void)
{
    const char *count = getenv("MOCK_GPUS");
    return count ? (int)strtol(count, NULL, 10) : 0;
}

/* ---- The driver ---- */

CUresult cuInit(unsigned flags)
{
    return flags == 0 && count_gpus() > 0 ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}

CUresult cuDeviceGetCount(int *count)
{
    *count = count_gpus();
    return CUDA_SUCCESS;
}

CUresult cuPointerGetAttribute(void *data, CUpointer_attribute attribute, CUdeviceptr ptr)
{
    mock_require(attribute == CU_POINTER_ATTRIBUTE_CONTEXT && ptr, "only contexts are known");
    *(void **)data = &mock_own_gpu;
    return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext ctx)
{
    mock_require(!mock_current_gpu, "the last push was not popped");
    mock_current_gpu = (const mock_gpu *)ctx;
    return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext *pctx)
{
    mock_require(mock_current_gpu != NULL, "a pop needs a push");
    *pctx = (CUcontext)mock_current_gpu;
    mock_current_gpu = NULL;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice *device)
{
    if (!mock_current_gpu)
        return CUDA_ERROR_INVALID_CONTEXT;
    *device = mock_current_gpu->ordinal;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid(CUuuid *uuid, CUdevice dev)
{
    *uuid = (CUuuid){{[sizeof uuid->bytes - 1] = (char)dev}};
    return CUDA_SUCCESS;
}

/* ---- The back end ---- */

static tdm_status open_gpu(tdm_layer *self)
{
    int64_t ordinal = 0;
    tdm_status status = tdm_option_integer(self, "device", 0, count_gpus() - 1, &ordinal);
    if (status != TDM_OK)
        return status;
    mock_own_gpu.ordinal = (int)ordinal;
    tdm_log_line(TDM_LOG_INFO, "mock GPU %d", mock_own_gpu.ordinal);
    return tdm_open((tdm_context **)&self->state, "reference", "");
}

static void close_gpu(tdm_layer *self)
{
    tdm_close(self->state);
}

static tdm_status allocate(tdm_layer *self, size_t bytes, void **memory)
{
    return tdm_layer_allocate(tdm_outermost_layer(self->state), bytes, memory);
}

static void release(tdm_layer *self, void *memory)
{
    tdm_layer_release(tdm_outermost_layer(self->state), memory);
}

static tdm_status transfer(tdm_layer *self, void *to, const void *from, size_t bytes)
{
    (void)self;
    memcpy(to, from, bytes);
    return TDM_OK;
}

static tdm_status sync_gpu(tdm_layer *self, tdm_fault *fault)
{
    return tdm_layer_sync(tdm_outermost_layer(self->state), fault);
}

static tdm_status run(tdm_layer *self, const tdm_call *call)
{
    return tdm_issue(self->state, call);
}

static tdm_status get_stream(tdm_layer *self, void **stream)
{
    (void)self;
    *stream = &mock_own_gpu;
    return TDM_OK;
}

const tdm_vtable tdm_module = {
    .size = sizeof(tdm_vtable),
    .interface_version = TDM_MODULE_INTERFACE,
    .kind = TDM_MODULE_BACKEND,
    .name = "cuda",
    .summary = "a mock GPU",
    .options = (const tdm_option[]){{"device", "0", "which GPU"}, {NULL, NULL, NULL}},
    .open = open_gpu,
    .close = close_gpu,
    .allocate = allocate,
    .release = release,
    .upload = transfer,
    .download = transfer,
    .sync = sync_gpu,
    .any = run,
    .memory_space = "cuda",
    .get_stream = get_stream,
};
