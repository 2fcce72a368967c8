/* TDM_MAP: its entry, and its elementwise form. */
#include "backends/cpu/map.h"

#include <stdlib.h>

/* A transposing tile is larger than others: each of its rows and columns lies in another page, and
 * must be long enough to pay for reaching it. */
enum { TRANSPOSING_TILE_BYTES = 128 << 10 };

/* Below this many elements, a tile costs more to set up than to compute. */
enum { SMALL_TILE = 32 };

/* Without buffers, a tile need only be short enough to share out evenly. */
enum { IN_PLACE_TILE = 8 << 10 };

typedef struct elementwise_job {
    const map_plan *plan;
    cpu_tiling tiling;
} elementwise_job;

static void run_tiles(const void *context, cpu_part part)
{
    const elementwise_job *job = context;
    map_worker worker;
    map_start_worker(&worker, job->plan, part.index);

    cpu_tile tile = cpu_tile_at(&job->tiling, part.first);
    for (int64_t i = part.first; i < part.end; i++, cpu_advance(&job->tiling, &tile))
        map_finish_tile(&worker, &tile);
    map_end_worker(&worker);
}

/* An axis on which some operand moves through memory faster than on `col_axis`, if there is one. */
static int crossing_axis(const tdm_call *call, int col_axis)
{
    for (int i = 1; i < call->operand_count; i++) {
        const tdm_operand *operand = &call->operands[i];
        if (operand->immediate || llabs(operand->strides[col_axis]) <= 1)
            continue;
        int fastest = cpu_fastest_axis(operand, 0, call->rank, CPU_NO_AXIS);
        if (fastest != col_axis)
            return fastest;
    }
    return CPU_NO_AXIS;
}

static int pick_row_axis(const tdm_call *call, int col_axis)
{
    const int64_t *domain = call->domain;
    int row_axis = cpu_fastest_axis(&call->operands[0], 0, call->rank, col_axis);
    if (row_axis == CPU_NO_AXIS || domain[row_axis] * domain[col_axis] >= SMALL_TILE)
        return row_axis;

    for (int axis = 0; axis < call->rank; axis++)
        if (axis != col_axis && domain[axis] > domain[row_axis])
            row_axis = axis;
    return row_axis;
}

static void choose_tiling(const map_plan *plan, cpu_tiling *tiling)
{
    const tdm_call *call = plan->call;
    if (plan->in_place) {
        cpu_cover_by_rows(tiling, call->domain, 0, call->rank, CPU_NO_AXIS, call->rank - 1,
                          IN_PLACE_TILE);
        return;
    }

    int col_axis = cpu_fastest_axis(&call->operands[0], 0, call->rank, CPU_NO_AXIS);
    int row_axis = crossing_axis(call, col_axis);
    if (row_axis == CPU_NO_AXIS) {
        cpu_cover_by_rows(tiling, call->domain, 0, call->rank, pick_row_axis(call, col_axis),
                          col_axis, map_capacity(plan, MAP_TILE_BYTES));
        return;
    }

    int64_t capacity = map_capacity(plan, TRANSPOSING_TILE_BYTES);
    int64_t side = INT64_C(1) << (__builtin_ctzll(capacity) / 2);
    cpu_side rows = {row_axis, smaller(call->domain[row_axis], side)};
    cpu_side cols = {col_axis, smaller(call->domain[col_axis], capacity / rows.length)};
    rows.length = smaller(call->domain[row_axis], capacity / cols.length);
    cpu_cover(tiling, call->domain, 0, call->rank, rows, cols);
}

static void run_grains(const void *context, cpu_part part)
{
    const map_plan *plan = context;
    map_worker worker;
    map_start_worker(&worker, plan, part.index);
    map_finish_range(&worker, part.first * MAP_GRAIN,
                     smaller(part.end * MAP_GRAIN, plan->call->domain[0]));
    map_end_worker(&worker);
}

static tdm_status map_vectors(tdm_layer *self, map_plan *plan)
{
    int64_t length = plan->call->domain[0], grains = divide_up(length, MAP_GRAIN);
    int parts = cpu_count_parts(self, grains, plan->cost * (double)length);
    int64_t area = plan->in_place ? 0 : smaller(length, map_capacity(plan, MAP_TILE_BYTES));
    tdm_status status = map_prepare(self, plan, parts, area, 0);
    if (status == TDM_OK)
        cpu_run_parts(self, parts, grains, run_grains, plan);
    return status;
}

tdm_status cpu_map(tdm_layer *self, const tdm_call *call)
{
    map_plan plan;
    tdm_status status = map_analyse(self, call, &plan);
    if (status != TDM_OK)
        return status;
    if (call->program->reduction >= 0)
        return map_reduce(self, &plan);
    if (call->rank == 1)
        return map_vectors(self, &plan);

    elementwise_job job;
    job.plan = &plan;
    choose_tiling(&plan, &job.tiling);
    double work = plan.cost * cpu_volume(call->domain, 0, call->rank);
    int parts = cpu_count_parts(self, job.tiling.count, work);

    int64_t area = plan.in_place ? 0 : job.tiling.rows.length * job.tiling.cols.length;
    status = map_prepare(self, &plan, parts, area, 0);
    if (status == TDM_OK)
        cpu_run_parts(self, parts, job.tiling.count, run_tiles, &job);
    return status;
}
