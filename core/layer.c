/* Passing calls and services down a stack to the first layer that answers. The loader has seen to
 * it that a back end has every service. */
#include <tandem/backend.h>

tdm_status tdm_layer_run(tdm_layer *layer, const tdm_call *call)
{
    for (;; layer = layer->next) {
        const tdm_vtable *module = layer->vtable;
        if ((size_t)call->primitive < module->slot_count && module->slots[call->primitive])
            return module->slots[call->primitive](layer, call);
        if (module->any)
            return module->any(layer, call);
        if (!layer->next)
            break;
    }

    const tdm_primitive_info *primitive = tdm_describe_primitive(call->primitive);
    return tdm_fail(TDM_ERR_UNSUPPORTED, "the back end %s lacks the primitive %s",
                    layer->vtable->name, primitive ? primitive->name : "asked for");
}

tdm_status tdm_layer_allocate(tdm_layer *layer, size_t bytes, void **memory)
{
    while (!layer->vtable->allocate)
        layer = layer->next;
    return layer->vtable->allocate(layer, bytes, memory);
}

void tdm_layer_release(tdm_layer *layer, void *memory)
{
    while (!layer->vtable->release)
        layer = layer->next;
    layer->vtable->release(layer, memory);
}

tdm_status tdm_layer_upload(tdm_layer *layer, void *memory, const void *host, size_t bytes)
{
    while (!layer->vtable->upload)
        layer = layer->next;
    return layer->vtable->upload(layer, memory, host, bytes);
}

tdm_status tdm_layer_download(tdm_layer *layer, void *host, const void *memory, size_t bytes)
{
    while (!layer->vtable->download)
        layer = layer->next;
    return layer->vtable->download(layer, host, memory, bytes);
}

tdm_status tdm_layer_sync(tdm_layer *layer, tdm_fault *fault)
{
    while (!layer->vtable->sync)
        layer = layer->next;
    return layer->vtable->sync(layer, fault);
}
