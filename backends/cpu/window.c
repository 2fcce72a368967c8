/* TDM_UNFOLD, TDM_FOLD, TDM_MAX_POOL, TDM_SUM_POOL and TDM_UNPOOL.
 *
 * The pools make tiles of positions, and fold and unpool make tiles of an image. Every tap is
 * brought to a tile while that lies in a buffer.
 */
#include "backends/cpu/window.h"

#include <stdalign.h>
#include <string.h>

enum { OUT, IN, LEADERS };

typedef struct workspace {
    alignas(CPU_LINE) double values[CPU_WINDOW_TILE_AREA];
    double spare[CPU_WINDOW_TILE_AREA];
    int32_t leaders[CPU_WINDOW_TILE_AREA];
    double line[CPU_LINE / sizeof(double)];
} workspace;

typedef struct pool_job pool_job;

typedef struct pool_tile {
    const pool_job *job;
    workspace *room;
    cpu_tile tile;
} pool_tile;

struct pool_job {
    const tdm_call *call;
    void (*make)(const pool_tile *t);
    tdm_operand positions; /* an operand, or its first tap, that has them for its shape */
    double alpha, beta;
    const cpu_kernels *kernels;
    cpu_tiling tiling;
    cpu_rooms rooms;
};

static void fill_values(const pool_tile *t, double value)
{
    const cpu_kernels *kernels = t->job->kernels;
    cpu_constant(kernels, t->room->line, value);
    kernels->isa->move(&(cpu_grid){t->room->values, 0, 1}, &(cpu_grid){t->room->line, 0, 0}, 1,
                       cpu_area(&t->tile), kernels->size);
}

static void scale(const pool_tile *t, void *to, const void *from, double factor)
{
    const cpu_kernels *kernels = t->job->kernels;
    cpu_apply(kernels, TDM_OP_MULTIPLY, to, cpu_array(from),
              cpu_constant(kernels, t->room->line, factor), cpu_area(&t->tile));
}

/* out = alpha values + beta out. */
static void store_values(const pool_tile *t)
{
    const pool_job *job = t->job;
    const tdm_operand *out = &job->call->operands[OUT];
    double *values = t->room->values, *spare = t->room->spare;
    if (job->alpha != 1)
        scale(t, values, values, job->alpha);
    if (job->beta != 0) {
        scale(t, spare, cpu_view(job->kernels, spare, cpu_locate(out, &t->tile), &t->tile),
              job->beta);
        cpu_apply(job->kernels, TDM_OP_ADD, values, cpu_array(values), cpu_array(spare),
                  cpu_area(&t->tile));
    }
    cpu_store((cpu_porter){job->kernels, NULL}, out, &t->tile, cpu_array(values), false);
}

/* ---- From elements to positions ---- */

static void take_elements(const void *context, const cpu_meeting *m)
{
    const pool_tile *t = context;
    const cpu_kernels *kernels = t->job->kernels;
    const cpu_tap tap = {
        m->positions.rows.length,
        m->positions.cols.length,
        .to = cpu_locate_within(t->room->values, kernels->size, &t->tile, &m->positions),
        .from = cpu_strided(cpu_locate(&t->job->call->operands[IN], &m->elements), m),
        .leaders = cpu_locate_within(t->room->leaders, sizeof(int32_t), &t->tile, &m->positions),
        .number = cpu_tap_number(m),
    };
    (t->job->call->primitive == TDM_MAX_POOL ? kernels->contest_tap : kernels->add_tap)(&tap);
}

static void make_sums(const pool_tile *t)
{
    const tdm_call *call = t->job->call;
    fill_values(t, 0);
    cpu_meet_elements(call->window, &t->tile, &call->operands[IN], take_elements, t);
    store_values(t);
}

static void make_maxima(const pool_tile *t)
{
    const tdm_call *call = t->job->call;
    const cpu_tile *tile = &t->tile;
    fill_values(t, -INFINITY);
    memset(t->room->leaders, -1, cpu_area(tile) * sizeof(int32_t));
    cpu_meet_elements(call->window, tile, &call->operands[IN], take_elements, t);

    if (call->operands[OUT].type == TDM_I32) {
        const cpu_grid to = cpu_locate(&call->operands[OUT], tile);
        t->job->kernels->isa->move(&to, &(cpu_grid){t->room->leaders, tile->cols.length, 1},
                                   tile->rows.length, tile->cols.length, sizeof(int32_t));
    } else {
        store_values(t);
    }
}

/* ---- From positions to elements ---- */

static void take_positions(const void *context, const cpu_meeting *m)
{
    const pool_tile *t = context;
    const cpu_kernels *kernels = t->job->kernels;
    const tdm_operand *x = t->job->call->operands;
    cpu_grid to = cpu_locate_within(t->room->values, kernels->size, &t->tile, &m->elements);
    cpu_tap tap = {m->positions.rows.length, m->positions.cols.length, .to = cpu_strided(to, m)};

    if (t->job->call->primitive == TDM_FOLD) {
        tap.from = cpu_at_tap(cpu_locate(&t->job->positions, &m->positions), &x[IN], m->tap);
        kernels->add_tap(&tap);
    } else {
        tap.from = cpu_locate(&x[IN], &m->positions);
        tap.leaders = cpu_locate(&x[LEADERS], &m->positions);
        tap.number = cpu_tap_number(m);
        kernels->add_leading_tap(&tap);
    }
}

static void make_elements(const pool_tile *t)
{
    fill_values(t, 0);
    cpu_meet_positions(t->job->call->window, &t->tile, &t->job->positions, take_positions, t);
    store_values(t);
}

/* ---- The primitives ---- */

static void make_tiles(const void *context, cpu_part part)
{
    const pool_job *job = context;
    pool_tile t = {job, (workspace *)cpu_room(job->rooms, part.index),
                   cpu_tile_at(&job->tiling, part.first)};
    for (int64_t i = part.first; i < part.end; i++, cpu_advance(&job->tiling, &t.tile))
        job->make(&t);
}

static tdm_status run(tdm_layer *self, pool_job *job)
{
    const tdm_operand *x = job->call->operands;
    job->kernels = cpu_kernels_for(self, x[IN].type);
    cpu_cover_images(&job->tiling, x[OUT].shape, &job->positions);

    double work = cpu_volume(job->positions.shape, 0, IMAGE_RANK) * cpu_taps(job->call->window) +
                  cpu_volume(x[OUT].shape, 0, IMAGE_RANK);
    int parts = cpu_count_parts(self, job->tiling.count, work);
    tdm_status status = cpu_borrow_rooms(self, parts, sizeof(workspace), &job->rooms);
    if (status == TDM_OK)
        cpu_run_parts(self, parts, job->tiling.count, make_tiles, job);
    return status;
}

tdm_status cpu_unfold(tdm_layer *self, const tdm_call *call)
{
    const tdm_operand *x = call->operands;
    const cpu_patches p = {cpu_kernels_for(self, x->type), call->window, &x[OUT], &x[IN]};
    cpu_fill_patches_in_parts(self, &p);
    return TDM_OK;
}

tdm_status cpu_fold(tdm_layer *self, const tdm_call *call)
{
    const tdm_operand positions = cpu_first_tap(&call->operands[IN]);
    return run(self, &(pool_job){call, make_elements, positions, .alpha = call->attributes[0],
                                 .beta = call->attributes[1]});
}

tdm_status cpu_max_pool(tdm_layer *self, const tdm_call *call)
{
    return run(self, &(pool_job){call, make_maxima, call->operands[OUT], .alpha = 1});
}

tdm_status cpu_sum_pool(tdm_layer *self, const tdm_call *call)
{
    return run(self,
               &(pool_job){call, make_sums, call->operands[OUT], .alpha = call->attributes[0]});
}

tdm_status cpu_unpool(tdm_layer *self, const tdm_call *call)
{
    return run(self, &(pool_job){call, make_elements, call->operands[IN], .alpha = 1,
                                 .beta = call->attributes[0]});
}
