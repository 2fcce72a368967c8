/* Running a program's steps on one tile. */
#include "backends/cpu/map.h"

#include <string.h>

/* How far ahead of a chain an input is fetched, in bytes. */
enum { AHEAD = 2 << 10 };

void map_start_worker(map_worker *worker, const map_plan *plan, int part)
{
    worker->plan = plan;
    worker->strips = cpu_room(plan->rooms, part);
    worker->buffers = worker->strips + (int64_t)plan->strip_count * CPU_STRIP_BYTES;
    char *spare = worker->buffers + plan->buffer_count * plan->buffer_bytes;
    worker->porter = (cpu_porter){plan->kernels, spare};
    worker->extra = spare + MAP_SPARE_BUFFERS * plan->buffer_bytes;

    for (int at = 0; at < plan->call->program->step_count; at++)
        worker->values[at] = cpu_uniform_line(plan->uniforms + (int64_t)at * CPU_LINE);
    for (int buffer = 0; buffer < smaller(plan->buffer_count, MAP_MAX_LOADS); buffer++)
        worker->held[buffer].source = NULL;
}

void map_end_worker(const map_worker *worker)
{
    const map_plan *plan = worker->plan;
    for (int output = 0; output < plan->call->output_count; output++)
        if (plan->streams[output])
            plan->kernels->isa->fence();
}

static void *buffer_of(const map_worker *worker, const map_step *step)
{
    return worker->buffers + step->buffer * worker->plan->buffer_bytes;
}

static cpu_values load_input(map_worker *worker, const tdm_operand *input, const map_step *step,
                             const cpu_tile *tile)
{
    const cpu_kernels *kernels = worker->porter.kernels;
    if (worker->plan->in_place && input->rank == 1)
        return cpu_array((char *)input->data + tile->start[0] * kernels->size);
    cpu_grid grid = cpu_locate(input, tile);
    if (input->type == kernels->type && cpu_is_packed(grid, tile) && !step->copied)
        return cpu_array(grid.data);

    void *buffer = buffer_of(worker, step);
    bool uniform = grid.row_stride == 0 && grid.col_stride == 0;
    struct map_held *held = &worker->held[step->buffer];
    if (held->source == grid.data && held->rows == tile->rows.length &&
        held->cols == tile->cols.length)
        return (cpu_values){buffer, .uniform = uniform};

    *held = (struct map_held){grid.data, tile->rows.length, tile->cols.length};
    if (uniform) {
        kernels->convert_from(buffer, grid.data, input->type, 1);
        kernels->spread(buffer, buffer);
    } else {
        cpu_pack(worker->porter, buffer, grid, input->type, tile);
    }
    return (cpu_values){buffer, .uniform = uniform};
}

static void choose_destination(const map_worker *worker, const map_step *step, const cpu_tile *tile,
                               cpu_operation *operation)
{
    operation->fleeting = step->fleeting;
    operation->streams = false;
    if (step->fleeting) {
        bool stored = step->buffer != MAP_NONE;
        operation->out = stored ? worker->strips + (int64_t)step->buffer * CPU_STRIP_BYTES : NULL;
        return;
    }

    operation->out = buffer_of(worker, step);
    if (step->output == MAP_NONE)
        return;
    cpu_grid grid = cpu_locate(&worker->plan->call->operands[step->output], tile);
    if (cpu_is_packed(grid, tile)) {
        operation->out = grid.data;
        operation->streams = worker->plan->streams[step->output];
    }
}

INLINE cpu_values argument_of(const map_worker *worker, int32_t at, const void **factor)
{
    *factor = NULL;
    if (at < 0)
        return cpu_array(NULL);
    const map_step *planned = &worker->plan->steps[at];
    if (!planned->scaled)
        return worker->values[at];

    const int32_t *factors = worker->plan->call->program->steps[at].arguments;
    *factor = worker->values[factors[!planned->swapped]].data;
    return worker->values[factors[planned->swapped]];
}

static const void *ahead_of(const map_worker *worker, int input)
{
    return input == MAP_NONE ? NULL : (const char *)worker->values[input].data + AHEAD;
}

void map_run_stage(map_worker *worker, map_stage stage, const cpu_tile *tile)
{
    const map_plan *plan = worker->plan;
    const tdm_step *steps = plan->call->program->steps;

    for (int i = stage.first; i < stage.first_operation; i++) {
        int at = plan->schedule[i];
        worker->values[at] =
            load_input(worker, &plan->inputs[steps[at].integer], &plan->steps[at], tile);
    }

    cpu_operation chain[TDM_MAX_FORMULA_STEPS];
    int length = stage.end - stage.first_operation;
    for (int i = 0; i < length; i++) {
        int at = plan->schedule[stage.first_operation + i];
        const map_step *planned = &plan->steps[at];
        cpu_operation *operation = &chain[i];
        operation->opcode = steps[at].opcode;
        const int32_t *arguments = steps[at].arguments;
        int32_t x = planned->chained ? -1 : arguments[planned->swapped];
        operation->x = argument_of(worker, x, &operation->x_factor);
        operation->y = argument_of(worker, arguments[!planned->swapped], &operation->y_factor);
        operation->z = arguments[2] < 0 ? cpu_array(NULL) : worker->values[arguments[2]];
        operation->ahead = ahead_of(worker, planned->fetched);
        choose_destination(worker, planned, tile, operation);
        worker->values[at] = (cpu_values){operation->out, .fleeting = planned->fleeting};
    }
    if (length > 0)
        plan->kernels->operate(chain, length, cpu_area(tile));
}

void map_finish_tile(map_worker *worker, const cpu_tile *tile)
{
    const map_plan *plan = worker->plan;
    const tdm_call *call = plan->call;

    map_run_stage(worker, plan->results, tile);
    for (int output = 0; output < call->output_count; output++) {
        int result = call->program->results[output];
        const map_step *step = &plan->steps[result];
        if (step->output != output || worker->values[result].data == buffer_of(worker, step))
            cpu_store(worker->porter, &call->operands[output], tile, worker->values[result],
                      plan->streams[output]);
    }
}

void map_finish_range(map_worker *worker, int64_t first, int64_t end)
{
    const map_plan *plan = worker->plan;
    cpu_tile tile; /* cleared in parts, which is quicker */
    memset(tile.start, 0, sizeof tile.start);
    tile.rows = (cpu_side){CPU_NO_AXIS, 1};
    for (tile.start[0] = first; tile.start[0] < end; tile.start[0] += tile.cols.length) {
        tile.cols = (cpu_side){0, smaller(plan->in_place ? end : plan->area, end - tile.start[0])};
        if (plan->in_place)
            map_run_stage(worker, plan->results, &tile);
        else
            map_finish_tile(worker, &tile);
    }
}
