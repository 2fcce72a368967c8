/* What TDM_LINEAR adds to a product. Each thread ends its own blocks, which it has in its cache. */
#include "backends/cpu/gemm.h"

/* Shorter rows are better served by a map, which takes many at once. */
enum { LEAST_ROW = 8 };

bool cpu_declines_linear(const tdm_call *call)
{
    return call->operands[0].shape[2] < LEAST_ROW;
}

void gemm_add_bias(const tdm_layer *self, const gemm_order *order)
{
    if (!order->bias)
        return;
    const cpu_product *p = &order->product;
    const cpu_kernels *kernels = cpu_kernels_for(self, p->type);
    _Alignas(CPU_LINE) char line[CPU_LINE];
    cpu_values zeros = cpu_constant(kernels, line, 0);

    for (int64_t row = 0; row < p->m; row++) {
        void *out = gemm_from(p->out, p->type, row, 0).data;
        cpu_apply(kernels, TDM_OP_ADD, out, cpu_array(out), cpu_array(order->bias), p->n);
        if (order->rectifies)
            cpu_apply(kernels, TDM_OP_MAXIMUM, out, cpu_array(out), zeros, p->n);
    }
}
