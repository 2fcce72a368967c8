/* TDM_GATHER. */
#include "backends/cpu/support/tile.h"

#include <string.h>

enum { TILE_BYTES = 64 << 10, WIDEST_PICK = 1024, COST = 4 };

/* Slices lie anywhere, so the start of each is fetched this many rows before it is copied. */
enum { ROWS_AHEAD = 4, BYTES_AHEAD = 1024 };

typedef struct gather_job {
    const tdm_layer *self;
    const cpu_isa *isa;
    const tdm_operand *out, *indices;
    tdm_operand slice;     /* in[0], repeated along the first axis */
    int64_t extent, pitch; /* of the first axis of `in`; the pitch is in bytes */
    int64_t size;
    bool by_rows;
    bool streams;
    cpu_tiling tiling;
} gather_job;

static const uint64_t zero;
static const int64_t NO_SOURCE = INT64_MIN;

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
    for (int64_t at = 0; at < smaller(tile->cols * job->size, BYTES_AHEAD); at += CPU_LINE)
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

/* Where each column of a row comes from, in bytes from the row's start in the slice. */
static void find_sources(const gather_job *job, const gather_tile *tile, int64_t row,
                         int64_t *sources)
{
    for (int64_t col = 0; col < tile->cols; col++) {
        int64_t index = index_at(job, tile, row, col);
        sources[col] =
            index < 0 ? NO_SOURCE : index * job->pitch + col * tile->slice.col_stride * job->size;
    }
}

INLINE void pick(char *to, int64_t stride, const char *from, const int64_t *sources, int64_t count,
                 int64_t size)
{
    for (int64_t i = 0; i < count; i++)
        memcpy(to + i * stride * size,
               sources[i] == NO_SOURCE ? (const char *)&zero : from + sources[i], size);
}

static void gather_elements(const gather_job *job, const gather_tile *tile)
{
    int64_t sources[WIDEST_PICK];
    int64_t stride = tile->out.col_stride;

    for (int64_t row = 0; row < tile->rows; row++) {
        if (row == 0 || tile->indices.row_stride != 0)
            find_sources(job, tile, row, sources);

        char *to = row_of(tile->out, row, job->size);
        const char *from = row_of(tile->slice, row, job->size);
        switch (job->size) {
        case 1: pick(to, stride, from, sources, tile->cols, 1); break;
        case 2: pick(to, stride, from, sources, tile->cols, 2); break;
        case 4: pick(to, stride, from, sources, tile->cols, 4); break;
        default: pick(to, stride, from, sources, tile->cols, 8); break;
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
        if (job->by_rows)
            gather_rows(job, &tile);
        else
            gather_elements(job, &tile);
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

    job.by_rows = job.indices->strides[col_axis] == 0 && out->strides[col_axis] == 1 &&
                  job.slice.strides[col_axis] == 1;

    cpu_side cols = {col_axis,
                     smaller(out->shape[col_axis], job.by_rows ? TILE_BYTES / size : WIDEST_PICK)};
    cpu_side rows = {cpu_fastest_axis(out, 0, out->rank, col_axis),
                     TILE_BYTES / size / cols.length};
    cpu_cover(&job.tiling, out->shape, 0, out->rank, rows, cols);

    double work = COST * cpu_volume(out->shape, 0, out->rank);
    cpu_run_parts(self, cpu_count_parts(self, job.tiling.count, work), job.tiling.count,
                  gather_tiles, &job);
    cpu_raise_fault(self, call, TDM_FAULT_INDEX, job.extent);
    return TDM_OK;
}
