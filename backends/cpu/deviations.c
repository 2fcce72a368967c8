/* TDM_DEVIATIONS. Each tile is packed in double with a row for each channel, however it lay. */
#include "backends/cpu/support/reduce.h"

#include <stdlib.h>

enum { SUMS, SQUARES, IN, CENTRES };
enum { OUTER, CHANNELS, INNER };
enum { TILE_AREA = 2048, MOST_ROWS = 64, COST = 4, ITEMS_OF_A_PART = 4 };

/* A group of channels takes its terms in slices, if there are too few groups to share out. */
typedef struct deviations_job {
    const cpu_kernels *kernels;
    const tdm_operand *x;
    cpu_tiling groups, terms;
    int64_t slices;
    double *partials[2]; /* sums and squares, channels x slices */
    cpu_rooms rooms;
} deviations_job;

typedef struct workspace {
    double values[TILE_AREA], spare[TILE_AREA];
    double centres[MOST_ROWS], totals[2 * MOST_ROWS];
    double levels[];
} workspace;

static void pack_centres(const deviations_job *job, workspace *w, const cpu_tile *group)
{
    const tdm_operand *centres = &job->x[CENTRES];
    const cpu_tile line = {{CPU_NO_AXIS, 1}, {0, group->rows.length}, {group->start[CHANNELS]}};
    cpu_pack((cpu_porter){job->kernels, w->spare}, w->centres, cpu_locate(centres, &line),
             centres->type, &line);
}

static void total_tile(const deviations_job *job, workspace *w, const cpu_tile *tile)
{
    const cpu_kernels *kernels = job->kernels;
    const tdm_operand *in = &job->x[IN];
    int64_t rows = tile->rows.length, cols = tile->cols.length;
    cpu_values deviations = cpu_array(w->values);

    cpu_pack((cpu_porter){kernels, w->spare}, w->values, cpu_locate(in, tile), in->type, tile);
    kernels->shift_rows(w->values, w->values, w->centres, rows, cols);
    kernels->fold_rows(TDM_OP_ADD, w->totals, w->values, rows, cols);
    cpu_apply(kernels, TDM_OP_MULTIPLY, w->values, deviations, deviations, rows * cols);
    kernels->fold_rows(TDM_OP_ADD, w->totals + rows, w->values, rows, cols);
}

static void total_slice(const deviations_job *job, workspace *w, int64_t group, int64_t slice)
{
    cpu_tile tile = cpu_tile_at(&job->groups, group);
    int64_t rows = tile.rows.length;
    pack_centres(job, w, &tile);

    cpu_cascade cascade;
    cpu_cascade_start(&cascade, job->kernels, TDM_OP_ADD, w->levels, 2 * rows);
    const cpu_part share = cpu_part_of((int)slice, (int)job->slices, job->terms.count);
    cpu_seek(&job->terms, &tile, share.first);
    for (int64_t i = share.first; i < share.end; i++, cpu_advance(&job->terms, &tile)) {
        total_tile(job, w, &tile);
        cpu_cascade_add(&cascade, cpu_array(w->totals), 2 * rows, NULL);
    }

    const double *totals = cpu_cascade_total(&cascade);
    for (int64_t i = 0; i < 2 * rows; i++)
        job->partials[i / rows][(tile.start[CHANNELS] + i % rows) * job->slices + slice] =
            totals[i];
}

static void total_slices(const void *context, cpu_part part)
{
    const deviations_job *job = context;
    for (int64_t i = part.first; i < part.end; i++)
        total_slice(job, (workspace *)cpu_room(job->rooms, part.index), i % job->groups.count,
                    i / job->groups.count);
}

static void choose_tiles(deviations_job *job, const tdm_operand *in)
{
    const int64_t *shape = in->shape;
    int axis = shape[INNER] >= smaller(shape[OUTER], CPU_LINE / sizeof(float)) ? INNER : OUTER;
    bool runs_along_channels = llabs(in->strides[CHANNELS]) < llabs(in->strides[axis]);
    int64_t fitting = runs_along_channels ? MOST_ROWS : larger(1, TILE_AREA / shape[axis]);

    cpu_side rows = {CHANNELS, smaller(shape[CHANNELS], smaller(fitting, MOST_ROWS))};
    cpu_side cols = {axis, smaller(shape[axis], TILE_AREA / rows.length)};
    cpu_cover(&job->groups, shape, CHANNELS, CHANNELS + 1, rows, cols);
    cpu_cover(&job->terms, shape, axis, axis + 1, rows, cols);
    cpu_cover_also(&job->terms, axis == INNER ? OUTER : INNER);
}

tdm_status cpu_deviations(tdm_layer *self, const tdm_call *call)
{
    const tdm_operand *x = call->operands;
    deviations_job job = {cpu_kernels_for(self, TDM_F64), .x = x};
    choose_tiles(&job, &x[IN]);

    int parts = cpu_count_parts(self, job.groups.count * job.terms.count,
                                COST * cpu_volume(x[IN].shape, 0, x[IN].rank));
    job.slices =
        smaller(job.terms.count, divide_up((int64_t)ITEMS_OF_A_PART * parts, job.groups.count));

    cpu_rooms partials;
    int64_t channels = x[IN].shape[CHANNELS];
    int64_t levels = 2L * MOST_ROWS * cpu_cascade_levels(job.terms.count);
    tdm_status status =
        cpu_reserve_rooms(self, 2, channels * job.slices * (int64_t)sizeof(double), &partials);
    if (status == TDM_OK)
        status = cpu_reserve_rooms(
            self, parts, (int64_t)(sizeof(workspace) + levels * sizeof(double)), &job.rooms);
    if (status != TDM_OK)
        return status;

    for (int i = SUMS; i <= SQUARES; i++)
        job.partials[i] = (double *)cpu_room(partials, i);
    cpu_run_parts(self, parts, job.groups.count * job.slices, total_slices, &job);
    for (int i = SUMS; i <= SQUARES; i++)
        job.kernels->fold_rows(TDM_OP_ADD, x[i].data, job.partials[i], channels, job.slices);
    return TDM_OK;
}
