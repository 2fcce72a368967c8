/* A plug-in for tests. It compiles the kernel that the cuda back end would for each TDM_MAP call,
 * through the disk cache, and passes the call on. So the generator is tested without a GPU. */
#include <stdlib.h>

#include "backends/cuda/map.h"
#include "backends/cuda/support/compiler.h"

static tdm_status compile_map(tdm_layer *self, const tdm_call *call)
{
    enum { PROCESSORS = 132 };
    launch_plan plan;
    map_variant variant;
    if (call->member_count > 0)
        choose_list_kernel(&variant, call);
    else
        plan_map(&plan, &variant, call, PROCESSORS);

    int64_t architecture = 0;
    char *source = NULL;
    kernel_code code = {0};
    tdm_status status = tdm_option_integer(self, "arch", 0, 9999, &architecture);
    if (status == TDM_OK)
        status = write_map_source(&source, call->program, &variant);
    if (status == TDM_OK)
        status = obtain_kernel(&code, source, (int)architecture);
    free(source);
    free(code.bytes);
    return status == TDM_OK ? tdm_layer_run(self->next, call) : status;
}

static tdm_slot *const slots[] = {[TDM_MAP] = compile_map};

static const tdm_option options[] = {
    {"arch", "90", "the GPU to compile for"},
    {NULL, NULL, NULL},
};

const tdm_vtable tdm_module = {
    .size = sizeof(tdm_vtable),
    .interface_version = TDM_MODULE_INTERFACE,
    .kind = TDM_MODULE_PLUGIN,
    .name = "compile_only",
    .summary = "compiles CUDA kernels, and runs none",
    .options = options,
    .slots = slots,
    .slot_count = sizeof slots / sizeof *slots,
    .map_list = compile_map,
};
