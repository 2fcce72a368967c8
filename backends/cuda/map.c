/* TDM_MAP: finds the call's kernel among those that the context has loaded, or makes it. */
#include "backends/cuda/map.h"

#include "backends/common/hash.h"
#include "backends/cuda/cuda.h"
#include "backends/cuda/support/compiler.h"

#include <stdlib.h>

enum { BUCKETS = 1024 };

typedef struct loaded_kernel {
    struct loaded_kernel *next; /* in its bucket */
    map_variant variant;
    kernel_code code; /* which CUDA may not read until the first launch */
    cudaLibrary_t library;
    cudaKernel_t handle;
    cudaKernel_t for_short_rows;
} loaded_kernel;

typedef struct kernel_table {
    loaded_kernel *buckets[BUCKETS];
} kernel_table;

static void unload(loaded_kernel *kernel)
{
    if (kernel->library)
        cudaLibraryUnload(kernel->library);
    free(kernel->code.bytes);
    free(kernel);
}

void cuda_close_kernels(cuda_device *device)
{
    for (int i = 0; device->kernels && i < BUCKETS; i++) {
        for (loaded_kernel *kernel = device->kernels->buckets[i], *next; kernel; kernel = next) {
            next = kernel->next;
            unload(kernel);
        }
    }
    free(device->kernels);
}

static tdm_status load(loaded_kernel *kernel, const tdm_program *program, int architecture)
{
    char *source = NULL;
    tdm_status status = write_map_source(&source, program, &kernel->variant);
    if (status == TDM_OK)
        status = obtain_kernel(&kernel->code, source, architecture);
    free(source);
    if (status != TDM_OK)
        return status;

    cudaError_t error =
        cudaLibraryLoadData(&kernel->library, kernel->code.bytes, NULL, NULL, 0, NULL, NULL, 0);
    if (!error)
        error = cudaLibraryGetKernel(&kernel->handle, kernel->library,
                                     map_kernel_name(kernel->variant.family));
    if (!error && kernel->variant.family == MAP_ROWS)
        error = cudaLibraryGetKernel(&kernel->for_short_rows, kernel->library,
                                     map_kernel_name(MAP_SHORT_ROWS));
    return cuda_check(error, "load a generated kernel");
}

/* The link that leads to the variant's kernel, or the empty one where it belongs. */
static loaded_kernel **find_link(kernel_table *table, const map_variant *variant)
{
    loaded_kernel **link = &table->buckets[hash_bytes(variant, sizeof *variant) % BUCKETS];
    while (*link && memcmp(&(*link)->variant, variant, sizeof *variant) != 0)
        link = &(*link)->next;
    return link;
}

static tdm_status find_kernel(cuda_device *device, const tdm_program *program,
                              const map_variant *variant, bool is_staged, cudaKernel_t *handle)
{
    if (!device->kernels && !(device->kernels = calloc(1, sizeof *device->kernels)))
        return tdm_fail(TDM_ERR_MEMORY, "out of host memory");
    loaded_kernel **link = find_link(device->kernels, variant);
    if (!*link) {
        loaded_kernel *kernel = calloc(1, sizeof *kernel);
        if (!kernel)
            return tdm_fail(TDM_ERR_MEMORY, "out of host memory");
        kernel->variant = *variant;
        tdm_status status = load(kernel, program, device->architecture);
        if (status != TDM_OK) {
            unload(kernel);
            return status;
        }
        *link = kernel;
        cuda_skip_set_up(device);
    }
    *handle = is_staged ? (*link)->for_short_rows : (*link)->handle;
    return TDM_OK;
}

static tdm_status map_list(cuda_device *device, const tdm_call *call)
{
    map_variant variant;
    choose_list_kernel(&variant, call);
    cudaKernel_t kernel = NULL;
    tdm_status status = find_kernel(device, call->program, &variant, false, &kernel);

    for (int64_t done = 0; done < call->member_count && status == TDM_OK;) {
        list_plan plan;
        plan_list(&plan, &variant, call, done);
        status = cuda_launch_grid(device, kernel, plan.grid, &plan.arguments, NULL);
        done += plan.arguments.table.count;
    }
    return status;
}

tdm_status cuda_map(cuda_device *device, const tdm_call *call)
{
    if (call->member_count > 0)
        return map_list(device, call);

    launch_plan plan;
    map_variant variant;
    plan_map(&plan, &variant, call, device->processors);
    cudaKernel_t kernel = NULL;
    bool is_staged = plan.arguments.shape.staged_lines > 0;
    tdm_status status = find_kernel(device, call->program, &variant, is_staged, &kernel);
    return status == TDM_OK ? cuda_launch(device, kernel, &plan, NULL) : status;
}
