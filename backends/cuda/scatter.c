/* TDM_SCATTER and TDM_SCATTER_ADD. Indices that may repeat are sorted first. */
#include "backends/cuda/index.h"

/* The axes on which the indices are constant make up a slice. Of the others, axis 0 goes first, so
 * that the entries which could share a target are neighbours. Returns the packs in a slot. */
static int plan_slices(launch_plan *plan, const tdm_operand operands[OPERAND_COUNT], bool adds)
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

    /* With less for each thread, blocks of wide slices end faster than the GPU can start them. */
    int width = pack_width(in->type);
    bool is_wide = plan->lengths[0] >= (int64_t)width * WARP_THREADS && fastest_axis(in) != 0;
    int packs = adds && is_wide ? 2 : 1;
    plan_slots(plan, width, packs);
    return packs;
}

static tdm_status sort_entries(cuda_device *device, launch_plan *plan, scattering *job)
{
    int64_t count = plan->arguments.shape.positions;
    sort_room room;
    tdm_status status = cuda_prepare_sort(device, &room, count);
    if (status != TDM_OK)
        return status;

    job->entries = room.entries;
    plan->grid = linear_grid(count);
    status = cuda_launch(device, cuda_scatter_keys_kernel(), plan, job);
    if (status == TDM_OK)
        status = cuda_sort_entries(device, &room, count, job->index_bits);
    job->entries = room.entries;
    return status;
}

static tdm_status sum_runs(cuda_device *device, launch_plan *plan, scattering *job, int packs)
{
    const geometry *shape = &plan->arguments.shape;
    const void *kernel = cuda_scatter_runs_kernel(plan->operands[IN].type, packs);

    /* A level that would have just a few runs in a line saves less than its launch costs. */
    tdm_status status = TDM_OK;
    while (status == TDM_OK && job->line_length.value >> (job->level + 1) * RUN_BITS >= 4) {
        job->level++;
        int64_t slots = (shape->positions >> job->level * RUN_BITS) * shape->slots;
        plan->grid = linear_grid(slots);
        status = tdm_scratch(device->layer, slots * packs * PACK_BYTES, &job->runs[job->level]);
        if (status == TDM_OK)
            status = cuda_launch(device, kernel, plan, job);
    }
    return status;
}

static tdm_status place(cuda_device *device, const tdm_call *call, const void *kernel)
{
    tdm_operand operands[OPERAND_COUNT];
    const tdm_operand *in = &operands[IN];
    scattering job = {.target = take_indexed_axis(device, call, OUT, operands),
                      .alpha = call->attributes[0]};

    launch_plan plan;
    plan_begin(&plan, operands, OPERAND_COUNT, IN);
    plan_axes(&plan, in->shape, first_axes(in->rank), 0);
    plan_packs(&plan, pack_width(in->type), 1);
    return cuda_launch(device, kernel, &plan, &job);
}

static tdm_status scatter(cuda_device *device, const tdm_call *call, bool adds)
{
    tdm_operand operands[OPERAND_COUNT];
    const tdm_operand *in = &operands[IN];
    scattering job = {.target = take_indexed_axis(device, call, OUT, operands),
                      .alpha = call->attributes[0]};
    job.line_length = make_divisor(in->shape[0]);
    job.index_bits = bit_width(job.target.indices.extent);

    launch_plan plan;
    int packs = plan_slices(&plan, operands, adds);
    const geometry *shape = &plan.arguments.shape;
    job.entries_are_fast = fastest_axis(in) == 0;
    job.fast_extent = make_divisor(job.entries_are_fast ? shape->positions : shape->slots);

    tdm_status status = sort_entries(device, &plan, &job);
    if (status == TDM_OK && adds)
        status = sum_runs(device, &plan, &job, packs);
    if (status != TDM_OK)
        return status;

    /* A block holds its place until its most repeated index is done, so blocks are small. */
    const int threads = 2 * WARP_THREADS;
    plan.grid = (launch_grid){
        {divide_up(divide_up(shape->positions, packs) * shape->slots, threads), 1}, {threads, 1}};
    return cuda_launch(device,
                       adds ? cuda_scatter_add_kernel(in->type, packs)
                            : cuda_scatter_kernel(tdm_dtype_size(in->type)),
                       &plan, &job);
}

tdm_status cuda_scatter(cuda_device *device, const tdm_call *call)
{
    size_t size = tdm_dtype_size(call->operands->type);
    return call->distinct ? place(device, call, cuda_place_kernel(size))
                          : scatter(device, call, false);
}

tdm_status cuda_scatter_add(cuda_device *device, const tdm_call *call)
{
    return call->distinct ? place(device, call, cuda_place_add_kernel(call->operands->type))
                          : scatter(device, call, true);
}
