/* A plug-in that drops every call, so that the core can be timed alone. */
#include <tandem/backend.h>

static tdm_status discard(tdm_layer *self, const tdm_call *call)
{
    (void)self, (void)call;
    return TDM_OK;
}

const tdm_vtable tdm_module = {
    .size = sizeof(tdm_vtable),
    .interface_version = TDM_MODULE_INTERFACE,
    .kind = TDM_MODULE_PLUGIN,
    .name = "discard",
    .summary = "drops every call",
    .any = discard,
};
