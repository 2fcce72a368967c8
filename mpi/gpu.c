/* The driver's few functions are declared here, so that a build without the CUDA toolkit still
 * shares GPUs out. Each returns a CUresult, and a name's version fixes its signature for good. */
#include "mpi/gpu.h"

#include "backends/common/library.h"
#include "core/error.h"

#include <string.h>

enum { POINTER_ATTRIBUTE_CONTEXT = 1 };

static struct {
    int (*start)(unsigned flags);
    int (*count_devices)(int *count);
    int (*describe_pointer)(void *value, int attribute, unsigned long long pointer);
    int (*push_context)(void *context);
    int (*pop_context)(void **context);
    int (*get_device)(int *device);
    int (*get_id)(gpu_id *id, int device);
} driver;

static const library_symbol symbols[] = {
    {"cuInit", &driver.start},
    {"cuDeviceGetCount", &driver.count_devices},
    {"cuPointerGetAttribute", &driver.describe_pointer},
    {"cuCtxPushCurrent_v2", &driver.push_context},
    {"cuCtxPopCurrent_v2", &driver.pop_context},
    {"cuCtxGetDevice", &driver.get_device},
    {"cuDeviceGetUuid_v2", &driver.get_id},
    {NULL, NULL},
};

static lazy_library library = {"cuda", 1, symbols, false};

static tdm_status check_driver(int result, const char *action)
{
    return result == 0 ? TDM_OK
                       : tdm_fail(TDM_ERR_BACKEND, "CUDA could not %s: error %d", action, result);
}

int count_gpus(void)
{
    int count = 0;
    bool works = load_library(&library) == TDM_OK && driver.start(0) == 0 &&
                 driver.count_devices(&count) == 0;
    return works ? count : 0;
}

tdm_status enter_gpu(const gpu *g)
{
    return check_driver(driver.push_context(g->context), "make the GPU current");
}

void leave_gpu(void)
{
    void *ours = NULL;
    driver.pop_context(&ours);
}

tdm_status find_gpu(gpu *found, tdm_tensor t)
{
    const tdm_context *ctx = tdm_context_of(t);
    if (strcmp(tdm_memory_space(ctx), "cuda") != 0)
        return tdm_fail(TDM_ERR_BACKEND, "the back end is %s", tdm_backend_name(ctx));

    void *address = NULL;
    TRY(load_library(&library));
    TRY(tdm_address(&address, t));
    TRY(check_driver(
        driver.describe_pointer(&found->context, POINTER_ATTRIBUTE_CONTEXT, (uintptr_t)address),
        "look up an address"));

    int device = 0;
    TRY(enter_gpu(found));
    int result = driver.get_device(&device);
    leave_gpu();
    return check_driver(result == 0 ? driver.get_id(&found->id, device) : result, "name the GPU");
}
