/* Choosing the kernel for a TDM_MAP call, and its arguments. */
#include "backends/cuda/map.h"

/* How many packs of input a thread should be waiting for at once. */
static const int loads_in_flight = 2;
static const int reduction_loads_in_flight = 4;
static const int tile_unroll = 4;

/* A program this long is bound by its arithmetic, and unrolling would only slow its compilation. */
static const int long_program_steps = 32;

/* The side of a tile with one staged input, and with several, of which this many fit. */
static const int large_tile = 64;
static const int small_tile = 32;
static const int most_staged = 4;

/* Of the different elements that an operand has on some axes. */
static int64_t count_elements(const tdm_operand *operand, int first_axis)
{
    int64_t count = 1;
    for (int axis = first_axis; axis < operand->rank; axis++)
        if (operand->strides[axis] != 0)
            count *= operand->shape[axis];
    return count;
}

/* The largest of the inputs that vary along a reduced axis. */
static int find_main_input(const tdm_call *call)
{
    int lead = 0;
    int64_t most = 0;
    for (int k = call->output_count; k < call->operand_count; k++) {
        const tdm_operand *input = &call->operands[k];
        if (count_elements(input, call->rank - call->reduced_rank) > 1 &&
            count_elements(input, 0) > most) {
            most = count_elements(input, 0);
            lead = k;
        }
    }
    return lead;
}

static view_set inputs_of_terms(const tdm_call *call)
{
    view_set inputs = 0;
    for (int s = 0; s < call->program->reduction; s++)
        if (call->program->steps[s].opcode == TDM_OP_INPUT)
            inputs |= 1U << (call->output_count + call->program->steps[s].integer);
    return inputs;
}

static cell cell_of(const tdm_operand *operand, tdm_dtype working_type)
{
    cell argument = {.as_integer = 0};
    if (!operand->immediate)
        argument.data = operand->data;
    else if (working_type == TDM_F32)
        argument.as_float = (float)operand->value;
    else if (working_type == TDM_F64)
        argument.as_double = operand->value;
    else
        argument.as_integer = (int64_t)operand->value;
    return argument;
}

/* Sets the types, the accesses and the width, and returns the number of inputs read in packs. */
static int describe_operands(map_variant *variant, launch_plan *plan, const tdm_call *call)
{
    /* Nothing is uniform in an empty domain, and hoisting gains nothing in one of one element. */
    bool has_many = false;
    bool has_none = false;
    for (int axis = 0; axis < call->rank; axis++) {
        has_many |= call->domain[axis] > 1;
        has_none |= call->domain[axis] == 0;
    }

    int streams = 0;
    variant->width = MAX_PACK_WIDTH;
    for (int k = 0; k < call->operand_count; k++) {
        const tdm_operand *operand = &call->operands[k];
        bool is_input = k >= call->output_count;
        variant->types[k] = (uint8_t)operand->type;
        if (operand->immediate) {
            variant->accesses[k] = ACCESS_IMMEDIATE;
            plan->arguments.views[k].as_integer = cell_of(operand, call->working_type).as_integer;
        } else if (is_input && has_many && !has_none && count_elements(operand, 0) == 1) {
            variant->accesses[k] = ACCESS_UNIFORM;
        } else if (is_input || call->reduced_rank == 0) {
            variant->width = (uint8_t)smaller(variant->width, pack_width(operand->type));
            streams += is_input;
        }
    }
    return streams;
}

/* Several inputs that are the same all along a line, as in a normalisation, would cost more to
 * fetch as packs than the data does. This marks them, and returns their number. One alone is left,
 * so that a row and a column share a kernel. */
static int mark_repeated(map_variant *variant, const launch_plan *plan, const tdm_call *call)
{
    view_set repeated = 0;
    for (int k = call->output_count; k < call->operand_count; k++)
        if (variant->accesses[k] == ACCESS_DIRECT && plan->arguments.views[k].strides[0] == 0)
            repeated |= 1U << k;

    int count = __builtin_popcount(repeated);
    if (count < 2 || plan->lengths[0] < 2)
        return 0;
    for (int k = 0; k < call->operand_count; k++)
        if (repeated >> k & 1)
            variant->accesses[k] = ACCESS_REPEATED;
    return count;
}

static uint8_t choose_unroll(const tdm_program *program, int loads, int streams)
{
    if (program->step_count > long_program_steps)
        return 1;
    return (uint8_t)divide_up(loads, larger(streams, 1));
}

static void choose_tiles(map_variant *variant, const tdm_call *call, view_set transposed)
{
    int staged = 0;
    for (int k = 0; k < call->operand_count && staged < most_staged; k++) {
        if (transposed >> k & 1) {
            int64_t size = (int64_t)tdm_dtype_size(call->operands[k].type);
            variant->accesses[k] = ACCESS_STAGED;
            variant->widest_staged = (uint16_t)larger(variant->widest_staged, size);
            staged++;
        }
    }
    variant->family = MAP_TILES;
    variant->width = 1;
    variant->unroll = choose_unroll(call->program, tile_unroll, 1);
    variant->tile_side = (uint16_t)(staged == 1 ? large_tile : small_tile);
}

void plan_map(launch_plan *plan, map_variant *variant, const tdm_call *call, int processors)
{
    bool reduces = call->reduced_rank > 0;
    *variant =
        (map_variant){.program = call->program->id, .working_type = (uint8_t)call->working_type};
    plan_begin(plan, call->operands, call->operand_count, reduces ? find_main_input(call) : 0);
    int streams = describe_operands(variant, plan, call);

    if (reduces) {
        bool by_columns = plan_reduction_axes(plan, call->domain, call->rank, call->reduced_rank);
        variant->family = by_columns ? MAP_COLUMNS : MAP_ROWS;
        variant->unroll = choose_unroll(call->program, reduction_loads_in_flight, streams);
        reduction_kernel kernel = {by_columns, variant->width, variant->unroll,
                                   inputs_of_terms(call), call->working_type};
        plan_reduction(plan, &kernel, processors);
        return;
    }

    plan_axes(plan, call->domain, first_axes(call->rank), 0);
    view_set transposed = plan_find_transposed(plan, call->output_count);
    if (transposed) {
        choose_tiles(variant, call, transposed);
        plan_tiles(plan, variant->tile_side);
    } else {
        variant->family = MAP_PACKS;
        streams -= mark_repeated(variant, plan, call);
        variant->unroll = choose_unroll(call->program, loads_in_flight, streams);
        plan_packs(plan, variant->width, variant->unroll);
    }
}

/* ---- Lists ---- */

void choose_list_kernel(map_variant *variant, const tdm_call *call)
{
    *variant = (map_variant){.program = call->program->id,
                             .working_type = (uint8_t)call->working_type,
                             .family = MAP_LIST,
                             .width = MAX_PACK_WIDTH,
                             .unroll = 1};
    for (int k = 0; k < call->operand_count / call->member_count; k++) {
        const tdm_operand *operand = &call->operands[k];
        variant->types[k] = (uint8_t)operand->type;
        if (operand->strides[0] == 0)
            variant->accesses[k] = operand->immediate ? ACCESS_IMMEDIATE : ACCESS_UNIFORM;
        else
            variant->width = (uint8_t)smaller(variant->width, pack_width(operand->type));
    }
}

void plan_list(list_plan *plan, const map_variant *variant, const tdm_call *call, int64_t first)
{
    int operand_count = (int)(call->operand_count / call->member_count);
    int vectors = 0;
    cell *next = plan->arguments.cells;
    for (int k = 0; k < operand_count; k++) {
        *next++ = cell_of(&call->operands[k], call->working_type);
        vectors += variant->accesses[k] == ACCESS_DIRECT;
    }

    list_table *table = &plan->arguments.table;
    table->count = (int)smaller(call->member_count - first, list_capacity(operand_count, vectors));
    int64_t blocks = 0;
    for (int i = 0; i < table->count; i++) {
        const tdm_operand *member = &call->operands[(first + i) * operand_count];
        for (int k = 0; k < operand_count; k++)
            if (variant->accesses[k] == ACCESS_DIRECT)
                *next++ = (cell){.data = member[k].data};
        table->lengths[i] = member->shape[0];
        table->first_blocks[i] = (uint32_t)blocks;
        table->phases[i] =
            (uint8_t)((uintptr_t)member->data / tdm_dtype_size(member->type) % variant->width);
        blocks += divide_up(table->phases[i] + table->lengths[i],
                            (int64_t)variant->width * BLOCK_THREADS);
    }
    plan->grid = linear_grid(blocks * BLOCK_THREADS);
}
