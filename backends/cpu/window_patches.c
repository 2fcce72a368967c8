/* Moving elements between an image and its patches, a tile of positions at a time. */
#include "backends/cpu/window.h"

typedef struct patches_job {
    cpu_patches p;
    tdm_operand positions;
    cpu_tiling tiling;
} patches_job;

static void plan_patches(patches_job *job, const cpu_patches *p)
{
    job->p = *p;
    job->positions = cpu_first_tap(p->patches);
    cpu_cover_images(&job->tiling, job->positions.shape, &job->positions);
}

/* From the patches to the image. */
INLINE cpu_tap route_of(const patches_job *job, const cpu_meeting *m)
{
    const cpu_grid first = cpu_locate(&job->positions, &m->positions);
    return (cpu_tap){m->positions.rows.length, m->positions.cols.length,
                     .to = cpu_strided(cpu_locate(job->p.image, &m->elements), m),
                     .from = cpu_at_tap(first, job->p.patches, m->tap)};
}

static void copy_tap(const void *context, const cpu_meeting *m)
{
    const patches_job *job = context;
    const cpu_kernels *kernels = job->p.kernels;
    const cpu_tap back = route_of(job, m);
    kernels->isa->move(&back.from, &back.to, back.rows, back.cols, kernels->size);
}

static void add_tap(const void *context, const cpu_meeting *m)
{
    const patches_job *job = context;
    const cpu_tap tap = route_of(job, m);
    job->p.kernels->add_tap(&tap);
}

static void clear_taps(const patches_job *job, const cpu_tile *tile)
{
    const cpu_patches *p = &job->p;
    const cpu_grid zeros = {&(int64_t){0}, 0, 0};
    const cpu_grid first = cpu_locate(&job->positions, tile);
    int64_t tap[SPATIAL_RANK];
    for (tap[0] = 0; tap[0] < p->window[0].taps; tap[0]++) {
        for (tap[1] = 0; tap[1] < p->window[1].taps; tap[1]++) {
            for (tap[2] = 0; tap[2] < p->window[2].taps; tap[2]++) {
                const cpu_grid grid = cpu_at_tap(first, p->patches, tap);
                p->kernels->isa->move(&grid, &zeros, tile->rows.length, tile->cols.length,
                                      p->kernels->size);
            }
        }
    }
}

static bool reaches_padding(const patches_job *job)
{
    bool reaches = false;
    for (int i = 0; i < SPATIAL_RANK; i++) {
        const tdm_window_axis *w = &job->p.window[i];
        int64_t last = (job->positions.shape[SPACE + i] - 1) * w->stride +
                       (w->taps - 1) * w->dilation - w->padding;
        reaches |= w->padding > 0 || last >= job->p.image->shape[SPACE + i];
    }
    return reaches;
}

static void fill_tiles(const void *context, cpu_part part)
{
    const patches_job *job = context;
    bool pads = reaches_padding(job);
    cpu_tile tile = cpu_tile_at(&job->tiling, part.first);
    for (int64_t i = part.first; i < part.end; i++, cpu_advance(&job->tiling, &tile)) {
        if (pads)
            clear_taps(job, &tile);
        cpu_meet_elements(job->p.window, &tile, job->p.image, copy_tap, job);
    }
}

void cpu_fill_patches(const cpu_patches *p)
{
    patches_job job;
    plan_patches(&job, p);
    fill_tiles(&job, (cpu_part){0, 0, job.tiling.count});
}

void cpu_add_patches(const cpu_patches *p)
{
    patches_job job;
    plan_patches(&job, p);
    cpu_tile tile = cpu_tile_at(&job.tiling, 0);
    for (int64_t i = 0; i < job.tiling.count; i++, cpu_advance(&job.tiling, &tile))
        cpu_meet_elements(p->window, &tile, p->image, add_tap, &job);
}

void cpu_fill_patches_in_parts(const tdm_layer *self, const cpu_patches *p)
{
    patches_job job;
    plan_patches(&job, p);
    double work = cpu_volume(p->patches->shape, 0, PATCHES_RANK);
    cpu_run_parts(self, cpu_count_parts(self, job.tiling.count, work), job.tiling.count, fill_tiles,
                  &job);
}
