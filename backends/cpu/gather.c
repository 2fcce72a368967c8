/* TDM_GATHER. */
#include "backends/cpu/tile.h"

#include <string.h>

enum { TILE_BYTES = 64 << 10, COST = 4 };

/* Slices lie anywhere, so the start of each is fetched this many rows before it is copied. */
enum { ROWS_AHEAD = 4, BYTES_AHEAD = 1024 };

typedef struct gather_job {
    const tdm_layer *self;
    const cpu_isa *isa;
    const tdm_operand *out, *indices;
    tdm_operand slice;     /* in[0], repeated along the first axis */
    int64_t extent, pitch; /* of the first axis of `in`; the pitch is in bytes */
    int64_t size;
    bool streams;
    cpu_tiling tiling;
} gather_job;

static const uint64_t zero;

/* The same tile in each operand. */
typedef struct gather_tile {
    cpu_grid out, slice, indices;
    int64_t rows, cols;
} gather_tile;

static int64_t index_at(const gather_job *job, const gather_tile *tile, int64_t row, int64_t col)
{
    int64_t at = row * tile->indices.row_stride + col * tile->indices.col_stride;
    return cpu_read_index(job->self, tile->indices.data, job->indices->type, at, job->extent);
}

static char *row_of(cpu_grid grid, int64_t row, int64_t size)
{
    return (char *)grid.data + row * grid.row_stride * size;
}

static void prefetch_row(const gather_job *job, const gather_tile *tile, int64_t row)
{
    int64_t index = index_at(job, tile, row, 0);
    if (index < 0)
        return;
    const char *source = row_of(tile->slice, row, job->size) + index * job->pitch;
    for (int64_t at = 0; at < least(tile->cols * job->size, BYTES_AHEAD); at += CPU_LINE)
        __builtin_prefetch(source + at);
}

/* Each row has one index, and is contiguous on both sides. */
static void gather_rows(const gather_job *job, const gather_tile *tile)
{
    int64_t bytes = tile->cols * job->size;

    for (int64_t row = 0; row < tile->rows; row++) {
        if (row + ROWS_AHEAD < tile->rows)
            prefetch_row(job, tile, row + ROWS_AHEAD);

        char *target = row_of(tile->out, row, job->size);
        int64_t index = index_at(job, tile, row, 0);
        if (index < 0) {
            memset(target, 0, bytes);
            continue;
        }
        const char *source = row_of(tile->slice, row, job->size) + index * job->pitch;
        if (job->streams)
            job->isa->stream(target, source, bytes);
        else
            memcpy(target, source, bytes);
    }
}

static inline __attribute__((always_inline)) void gather_elements(gather_job job, gather_tile tile,
                                                                  int64_t size)
{
    for (int64_t row = 0; row < tile.rows; row++) {
        char *target = row_of(tile.out, row, size);
        for (int64_t col = 0; col < tile.cols; col++) {
            int64_t index = index_at(&job, &tile, row, col);
            const void *source = &zero;
            if (index >= 0)
                source = row_of(tile.slice, row, size) + col * tile.slice.col_stride * size +
                         index * job.pitch;
            memcpy(target + col * tile.out.col_stride * size, source, size);
        }
    }
}

static void gather_tiles(const void *context, cpu_part part)
{
    const gather_job *job = context;
    cpu_tile at = cpu_tile_at(&job->tiling, part.first);

    for (int64_t i = part.first; i < part.end; i++, cpu_advance(&job->tiling, &at)) {
        gather_tile tile = {cpu_locate(job->out, &at), cpu_locate(&job->slice, &at),
                            cpu_locate(job->indices, &at), at.rows.length, at.cols.length};
        if (tile.indices.col_stride == 0 && tile.out.col_stride == 1 && tile.slice.col_stride == 1)
            gather_rows(job, &tile);
        else if (job->size == 4)
            gather_elements(*job, tile, 4);
        else if (job->size == 8)
            gather_elements(*job, tile, 8);
        else
            gather_elements(*job, tile, job->size);
    }
    if (job->streams)
        job->isa->fence();
}

tdm_status cpu_gather(tdm_layer *self, const tdm_call *call)
{
    const tdm_operand *out = &call->operands[0];
    const tdm_operand *in = &call->operands[1];
    int64_t size = cpu_size_of(out->type);
    int col_axis = cpu_fastest_axis(out, 0, out->rank, CPU_NO_AXIS);
    gather_job job = {
        .self = self,
        .isa = ((const cpu_state *)self->state)->isa,
        .out = out,
        .indices = &call->operands[2],
        .slice = *in,
        .extent = in->shape[0],
        .pitch = in->strides[0] * size,
        .size = size,
        .streams = cpu_should_stream(out) && out->shape[col_axis] * size >= CPU_LEAST_STREAMED_ROW,
    };
    job.slice.strides[0] = 0;
    if (job.extent == 0)
        job.slice = (tdm_operand){.data = (void *)&zero, .type = in->type, .rank = in->rank};

    cpu_cover_by_rows(&job.tiling, out->shape, 0, out->rank,
                      cpu_fastest_axis(out, 0, out->rank, col_axis), col_axis, TILE_BYTES / size);
    double work = COST * cpu_volume(out->shape, 0, out->rank);
    cpu_run_parts(self, cpu_count_parts(self, job.tiling.count, work), job.tiling.count,
                  gather_tiles, &job);
    cpu_raise_fault(self, call, job.extent);
    return TDM_OK;
}
