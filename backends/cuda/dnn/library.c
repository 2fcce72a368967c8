/* Loading cuDNN, and handling its descriptors. */
#include "backends/common/library.h"

#include "backends/cuda/dnn/dnn.h"

struct cudnn_functions cudnn;

static const library_symbol symbols[] = {
    {"cudnnGetVersion", &cudnn.version},
    {"cudnnCreate", &cudnn.create},
    {"cudnnDestroy", &cudnn.destroy},
    {"cudnnSetStream", &cudnn.set_stream},
    {"cudnnGetErrorString", &cudnn.describe},
    {"cudnnBackendCreateDescriptor", &cudnn.create_descriptor},
    {"cudnnBackendDestroyDescriptor", &cudnn.destroy_descriptor},
    {"cudnnBackendSetAttribute", &cudnn.set},
    {"cudnnBackendGetAttribute", &cudnn.get},
    {"cudnnBackendFinalize", &cudnn.finalize},
    {"cudnnBackendExecute", &cudnn.execute},
    {NULL, NULL},
};

static lazy_library library = {"cudnn", CUDNN_MAJOR, symbols, false};

tdm_status cuda_load_dnn(void)
{
    return load_library(&library);
}

tdm_status cuda_dnn_version(size_t *version)
{
    tdm_status status = cuda_load_dnn();
    *version = status == TDM_OK ? cudnn.version() : 0;
    return status;
}

bool is_out_of_memory(cudnnStatus_t result)
{
    return result == CUDNN_STATUS_INTERNAL_ERROR_HOST_ALLOCATION_FAILED ||
           result == CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED;
}

tdm_status check_dnn(cudnnStatus_t result, const char *action)
{
    if (result == CUDNN_STATUS_SUCCESS)
        return TDM_OK;
    return tdm_fail(is_out_of_memory(result) ? TDM_ERR_MEMORY : TDM_ERR_BACKEND,
                    "cuDNN could not %s: %s", action, cudnn.describe(result));
}

descriptor push_descriptor(descriptor_stack *stack, cudnnBackendDescriptorType_t type,
                           const attribute *attributes)
{
    descriptor made = NULL;
    if (!stack->status)
        stack->status = cudnn.create_descriptor(type, &made);
    if (stack->status)
        return NULL;

    stack->made[stack->count++] = made;
    for (const attribute *a = attributes; a && a->count > 0 && !stack->status; a++)
        stack->status = cudnn.set(made, a->name, a->type, a->count, a->values);
    if (attributes && !stack->status)
        stack->status = cudnn.finalize(made);
    return stack->status ? NULL : made;
}

void pop_descriptors(descriptor_stack *stack, int count)
{
    while (stack->count > count)
        cudnn.destroy_descriptor(stack->made[--stack->count]);
    stack->status = CUDNN_STATUS_SUCCESS;
}

bool read_one(descriptor from, cudnnBackendAttributeName_t name, cudnnBackendAttributeType_t type,
              void *value)
{
    int64_t count = 0;
    return cudnn.get(from, name, type, 1, &count, value) == CUDNN_STATUS_SUCCESS && count == 1;
}
