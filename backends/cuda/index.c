/* Gather, the scatters, sums of ranges, and counting. */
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
        status = cuda_sort(device, &room, count, job->index_bits);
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

/* The ranges are on the device, so this guesses that they share the axis out between them. A team
 * pays where their terms are neighbours, or where a thread to each would leave the GPU idle. */
static int range_team(const tdm_operand *out, const tdm_operand *in, int64_t results)
{
    enum { TERMS_PER_THREAD = 4, THREADS_TO_FILL = 1 << 17 };
    int64_t team = power_of_two_above(in->shape[0] / out->shape[0] / TERMS_PER_THREAD);
    if (fastest_axis(in) != 0)
        team = smaller(team, power_of_two_above(THREADS_TO_FILL / results));
    return (int)smaller(team, BLOCK_THREADS);
}

tdm_status cuda_sum_ranges(cuda_device *device, const tdm_call *call)
{
    tdm_operand operands[OPERAND_COUNT + 1];
    indexing by = take_indexed_axis(device, call, IN, operands);
    operands[OPERAND_COUNT] = call->operands[OPERAND_COUNT];
    const tdm_operand *out = &operands[OUT];
    for (int k = INDICES; k <= OPERAND_COUNT; k++)
        for (int axis = 1; axis < out->rank; axis++)
            operands[k].strides[axis] = 0;

    launch_plan plan;
    plan_begin(&plan, operands, OPERAND_COUNT + 1, OUT);
    plan_axes(&plan, out->shape, 0, first_axes(out->rank));
    int64_t results = plan.arguments.shape.positions;
    int team = range_team(out, &call->operands[IN], results);
    int teams = BLOCK_THREADS / team;
    plan.grid = (launch_grid){{divide_up(results, teams), 1}, {team, teams}};
    return cuda_launch(device, cuda_sum_ranges_kernel(out->type), &plan, &by);
}

tdm_status cuda_iota(cuda_device *device, const tdm_call *call)
{
    const tdm_operand *out = &call->operands[0];
    return cuda_launch_grid(device, cuda_iota_kernel(out->type), linear_grid(out->shape[0]),
                            &out->data, &out->shape[0]);
}
