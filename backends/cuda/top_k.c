/* TDM_TOP_K, in warps for a small k and else by sorting. */
#include "backends/cuda/cuda.h"

/* Few lines are cut into segments, no shorter than this, until there are this many warps. */
static const int least_segment = 2048;
static const int warps_per_processor = 32;

/* A sort takes this many values at a time, or k if that is more, to bound its memory. */
static const int sorted_at_once = 1 << 21;

/* The best of each segment make a shorter line, and so on until one segment is left. */
static tdm_status rank_in_warps(cuda_device *device, tdm_dtype type, ranking job)
{
    int64_t *out = job.best_positions;
    int64_t wanted = (int64_t)device->processors * warps_per_processor / job.lines;
    job.segments = larger(1, smaller(wanted, job.length / least_segment));
    job.segment_length = divide_up(job.length, job.segments);
    int64_t warps = job.lines * job.segments;

    tdm_status status = TDM_OK;
    if (job.segments > 1) {
        void *positions = NULL;
        status = tdm_scratch(device->layer, warps * job.k * sizeof(int64_t), &positions);
        if (status == TDM_OK)
            status =
                tdm_scratch(device->layer, warps * job.k * tdm_dtype_size(type), &job.best_values);
        job.best_positions = positions;
    }
    if (status == TDM_OK)
        status = cuda_launch_grid(device, cuda_top_segments_kernel(type),
                                  linear_grid(warps * WARP_THREADS), &job, NULL);
    if (status != TDM_OK || job.segments == 1)
        return status;

    int64_t length = job.segments * job.k;
    return rank_in_warps(device, type,
                         (ranking){job.best_values, job.best_positions, job.lines, length, length,
                                   job.k, .best_positions = out});
}

/* Ranks several whole lines, or one long line a piece at a time, where the best so far stay in
 * front of the next piece. The sorts are stable, so equals keep their order. */
static tdm_status rank_batch(cuda_device *device, tdm_dtype type, ranking job, sort_room *room,
                             int64_t piece)
{
    tdm_status status = TDM_OK;
    int64_t total = job.lines * job.length;
    for (job.first = 0; job.first < total && status == TDM_OK; job.first += piece) {
        int64_t kept = job.first > 0 ? job.k : 0;
        job.entries = room->entries + kept;
        job.count = smaller(piece, total - job.first);
        status = cuda_launch_grid(device, cuda_key_values_kernel(type), linear_grid(job.count),
                                  &job, NULL);
        if (status == TDM_OK)
            status =
                cuda_sort_entries(device, room, kept + job.count, 8 * (int)tdm_dtype_size(type));
    }

    job.entries = room->entries;
    if (status == TDM_OK && job.lines > 1)
        status = cuda_launch_grid(device, cuda_key_lines_kernel(), linear_grid(total), &job, NULL);
    if (status == TDM_OK)
        status = cuda_sort_entries(device, room, total, bit_width(job.lines - 1));

    job.entries = room->entries;
    if (status == TDM_OK)
        status = cuda_launch_grid(device, cuda_take_best_kernel(), linear_grid(job.lines * job.k),
                                  &job, NULL);
    return status;
}

static tdm_status rank_by_sorting(cuda_device *device, tdm_dtype type, const ranking *all)
{
    int64_t piece = smaller(larger(sorted_at_once, all->k), all->lines * all->length);
    int64_t lines_at_once = larger(1, piece / all->length);
    sort_room room;
    tdm_status status =
        cuda_prepare_sort(device, &room, piece + (piece < all->length ? all->k : 0));

    for (int64_t line = 0; line < all->lines && status == TDM_OK; line += lines_at_once) {
        ranking job = *all;
        job.values = (const char *)all->values + line * all->pitch * (int64_t)tdm_dtype_size(type);
        job.best_positions += line * all->k;
        job.lines = smaller(lines_at_once, all->lines - line);
        status = rank_batch(device, type, job, &room, piece);
    }
    return status;
}

tdm_status cuda_top_k(cuda_device *device, const tdm_call *call)
{
    const tdm_operand *out = &call->operands[0];
    const tdm_operand *in = &call->operands[1];
    ranking job = {in->data,
                   NULL,
                   in->shape[0],
                   in->shape[1],
                   in->strides[0],
                   out->shape[1],
                   .best_positions = out->data};
    return job.k <= WARP_THREADS ? rank_in_warps(device, in->type, job)
                                 : rank_by_sorting(device, in->type, &job);
}
