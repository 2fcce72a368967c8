/* TDM_UNIFORM, TDM_NORMAL, TDM_PERMUTATION and TDM_MASK. */
#include "backends/common/random.h"

#include "backends/common/element.h"
#include "backends/cpu/support/tile.h"

#include <stdalign.h>

enum { TILE_BYTES = 8 << 10, UNIFORM_COST = 8, NORMAL_COST = 32, PERMUTATION_COST = 256 };

typedef struct fill_job {
    const cpu_kernels *kernels;
    cpu_generator *generate;
    cpu_draw draw;
    const double *mask; /* if not NULL, the drop and the value that turn uniforms into a mask */
    tdm_operand out;
    bool streams;
    cpu_tiling tiling; /* each tile is a run of row-major positions */
    cpu_rooms rooms;
} fill_job;

static cpu_draw read_draw(const tdm_call *call)
{
    const tdm_operand *rng = &call->operands[1];
    const uint64_t *words = rng->data;
    return (cpu_draw){words[0], words[rng->strides[0]], {call->attributes[0], call->attributes[1]}};
}

static void make_mask(const fill_job *job, void *uniforms, int64_t count)
{
    const cpu_kernels *kernels = job->kernels;
    alignas(CPU_LINE) char lines[3][CPU_LINE];
    const cpu_operation chain[] = {
        {TDM_OP_LESS, .x = cpu_array(uniforms), .y = cpu_constant(kernels, lines[0], job->mask[0])},
        {TDM_OP_SELECT, .out = uniforms, .y = cpu_constant(kernels, lines[1], 0),
         .z = cpu_constant(kernels, lines[2], job->mask[1])},
    };
    kernels->operate(chain, 2, count);
}

static void fill_tiles(const void *context, cpu_part part)
{
    const fill_job *job = context;
    char *spare = cpu_room(job->rooms, part.index);
    char *buffer = spare + TILE_BYTES;

    cpu_tile tile = cpu_tile_at(&job->tiling, part.first);
    for (int64_t i = part.first; i < part.end; i++, cpu_advance(&job->tiling, &tile)) {
        int64_t position = 0;
        for (int axis = 0; axis < job->out.rank; axis++)
            position = position * job->out.shape[axis] + tile.start[axis];

        int64_t skipped = position % CPU_RANDOM_BATCH;
        job->generate(buffer, &job->draw, position / CPU_RANDOM_BATCH,
                      divide_up(skipped + cpu_area(&tile), CPU_RANDOM_BATCH));
        char *values = buffer + skipped * job->kernels->size;
        if (job->mask)
            make_mask(job, values, cpu_area(&tile));
        cpu_store((cpu_porter){job->kernels, spare}, &job->out, &tile, cpu_array(values),
                  job->streams);
    }
    if (job->streams)
        job->kernels->isa->fence();
}

static tdm_status fill(tdm_layer *self, const tdm_call *call, fill_job job, double cost)
{
    job.out = call->operands[0];
    job.streams = cpu_should_stream(&job.out);
    int rank = job.out.rank;
    int64_t size = job.kernels->size;
    cpu_cover_by_rows(&job.tiling, job.out.shape, 0, rank, rank > 1 ? rank - 2 : CPU_NO_AXIS,
                      rank - 1, TILE_BYTES / size);
    int parts = cpu_count_parts(self, job.tiling.count, cost * cpu_volume(job.out.shape, 0, rank));

    tdm_status status =
        cpu_reserve_rooms(self, parts, 2L * TILE_BYTES + size * CPU_RANDOM_BATCH, &job.rooms);
    if (status == TDM_OK)
        cpu_run_parts(self, parts, job.tiling.count, fill_tiles, &job);
    return status;
}

tdm_status cpu_uniform(tdm_layer *self, const tdm_call *call)
{
    const cpu_kernels *kernels = cpu_kernels_for(self, call->operands[0].type);
    return fill(self, call, (fill_job){kernels, kernels->uniform, .draw = read_draw(call)},
                UNIFORM_COST);
}

tdm_status cpu_normal(tdm_layer *self, const tdm_call *call)
{
    const cpu_kernels *kernels = cpu_kernels_for(self, call->operands[0].type);
    return fill(self, call, (fill_job){kernels, kernels->normal, .draw = read_draw(call)},
                NORMAL_COST);
}

tdm_status cpu_mask(tdm_layer *self, const tdm_call *call)
{
    const cpu_kernels *kernels = cpu_kernels_for(self, TDM_F32);
    fill_job job = {kernels, kernels->uniform, read_draw(call), .mask = call->attributes};
    job.draw.parameters[0] = 0;
    job.draw.parameters[1] = 1;
    return fill(self, call, job, UNIFORM_COST);
}

/* The network of permuted(). Its round function sees only half of a value's bits, so a table of
 * about the square root of the length replaces nearly all of its calls to Philox. */
typedef struct network {
    const tdm_operand *out;
    int half_bits;
    uint32_t *table; /* by round, then by the right half */
} network;

static uint64_t pass_through(const network *net, uint64_t value)
{
    uint64_t left = value >> net->half_bits;
    uint64_t right = value - (left << net->half_bits);
    for (uint64_t round = 0; round < FEISTEL_ROUNDS; round++) {
        uint64_t mixed = left ^ net->table[round << net->half_bits | right];
        left = right;
        right = mixed;
    }
    return left << net->half_bits | right;
}

static void permute(const void *context, cpu_part part)
{
    const network *net = context;
    const tdm_operand *out = net->out;

    for (int64_t position = part.first; position < part.end; position++) {
        uint64_t value = pass_through(net, position);
        while (value >= (uint64_t)out->shape[0])
            value = pass_through(net, value);
        store_integer(out->data, out->type, position * out->strides[0], (int64_t)value);
    }
}

tdm_status cpu_permutation(tdm_layer *self, const tdm_call *call)
{
    int64_t length = call->operands[0].shape[0];
    network net = {.out = &call->operands[0], .half_bits = feistel_half_bits(length)};
    uint64_t halves = UINT64_C(1) << net.half_bits;

    void *table = NULL;
    tdm_status status = tdm_scratch(self, FEISTEL_ROUNDS * halves * sizeof *net.table, &table);
    if (status != TDM_OK)
        return status;

    cpu_draw draw = read_draw(call);
    net.table = table;
    for (uint64_t round = 0; round < FEISTEL_ROUNDS; round++)
        for (uint64_t right = 0; right < halves; right++)
            net.table[round * halves + right] =
                philox(draw.seed, draw.number, round << 32 | right).words[0] &
                (uint32_t)(halves - 1);

    double work = PERMUTATION_COST * (double)length;
    cpu_run_parts(self, cpu_count_parts(self, length, work), length, permute, &net);
    return TDM_OK;
}
