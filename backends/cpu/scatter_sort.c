/* Scattering by sorting. Each index moves a slice: the axes along which it is constant. */
#include "backends/cpu/scatter.h"
#include "backends/cpu/support/sort.h"

enum { TILE_BYTES = 4 << 10, COST = 8, SLICES_AHEAD = 4 };

typedef struct sorted_job {
    const scatter *problem;
    const sort_entry *entries; /* the offsets that a slice goes to, as the key, and comes from */
    int64_t count;
    int64_t slice_shape[TDM_MAX_RANK];
    cpu_tiling tiles; /* of a slice */
    int64_t tile_bytes;
    cpu_rooms rooms; /* for each part: a buffer, then a cascade's levels */
} sorted_job;

static int64_t offset_of(const tdm_operand *operand, const cpu_tile *tile)
{
    int64_t offset = 0;
    for (int axis = 1; axis < operand->rank; axis++)
        offset += tile->start[axis] * operand->strides[axis];
    return offset;
}

/* Returns how many indices are in range. */
static int64_t list_entries(const scatter *problem, const cpu_tiling *lines, sort_entry *entries)
{
    const tdm_operand *out = problem->out;
    const tdm_operand *in = problem->in;
    const tdm_operand *indices = problem->indices;
    int64_t count = 0;

    cpu_tile line = cpu_tile_at(lines, 0);
    for (int64_t i = 0; i < lines->count; i++, cpu_advance(lines, &line)) {
        sort_entry origin = {offset_of(out, &line), offset_of(in, &line)};
        int64_t first = offset_of(indices, &line);
        for (int64_t row = 0; row < in->shape[0]; row++) {
            int64_t index = cpu_read_index(problem->self, indices->data, indices->type,
                                           first + row * indices->strides[0], out->shape[0]);
            if (index >= 0)
                entries[count++] = (sort_entry){origin.key + index * out->strides[0],
                                                origin.value + row * in->strides[0]};
        }
    }
    return count;
}

/* The first entry from `at` on that starts a run of equal targets. */
static int64_t run_from(const sorted_job *job, int64_t at)
{
    while (at > 0 && at < job->count && job->entries[at].key == job->entries[at - 1].key)
        at++;
    return at;
}

static cpu_grid moved(cpu_grid grid, int64_t offset, int64_t size)
{
    grid.data = (char *)grid.data + offset * size;
    return grid;
}

/* Adds one tile of the slices from `first` to before `end`, which are whole runs. */
static void add_runs(const sorted_job *job, const cpu_tile *tile, char *room, int64_t first,
                     int64_t end)
{
    const cpu_kernels *kernels = job->problem->kernels;
    const sort_entry *entries = job->entries;
    cpu_grid in = cpu_locate(job->problem->in, tile);
    cpu_grid out = cpu_locate(job->problem->out, tile);
    int64_t area = cpu_area(tile);
    alignas(CPU_LINE) char line[CPU_LINE];
    cpu_values alpha = cpu_constant(kernels, line, job->problem->alpha);

    for (int64_t at = first; at < end;) {
        cpu_grid target = moved(out, entries[at].key, kernels->size);
        cpu_cascade cascade;
        cpu_cascade_start(&cascade, kernels, TDM_OP_ADD, room + job->tile_bytes, area);
        for (int64_t stop = run_from(job, at + 1); at < stop; at++) {
            cpu_grid source = moved(in, entries[at].value, kernels->size);
            sort_entry coming = entries[smaller(at + SLICES_AHEAD, end - 1)];
            cpu_grid later = moved(in, coming.value, kernels->size);
            cpu_cascade_add(&cascade, cpu_array(cpu_view(kernels, room, source, tile)), area,
                            later.data);
        }

        void *total = cpu_cascade_total(&cascade);
        void *sum = cpu_view(kernels, room, target, tile);
        sort_entry run_after_next = entries[smaller(run_from(job, at + 1), end - 1)];
        cpu_grid later = moved(out, run_after_next.key, kernels->size);
        cpu_operation step =
            cpu_step(TDM_OP_ADD, sum, cpu_array(sum), cpu_array(total), later.data);
        step.y_factor = alpha.data;
        kernels->operate(&step, 1, area);
        if (sum == room)
            kernels->isa->move(&target, &(cpu_grid){sum, tile->cols.length, 1}, tile->rows.length,
                               tile->cols.length, kernels->size);
    }
}

/* Likewise copies the last slice of each run. */
static void assign_runs(const sorted_job *job, const cpu_tile *tile, int64_t first, int64_t end)
{
    int64_t size = cpu_size_of(job->problem->in->type);
    cpu_grid in = cpu_locate(job->problem->in, tile);
    cpu_grid out = cpu_locate(job->problem->out, tile);

    for (int64_t at = first; at < end;) {
        at = run_from(job, at + 1);
        cpu_grid target = moved(out, job->entries[at - 1].key, size);
        cpu_grid source = moved(in, job->entries[at - 1].value, size);
        job->problem->kernels->isa->move(&target, &source, tile->rows.length, tile->cols.length,
                                         size);
    }
}

/* The items are all entries for the first tile, then all for the second, and so on. A part takes
 * the runs that start among its items. */
static void move_slices(const void *context, cpu_part part)
{
    const sorted_job *job = context;
    for (int64_t index = part.first / job->count; index * job->count < part.end; index++) {
        int64_t first = run_from(job, larger(0, part.first - index * job->count));
        int64_t end = run_from(job, smaller(job->count, part.end - index * job->count));
        cpu_tile tile = cpu_tile_at(&job->tiles, index);
        if (job->problem->assigns)
            assign_runs(job, &tile, first, end);
        else
            add_runs(job, &tile, cpu_room(job->rooms, part.index), first, end);
    }
}

static tdm_status move_sorted(sorted_job *job)
{
    const scatter *problem = job->problem;
    tdm_operand slice = *problem->in;
    for (int axis = 0; axis < slice.rank; axis++)
        slice.strides[axis] *= job->slice_shape[axis] > 1;
    int col_axis = cpu_fastest_axis(&slice, 1, slice.rank, CPU_NO_AXIS);
    cpu_cover_by_rows(&job->tiles, job->slice_shape, 1, slice.rank,
                      cpu_fastest_axis(&slice, 1, slice.rank, col_axis), col_axis,
                      TILE_BYTES / problem->kernels->size);

    int64_t items = job->tiles.count * job->count;
    double work = COST * cpu_volume(problem->in->shape, 0, slice.rank);
    int parts = cpu_count_parts(problem->self, items, work);
    job->tile_bytes = job->tiles.rows.length * job->tiles.cols.length * problem->kernels->size;

    int64_t bytes = (1 + cpu_cascade_levels(job->count)) * job->tile_bytes;
    tdm_status status = cpu_reserve_rooms(problem->self, parts, bytes, &job->rooms);
    if (status == TDM_OK)
        cpu_run_parts(problem->self, parts, items, move_slices, job);
    return status;
}

tdm_status scatter_by_sorting(const scatter *problem)
{
    const tdm_operand *in = problem->in;
    sorted_job job = {.problem = problem, .slice_shape = {1}};
    int64_t index_shape[TDM_MAX_RANK] = {in->shape[0]};
    for (int axis = 1; axis < in->rank; axis++) {
        bool constant = problem->indices->strides[axis] == 0;
        job.slice_shape[axis] = constant ? in->shape[axis] : 1;
        index_shape[axis] = constant ? 1 : in->shape[axis];
    }

    cpu_tiling lines;
    cpu_side none = {CPU_NO_AXIS, 1};
    cpu_cover(&lines, index_shape, 1, in->rank, none, none);

    sort_room room;
    tdm_status status = cpu_prepare_sort(problem->self, &room, lines.count * in->shape[0]);
    if (status != TDM_OK)
        return status;

    job.count = list_entries(problem, &lines, room.entries);
    cpu_sort_entries(problem->self, &room, job.count);
    job.entries = room.entries;
    return job.count > 0 ? move_sorted(&job) : TDM_OK;
}
