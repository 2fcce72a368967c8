/* TDM_SPARSE_GEMM, TDM_SPARSE_ARGMAX and TDM_SAMPLED_GEMM. */
#include "backends/cpu/support/tile.h"

#include <stdalign.h>
#include <string.h>

enum { ENTRY_COST = 4, LONGEST_WHOLE = 256, BATCH_BYTES = 4096 };

/* An entry of a short row costs twice that of a long one, so each thread takes parts from all over
 * a large matrix. */
enum { PARTS_PER_THREAD = 8, LEAST_STEPS_OF_SUCH_PARTS = 1 << 14 };

static cpu_indices indices_of(const tdm_operand *vector)
{
    return (cpu_indices){vector->data, vector->type == TDM_I64};
}

static cpu_grid rows_of(const tdm_operand *matrix)
{
    return (cpu_grid){matrix->data, matrix->strides[0], 1};
}

/* ---- TDM_SPARSE_GEMM ----
 * A part stores the rows that end in it. What it holds of the next is its tail, added afterwards.
 */

typedef struct sparse_job {
    const cpu_kernels *kernels;
    cpu_sparse_product product;
    int64_t rows;
    bool streams_batches;
    int64_t *tail_rows; /* for each part, or -1 */
    cpu_rooms tails;
} sparse_job;

/* Rows that are not whole lines cannot be streamed one by one, but a batch of them can. */
static void stream_batches(const sparse_job *job, row_cut from, row_cut to)
{
    alignas(CPU_LINE) char batch[BATCH_BYTES];
    int64_t row_bytes = job->product.width * job->kernels->size;
    cpu_sparse_product p = job->product;
    p.out.data = batch;

    for (int64_t rows = 0; from.row < to.row; from = (row_cut){from.row + rows, p.offsets[rows]}) {
        rows = smaller(BATCH_BYTES / row_bytes, to.row - from.row);
        p.offsets = job->product.offsets + from.row;
        job->kernels->multiply_sparse(&p, (row_cut){0, from.entry},
                                      (row_cut){rows, p.offsets[rows]});
        job->kernels->isa->stream((char *)job->product.out.data + from.row * row_bytes, batch,
                                  rows * row_bytes);
    }
}

static void multiply_part(const void *context, cpu_part part)
{
    const sparse_job *job = context;
    const int32_t *offsets = job->product.offsets;
    row_cut from = cut_after(offsets, job->rows, part.first, LONGEST_WHOLE);
    row_cut to = cut_after(offsets, job->rows, part.end, LONGEST_WHOLE);
    if (job->streams_batches)
        stream_batches(job, from, to);
    else
        job->kernels->multiply_sparse(&job->product, from, to);
    if (job->product.streams || job->streams_batches)
        job->kernels->isa->fence();

    int32_t first = (int32_t)larger(from.entry, offsets[to.row]);
    job->tail_rows[part.index] = first < to.entry ? to.row : -1;
    if (first < to.entry) {
        cpu_sparse_product tail = job->product;
        tail.offsets = (const int32_t[]){first, to.entry};
        tail.out.data = cpu_room(job->tails, part.index);
        tail.beta = 0;
        tail.streams = false;
        job->kernels->multiply_sparse(&tail, (row_cut){0, first}, (row_cut){1, to.entry});
    }
}

static void add_tails(const sparse_job *job, int parts)
{
    const cpu_grid *out = &job->product.out;
    for (int part = 0; part < parts; part++) {
        if (job->tail_rows[part] < 0)
            continue;
        char *row = (char *)out->data + job->tail_rows[part] * out->row_stride * job->kernels->size;
        cpu_apply(job->kernels, TDM_OP_ADD, row, cpu_array(row),
                  cpu_array(cpu_room(job->tails, part)), job->product.width);
    }
}

static void plan_streaming(sparse_job *job, const tdm_operand *out)
{
    if (job->product.beta != 0 || !cpu_should_stream(out))
        return;
    int64_t pitch = out->strides[0] * job->kernels->size;
    int64_t row_bytes = out->shape[1] * job->kernels->size;
    job->product.streams =
        (uintptr_t)out->data % CPU_LINE == 0 && pitch % CPU_LINE == 0 && row_bytes % CPU_LINE == 0;
    job->streams_batches = !job->product.streams && pitch == row_bytes && pitch <= BATCH_BYTES;
}

tdm_status cpu_sparse_gemm(tdm_layer *self, const tdm_call *call)
{
    const tdm_operand *x = call->operands;
    int64_t tail_rows[CPU_MAX_THREADS * PARTS_PER_THREAD];
    sparse_job job = {cpu_kernels_for(self, x->type), .rows = x->shape[0], .tail_rows = tail_rows};
    job.product = (cpu_sparse_product){
        .out = rows_of(&x[0]),
        .offsets = x[1].data,
        .indices = indices_of(&x[2]),
        .values = x[3].data,
        .entries = x[3].shape[0],
        .b = rows_of(&x[4]),
        .width = x->shape[1],
        .alpha = call->attributes[0],
        .beta = call->attributes[1],
    };
    plan_streaming(&job, x);

    int64_t steps = job.rows + job.product.entries;
    int parts = cpu_count_parts(self, steps, (double)steps * (double)(ENTRY_COST + x->shape[1]));
    if (parts > 1 && steps / parts >= (int64_t)PARTS_PER_THREAD * LEAST_STEPS_OF_SUCH_PARTS)
        parts *= PARTS_PER_THREAD;
    int64_t tail_bytes =
        parts > 1 && job.product.entries > LONGEST_WHOLE ? x->shape[1] * job.kernels->size : 0;
    tdm_status status = cpu_reserve_rooms(self, parts, tail_bytes, &job.tails);
    if (status == TDM_OK) {
        cpu_run_parts(self, parts, steps, multiply_part, &job);
        add_tails(&job, parts);
    }
    return status;
}

/* ---- TDM_SAMPLED_GEMM ---- */

typedef struct sampled_job {
    const cpu_kernels *kernels;
    cpu_sampled_product product;
} sampled_job;

static void sample_part(const void *context, cpu_part part)
{
    const sampled_job *job = context;
    job->kernels->multiply_sampled(&job->product, part.first, part.end);
}

tdm_status cpu_sampled_gemm(tdm_layer *self, const tdm_call *call)
{
    const tdm_operand *x = call->operands;
    const sampled_job job = {
        cpu_kernels_for(self, x->type),
        {x[0].data, indices_of(&x[1]), indices_of(&x[2]), rows_of(&x[3]), rows_of(&x[4]),
         x[3].shape[1], call->attributes[0], call->attributes[1]},
    };
    int64_t entries = x->shape[0];
    double work = (double)entries * (double)(ENTRY_COST + job.product.k);
    cpu_run_parts(self, cpu_count_parts(self, entries, work), entries, sample_part, &job);
    return TDM_OK;
}

/* ---- TDM_SPARSE_ARGMAX ---- */

typedef struct leader_job {
    const cpu_kernels *kernels;
    const tdm_operand *out, *offsets, *values;
} leader_job;

/* Rows stay whole, since even one that holds every entry is only a pass through its values. */
static void find_leaders(const void *context, cpu_part part)
{
    const leader_job *job = context;
    const int32_t *offsets = job->offsets->data;
    int64_t rows = job->out->shape[0];
    int64_t end = cut_after(offsets, rows, part.end, INT32_MAX).row;

    for (int64_t row = cut_after(offsets, rows, part.first, INT32_MAX).row; row < end; row++) {
        int64_t length = offsets[row + 1] - offsets[row];
        int64_t leader = length > 0 ? offsets[row] : -1;
        if (length > 1) {
            const char *values = (const char *)job->values->data + leader * job->kernels->size;
            alignas(double) char best[sizeof(double)];
            memcpy(best, values, job->kernels->size);
            job->kernels->argmax_rows((cpu_leaders){best, &leader}, values, 1, length, leader);
        }
        ((int32_t *)job->out->data)[row] = (int32_t)leader;
    }
}

tdm_status cpu_sparse_argmax(tdm_layer *self, const tdm_call *call)
{
    const tdm_operand *x = call->operands;
    const leader_job job = {cpu_kernels_for(self, x[2].type), &x[0], &x[1], &x[2]};
    int64_t steps = x[0].shape[0] + x[2].shape[0];
    int parts = cpu_count_parts(self, steps, ENTRY_COST * (double)steps);
    cpu_run_parts(self, parts, steps, find_leaders, &job);
    return TDM_OK;
}
