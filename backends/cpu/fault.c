/* Remembering a fault until the next sync. */
#include "backends/common/host.h"
#include "backends/cpu/cpu.h"

void cpu_note_bad_index(const tdm_layer *self, int64_t index)
{
    cpu_state *state = self->state;
    state->has_bad_index = true;
    int64_t known = atomic_load(&state->least_bad_index);
    while (index < known)
        if (atomic_compare_exchange_weak(&state->least_bad_index, &known, index))
            break;
}

void cpu_raise_fault(tdm_layer *self, const tdm_call *call, tdm_fault_kind kind, int64_t extent)
{
    cpu_state *state = self->state;
    if (!state->has_bad_index)
        return;
    state->has_bad_index = false;
    int64_t index = atomic_exchange(&state->least_bad_index, INT64_MAX);
    if (!state->fault.function)
        state->fault = (tdm_fault){0, call->function, index, extent, kind};
}

/* Every call has finished by the time it returns, so there is nothing to wait for. */
tdm_status cpu_sync(tdm_layer *self, tdm_fault *fault)
{
    move_fault(fault, &((cpu_state *)self->state)->fault);
    return TDM_OK;
}
