/* A test-only plug-in that makes the back end seem to lack primitives. */
#include <string.h>
#include <tandem/backend.h>

static tdm_status run(tdm_layer *self, const tdm_call *call)
{
    const char *name = tdm_describe_primitive(call->primitive)->name;
    if (strcmp(name, tdm_option_text(self, "but")) == 0)
        return tdm_layer_run(self->next, call);
    return tdm_fail(TDM_ERR_UNSUPPORTED, "%s is lacking", name);
}

const tdm_vtable tdm_module = {
    .size = sizeof tdm_module,
    .interface_version = TDM_MODULE_INTERFACE,
    .kind = TDM_MODULE_PLUGIN,
    .name = "lacking",
    .options = (const tdm_option[]){{"but", "", "the one primitive that runs"}, {NULL, NULL, NULL}},
    .any = run,
};
