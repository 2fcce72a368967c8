/* TDM_GEMM: the output is cut into blocks for Tandem's threads, and OpenBLAS computes each block on
 * one thread. Its own pool would fight OpenMP's for the cores, at many times the cost. */
#include "backends/cpu/tile.h"

#include <cblas.h>
#include <limits.h>
#include <omp.h>

/* Blocks start at multiples of this, which suits both vectors and cache lines. */
enum { GRAIN = 16 };

/* The additions of a map that take as long as one multiply-add of a product. */
static const double COST = 0.25;

/* out = alpha a b + beta out, where a is m x k and b is k x n. */
typedef struct product {
    tdm_dtype type;
    int64_t m, n, k;
    double alpha, beta;
    cpu_grid out, a, b;
} product;

typedef struct gemm_job {
    const tdm_call *call;
    int64_t block_rows, block_cols;
    int64_t row_blocks, col_blocks;
} gemm_job;

static void move_to(cpu_grid *grid, tdm_dtype type, int64_t row, int64_t col)
{
    int64_t offset = row * grid->row_stride + col * grid->col_stride;
    grid->data = (char *)grid->data + offset * cpu_size_of(type);
}

static product rows_of(product p, int64_t first, int64_t count)
{
    p.m = least(count, p.m - first);
    move_to(&p.out, p.type, first, 0);
    move_to(&p.a, p.type, first, 0);
    return p;
}

static product cols_of(product p, int64_t first, int64_t count)
{
    p.n = least(count, p.n - first);
    move_to(&p.out, p.type, 0, first);
    move_to(&p.b, p.type, 0, first);
    return p;
}

static product terms_of(product p, int64_t first, int64_t count)
{
    p.k = least(count, p.k - first);
    p.beta = first == 0 ? p.beta : 1;
    move_to(&p.a, p.type, 0, first);
    move_to(&p.b, p.type, first, 0);
    return p;
}

/* A matrix as BLAS takes it. The stride between the lines of a matrix that has only one is unused,
 * and is replaced by one that fits an int. */
typedef struct blas_matrix {
    enum CBLAS_TRANSPOSE transpose;
    int leading;
} blas_matrix;

static blas_matrix describe(cpu_grid grid, int64_t rows, int64_t cols)
{
    if (grid.col_stride == 1)
        return (blas_matrix){CblasNoTrans, (int)(rows > 1 ? grid.row_stride : cols)};
    return (blas_matrix){CblasTrans, (int)(cols > 1 ? grid.col_stride : rows)};
}

static void call_blas(const product *p)
{
    blas_matrix a = describe(p->a, p->m, p->k);
    blas_matrix b = describe(p->b, p->k, p->n);
    blas_matrix out = describe(p->out, p->m, p->n);

    if (p->type == TDM_F32)
        cblas_sgemm(CblasRowMajor, a.transpose, b.transpose, (int)p->m, (int)p->n, (int)p->k,
                    (float)p->alpha, p->a.data, a.leading, p->b.data, b.leading, (float)p->beta,
                    p->out.data, out.leading);
    else
        cblas_dgemm(CblasRowMajor, a.transpose, b.transpose, (int)p->m, (int)p->n, (int)p->k,
                    p->alpha, p->a.data, a.leading, p->b.data, b.leading, p->beta, p->out.data,
                    out.leading);
}

/* How much of a dimension with these two strides BLAS can take at once, its sizes being ints. */
static int64_t reach(int64_t stride, int64_t other_stride)
{
    return greatest(stride, other_stride) > INT_MAX ? 1 : 1 << 30;
}

static void multiply_by_blas(const product *p)
{
    int64_t rows = reach(p->out.row_stride, p->a.row_stride);
    int64_t cols = reach(p->out.col_stride, p->b.col_stride);
    int64_t terms = reach(p->a.col_stride, p->b.row_stride);

    for (int64_t row = 0; row < p->m; row += rows) {
        for (int64_t col = 0; col < p->n; col += cols) {
            product block = cols_of(rows_of(*p, row, rows), col, cols);
            for (int64_t term = 0; term < p->k; term += terms) {
                product piece = terms_of(block, term, terms);
                call_blas(&piece);
            }
        }
    }
}

static cpu_grid matrix_of(const tdm_operand *operand, int64_t batch)
{
    char *data = (char *)operand->data + batch * operand->strides[0] * cpu_size_of(operand->type);
    return (cpu_grid){data, operand->strides[1], operand->strides[2]};
}

static product product_of(const tdm_call *call, int64_t batch)
{
    const tdm_operand *operands = call->operands;
    return (product){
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

static void multiply_blocks(const void *context, cpu_part part)
{
    const gemm_job *job = context;

    /* An OpenBLAS that is built on OpenMP follows this thread's setting, which is the host's. */
    int host_threads = omp_get_max_threads();
    omp_set_num_threads(1);

    for (int64_t i = part.first; i < part.end; i++) {
        int64_t col = i % job->col_blocks * job->block_cols;
        int64_t row = i / job->col_blocks % job->row_blocks * job->block_rows;
        product whole = product_of(job->call, i / job->col_blocks / job->row_blocks);
        product block = cols_of(rows_of(whole, row, job->block_rows), col, job->block_cols);
        multiply_by_blas(&block);
    }
    omp_set_num_threads(host_threads);
}

/* Cuts a matrix into at most `count` blocks. A block costs its area, and the packing of its rows
 * of a and columns of b, which weighs about as much as another GRAIN of each. */
static void choose_blocks(gemm_job *job, int64_t m, int64_t n, int64_t count)
{
    double cheapest = INFINITY;
    for (int64_t down = count; down >= 1; down--) {
        int64_t rows = least(m, round_up(divide_up(m, down), GRAIN));
        int64_t cols = least(n, round_up(divide_up(n, count / down), GRAIN));
        double cost = (double)(rows + GRAIN) * (double)(cols + GRAIN);
        if (cost < cheapest) {
            cheapest = cost;
            *job = (gemm_job){job->call, rows, cols, divide_up(m, rows), divide_up(n, cols)};
        }
    }
}

/* A batch that does not divide among the parts is balanced by cutting each of its matrices. */
static int64_t blocks_per_matrix(int64_t batch, int parts)
{
    int64_t blocks = 1;
    while (batch * blocks % parts != 0 && batch * blocks < 8L * parts)
        blocks++;
    return blocks;
}

tdm_status cpu_gemm(tdm_layer *self, const tdm_call *call)
{
    /* The setting is the whole process's, so the host may have changed it since the last call. */
    if (openblas_get_parallel() == OPENBLAS_THREAD && openblas_get_num_threads() != 1)
        openblas_set_num_threads(1);

    const int64_t *shape = call->operands[0].shape;
    double work = COST * cpu_volume(shape, 0, 3) * (double)call->operands[1].shape[2];
    int parts = cpu_count_parts(self, INT64_MAX, work);

    gemm_job job = {.call = call};
    choose_blocks(&job, shape[1], shape[2], blocks_per_matrix(shape[0], parts));
    int64_t blocks = shape[0] * job.row_blocks * job.col_blocks;
    cpu_run_parts(self, (int)least(parts, blocks), blocks, multiply_blocks, &job);
    return TDM_OK;
}
