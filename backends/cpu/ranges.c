/* TDM_IOTA and TDM_SUM_RANGES. */
#include "backends/cpu/support/reduce.h"

enum { TILE_BYTES = 4 << 10 };

/* ---- Counting ---- */

/* NOLINTBEGIN(bugprone-branch-clone): it does not look inside an OpenMP loop. */
static void count_up(const void *context, cpu_part part)
{
    const tdm_operand *out = context;
    if (out->type == TDM_I32) {
#pragma omp simd
        for (int64_t i = part.first; i < part.end; i++)
            ((int32_t *)out->data)[i] = (int32_t)i;
    } else {
#pragma omp simd
        for (int64_t i = part.first; i < part.end; i++)
            ((int64_t *)out->data)[i] = i;
    }
}
/* NOLINTEND(bugprone-branch-clone) */

tdm_status cpu_iota(tdm_layer *self, const tdm_call *call)
{
    int64_t count = call->operands[0].shape[0];
    cpu_run_parts(self, cpu_count_parts(self, count, (double)count), count, count_up,
                  call->operands);
    return TDM_OK;
}

/* ---- Sums. A range that lies along memory is folded, and any other is added as slices. ---- */

typedef struct ranges_job {
    const tdm_layer *self;
    const cpu_kernels *kernels;
    const tdm_operand *out, *in, *starts, *stops;
    cpu_tiling tiles; /* of a slice */
    int64_t tile_bytes;
    cpu_rooms rooms; /* for each part: a buffer, then a cascade's levels */
} ranges_job;

typedef struct range {
    int64_t start, length;
} range;

static range range_at(const ranges_job *job, int64_t i)
{
    int64_t start = ((const int64_t *)job->starts->data)[i * job->starts->strides[0]];
    int64_t stop = ((const int64_t *)job->stops->data)[i * job->stops->strides[0]];
    if (start >= stop)
        return (range){0, 0};
    if (start >= 0 && stop <= job->in->shape[0])
        return (range){start, stop - start};
    cpu_note_bad_index(job->self, start < 0 ? start : stop - 1);
    return (range){0, 0};
}

static const void *add_slices(const ranges_job *job, cpu_tile tile, range terms, char *room)
{
    cpu_cascade cascade;
    cpu_cascade_start(&cascade, job->kernels, TDM_OP_ADD, room + job->tile_bytes, cpu_area(&tile));
    for (tile.start[0] = terms.start; tile.start[0] < terms.start + terms.length; tile.start[0]++) {
        const void *slice = cpu_view(job->kernels, room, cpu_locate(job->in, &tile), &tile);
        cpu_cascade_add(&cascade, cpu_array(slice), cpu_area(&tile), NULL);
    }
    return cpu_cascade_total(&cascade);
}

/* The items are all ranges for the first tile, then all for the second, and so on. */
static void sum_items(const void *context, cpu_part part)
{
    const ranges_job *job = context;
    int64_t count = job->out->shape[0];
    char *room = cpu_room(job->rooms, part.index);
    cpu_tile tile = cpu_tile_at(&job->tiles, part.first / count);

    for (int64_t item = part.first, i = part.first % count; item < part.end; item++, i++) {
        if (i == count) {
            i = 0;
            cpu_advance(&job->tiles, &tile);
        }
        range terms = range_at(job, i);
        if (job->in->strides[0] == 1) {
            tile.start[0] = terms.start;
            const void *first = cpu_locate(job->in, &tile).data;
            tile.start[0] = i;
            job->kernels->fold_rows(TDM_OP_ADD, cpu_locate(job->out, &tile).data, first, 1,
                                    terms.length);
        } else {
            tile.start[0] = i;
            cpu_store((cpu_porter){job->kernels, NULL}, job->out, &tile,
                      cpu_array(add_slices(job, tile, terms, room)), false);
        }
    }
}

tdm_status cpu_sum_ranges(tdm_layer *self, const tdm_call *call)
{
    const tdm_operand *x = call->operands;
    ranges_job job = {self, cpu_kernels_for(self, x->type), x, x + 1, x + 2, .stops = x + 3};
    int col_axis = cpu_fastest_axis(job.in, 1, x->rank, CPU_NO_AXIS);
    int64_t capacity = job.in->strides[0] == 1 ? 1 : TILE_BYTES / job.kernels->size;
    cpu_cover_by_rows(&job.tiles, x->shape, 1, x->rank,
                      cpu_fastest_axis(job.in, 1, x->rank, col_axis), col_axis, capacity);
    job.tile_bytes = capacity * job.kernels->size;

    double slices = (double)x->shape[0];
    for (int64_t i = 0; i < x->shape[0]; i++)
        slices += (double)range_at(&job, i).length;
    int64_t items = job.tiles.count * x->shape[0];
    int parts = cpu_count_parts(self, items, slices * cpu_volume(x->shape, 1, x->rank));

    int64_t bytes = (1 + cpu_cascade_levels(job.in->shape[0])) * job.tile_bytes;
    tdm_status status = cpu_reserve_rooms(self, parts, bytes, &job.rooms);
    if (status == TDM_OK)
        cpu_run_parts(self, parts, items, sum_items, &job);
    cpu_raise_fault(self, call, TDM_FAULT_INDEX, job.in->shape[0]);
    return status;
}
