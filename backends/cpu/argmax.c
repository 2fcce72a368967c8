/* TDM_ARGMAX. */
#include "backends/common/element.h"
#include "backends/cpu/support/reduce.h"

enum { TILE_BYTES = 16 << 10, COST = 2 };

typedef struct argmax_job {
    const tdm_layer *self;
    const cpu_kernels *kernels;
    const tdm_operand *out, *in;
    bool negates;
    cpu_reduction reduction;
    int64_t area;    /* of a whole tile */
    cpu_rooms rooms; /* for each part: the leaders' positions and values, then a buffer */
} argmax_job;

typedef struct argmax_group {
    const argmax_job *job;
    cpu_tile tile;
    int64_t width; /* the number of lines */
} argmax_group;

static cpu_leaders leaders_of(const argmax_job *job, int part)
{
    int64_t *positions = (int64_t *)cpu_room(job->rooms, part);
    return (cpu_leaders){.positions = positions, .values = positions + job->area};
}

static void *buffer_of(const argmax_job *job, int part)
{
    return leaders_of(job, part).positions + 2 * job->area;
}

/* Leaves the leaders of some of a group's tiles in the part's room. */
static void search_tiles(const void *context, cpu_part part)
{
    const argmax_group *group = context;
    const argmax_job *job = group->job;
    const cpu_kernels *kernels = job->kernels;
    cpu_leaders leaders = leaders_of(job, part.index);
    int axis = job->in->rank - 1;

    for (int64_t line = 0; line < group->width; line++) {
        leaders.positions[line] = 0;
        store_real(leaders.values, kernels->type, line, -INFINITY);
    }

    cpu_tile tile = group->tile;
    cpu_seek(&job->reduction.terms, &tile, part.first);
    for (int64_t i = part.first; i < part.end; i++, cpu_advance(&job->reduction.terms, &tile)) {
        void *buffer = buffer_of(job, part.index);
        const void *in = cpu_view(kernels, buffer, cpu_locate(job->in, &tile), &tile);
        if (job->negates) {
            cpu_apply(kernels, TDM_OP_NEGATE, buffer, cpu_array(in), cpu_array(NULL),
                      cpu_area(&tile));
            in = buffer;
        }
        if (job->reduction.along_rows)
            kernels->argmax_rows(leaders, in, tile.rows.length, tile.cols.length, tile.start[axis]);
        else
            kernels->argmax_columns(leaders, in, tile.rows.length, tile.cols.length,
                                    tile.start[axis]);
    }
}

static void merge_parts(const argmax_job *job, int64_t width)
{
    tdm_dtype type = job->kernels->type;
    cpu_leaders first = leaders_of(job, 0);

    for (int part = 1; part < job->reduction.parts; part++) {
        cpu_leaders later = leaders_of(job, part);
        for (int64_t line = 0; line < width; line++) {
            double challenger = load_real(later.values, type, line);
            if (cpu_beats(challenger, load_real(first.values, type, line))) {
                store_real(first.values, type, line, challenger);
                first.positions[line] = later.positions[line];
            }
        }
    }
}

static void search_groups(const void *context, cpu_part part)
{
    const argmax_job *job = context;
    const cpu_reduction *reduction = &job->reduction;
    cpu_porter porter = {job->kernels->isa->i64, buffer_of(job, part.index)};
    argmax_group group = {.job = job, .tile = cpu_tile_at(&reduction->groups, part.first)};

    for (int64_t i = part.first; i < part.end; i++, cpu_advance(&reduction->groups, &group.tile)) {
        cpu_tile results = cpu_results_of(reduction, &group.tile);
        group.width = results.cols.length;
        if (reduction->splits_terms) {
            cpu_run_parts(job->self, reduction->parts, reduction->terms.count, search_tiles,
                          &group);
            merge_parts(job, group.width);
        } else {
            search_tiles(&group, (cpu_part){part.index, 0, reduction->terms.count});
        }
        cpu_store(porter, job->out, &results, cpu_array(leaders_of(job, part.index).positions),
                  false);
    }
}

tdm_status cpu_argmax(tdm_layer *self, const tdm_call *call)
{
    const tdm_operand *in = &call->operands[1];
    argmax_job job = {
        .self = self,
        .kernels = cpu_kernels_for(self, in->type),
        .out = &call->operands[0],
        .in = in,
        .negates = call->attributes[0] < 0,
    };
    cpu_reduction *reduction = &job.reduction;
    cpu_plan_reduction(self, reduction, in, in->shape, in->rank - 1, TILE_BYTES / job.kernels->size,
                       COST);
    job.area = reduction->terms.rows.length * reduction->terms.cols.length;

    tdm_status status = cpu_reserve_rooms(self, reduction->parts,
                                          3 * job.area * (int64_t)sizeof(int64_t), &job.rooms);
    if (status == TDM_OK)
        cpu_run_parts(self, reduction->splits_terms ? 1 : reduction->parts, reduction->groups.count,
                      search_groups, &job);
    return status;
}
