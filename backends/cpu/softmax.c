/* TDM_SOFTMAX, TDM_LOG_SOFTMAX and TDM_SOFTMAX_CROSS_ENTROPY.
 *
 * Lines that fit in the cache are read once, a tile of whole lines at a time. A softmax whose lines
 * are longer, or lie across the memory order, runs as three programs of TDM_MAP.
 */
#include "backends/cpu/softmax.h"

#include "backends/common/element.h"

#include <stdalign.h>

enum { TILE_BYTES = 8 << 10, LONGEST_CACHED_LINE = 1 << 20, COST = 16 };

typedef struct lines_job {
    const tdm_layer *self;
    const cpu_kernels *kernels;
    const tdm_operand *out, *in;
    const tdm_operand *loss, *labels; /* NULL for a plain softmax */
    double scale;
    bool logarithm;
    bool streams;
    cpu_tiling tiling;
    cpu_rooms rooms;
} lines_job;

/* A part's arrays: two tiles, which are one unless the gaps are needed again, and three values for
 * each of their lines. */
typedef struct lines_room {
    char *gaps, *terms, *greatest, *sums, *factors;
} lines_room;

static int64_t tile_bytes(const lines_job *job)
{
    return job->tiling.rows.length * job->tiling.cols.length * job->kernels->size;
}

static lines_room room_of(const lines_job *job, int part)
{
    int64_t column = job->tiling.rows.length * job->kernels->size;
    char *gaps = cpu_room(job->rooms, part);
    char *terms = gaps + job->logarithm * tile_bytes(job);
    char *rest = terms + tile_bytes(job);
    return (lines_room){gaps, terms, rest, rest + column, rest + 2 * column};
}

/* Makes the terms exp(x - greatest) and their sums. A NaN or an infinite greatest value makes its
 * line's sum NaN, which then spreads to the whole line. */
static void exponentiate(const lines_job *job, lines_room room, const cpu_tile *tile)
{
    const cpu_kernels *kernels = job->kernels;
    int64_t rows = tile->rows.length;
    int64_t cols = tile->cols.length;
    const char *in = cpu_view(kernels, room.terms, cpu_locate(job->in, tile), tile);

    kernels->fold_rows(TDM_OP_MAXIMUM, room.greatest, in, rows, cols);
    if (job->logarithm)
        kernels->shift_rows(room.gaps, in, room.greatest, rows, cols);
    kernels->exponentiate_rows(room.terms, in, room.greatest, rows, cols);
    kernels->fold_rows(TDM_OP_ADD, room.sums, room.terms, rows, cols);
}

/* Stores each line's loss, and takes the sum off its label's term: after scaling by 1 / sum, that
 * is the one-hot vector. A line with no label becomes zeros. */
static void apply_labels(const lines_job *job, lines_room room, const cpu_tile *tile)
{
    tdm_dtype type = job->kernels->type;
    int64_t classes = tile->cols.length;

    for (int64_t line = 0; line < tile->rows.length; line++) {
        int64_t row = tile->start[0] + line;
        int64_t label = cpu_read_index(job->self, job->labels->data, job->labels->type,
                                       row * job->labels->strides[0], classes);
        double loss = 0;

        if (label < 0) {
            for (int64_t i = 0; i < classes; i++)
                store_real(room.terms, type, line * classes + i, 0);
            store_real(room.factors, type, line, 0);
        } else {
            int64_t at = line * classes + label;
            double sum = load_real(room.sums, type, line);
            double logit = load_real(job->in->data, type,
                                     row * job->in->strides[0] + label * job->in->strides[1]);
            loss = log(sum) + (load_real(room.greatest, type, line) - logit);
            store_real(room.terms, type, at, load_real(room.terms, type, at) - sum);
        }
        store_real(job->loss->data, type, row * job->loss->strides[0], loss);
    }
}

static void run_lines(const void *context, cpu_part part)
{
    const lines_job *job = context;
    const cpu_kernels *kernels = job->kernels;
    lines_room room = room_of(job, part.index);
    alignas(CPU_LINE) char scale[CPU_LINE];
    cpu_values scales = cpu_constant(kernels, scale, job->scale);

    cpu_tile tile = cpu_tile_at(&job->tiling, part.first);
    for (int64_t i = part.first; i < part.end; i++, cpu_advance(&job->tiling, &tile)) {
        exponentiate(job, room, &tile);
        cpu_grid out = cpu_locate(job->out, &tile);
        bool direct = !job->streams && cpu_is_packed(out, &tile);
        void *results = direct ? out.data : room.terms;
        int64_t rows = tile.rows.length;

        if (job->logarithm) {
            cpu_apply(kernels, TDM_OP_LOG, room.sums, cpu_array(room.sums), cpu_array(NULL), rows);
            kernels->shift_rows(results, room.gaps, room.sums, rows, tile.cols.length);
        } else {
            cpu_apply(kernels, TDM_OP_DIVIDE, room.factors, scales, cpu_array(room.sums), rows);
            if (job->labels)
                apply_labels(job, room, &tile);
            kernels->scale_rows(results, room.terms, room.factors, rows, tile.cols.length);
        }
        if (!direct)
            cpu_store((cpu_porter){kernels, NULL}, job->out, &tile, cpu_array(room.terms),
                      job->streams);
    }
    if (job->streams)
        kernels->isa->fence();
}

static tdm_status by_lines(tdm_layer *self, lines_job *job)
{
    const tdm_operand *in = job->in;
    int last = in->rank - 1;
    job->self = self;
    job->kernels = cpu_kernels_for(self, in->type);
    job->streams = cpu_should_stream(job->out) && job->out->data != in->data;

    int64_t capacity = larger(in->shape[last], TILE_BYTES / job->kernels->size);
    cpu_cover_by_rows(&job->tiling, in->shape, 0, last, cpu_fastest_axis(in, 0, last, CPU_NO_AXIS),
                      last, capacity);
    int parts = cpu_count_parts(self, job->tiling.count, COST * cpu_volume(in->shape, 0, in->rank));

    int64_t bytes =
        (1 + job->logarithm) * tile_bytes(job) + 3 * job->tiling.rows.length * job->kernels->size;
    tdm_status status = cpu_reserve_rooms(self, parts, bytes, &job->rooms);
    if (status == TDM_OK)
        cpu_run_parts(self, parts, job->tiling.count, run_lines, job);
    return status;
}

static tdm_status normalize(tdm_layer *self, const tdm_call *call, bool logarithm)
{
    const tdm_operand *out = &call->operands[0];
    const tdm_operand *in = &call->operands[1];
    int last = in->rank - 1;
    int64_t line_bytes = in->shape[last] * cpu_size_of(in->type);

    bool in_memory_order = cpu_fastest_axis(in, 0, in->rank, CPU_NO_AXIS) == last &&
                           cpu_fastest_axis(out, 0, in->rank, CPU_NO_AXIS) == last;
    if (in_memory_order && line_bytes <= LONGEST_CACHED_LINE)
        return by_lines(self,
                        &(lines_job){.out = out, .in = in, .scale = 1, .logarithm = logarithm});
    return softmax_by_programs(self, out, in, logarithm);
}

tdm_status cpu_softmax(tdm_layer *self, const tdm_call *call)
{
    return normalize(self, call, false);
}

tdm_status cpu_log_softmax(tdm_layer *self, const tdm_call *call)
{
    return normalize(self, call, true);
}

tdm_status cpu_softmax_cross_entropy(tdm_layer *self, const tdm_call *call)
{
    lines_job job = {
        .loss = &call->operands[0],
        .out = &call->operands[1],
        .in = &call->operands[2],
        .labels = &call->operands[3],
        .scale = call->attributes[0],
    };
    int64_t classes = job.in->shape[1];

    tdm_status status = classes > 0 ? by_lines(self, &job) : TDM_OK;
    for (int64_t row = 0; classes == 0 && row < job.loss->shape[0]; row++) {
        cpu_read_index(self, job.labels->data, job.labels->type, row * job.labels->strides[0], 0);
        store_real(job.loss->data, job.loss->type, row * job.loss->strides[0], 0);
    }
    cpu_raise_fault(self, call, TDM_FAULT_INDEX, classes);
    return status;
}
