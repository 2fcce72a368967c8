/* Remembering a fault until the next sync. */
#include "backends/common/host.h"
#include "backends/reference/reference.h"

void reference_note_fault(tdm_layer *self, const tdm_call *call, tdm_fault_kind kind, int64_t index,
                          int64_t extent)
{
    reference_state *state = self->state;
    if (!state->fault.function ||
        (state->call_number == call->number && index < state->fault.index))
        *state = (reference_state){{0, call->function, index, extent, kind}, call->number};
}

int64_t reference_checked_index(tdm_layer *self, const tdm_call *call, int64_t index,
                                int64_t extent)
{
    if (index >= -1 && index < extent)
        return index;
    reference_note_fault(self, call, TDM_FAULT_INDEX, index, extent);
    return -1;
}

tdm_status reference_sync(tdm_layer *self, tdm_fault *fault)
{
    move_fault(fault, &((reference_state *)self->state)->fault);
    return TDM_OK;
}
