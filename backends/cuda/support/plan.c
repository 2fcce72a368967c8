/* Ordering a call's axes, and spreading its elements over threads. */
#include "backends/cuda/support/plan.h"

#include "backends/cuda/kernels/kernels.h"

#include <stdlib.h>

/* Packs in a line of cache. Long lines are aligned to that, and not just to a pack. */
static const int cache_line_packs = 8;
static const int long_line_packs = 128;

/* Up to this many threads, a GPU is not full, and more threads beat more packs for each. */
static const int few_threads = 65536;

/* From this many, the last blocks to end leave it idle for little of the time. */
static const int many_threads = 200000;

/* A shorter axis would leave most of a tile empty. */
static const int least_tiled_length = 16;

/* What a thread should have to do before its team, or the number of blocks, grows. */
static const int least_turns_in_team = 4;
static const int most_turns_in_team = 16;
static const int turns_in_block = 2;

/* Longer lines would leave much of a stage empty, and have enough work to go without one. */
static const int least_staged_lines = 8;

/* The last block's threads each merge at most this many others' results, one after another. */
static const int most_splits_per_thread = 16;

/* Granlund and Montgomery, "Division by invariant integers using multiplication" (1994). */
divisor make_divisor(int64_t value)
{
    __extension__ typedef unsigned __int128 wide;
    uint64_t by = (uint64_t)larger(value, 1);
    int shift = bit_width(value - 1);
    wide excess = ((wide)1 << shift) - by;
    return (divisor){value, (uint64_t)((excess << 64) / by) + 1, shift};
}

launch_grid linear_grid(int64_t count)
{
    return (launch_grid){{divide_up(count, BLOCK_THREADS), 1}, {BLOCK_THREADS, 1}};
}

/* ---- Axes ---- */

/* An axis that broadcasts is the slowest. */
static uint64_t spacing(int64_t stride)
{
    return stride == 0 ? UINT64_MAX : (uint64_t)llabs(stride);
}

/* Of equals, the last. */
static int fastest_of(const tdm_operand *operand, axis_set axes)
{
    int fastest = __builtin_ctz(axes);
    for (int axis = fastest + 1; axis < operand->rank; axis++)
        if (axes >> axis & 1 &&
            spacing(operand->strides[axis]) <= spacing(operand->strides[fastest]))
            fastest = axis;
    return fastest;
}

int fastest_axis(const tdm_operand *operand)
{
    int axis = fastest_of(operand, first_axes(operand->rank));
    return operand->strides[axis] == 0 ? -1 : axis;
}

void plan_begin(launch_plan *plan, const tdm_operand *operands, int count, int lead)
{
    plan->operands = operands;
    plan->view_count = count;
    plan->partial_bytes = 0;
    plan->lead = lead;
    plan->arguments.shape = (geometry){0};
    for (int k = 0; k < count; k++)
        plan->arguments.views[k] = (view){.data = operands[k].data};
}

static bool continues_last_axis(const launch_plan *plan, int axis)
{
    int last = plan->arguments.shape.rank - 1;
    if (last < plan->arguments.shape.packed_rank)
        return false;
    for (int k = 0; k < plan->view_count; k++)
        if (plan->operands[k].strides[axis] !=
            plan->arguments.views[k].strides[last] * plan->lengths[last])
            return false;
    return true;
}

void plan_add_axes(launch_plan *plan, const int64_t *domain, axis_set axes)
{
    geometry *shape = &plan->arguments.shape;
    while (axes) {
        int axis = fastest_of(&plan->operands[plan->lead], axes);
        axes &= ~(1U << axis);
        if (domain[axis] == 1)
            continue;
        if (continues_last_axis(plan, axis)) {
            plan->lengths[shape->rank - 1] *= domain[axis];
            continue;
        }
        for (int k = 0; k < plan->view_count; k++)
            plan->arguments.views[k].strides[shape->rank] = plan->operands[k].strides[axis];
        plan->lengths[shape->rank++] = domain[axis];
    }
}

void plan_end_axes(launch_plan *plan)
{
    geometry *shape = &plan->arguments.shape;
    if (shape->rank == shape->packed_rank)
        plan->lengths[shape->rank++] = 1;
    if (shape->packed_rank == 0) {
        shape->packed_rank = shape->rank;
        return;
    }
    shape->positions = 1;
    for (int axis = shape->packed_rank; axis < shape->rank; axis++) {
        shape->extents[axis] = make_divisor(plan->lengths[axis]);
        shape->positions *= plan->lengths[axis];
    }
}

void plan_axes(launch_plan *plan, const int64_t *domain, axis_set packed, axis_set others)
{
    plan_add_axes(plan, domain, packed);
    plan_end_axes(plan);
    if (others) {
        plan_add_axes(plan, domain, others);
        plan_end_axes(plan);
    }
}

/* ---- Packs and slots ---- */

int64_t plan_align(launch_plan *plan, int width, int alignment)
{
    geometry *shape = &plan->arguments.shape;
    const tdm_operand *lead = &plan->operands[plan->lead];
    const int64_t *strides = plan->arguments.views[plan->lead].strides;
    shape->whole_starts = larger(plan->lengths[0] - width + 1, 0);
    if (strides[0] != 1 || plan->lengths[0] == 0)
        return divide_up(plan->lengths[0], width);

    shape->alignment_mask = alignment - 1;
    shape->phase = (uint32_t)((uintptr_t)lead->data / tdm_dtype_size(lead->type) % alignment);

    /* Lines start at multiples of `step` from the phase. */
    int64_t steps = alignment;
    for (int axis = 1; axis < shape->rank; axis++) {
        shape->phase_strides[axis] = (uint32_t)strides[axis];
        steps |= strides[axis];
    }
    int64_t step = steps & -steps;
    int64_t earliest = alignment - step + shape->phase % step;
    if (earliest == 0)
        shape->alignment_mask = 0;
    return divide_up(plan->lengths[0] + earliest, width);
}

void plan_cut(launch_plan *plan, int64_t slots_in_line)
{
    geometry *shape = &plan->arguments.shape;
    shape->lengths[0] = plan->lengths[0];
    shape->extents[0] = make_divisor(slots_in_line);
    shape->slots = slots_in_line;
    for (int axis = 1; axis < shape->packed_rank; axis++) {
        shape->extents[axis] = make_divisor(plan->lengths[axis]);
        shape->slots *= plan->lengths[axis];
    }
}

void plan_slots(launch_plan *plan, int width, int unroll)
{
    int granule = plan->lengths[0] / width >= long_line_packs ? cache_line_packs : 1;
    int64_t packs = plan_align(plan, width, granule * width);
    plan_cut(plan, divide_up(packs, (int64_t)granule * unroll) * granule);
}

void plan_packs(launch_plan *plan, int width, int unroll)
{
    int64_t count = 1;
    for (int axis = 0; axis < plan->arguments.shape.packed_rank; axis++)
        count *= plan->lengths[axis];
    plan_slots(plan, width, count / width <= few_threads ? 1 : unroll);
    plan->grid = linear_grid(plan->arguments.shape.slots);
}

/* ---- Tiles ---- */

static bool prefers_axis(const view *input, int axis)
{
    return llabs(input->strides[0]) > 1 &&
           spacing(input->strides[axis]) < spacing(input->strides[0]);
}

static void swap(int64_t *a, int64_t *b)
{
    int64_t held = *a;
    *a = *b;
    *b = held;
}

view_set plan_find_transposed(launch_plan *plan, int first_input)
{
    view *views = plan->arguments.views;
    int best = 0;
    uint64_t closest = UINT64_MAX;
    for (int axis = 1; axis < plan->arguments.shape.rank; axis++) {
        if (smaller(plan->lengths[0], plan->lengths[axis]) < least_tiled_length)
            continue;
        for (int k = first_input; k < plan->view_count; k++) {
            if (prefers_axis(&views[k], axis) && spacing(views[k].strides[axis]) < closest) {
                closest = spacing(views[k].strides[axis]);
                best = axis;
            }
        }
    }
    if (best == 0)
        return 0;

    view_set transposed = 0;
    swap(&plan->lengths[1], &plan->lengths[best]);
    for (int k = 0; k < plan->view_count; k++) {
        swap(&views[k].strides[1], &views[k].strides[best]);
        if (k >= first_input && prefers_axis(&views[k], 1))
            transposed |= 1U << k;
    }
    return transposed;
}

void plan_tiles(launch_plan *plan, int side)
{
    int64_t across = plan_align(plan, side, TILE_MARGIN);
    plan->arguments.shape.lengths[1] = plan->lengths[1];
    plan->lengths[1] = divide_up(plan->lengths[1], side);
    plan_cut(plan, across);
    plan->grid = (launch_grid){{plan->arguments.shape.slots, 1}, {BLOCK_THREADS, 1}};
}

/* ---- Reductions ---- */

bool plan_reduction_axes(launch_plan *plan, const int64_t *domain, int rank, int reduced_rank)
{
    axis_set kept = first_axes(rank - reduced_rank);
    axis_set reduced = first_axes(rank) & ~kept;
    int fastest = fastest_axis(&plan->operands[plan->lead]);
    bool by_columns = fastest >= 0 && fastest < rank - reduced_rank;
    plan_axes(plan, domain, by_columns ? kept : reduced, by_columns ? reduced : kept);
    return by_columns;
}

/* A team is a warp where it can be, since that merges without a barrier. It grows for long lines,
 * and sooner where lines are few. */
static int row_team(int64_t slots, int64_t rows)
{
    int64_t widest = smaller(power_of_two_above(slots), BLOCK_THREADS);
    if (rows * widest <= few_threads)
        return (int)widest;
    int64_t turns =
        larger(least_turns_in_team, smaller(slots * rows / many_threads, most_turns_in_team));
    int64_t team = power_of_two_above(slots / turns);
    return (int)smaller(widest, larger(WARP_THREADS, team));
}

/* A block reads a warp's width of each row, or a line of cache if that leaves too few blocks. */
static int column_team(int64_t slots, int64_t turns)
{
    int64_t lanes = slots >= (int64_t)WARP_THREADS * WARP_THREADS ? WARP_THREADS : cache_line_packs;
    lanes = smaller(lanes, power_of_two_above(slots));
    return (int)smaller(BLOCK_THREADS / lanes, power_of_two_above(turns));
}

static bool lines_lie_end_to_end(const launch_plan *plan, view_set terms)
{
    const geometry *shape = &plan->arguments.shape;
    for (int k = 0; k < plan->view_count; k++) {
        const int64_t *strides = plan->arguments.views[k].strides;
        if (terms >> k & 1 && strides[1] != strides[0] * plan->lengths[0])
            return false;
    }
    return shape->rank == 2 && shape->packed_rank == 1 && plan->lengths[0] > 0;
}

bool plan_stage(launch_plan *plan, const reduction_kernel *kernel)
{
    geometry *shape = &plan->arguments.shape;
    int64_t capacity = STAGE_BYTES / (int64_t)tdm_dtype_size(kernel->term_type);
    if (plan->lengths[0] * least_staged_lines > capacity ||
        !lines_lie_end_to_end(plan, kernel->terms))
        return false;

    plan_align(plan, kernel->width, kernel->width);
    shape->lengths[0] = plan->lengths[0];

    /* Lines that could be read from the stage in whole packs must start at one there. */
    int64_t cell = PACK_BYTES / (int64_t)tdm_dtype_size(kernel->term_type);
    if (plan->lengths[0] % cell == 0 && shape->phase % cell != 0)
        shape->alignment_mask = 0;
    shape->staged_lines = (int32_t)((capacity - shape->alignment_mask) / plan->lengths[0]);
    int64_t teams = smaller(power_of_two_above(shape->staged_lines), BLOCK_THREADS);
    plan->grid = (launch_grid){{divide_up(shape->positions, shape->staged_lines), 1},
                               {(int)(BLOCK_THREADS / teams), (int)teams}};
    return true;
}

void plan_reduction(launch_plan *plan, const reduction_kernel *kernel, int processors)
{
    const geometry *shape = &plan->arguments.shape;
    bool by_columns = kernel->by_columns;
    if (!by_columns && plan_stage(plan, kernel))
        return;

    plan_slots(plan, kernel->width, by_columns ? 1 : kernel->unroll);
    int64_t teams = by_columns ? shape->slots : shape->positions;
    int64_t turns = by_columns ? divide_up(shape->positions, kernel->unroll) : shape->slots;
    int team = by_columns ? column_team(teams, turns) : row_team(turns, teams);
    int teams_in_block = BLOCK_THREADS / team;

    int64_t blocks = divide_up(teams, teams_in_block);
    int64_t splits = smaller((int64_t)processors * REDUCTION_BLOCKS, MAX_TICKETS) / blocks;
    splits = smaller(splits, turns / team / turns_in_block);
    splits = larger(1, smaller(splits, (int64_t)team * most_splits_per_thread));

    plan->grid = (launch_grid){{blocks, splits}, {team, team}};
    plan->grid.threads[by_columns ? 0 : 1] = teams_in_block;
    if (splits > 1)
        plan->partial_bytes =
            blocks * splits * teams_in_block * (by_columns ? kernel->width : 1) * MAX_PARTIAL_BYTES;
}

bool plan_plain_reduction(launch_plan *plan, int processors)
{
    const tdm_operand *in = &plan->operands[plan->lead];
    reduction_kernel kernel = {plan_reduction_axes(plan, in->shape, in->rank, 1),
                               pack_width(in->type), REDUCTION_UNROLL, 1U << plan->lead, in->type};
    plan_reduction(plan, &kernel, processors);
    return kernel.by_columns;
}
