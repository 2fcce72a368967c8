/* TDM_GEMM's entry, which cuts the output into blocks. */
#include "backends/cpu/gemm.h"

/* Blocks start at multiples of this, which suits both vectors and cache lines. */
enum { GRAIN = 16 };

typedef struct gemm_blocks {
    int64_t rows, cols;   /* of each */
    int64_t down, across; /* how many a matrix has */
} gemm_blocks;

typedef struct gemm_job {
    const tdm_call *call;
    gemm_blocks blocks;
    const cpu_kernels *kernels; /* NULL for OpenBLAS */
    cpu_rooms rooms;
} gemm_job;

static cpu_grid matrix_of(const tdm_operand *operand, int64_t batch)
{
    char *data = (char *)operand->data + batch * operand->strides[0] * cpu_size_of(operand->type);
    return (cpu_grid){data, operand->strides[1], operand->strides[2]};
}

static cpu_product product_of(const tdm_call *call, int64_t batch)
{
    const tdm_operand *operands = call->operands;
    return (cpu_product){
        .type = operands[0].type,
        .m = operands[0].shape[1],
        .n = operands[0].shape[2],
        .k = operands[1].shape[2],
        .alpha = call->attributes[0],
        .beta = call->attributes[1],
        .out = matrix_of(&operands[0], batch),
        .a = matrix_of(&operands[1], batch),
        .b = matrix_of(&operands[2], batch),
    };
}

static cpu_product block_of(const gemm_job *job, int64_t index)
{
    gemm_blocks blocks = job->blocks;
    int64_t col = index % blocks.across * blocks.cols;
    int64_t row = index / blocks.across % blocks.down * blocks.rows;
    cpu_product whole = product_of(job->call, index / blocks.across / blocks.down);
    return gemm_cols(gemm_rows(whole, row, blocks.rows), col, blocks.cols);
}

static void multiply_blocks(const void *context, cpu_part part)
{
    const gemm_job *job = context;
    for (int64_t i = part.first; i < part.end; i++) {
        cpu_product block = block_of(job, i);
        if (job->kernels)
            gemm_by_packing(job->kernels, &block, cpu_room(job->rooms, part.index));
        else
            gemm_by_blas(&block);
    }
}

/* Cuts a matrix into at most `count` blocks. A block costs its area, and the packing of its rows
 * of a and columns of b, which weighs about as much as another GRAIN of each. */
static gemm_blocks choose_blocks(int64_t m, int64_t n, int64_t count)
{
    gemm_blocks best = {m, n, 1, 1};
    double cheapest = INFINITY;
    for (int64_t down = count; down >= 1; down--) {
        int64_t rows = least(m, round_up(divide_up(m, down), GRAIN));
        int64_t cols = least(n, round_up(divide_up(n, count / down), GRAIN));
        double cost = (double)(rows + GRAIN) * (double)(cols + GRAIN);
        if (cost < cheapest) {
            cheapest = cost;
            best = (gemm_blocks){rows, cols, divide_up(m, rows), divide_up(n, cols)};
        }
    }
    return best;
}

/* A batch that does not divide among the parts is balanced by cutting each of its matrices. */
static int64_t blocks_per_matrix(int64_t batch, int parts)
{
    int64_t blocks = 1;
    while (batch * blocks % parts != 0 && batch * blocks < 8L * parts)
        blocks++;
    return blocks;
}

/* In the additions of a map: a column of a and a row of b are read, and then multiplied at a far
 * higher rate. */
static double work_of_a_term(double m, double n)
{
    return m + n + m * n / 4;
}

tdm_status cpu_gemm(tdm_layer *self, const tdm_call *call)
{
    const cpu_state *state = self->state;
    int64_t batch = call->operands[0].shape[0];
    cpu_product first = product_of(call, 0);
    double work =
        (double)batch * (double)first.k * work_of_a_term((double)first.m, (double)first.n);
    int parts = cpu_count_parts(self, INT64_MAX, work);

    gemm_job job = {.call = call};
    job.blocks = choose_blocks(first.m, first.n, blocks_per_matrix(batch, parts));
    int64_t count = batch * job.blocks.down * job.blocks.across;
    parts = (int)least(parts, count);

    if (state->own_gemm && first.m > 1 && first.n > 1) {
        cpu_product largest = block_of(&job, 0);
        job.kernels = cpu_kernels_for(self, first.type);
        tdm_status status =
            cpu_reserve_rooms(self, parts, gemm_packing_bytes(job.kernels, &largest), &job.rooms);
        if (status != TDM_OK)
            return status;
    } else {
        gemm_silence_blas_pool();
    }
    cpu_run_parts(self, parts, count, multiply_blocks, &job);
    return TDM_OK;
}
