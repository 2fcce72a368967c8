/* TDM_GEMM: its entry, and the cutting of the output into blocks. */
#include "backends/cpu/gemm.h"

/* Blocks start at multiples of this, which suits both vectors and cache lines. */
enum { GRAIN = 16 };

typedef struct gemm_blocks {
    int64_t rows, cols;   /* of each */
    int64_t down, across; /* how many a matrix has */
} gemm_blocks;

typedef struct gemm_job {
    const cpu_multiplier *multiplier;
    gemm_order first;
    int64_t batch;
    int64_t batch_strides[3]; /* of out, a and b */
    gemm_blocks blocks;
    cpu_rooms wide_rooms; /* for narrow factors */
} gemm_job;

static bool is_narrow(tdm_dtype type)
{
    return type == TDM_F16 || type == TDM_BF16;
}

static gemm_order block_of(const gemm_job *job, int64_t index)
{
    gemm_blocks blocks = job->blocks;
    int64_t col = index % blocks.across * blocks.cols;
    int64_t row = index / blocks.across % blocks.down * blocks.rows;
    int64_t matrix = index / blocks.across / blocks.down;

    gemm_order whole = job->first;
    cpu_grid *grids[] = {&whole.product.out, &whole.product.a, &whole.product.b};
    for (int i = 0; i < 3; i++) {
        int64_t size = cpu_size_of(i == 0 ? whole.out_type : whole.product.type);
        grids[i]->data = (char *)grids[i]->data + matrix * job->batch_strides[i] * size;
    }
    return gemm_block(whole, row, blocks.rows, col, blocks.cols);
}

void gemm_run_part(const cpu_multiplier *multiplier, const cpu_product *p, int part)
{
    if (multiplier->kernels)
        gemm_by_packing(multiplier->kernels, p, cpu_room(multiplier->rooms, part));
    else
        gemm_by_blas(p);
}

static void multiply_blocks(const void *context, cpu_part part)
{
    const gemm_job *job = context;
    for (int64_t i = part.first; i < part.end; i++) {
        gemm_order block = block_of(job, i);
        if (is_narrow(block.product.type)) {
            gemm_by_widening(job->multiplier, &block, part.index,
                             (float *)cpu_room(job->wide_rooms, part.index));
        } else {
            gemm_run_part(job->multiplier, &block.product, part.index);
            if (block.bias)
                cpu_kernels_for(job->multiplier->self, block.out_type)
                    ->add_bias(&block.product, block.bias, block.rectifies);
        }
    }
}

/* Cuts a matrix into at most `count` blocks. A block costs its area, and the packing of its rows
 * of a and columns of b, which weighs about as much as another GRAIN of each. */
static gemm_blocks choose_blocks(int64_t m, int64_t n, int64_t count)
{
    gemm_blocks best = {m, n, 1, 1};
    double cheapest = INFINITY;
    for (int64_t down = count; down >= 1; down--) {
        int64_t rows = smaller(m, round_up(divide_up(m, down), GRAIN));
        int64_t cols = smaller(n, round_up(divide_up(n, count / down), GRAIN));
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

int gemm_count_parts(const tdm_layer *self, const cpu_product *p, int64_t batch)
{
    double terms = (double)batch * (double)p->k;
    return cpu_count_parts(self, INT64_MAX, terms * work_of_a_term((double)p->m, (double)p->n));
}

tdm_status gemm_prepare(tdm_layer *self, cpu_multiplier *multiplier, const cpu_product *largest,
                        int parts)
{
    const cpu_state *state = self->state;
    *multiplier = (cpu_multiplier){.self = self};
    if (!state->own_gemm || largest->m == 1 || largest->n == 1) {
        gemm_silence_blas_pool();
        return TDM_OK;
    }
    multiplier->kernels = cpu_kernels_for(self, largest->type);
    return cpu_reserve_rooms(self, parts, gemm_packing_bytes(multiplier->kernels, largest),
                             &multiplier->rooms);
}

static void cut_job(gemm_job *job, int parts)
{
    const cpu_product *p = &job->first.product;
    job->blocks = choose_blocks(p->m, p->n, blocks_per_matrix(job->batch, parts));
}

static void run_job(const gemm_job *job, int parts)
{
    int64_t count = job->batch * job->blocks.down * job->blocks.across;
    cpu_run_parts(job->multiplier->self, (int)smaller(parts, count), count, multiply_blocks, job);
}

void gemm_run(const cpu_multiplier *multiplier, const cpu_product *p)
{
    gemm_job job = {multiplier, {*p, .out_type = p->type}, .batch = 1};
    int parts = gemm_count_parts(multiplier->self, p, 1);
    cut_job(&job, parts);
    run_job(&job, parts);
}

static cpu_grid first_matrix(const tdm_operand *operand)
{
    return (cpu_grid){operand->data, operand->strides[1], operand->strides[2]};
}

gemm_order gemm_plain_order(const tdm_operand *x)
{
    return (gemm_order){{x[1].type, x->shape[1], x->shape[2], x[1].shape[2], 1, 0, first_matrix(x),
                         first_matrix(x + 1), first_matrix(x + 2)},
                        .out_type = x->type};
}

tdm_status gemm_run_batch(tdm_layer *self, const tdm_operand *x, const gemm_order *first)
{
    cpu_multiplier multiplier;
    gemm_job job = {
        .multiplier = &multiplier,
        .first = *first,
        .batch = x->shape[0],
        .batch_strides = {x[0].strides[0], x[1].strides[0], x[2].strides[0]},
    };
    cpu_product largest = job.first.product;
    int parts = gemm_count_parts(self, &largest, job.batch);
    cut_job(&job, parts);

    tdm_status status = TDM_OK;
    if (is_narrow(largest.type)) {
        gemm_order block = block_of(&job, 0);
        status =
            cpu_reserve_rooms(self, parts, gemm_widening_bytes(&block.product), &job.wide_rooms);
        largest.type = TDM_F32;
    }
    if (status == TDM_OK)
        status = gemm_prepare(self, &multiplier, &largest, parts);
    if (status == TDM_OK)
        run_job(&job, parts);
    return status;
}

tdm_status cpu_gemm(tdm_layer *self, const tdm_call *call)
{
    gemm_order order = gemm_plain_order(call->operands);
    order.product.alpha = call->attributes[0];
    order.product.beta = call->attributes[1];
    return gemm_run_batch(self, call->operands, &order);
}
