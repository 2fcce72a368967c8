/* Passing calls and services down a stack to the first layer that answers. The loader has seen to
 * it that a back end has every service. */
#include "core/runtime/layer.h"

#include <stdlib.h>
#include <time.h>

static bool lists_slot(const tdm_vtable *module, tdm_primitive primitive)
{
    return (size_t)primitive < module->slot_count && module->slots[primitive];
}

static tdm_slot *slot_for(const tdm_layer *layer, tdm_primitive primitive)
{
    const tdm_vtable *module = layer->vtable;
    return lists_slot(module, primitive) ? module->slots[primitive] : module->any;
}

bool takes_lists(const tdm_layer *layer)
{
    if (!layer->next)
        return layer->vtable->map_list;
    return (layer->vtable->map_list || !slot_for(layer, TDM_MAP)) && takes_lists(layer->next);
}

tdm_status tdm_layer_run(tdm_layer *layer, const tdm_call *call)
{
    for (;; layer = layer->next) {
        tdm_slot *slot =
            call->member_count ? layer->vtable->map_list : slot_for(layer, call->primitive);
        if (slot)
            return slot(layer, call);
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

/* ---- Optional services. Each search ends at the back end. ---- */

tdm_status tdm_layer_check_memory(tdm_layer *layer, const void *memory, size_t bytes)
{
    while (!layer->vtable->check_memory && layer->next)
        layer = layer->next;
    return layer->vtable->check_memory ? layer->vtable->check_memory(layer, memory, bytes) : TDM_OK;
}

tdm_status tdm_layer_measure_memory(tdm_layer *layer, size_t *available, size_t *total)
{
    while (!layer->vtable->measure_memory && layer->next)
        layer = layer->next;
    *available = *total = 0;
    return layer->vtable->measure_memory ? layer->vtable->measure_memory(layer, available, total)
                                         : TDM_OK;
}

tdm_status tdm_layer_allocate_host(tdm_layer *layer, size_t bytes, void **host)
{
    enum { ALIGNMENT = 64 };
    while (!layer->vtable->allocate_host && layer->next)
        layer = layer->next;
    if (layer->vtable->allocate_host)
        return layer->vtable->allocate_host(layer, bytes, host);
    if (posix_memalign(host, ALIGNMENT, bytes) != 0)
        return tdm_fail(TDM_ERR_MEMORY, "out of host memory for %zu bytes", bytes);
    return TDM_OK;
}

void tdm_layer_release_host(tdm_layer *layer, void *host)
{
    while (!layer->vtable->release_host && layer->next)
        layer = layer->next;
    if (layer->vtable->release_host) {
        layer->vtable->release_host(layer, host);
    } else {
        layer->vtable->sync(layer, NULL);
        free(host);
    }
}

tdm_status tdm_layer_upload_async(tdm_layer *layer, void *memory, const void *host, size_t bytes)
{
    while (!layer->vtable->upload_async && !layer->vtable->upload)
        layer = layer->next;
    const tdm_vtable *module = layer->vtable;
    return (module->upload_async ? module->upload_async : module->upload)(layer, memory, host,
                                                                          bytes);
}

tdm_status tdm_layer_download_async(tdm_layer *layer, void *host, const void *memory, size_t bytes)
{
    while (!layer->vtable->download_async && !layer->vtable->download)
        layer = layer->next;
    const tdm_vtable *module = layer->vtable;
    return (module->download_async ? module->download_async : module->download)(layer, host, memory,
                                                                                bytes);
}

tdm_status tdm_layer_upload_peer(tdm_layer *layer, void *memory, const void *peer, size_t bytes)
{
    while (!layer->vtable->upload_peer && !layer->vtable->upload)
        layer = layer->next;
    return layer->vtable->upload_peer ? layer->vtable->upload_peer(layer, memory, peer, bytes)
                                      : TDM_ERR_UNSUPPORTED;
}

static tdm_status refuse_stream(const tdm_layer *backend)
{
    return tdm_fail(TDM_ERR_UNSUPPORTED, "the back end %s has no stream", backend->vtable->name);
}

tdm_status tdm_layer_get_stream(tdm_layer *layer, void **stream)
{
    while (!layer->vtable->get_stream && layer->next)
        layer = layer->next;
    return layer->vtable->get_stream ? layer->vtable->get_stream(layer, stream)
                                     : refuse_stream(layer);
}

tdm_status tdm_layer_set_stream(tdm_layer *layer, void *stream)
{
    while (!layer->vtable->set_stream && layer->next)
        layer = layer->next;
    return layer->vtable->set_stream ? layer->vtable->set_stream(layer, stream)
                                     : refuse_stream(layer);
}

tdm_status tdm_layer_declines(tdm_layer *layer, const tdm_call *call, bool *declined)
{
    while (!layer->vtable->declines && layer->next)
        layer = layer->next;
    *declined = !lists_slot(layer->vtable, call->primitive);
    return layer->vtable->declines ? layer->vtable->declines(layer, call, declined) : TDM_OK;
}

double tdm_layer_term_error(tdm_layer *layer, const tdm_call *call)
{
    while (!layer->vtable->term_error && layer->next)
        layer = layer->next;
    return layer->vtable->term_error ? layer->vtable->term_error(layer, call) : 0;
}

void tdm_layer_describe(tdm_layer *layer, FILE *file)
{
    if (layer->vtable->describe)
        layer->vtable->describe(layer, file);
}

/* ---- Marks ---- */

/* NULL if they are the host's. */
static tdm_layer *keeper_of_marks(tdm_layer *layer)
{
    while (layer && !layer->vtable->set_mark)
        layer = layer->next;
    return layer;
}

tdm_status tdm_layer_set_mark(tdm_layer *layer, void **mark)
{
    tdm_layer *keeper = keeper_of_marks(layer);
    if (keeper)
        return keeper->vtable->set_mark(keeper, mark);
    if (!*mark && !(*mark = malloc(sizeof(struct timespec))))
        return tdm_fail(TDM_ERR_MEMORY, "out of host memory");
    clock_gettime(CLOCK_MONOTONIC, *mark);
    return TDM_OK;
}

tdm_status tdm_layer_time_marks(tdm_layer *layer, void *earlier, void *later, bool waits,
                                double *seconds)
{
    tdm_layer *keeper = keeper_of_marks(layer);
    if (keeper)
        return keeper->vtable->time_marks(keeper, earlier, later, waits, seconds);

    const struct timespec *from = earlier, *to = later;
    *seconds = (double)(to->tv_sec - from->tv_sec) + (double)(to->tv_nsec - from->tv_nsec) / 1e9;
    return TDM_OK;
}

void tdm_layer_release_mark(tdm_layer *layer, void *mark)
{
    tdm_layer *keeper = keeper_of_marks(layer);
    if (keeper)
        keeper->vtable->release_mark(keeper, mark);
    else
        free(mark);
}
