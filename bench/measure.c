/* Times a case, and sets the memory that it takes against the rules of docs/performance.md. */
#include "bench/bench.h"
#include "bench/timing.h"

#include <string.h>

enum { FREE_SCRATCH = 64 << 20, SCRATCH_PER_INDEX = 32 };

struct job {
    tdm_context *ctx;
    const struct bench_case *c;
    struct operands operands;
};

static void run_batch(const void *context, int calls)
{
    const struct job *job = context;
    for (int i = 0; i < calls; i++)
        call_case(job->c, &job->operands);
    tdm_sync(job->ctx);
}

static tdm_memory_stats memory_of(tdm_context *ctx)
{
    tdm_memory_stats stats = {.size = sizeof stats};
    tdm_measure_memory(&stats, ctx);
    return stats;
}

static void count_bytes(struct measurement *m, const struct job *job)
{
    const struct bench_case *c = job->c;
    int64_t held = 0, indices = 0;
    if (c->pattern) {
        const tdm_sparse *matrix = &job->operands.sparse;
        indices = matrix->entries + matrix->shape[0] + 1;
        m->bytes = held =
            indices * (int64_t)sizeof(int32_t) + matrix->entries * (int64_t)sizeof(float);
    }
    for (int i = 0; i < operand_count(c); i++) {
        const struct operand *o = &c->operands[i];
        int64_t count = tdm_count(job->operands.dense[i]);
        int64_t bytes = count * (int64_t)tdm_dtype_size(o->type);
        bool is_updated = i < c->outputs && o->fill != POISON;
        m->bytes += is_updated || o->is_read_twice ? 2 * bytes : bytes;
        held += bytes;
        indices += o->bound ? count : 0;
    }
    m->memory = held + m->scratch;
    m->scratch_limit = FREE_SCRATCH + 2 * held + SCRATCH_PER_INDEX * indices;
}

struct measurement measure(tdm_context *ctx, const struct bench_case *c, struct size size)
{
    struct job job = {ctx, c, make_operands(ctx, c, size)};
    tdm_trim(ctx);
    const tdm_memory_stats bare = memory_of(ctx);
    record_call(c, &job.operands);
    run_batch(&job, 1);
    const tdm_memory_stats warm = memory_of(ctx);

    if (c->heats && strcmp(tdm_memory_space(ctx), "host") != 0)
        heat_up(run_batch, &job);
    struct measurement m = {.seconds = seconds_per_call(run_batch, &job, c->calls)};
    const tdm_memory_stats last = memory_of(ctx);
    m.scratch = (int64_t)(last.used + last.cached - bare.used);
    m.allocations = (int64_t)(last.allocations - warm.allocations);
    count_bytes(&m, &job);
    free_operands(c, &job.operands);
    return m;
}
