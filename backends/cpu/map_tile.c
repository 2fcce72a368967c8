/* Running a program's steps on one tile. */
#include "backends/cpu/map.h"

void map_start_worker(map_worker *worker, const map_plan *plan, int part)
{
    char *room = cpu_room(plan->rooms, part);
    char *spare = room + plan->buffer_count * plan->buffer_bytes;
    worker->plan = plan;
    worker->porter = (cpu_porter){plan->kernels, spare};
    worker->buffers = room;
    worker->extra = spare + MAP_SPARE_BUFFERS * plan->buffer_bytes;

    for (int at = 0; at < plan->call->program->step_count; at++)
        worker->values[at] = (cpu_values){plan->uniforms + (int64_t)at * CPU_LINE, true};
    for (int buffer = 0; buffer < least(plan->buffer_count, MAP_MAX_LOADS); buffer++)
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
    cpu_grid grid = cpu_locate(input, tile);
    if (input->type == kernels->type && cpu_is_packed(grid, tile) && !step->copied)
        return cpu_array(grid.data);

    void *buffer = buffer_of(worker, step);
    bool uniform = grid.row_stride == 0 && grid.col_stride == 0;
    struct map_held *held = &worker->held[step->buffer];
    if (held->source == grid.data && held->rows == tile->rows.length &&
        held->cols == tile->cols.length)
        return (cpu_values){buffer, uniform};

    *held = (struct map_held){grid.data, tile->rows.length, tile->cols.length};
    if (uniform) {
        kernels->convert_from(buffer, grid.data, input->type, 1);
        kernels->spread(buffer, buffer);
    } else {
        cpu_pack(worker->porter, buffer, grid, input->type, tile);
    }
    return (cpu_values){buffer, uniform};
}

static void *destination_of(const map_worker *worker, const map_step *step, const cpu_tile *tile)
{
    if (step->output != MAP_NONE) {
        cpu_grid grid = cpu_locate(&worker->plan->call->operands[step->output], tile);
        if (cpu_is_packed(grid, tile))
            return grid.data;
    }
    return buffer_of(worker, step);
}

static cpu_values argument_of(const map_worker *worker, const tdm_step *step, int position)
{
    int32_t at = step->arguments[position];
    return at < 0 ? cpu_array(NULL) : worker->values[at];
}

void map_run_stage(map_worker *worker, map_stage stage, const cpu_tile *tile)
{
    const map_plan *plan = worker->plan;
    const tdm_step *steps = plan->call->program->steps;
    int64_t area = cpu_area(tile);

    for (int i = stage.first; i < stage.first_operation; i++) {
        int at = plan->schedule[i];
        worker->values[at] =
            load_input(worker, &plan->inputs[steps[at].integer], &plan->steps[at], tile);
    }

    for (int i = stage.first_operation; i < stage.end; i++) {
        int at = plan->schedule[i];
        const map_step *planned = &plan->steps[at];
        cpu_operation operation = {
            .opcode = steps[at].opcode,
            .count = area,
            .out = destination_of(worker, planned, tile),
            .x = argument_of(worker, &steps[at], 0),
            .y = argument_of(worker, &steps[at], 1),
            .z = argument_of(worker, &steps[at], 2),
        };
        if (planned->fetches != MAP_NONE)
            operation.ahead =
                (const char *)worker->values[planned->fetches].data + area * plan->kernels->size;
        plan->kernels->operate(&operation);
        worker->values[at] = cpu_array(operation.out);
    }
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
