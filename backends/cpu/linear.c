/* TDM_LINEAR: a product whose blocks each get the bias while they are in the cache. */
#include "backends/cpu/gemm.h"

/* Shorter rows are better served by a map, which takes many at once. */
enum { LEAST_ROW = 8 };

tdm_status cpu_declines_linear(tdm_layer *self, const tdm_call *call, bool *declined)
{
    (void)self;
    *declined = call->operands[0].shape[2] < LEAST_ROW;
    return TDM_OK;
}

tdm_status cpu_linear(tdm_layer *self, const tdm_call *call)
{
    gemm_order order = gemm_plain_order(call->operands);
    order.bias = call->operands[3].data;
    order.rectifies = call->attributes[0] == TDM_ACTIVATION_RELU;
    return gemm_run_batch(self, call->operands, &order);
}
