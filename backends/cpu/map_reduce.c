/* TDM_MAP with a reduction. The steps before it make tiles of terms, a cascade totals them for one
 * group of results, and the steps after it run on that group. */
#include "backends/cpu/map.h"

#include <float.h>

/* Bytes for the buffers of one part. */
enum { TILE_BYTES = 16 << 10 };

/* Terms that are folded where they lie need not fit a cache, and long runs of them come faster from
 * memory. Their buffers go unused, and are no larger than the input if each part has many tiles. */
enum { LONG_TILE_BYTES = 256 << 10, LEAST_LONG_TILES = 16 };

/* A worker's extra arrays. The cascade's levels come last. */
enum { TERMS, PARAMETERS, PARTIAL, LEVELS };

typedef struct reduce_job {
    const tdm_layer *self;
    const map_plan *plan;
    cpu_reduction reduction;
    const tdm_operand *lead;
} reduce_job;

/* What a pass makes of each term x, where s is the parameter of its result. */
typedef enum term_form {
    AS_IT_IS,
    EXPONENTIAL, /* exp(x - s) */
    MAGNITUDE,
    SQUARE,
    SCALED_SQUARE, /* (x / s)^2 */
} term_form;

/* One pass over the terms of one group. */
typedef struct reduce_pass {
    const reduce_job *job;
    const cpu_tile *group;
    int64_t width; /* the number of results */
    tdm_opcode opcode;
    term_form form;
    const void *parameters;
} reduce_pass;

static char *array_of(const map_worker *worker, int array)
{
    return worker->extra + array * worker->plan->buffer_bytes;
}

/* The tile's terms, packed. */
static const void *make_terms(map_worker *worker, const reduce_pass *pass, const cpu_tile *tile)
{
    const cpu_kernels *kernels = worker->plan->kernels;
    const tdm_program *program = worker->plan->call->program;
    bool along_rows = pass->job->reduction.along_rows;
    void *buffer = array_of(worker, TERMS);

    map_run_stage(worker, worker->plan->terms, tile);
    cpu_values terms = worker->values[program->steps[program->reduction].arguments[0]];
    int64_t area = cpu_area(tile);
    cpu_values made = cpu_array(buffer);
    if (pass->parameters) {
        cpu_grid parameters = {(void *)pass->parameters, along_rows, !along_rows};
        cpu_pack(worker->porter, buffer, parameters, kernels->type, tile);
        cpu_apply(kernels, pass->form == EXPONENTIAL ? TDM_OP_SUBTRACT : TDM_OP_DIVIDE, buffer,
                  terms, made, area);
        terms = made;
    }

    switch (pass->form) {
    case EXPONENTIAL: cpu_apply(kernels, TDM_OP_EXP, buffer, terms, cpu_array(NULL), area); break;
    case MAGNITUDE: cpu_apply(kernels, TDM_OP_ABS, buffer, terms, cpu_array(NULL), area); break;
    case SQUARE:
    case SCALED_SQUARE: cpu_apply(kernels, TDM_OP_MULTIPLY, buffer, terms, terms, area); break;
    case AS_IT_IS:
        if (!terms.uniform)
            return terms.data;
        cpu_pack(worker->porter, buffer, (cpu_grid){(void *)terms.data, 0, 0}, kernels->type, tile);
    }
    return buffer;
}

/* Folds packed rows onto the first, by halves. */
static void fold_columns(const cpu_kernels *kernels, tdm_opcode opcode, char *data, int64_t rows,
                         int64_t cols)
{
    while (rows > 1) {
        int64_t kept = divide_up(rows, 2);
        cpu_apply(kernels, opcode, data, cpu_array(data),
                  cpu_array(data + kept * cols * kernels->size), (rows - kept) * cols);
        rows = kept;
    }
}

/* Where the next tile down its columns lies, if it can be fetched as an array like this one. */
static const void *tile_below(const tdm_operand *in, const cpu_tile *tile,
                              const cpu_kernels *kernels)
{
    cpu_grid grid = cpu_locate(in, tile);
    if (in->type != kernels->type || !cpu_is_packed(grid, tile))
        return NULL;
    return (char *)grid.data + tile->rows.length * in->strides[tile->rows.axis] * kernels->size;
}

/* The totals of the tiles from `first` to before `end`. They last until the worker's next pass. */
static void *total_tiles(map_worker *worker, const reduce_pass *pass, int64_t first, int64_t end)
{
    const cpu_kernels *kernels = worker->plan->kernels;
    const cpu_reduction *reduction = &pass->job->reduction;
    int64_t rows_held = reduction->along_rows ? 1 : reduction->terms.rows.length;
    cpu_cascade cascade;
    cpu_cascade_start(&cascade, kernels, pass->opcode, array_of(worker, LEVELS),
                      rows_held * pass->width);

    cpu_tile tile = *pass->group;
    cpu_seek(&reduction->terms, &tile, first);
    for (int64_t i = first; i < end; i++, cpu_advance(&reduction->terms, &tile)) {
        const char *terms = make_terms(worker, pass, &tile);
        if (reduction->along_rows) {
            void *folded = array_of(worker, PARTIAL);
            kernels->fold_rows(pass->opcode, folded, terms, tile.rows.length, tile.cols.length);
            cpu_cascade_add(&cascade, cpu_array(folded), pass->width, NULL);
        } else {
            cpu_cascade_add(&cascade, cpu_array(terms), cpu_area(&tile),
                            tile_below(pass->job->lead, &tile, kernels));
        }
    }

    void *totals = cpu_cascade_total(&cascade);
    fold_columns(kernels, pass->opcode, totals, rows_held, pass->width);
    return totals;
}

static void copy_values(const cpu_kernels *kernels, void *to, const void *from, int64_t count)
{
    kernels->convert_from(to, from, kernels->type, count);
}

static void total_part(const void *context, cpu_part part)
{
    const reduce_pass *pass = context;
    map_worker worker;
    map_start_worker(&worker, pass->job->plan, part.index);
    const void *totals = total_tiles(&worker, pass, part.first, part.end);
    copy_values(worker.plan->kernels, array_of(&worker, PARTIAL), totals, pass->width);
}

static void *total_group(map_worker *worker, const reduce_pass *pass)
{
    const cpu_reduction *reduction = &pass->job->reduction;
    if (!reduction->splits_terms)
        return total_tiles(worker, pass, 0, reduction->terms.count);

    cpu_run_parts(pass->job->self, reduction->parts, reduction->terms.count, total_part, pass);

    cpu_cascade cascade;
    cpu_cascade_start(&cascade, worker->plan->kernels, pass->opcode, array_of(worker, LEVELS),
                      pass->width);
    for (int part = 0; part < reduction->parts; part++) {
        const char *partial = array_of(worker, PARTIAL) + part * worker->plan->rooms.pitch;
        cpu_cascade_add(&cascade, cpu_array(partial), pass->width, NULL);
    }
    return cpu_cascade_total(&cascade);
}

static void apply_constant(const cpu_kernels *kernels, tdm_opcode opcode, void *out, const void *in,
                           double constant, int64_t count)
{
    alignas(CPU_LINE) char line[CPU_LINE];
    cpu_apply(kernels, opcode, out, cpu_array(in), cpu_constant(kernels, line, constant), count);
}

/* Makes the pass's parameters the greatest terms, kept from `least` to the greatest finite value.
 */
static void find_peaks(map_worker *worker, reduce_pass *pass, double least)
{
    const cpu_kernels *kernels = worker->plan->kernels;
    void *peaks = array_of(worker, PARAMETERS);
    pass->opcode = TDM_OP_MAXIMUM;
    apply_constant(kernels, TDM_OP_MINIMUM, peaks, total_group(worker, pass),
                   kernels->type == TDM_F32 ? FLT_MAX : DBL_MAX, pass->width);
    apply_constant(kernels, TDM_OP_MAXIMUM, peaks, peaks, least, pass->width);
    pass->parameters = peaks;
}

static void *sum_group(map_worker *worker, reduce_pass *pass, term_form form)
{
    pass->opcode = TDM_OP_ADD;
    pass->form = form;
    return total_group(worker, pass);
}

/* peak + log(sum(exp(x - peak))) */
static void *log_sum_exp(map_worker *worker, reduce_pass *pass)
{
    const cpu_kernels *kernels = worker->plan->kernels;
    find_peaks(worker, pass, kernels->type == TDM_F32 ? -FLT_MAX : -DBL_MAX);
    void *totals = sum_group(worker, pass, EXPONENTIAL);
    cpu_apply(kernels, TDM_OP_LOG, totals, cpu_array(totals), cpu_array(NULL), pass->width);
    cpu_apply(kernels, TDM_OP_ADD, totals, cpu_array(totals), cpu_array(pass->parameters),
              pass->width);
    return totals;
}

/* Whether no sum has overflowed, or is so small that squares which underflowed could matter. */
static bool are_safe_sums(const cpu_kernels *kernels, const void *sums, int64_t count)
{
    union {
        float single;
        double real;
    } low, high;
    kernels->fold_rows(TDM_OP_MINIMUM, &low, sums, 1, count);
    kernels->fold_rows(TDM_OP_MAXIMUM, &high, sums, 1, count);
    if (kernels->type == TDM_F32)
        return low.single >= 0x1p-80F && high.single <= FLT_MAX;
    return low.real >= 0x1p-900 && high.real <= DBL_MAX;
}

/* Plain squares nearly always do. Else it is peak sqrt(sum((x / peak)^2)). */
static void *norm(map_worker *worker, reduce_pass *pass)
{
    const cpu_kernels *kernels = worker->plan->kernels;
    void *totals = sum_group(worker, pass, SQUARE);
    if (!are_safe_sums(kernels, totals, pass->width)) {
        pass->form = MAGNITUDE;
        find_peaks(worker, pass, kernels->type == TDM_F32 ? FLT_MIN : DBL_MIN);
        totals = sum_group(worker, pass, SCALED_SQUARE);
    }

    cpu_apply(kernels, TDM_OP_SQRT, totals, cpu_array(totals), cpu_array(NULL), pass->width);
    if (pass->parameters)
        cpu_apply(kernels, TDM_OP_MULTIPLY, totals, cpu_array(totals), cpu_array(pass->parameters),
                  pass->width);
    return totals;
}

static void *reduce_group(map_worker *worker, reduce_pass *pass, tdm_opcode reduction)
{
    switch (reduction) {
    case TDM_OP_SUM: pass->opcode = TDM_OP_ADD; break;
    case TDM_OP_MAX: pass->opcode = TDM_OP_MAXIMUM; break;
    case TDM_OP_MIN: pass->opcode = TDM_OP_MINIMUM; break;
    case TDM_OP_NORM: return norm(worker, pass);
    default: return log_sum_exp(worker, pass);
    }
    return total_group(worker, pass);
}

static void run_groups(const void *context, cpu_part part)
{
    const reduce_job *job = context;
    const tdm_program *program = job->plan->call->program;
    int at = program->reduction;
    map_worker worker;
    map_start_worker(&worker, job->plan, part.index);

    cpu_tile group = cpu_tile_at(&job->reduction.groups, part.first);
    for (int64_t i = part.first; i < part.end; i++, cpu_advance(&job->reduction.groups, &group)) {
        cpu_tile results = cpu_results_of(&job->reduction, &group);
        reduce_pass pass = {.job = job, .group = &group, .width = results.cols.length};
        worker.values[at] = cpu_array(reduce_group(&worker, &pass, program->steps[at].opcode));
        map_finish_tile(&worker, &results);
    }
    map_end_worker(&worker);
}

/* The input whose layout the tiles follow: the largest that the terms are made from. */
static const tdm_operand *leading_operand(const map_plan *plan)
{
    const tdm_program *program = plan->call->program;
    const tdm_operand *leader = &plan->call->operands[0];
    double largest = 0;

    for (int at = 0; at < program->reduction; at++) {
        if (program->steps[at].opcode != TDM_OP_INPUT || plan->steps[at].uniform)
            continue;
        const tdm_operand *input = &plan->inputs[program->steps[at].integer];
        double volume = cpu_volume(input->shape, 0, input->rank);
        if (volume > largest) {
            leader = input;
            largest = volume;
        }
    }
    return leader;
}

static int64_t choose_capacity(const tdm_layer *self, const map_plan *plan, const tdm_operand *lead)
{
    const tdm_call *call = plan->call;
    const cpu_state *state = self->state;
    int64_t long_tile = LONG_TILE_BYTES / plan->kernels->size;
    int last = call->rank - 1;
    bool as_they_lie = plan->terms.first_operation == plan->terms.end &&
                       call->program->steps[call->program->reduction].opcode <= TDM_OP_MIN &&
                       lead->type == plan->kernels->type && lead->strides[last] == 1;
    bool is_long = call->domain[last] >= long_tile * LEAST_LONG_TILES * state->threads;
    return as_they_lie && is_long ? long_tile : map_capacity(plan, TILE_BYTES);
}

tdm_status map_reduce(tdm_layer *self, map_plan *plan)
{
    const tdm_call *call = plan->call;
    reduce_job job = {.self = self, .plan = plan, .lead = leading_operand(plan)};
    cpu_reduction *reduction = &job.reduction;
    cpu_plan_reduction(self, reduction, job.lead, call->domain, call->rank - call->reduced_rank,
                       choose_capacity(self, plan, job.lead), plan->cost);

    int64_t area = reduction->terms.rows.length * reduction->terms.cols.length;
    int arrays = LEVELS + cpu_cascade_levels(reduction->terms.count);
    tdm_status status = map_prepare(self, plan, reduction->parts, area, arrays);
    if (status == TDM_OK)
        cpu_run_parts(self, reduction->splits_terms ? 1 : reduction->parts, reduction->groups.count,
                      run_groups, &job);
    return status;
}
