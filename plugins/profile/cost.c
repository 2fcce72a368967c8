#include "plugins/profile/cost.h"

#include <math.h>

#include "backends/common/window.h"
#include "plugins/common/mirror.h"
#include "plugins/common/record.h"

/* An element that a view repeats counts once. */
static double bytes_of(const tdm_operand *x)
{
    mirror m;
    mirror_plan(&m, x);
    return (double)m.bytes;
}

static double count_of(const tdm_operand *x)
{
    return (double)count_elements(x);
}

/* A call that picks from a table, or puts into one, touches no more of it than it moves. */
static double bytes_touched(const tdm_call *call, int operand)
{
    const tdm_operand *x = call->operands;
    bool is_scatter = call->primitive == TDM_SCATTER || call->primitive == TDM_SCATTER_ADD;
    bool is_table = operand == 0 ? is_scatter : operand == 1 && call->primitive == TDM_GATHER;
    if (!is_table)
        return bytes_of(&x[operand]);
    return fmin(bytes_of(&x[operand]),
                count_of(&x[!operand]) * (double)tdm_dtype_size(x[operand].type));
}

static double convolution_flops(convolution_parts x)
{
    return 2 * count_of(x.result) * count_of(x.kernels) / (double)x.kernels->shape[0];
}

static double flops_of(const tdm_call *call)
{
    const tdm_operand *x = call->operands;
    switch (call->primitive) {
    case TDM_GEMM:
    case TDM_LINEAR: return 2 * count_of(&x[0]) * (double)x[1].shape[2];
    case TDM_CHOLESKY: return count_of(&x[0]) * (double)x[0].shape[1] / 3;
    case TDM_SOLVE_TRIANGULAR: return count_of(&x[0]) * (double)x[0].shape[1];
    case TDM_SPARSE_GEMM: return 2 * count_of(&x[3]) * (double)x[0].shape[1];
    case TDM_SAMPLED_GEMM: return 2 * count_of(&x[0]) * (double)x[3].shape[1];
    default: return is_convolution(call) ? convolution_flops(parts_of_convolution(call)) : 0;
    }
}

cost cost_of(const tdm_call *call)
{
    cost c = {.flops = flops_of(call)};
    for (int i = 0; i < call->operand_count; i++) {
        bool is_written = i < call->output_count;
        bool is_replaced = is_written && call->primitive == TDM_SCATTER;
        c.bytes += bytes_touched(call, i) * (is_written + (is_read(call, i) && !is_replaced));
    }
    return c;
}
