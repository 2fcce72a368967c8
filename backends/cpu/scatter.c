/* TDM_SCATTER and TDM_SCATTER_ADD: the choice of a method. */
#include "backends/cpu/scatter.h"

/* Slices at least this wide are worth a sort, after which they are added as vectors. */
enum { WIDE_SLICE = 16 };

static bool has_wide_slices(const scatter *problem)
{
    const tdm_operand *in = problem->in;
    int fastest = cpu_fastest_axis(in, 0, in->rank, CPU_NO_AXIS);
    return fastest != 0 && problem->indices->strides[fastest] == 0 &&
           in->shape[fastest] >= WIDE_SLICE;
}

static tdm_status run_scatter(tdm_layer *self, const tdm_call *call, bool assigns)
{
    scatter problem = {
        .self = self,
        .kernels = cpu_kernels_for(self, call->operands[0].type),
        .out = &call->operands[0],
        .in = &call->operands[1],
        .indices = &call->operands[2],
        .alpha = call->attributes[0],
        .assigns = assigns,
    };
    tdm_status status = TDM_OK;
    if (call->distinct)
        scatter_directly(&problem);
    else if (assigns || has_wide_slices(&problem) || !scatter_suits_tallies(&problem))
        status = scatter_by_sorting(&problem);
    else
        status = scatter_by_tallies(&problem);
    cpu_raise_fault(self, call, TDM_FAULT_INDEX, problem.out->shape[0]);
    return status;
}

tdm_status cpu_scatter(tdm_layer *self, const tdm_call *call)
{
    return run_scatter(self, call, true);
}

tdm_status cpu_scatter_add(tdm_layer *self, const tdm_call *call)
{
    return run_scatter(self, call, false);
}
