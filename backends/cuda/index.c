/* Gather and scatter-add. */
#include "backends/cuda/device.h"

enum { OUT, IN, INDICES, OPERAND_COUNT };

/* Copies the call's operands, but leaves it to the kernel to move along axis 0 of one. */
static indexing take_indexed_axis(cuda_device *device, const tdm_call *call, int indexed,
                                  tdm_operand operands[OPERAND_COUNT])
{
    for (int k = 0; k < OPERAND_COUNT; k++)
        operands[k] = call->operands[k];
    operands[indexed].strides[0] = 0;

    const tdm_operand *data = &call->operands[indexed];
    return (indexing){cuda_check_indices(device, call, &operands[INDICES], data->shape[0]),
                      data->strides[0]};
}

tdm_status cuda_gather(cuda_device *device, const tdm_call *call)
{
    tdm_operand operands[OPERAND_COUNT];
    indexing by = take_indexed_axis(device, call, IN, operands);
    const tdm_operand *out = &operands[OUT];

    launch_plan plan;
    plan_begin(&plan, operands, OPERAND_COUNT, OUT);
    plan_axes(&plan, out->shape, first_axes(out->rank), 0);
    plan_packs(&plan, pack_width(out->type), GATHER_UNROLL);
    return cuda_launch(device, cuda_gather_kernel(tdm_dtype_size(out->type)), &plan, &by);
}

/* The axes on which the indices are constant make up a slice. Of the others, axis 0 goes first, so
 * that the entries which could share a target are neighbours. */
static void plan_slices(launch_plan *plan, const tdm_operand operands[OPERAND_COUNT])
{
    const tdm_operand *in = &operands[IN];
    axis_set constant = 0;
    for (int axis = 1; axis < in->rank; axis++)
        if (operands[INDICES].strides[axis] == 0)
            constant |= 1U << axis;

    plan_begin(plan, operands, OPERAND_COUNT, OUT);
    plan_axes(plan, in->shape, constant, 0);
    plan_add_axes(plan, in->shape, 1);
    plan_add_axes(plan, in->shape, first_axes(in->rank) & ~constant & ~1U);
    plan_end_axes(plan);
    plan_packs(plan, pack_width(in->type), 1);
}

static tdm_status sort_entries(cuda_device *device, launch_plan *plan, scattering *job)
{
    int64_t count = plan->arguments.shape.positions;
    void *entries = NULL;
    tdm_status status = tdm_scratch(device->layer, count * sizeof(sort_entry), &entries);
    if (status != TDM_OK)
        return status;

    job->entries = entries;
    plan->grid = linear_grid(count);
    status = cuda_launch(device, cuda_scatter_keys_kernel(), plan, job);
    return status == TDM_OK ? cuda_sort(device, &job->entries, count, job->index_bits) : status;
}

static tdm_status sum_runs(cuda_device *device, launch_plan *plan, scattering *job)
{
    const geometry *shape = &plan->arguments.shape;
    const void *kernel = cuda_scatter_runs_kernel(plan->operands[IN].type);

    /* A level that would have just a few runs in a line saves less than its launch costs. */
    tdm_status status = TDM_OK;
    while (status == TDM_OK && job->line_length.value >> (job->level + 1) * RUN_BITS >= 4) {
        job->level++;
        int64_t packs = (shape->positions >> job->level * RUN_BITS) * shape->slots;
        plan->grid = linear_grid(packs);
        status = tdm_scratch(device->layer, packs * PACK_BYTES, &job->runs[job->level]);
        if (status == TDM_OK)
            status = cuda_launch(device, kernel, plan, job);
    }
    return status;
}

tdm_status cuda_scatter_add(cuda_device *device, const tdm_call *call)
{
    tdm_operand operands[OPERAND_COUNT];
    const tdm_operand *in = &operands[IN];
    scattering job = {.target = take_indexed_axis(device, call, OUT, operands),
                      .alpha = call->attributes[0]};
    job.line_length = make_divisor(in->shape[0]);
    job.index_bits = bit_width(job.target.indices.extent);

    launch_plan plan;
    plan_slices(&plan, operands);
    const geometry *shape = &plan.arguments.shape;
    job.entries_are_fast = fastest_axis(in) == 0;
    job.fast_extent = make_divisor(job.entries_are_fast ? shape->positions : shape->slots);

    tdm_status status = sort_entries(device, &plan, &job);
    if (status == TDM_OK)
        status = sum_runs(device, &plan, &job);
    if (status != TDM_OK)
        return status;
    plan.grid = linear_grid(shape->positions * shape->slots);
    return cuda_launch(device, cuda_scatter_add_kernel(in->type), &plan, &job);
}
