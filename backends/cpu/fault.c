/* Remembering a bad index until the next sync. */
#include "backends/cpu/cpu.h"

void cpu_note_bad_index(const tdm_layer *self, int64_t index)
{
    cpu_state *state = self->state;
    int64_t known = atomic_load(&state->least_bad_index);
    while (known == -1 || index < known)
        if (atomic_compare_exchange_weak(&state->least_bad_index, &known, index))
            break;
}

void cpu_raise_fault(tdm_layer *self, const tdm_call *call, int64_t extent)
{
    cpu_state *state = self->state;
    int64_t index = atomic_exchange(&state->least_bad_index, -1);
    if (index != -1 && !state->fault.function)
        state->fault = (tdm_fault){.function = call->function, .index = index, .extent = extent};
}
