/* TDM_SPARSE_GEMM, TDM_SPARSE_ARGMAX and TDM_SAMPLED_GEMM. */
#include "backends/cuda/kernels/sparse.h"

#include "backends/cuda/cuda.h"

#include <stdlib.h>

/* A wide product goes a band of columns at a time, to bound the memory of its pieces. */
static const int least_band = 128;
static const int greatest_band = 1 << 20;
static const int band_piece_bytes = 32 << 20;

static dense_rows rows_of(const tdm_operand *matrix, int64_t first_col)
{
    return (dense_rows){(char *)matrix->data + first_col * (int64_t)tdm_dtype_size(matrix->type),
                        matrix->strides[0]};
}

static bool is_aligned(const tdm_operand *matrix)
{
    int width = pack_width(matrix->type);
    return (uintptr_t)matrix->data % PACK_BYTES == 0 && matrix->strides[0] % width == 0 &&
           matrix->shape[1] % width == 0;
}

/* The cuts are found by a pattern's first call, and kept. */
static tdm_status prepare_walk(cuda_device *device, sparse_walk *walk, uint64_t pattern,
                               const tdm_operand *offsets, const tdm_operand *values)
{
    *walk = (sparse_walk){offsets->data, values->data, .rows = offsets->shape[0] - 1};
    walk->segments = divide_up(walk->rows + values->shape[0], SEGMENT_STEPS);

    void *cuts = NULL;
    bool is_new = false;
    tdm_status status = tdm_pattern_memory(
        device->layer, pattern, (walk->segments + 1) * sizeof *walk->cuts, &cuts, &is_new);
    walk->cuts = cuts;
    if (status != TDM_OK || !is_new)
        return status;

    /* A full GPU refuses a first launch. The next call must cut again. */
    status =
        cuda_launch_grid(device, cuda_cut_kernel(), linear_grid(walk->segments + 1), walk, NULL);
    if (status != TDM_OK)
        tdm_layer_release_pattern(device->layer, pattern);
    return status;
}

static sparse_layout layout_of(const sparse_job *job, const tdm_operand *out, const tdm_operand *b)
{
    if (job->indices.wide || llabs(b->strides[0]) > INT32_MAX / (int64_t)tdm_dtype_size(b->type))
        return ANY_LAYOUT;
    return is_aligned(out) && is_aligned(b) ? ALIGNED_LAYOUT : COMPACT_LAYOUT;
}

static tdm_status prepare_tiles(cuda_device *device, sparse_job *job, launch_grid *grid)
{
    int64_t tiles = divide_up(job->a.segments, TILE_SEGMENTS);
    *grid = linear_grid(tiles * BLOCK_THREADS);
    return tdm_scratch(device->layer, 2 * tiles * PIECE_BYTES, &job->pieces);
}

static tdm_status multiply_columns(cuda_device *device, sparse_job *job, const tdm_operand *out,
                                   const tdm_operand *b)
{
    const void *kernel = cuda_sparse_gemv_kernel(out->type, layout_of(job, out, b));
    launch_grid grid;
    tdm_status status = prepare_tiles(device, job, &grid);
    for (int64_t col = 0; col < out->shape[1] && status == TDM_OK; col++) {
        job->out = rows_of(out, col);
        job->b = rows_of(b, col);
        status = cuda_launch_grid(device, kernel, grid, job, NULL);
    }
    return status;
}

static tdm_status multiply_bands(cuda_device *device, sparse_job *job, const tdm_operand *out,
                                 const tdm_operand *b)
{
    int64_t segments = job->a.segments;
    int64_t size = (int64_t)tdm_dtype_size(out->type);
    int64_t column_bytes = segments * size;
    int64_t band = larger(1, band_piece_bytes / column_bytes / least_band) * least_band;
    band = smaller(smaller(band, greatest_band), out->shape[1]);
    const void *kernel = cuda_sparse_gemm_kernel(out->type, layout_of(job, out, b));

    tdm_status status = tdm_scratch(device->layer, band * column_bytes, &job->pieces);
    for (int64_t col = 0; col < out->shape[1] && status == TDM_OK; col += band) {
        job->out = rows_of(out, col);
        job->b = rows_of(b, col);
        job->width = smaller(band, out->shape[1] - col);
        job->team = make_divisor(divide_up(job->width * size, PACK_BYTES));
        status =
            cuda_launch_grid(device, kernel, linear_grid(segments * job->team.value), job, NULL);

        launch_grid joining = {
            {divide_up(segments, JOINED_SEGMENTS), divide_up(job->width, WARP_THREADS)},
            {WARP_THREADS, BLOCK_THREADS / WARP_THREADS}};
        if (status == TDM_OK)
            status =
                cuda_launch_grid(device, cuda_join_pieces_kernel(out->type), joining, job, NULL);
    }
    return status;
}

tdm_status cuda_sparse_gemm(cuda_device *device, const tdm_call *call)
{
    const tdm_operand *x = call->operands;
    sparse_job job = {
        .indices = integers_of(&x[2]), .alpha = call->attributes[0], .beta = call->attributes[1]};
    tdm_status status = prepare_walk(device, &job.a, call->patterns[0], &x[1], &x[3]);
    if (status != TDM_OK)
        return status;

    /* In a narrower product, nearly every thread would read the matrix from its own place. */
    return x->shape[1] <= pack_width(x->type) ? multiply_columns(device, &job, &x[0], &x[4])
                                              : multiply_bands(device, &job, &x[0], &x[4]);
}

tdm_status cuda_sparse_argmax(cuda_device *device, const tdm_call *call)
{
    const tdm_operand *x = call->operands;
    sparse_job job = {.out = rows_of(&x[0], 0)};
    tdm_status status = prepare_walk(device, &job.a, call->patterns[0], &x[1], &x[2]);
    launch_grid grid;
    if (status == TDM_OK)
        status = prepare_tiles(device, &job, &grid);
    if (status == TDM_OK)
        status = cuda_launch_grid(device, cuda_sparse_argmax_kernel(x[2].type), grid, &job, NULL);
    return status;
}

tdm_status cuda_sampled_gemm(cuda_device *device, const tdm_call *call)
{
    enum { LOADS_PER_THREAD = 4 };
    const tdm_operand *x = call->operands;
    const sampled_job job = {x[0].data,           integers_of(&x[1]), integers_of(&x[2]),
                             rows_of(&x[3], 0),   rows_of(&x[4], 0),  x[3].shape[1],
                             call->attributes[0], call->attributes[1]};
    bool aligned = is_aligned(&x[3]) && is_aligned(&x[4]);
    int64_t loads = aligned ? job.k / pack_width(x->type) : job.k;
    int team = (int)smaller(power_of_two_above(divide_up(loads, LOADS_PER_THREAD)), BLOCK_THREADS);
    int teams = BLOCK_THREADS / team;
    return cuda_launch_grid(device, cuda_sampled_gemm_kernel(x->type, aligned),
                            (launch_grid){{divide_up(x->shape[0], teams), 1}, {team, teams}}, &job,
                            NULL);
}
