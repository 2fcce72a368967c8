/* A test-only plug-in, as if built for a later release. Its vtable, its slots and the structs that
 * it hands down are all longer than the library knows. */
#include <stdlib.h>
#include <tandem/backend.h>

enum { UNKNOWN_PRIMITIVE = 200, MARK = 7 };

static tdm_status never(tdm_layer *self, const tdm_call *call)
{
    (void)self, (void)call;
    abort();
}

static tdm_status pass_on(tdm_layer *self, const tdm_call *call)
{
    struct {
        tdm_call known;
        int64_t added;
    } longer = {*call, MARK};
    longer.known.size = sizeof longer;
    return tdm_layer_run(self->next, &longer.known);
}

static tdm_status wait_for_calls(tdm_layer *self, tdm_fault *fault)
{
    if (!fault)
        return tdm_layer_sync(self->next, NULL);

    struct {
        tdm_fault known;
        int64_t added;
    } longer = {{.size = sizeof longer}, MARK};
    tdm_status status = tdm_layer_sync(self->next, &longer.known);
    if (longer.known.size != sizeof longer || longer.added != MARK)
        return tdm_fail(TDM_ERR_BACKEND, "the layer below wrote what it does not know");
    longer.known.size = fault->size;
    *fault = longer.known;
    return status;
}

typedef struct later_vtable {
    tdm_vtable known;
    tdm_slot *added;
} later_vtable;

/* The header has declared that name with today's type. */
const later_vtable later_module __asm__("tdm_module") = {
    .known =
        {
            .size = sizeof(later_vtable),
            .interface_version = TDM_MODULE_INTERFACE,
            .kind = TDM_MODULE_PLUGIN,
            .name = "later",
            .sync = wait_for_calls,
            .slots = (tdm_slot *const[]){[UNKNOWN_PRIMITIVE] = never},
            .slot_count = UNKNOWN_PRIMITIVE + 1,
            .any = pass_on,
        },
    .added = never,
};
