/* A test-only plug-in that rations the back end's memory and primitives. */
#include "tests/faults/ration.h"

#include <string.h>
#include <tandem/backend.h>

static tdm_status open_rationer(tdm_layer *self)
{
    int64_t address = 0;
    tdm_status status = tdm_option_integer(self, "ledger", 1, INT64_MAX, &address);
    memcpy(&self->state, &address, sizeof self->state);
    return status;
}

static ration *ration_of(const tdm_layer *self)
{
    return &((ledger *)self->state)->memory;
}

static tdm_status take(tdm_layer *self, __typeof__(tdm_layer_allocate) *source, size_t bytes,
                       void **memory)
{
    if (refuses(ration_of(self)))
        return tdm_fail(TDM_ERR_MEMORY, "out of rationed memory");
    tdm_status status = source(self->next, bytes, memory);
    ration_of(self)->live += status == TDM_OK;
    return status;
}

static tdm_status allocate(tdm_layer *self, size_t bytes, void **memory)
{
    return take(self, tdm_layer_allocate, bytes, memory);
}

static tdm_status allocate_host(tdm_layer *self, size_t bytes, void **host)
{
    return take(self, tdm_layer_allocate_host, bytes, host);
}

static void release(tdm_layer *self, void *memory)
{
    ration_of(self)->live--;
    tdm_layer_release(self->next, memory);
}

static void release_host(tdm_layer *self, void *host)
{
    ration_of(self)->live--;
    tdm_layer_release_host(self->next, host);
}

static tdm_status note_call(tdm_layer *self, const tdm_call *call)
{
    ledger *l = self->state;
    if (l->lacking >> call->primitive & 1)
        return tdm_fail(TDM_ERR_UNSUPPORTED, "the primitive is rationed");
    l->primitives |= UINT64_C(1) << call->primitive;
    return tdm_layer_run(self->next, call);
}

const tdm_vtable tdm_module = {
    .size = sizeof tdm_module,
    .interface_version = TDM_MODULE_INTERFACE,
    .kind = TDM_MODULE_PLUGIN,
    .name = "rationer",
    .options = (const tdm_option[]){{"ledger", "0", "the address of one"}, {NULL, NULL, NULL}},
    .open = open_rationer,
    .allocate = allocate,
    .release = release,
    .allocate_host = allocate_host,
    .release_host = release_host,
    .any = note_call,
};
