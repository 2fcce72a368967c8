/* TDM_GATHER. */
#include "backends/reference/index.h"

#include <string.h>

static void gather(const indexing *x)
{
    int64_t size = (int64_t)tdm_dtype_size(x->out.type);
    for (int64_t i = 0; i < x->out.length; i++) {
        char *to = (char *)x->out.data + size * offset_in(&x->out, i);
        int64_t index = index_into(x, &x->in, i);
        if (index < 0)
            memset(to, 0, size);
        else
            memcpy(to, (const char *)x->in.data + size * offset_in(&x->in, index), size);
    }
}

tdm_status reference_gather(tdm_layer *self, const tdm_call *call)
{
    const tdm_operand *out = &call->operands[0];

    int64_t position[TDM_MAX_RANK] = {0};
    do {
        indexing x = lines_through(self, call, position);
        gather(&x);
    } while (advance(position, out->shape, 1, out->rank));
    return TDM_OK;
}
