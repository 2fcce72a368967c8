/* Float products on tensor cores, at float's accuracy. Kernels split the factors into halves,
 * cuBLAS multiplies each chunk of the terms apart, and a kernel adds up the chunks. */
#include "backends/cuda/gemm.h"
#include "backends/cuda/kernels/split.h"

#include <math.h>

/* Below these, splitting and joining cost as much as they save. */
enum { LEAST_SIDE = 512, LEAST_TERMS = 1024 };

/* With fewer results than this for each term, cuBLAS shares each float sum among many blocks, which
 * is nearly as fast as splitting and far more accurate. */
enum { LEAST_RESULTS_PER_TERM = 1024 };

enum {
    MOST_CHUNKS = 65535, /* in a grid */
    PANEL_GRAIN = 128,   /* lines, as in a tile of cuBLAS's */
    SPARE_BYTES = 60 << 20,
};

/* Tensor cores round down, so their error grows as the length of a chunk. A float product's grows
 * as the root of the number of terms. With chunks of this many roots, the first is about three
 * times the second on positive data, which is the worst. */
static const double ROOTS_IN_CHUNK = 8;

/* The rows of a and the columns of b that are in pieces at one time. */
typedef struct panel_size {
    int64_t rows, cols;
} panel_size;

bool cuda_splits(const cuda_device *device, const tdm_call *call)
{
    const tdm_operand *out = &call->operands[0], *a = &call->operands[1];
    int64_t m = out->shape[1], n = out->shape[2], k = a->shape[2];
    return device->splits_floats && a->type == TDM_F32 && m >= LEAST_SIDE && n >= LEAST_SIDE &&
           k >= LEAST_TERMS && k <= (int64_t)MOST_CHUNKS * LONGEST_CHUNK &&
           m * n >= LEAST_RESULTS_PER_TERM * k;
}

/* Cuts `length` into the fewest parts of at most `most`, and gives their length in whole grains. */
static int64_t even_part(int64_t length, int64_t most, int64_t grain)
{
    int64_t parts = divide_up(length, larger(most / grain, 1) * grain);
    return round_up(divide_up(length, parts), grain);
}

static int32_t choose_chunk_length(int64_t terms)
{
    int64_t most = smaller(LONGEST_CHUNK, (int64_t)(ROOTS_IN_CHUNK * sqrt((double)terms)));
    return (int32_t)even_part(terms, most, WARP_THREADS);
}

/* ---- Memory ---- */

static int64_t bytes_of_line(const split_product *p)
{
    return p->chunks * (int64_t)(3 * sizeof(float) + sizeof(uint16_t) * PIECES * p->chunk_length);
}

static int64_t bytes_of_result(const split_product *p)
{
    return p->chunks * (int64_t)sizeof(float);
}

/* Panels take about as much as the operands, since the core may have made copies of those too. All
 * of a is split again for each panel of b, so b's come first. */
static panel_size choose_panels(const split_product *p)
{
    int64_t m = p->a.lines, n = p->b.lines;
    int64_t bytes = SPARE_BYTES + (m * n + (m + n) * p->terms) * (int64_t)sizeof(float);
    int64_t cols = even_part(n, bytes * 2 / 3 / bytes_of_line(p), PANEL_GRAIN);
    bytes -= cols * bytes_of_line(p);
    int64_t rows = bytes / (bytes_of_line(p) + cols * bytes_of_result(p));
    return (panel_size){even_part(m, rows, PANEL_GRAIN), cols};
}

/* Returns the end of what it takes. */
static float *give_room(split_factor *factor, float *room, const split_product *p, int64_t lines)
{
    factor->scales = room;
    factor->norms = factor->scales + p->chunks * lines;
    factor->doubts = factor->norms + p->chunks * lines;
    factor->pieces = (uint16_t *)(factor->doubts + p->chunks * lines);
    return room + lines * bytes_of_line(p) / (int64_t)sizeof(float);
}

static tdm_status reserve_memory(cuda_device *device, split_product *p, panel_size panel)
{
    void *room = NULL;
    int64_t bytes =
        (panel.rows + panel.cols) * bytes_of_line(p) + panel.rows * panel.cols * bytes_of_result(p);
    tdm_status status = tdm_scratch(device->layer, bytes, &room);
    if (status == TDM_OK)
        p->partials = give_room(&p->b, give_room(&p->a, room, p, panel.rows), p, panel.cols);
    return status;
}

/* ---- Running ---- */

static split_factor some_lines(split_factor factor, int64_t first, int64_t count)
{
    factor.data += first * factor.line_stride;
    factor.lines = smaller(count, factor.lines - first);
    factor.padded_lines = round_up(factor.lines, JOIN_SIDE);
    return factor;
}

static split_product panel_at(split_product p, int64_t row, int64_t col, panel_size panel)
{
    p.a = some_lines(p.a, row, panel.rows);
    p.b = some_lines(p.b, col, panel.cols);
    p.out += row * p.out_stride + col;
    p.bias = p.bias ? p.bias + col : NULL;
    return p;
}

static tdm_status split(cuda_device *device, const split_product *p, const split_factor *factor)
{
    launch_grid grid = {{factor->padded_lines / SPLIT_LINES, p->chunks}, {BLOCK_THREADS, 1}};
    return cuda_launch_grid(device, cuda_split_kernel(), grid, p, factor);
}

static tdm_status multiply_pieces(const cuda_device *device, const split_product *p)
{
    const float alpha = ldexpf(1, -2 * PIECE_POWER), beta = 0;
    int64_t m = p->a.padded_lines, n = p->b.padded_lines, k = (int64_t)PIECES * p->chunk_length;
    return check_blas(cublas.gemm_batch(device->blas, CUBLAS_OP_T, CUBLAS_OP_N, n, m, k, &alpha,
                                        p->b.pieces, CUDA_R_16F, k, n * k, p->a.pieces, CUDA_R_16F,
                                        k, m * k, &beta, p->partials, CUDA_R_32F, n, m * n,
                                        p->chunks, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT),
                      "multiply");
}

static tdm_status join(cuda_device *device, const split_product *p)
{
    int64_t squares = p->a.padded_lines / JOIN_SIDE * (p->b.padded_lines / JOIN_SIDE);
    return cuda_launch_grid(device, cuda_join_kernel(), linear_grid(squares * BLOCK_THREADS), p,
                            NULL);
}

static tdm_status multiply_panels(cuda_device *device, const split_product *whole, panel_size panel)
{
    tdm_status status = TDM_OK;
    for (int64_t col = 0; col < whole->b.lines && status == TDM_OK; col += panel.cols) {
        for (int64_t row = 0; row < whole->a.lines && status == TDM_OK; row += panel.rows) {
            split_product p = panel_at(*whole, row, col, panel);
            if (row == 0)
                status = split(device, &p, &p.b);
            if (status == TDM_OK)
                status = split(device, &p, &p.a);
            if (status == TDM_OK)
                status = multiply_pieces(device, &p);
            if (status == TDM_OK)
                status = join(device, &p);
        }
    }
    return status;
}

static split_product first_product(const tdm_call *call)
{
    const tdm_operand *out = &call->operands[0], *a = out + 1, *b = out + 2;
    split_product p = {
        .a = {a->data, a->shape[1], a->strides[1], a->strides[2], .is_left = true},
        .b = {b->data, b->shape[2], b->strides[2], b->strides[1], .is_left = false},
        .terms = a->shape[2],
        .chunk_length = choose_chunk_length(a->shape[2]),
        .out = out->data,
        .out_stride = out->strides[1],
        .alpha = 1,
    };
    p.chunks = divide_up(p.terms, p.chunk_length);
    if (call->primitive == TDM_LINEAR) {
        p.bias = call->operands[3].data;
        p.rectifies = call->attributes[0] == TDM_ACTIVATION_RELU;
    } else {
        p.alpha = (float)call->attributes[0];
        p.beta = (float)call->attributes[1];
    }
    return p;
}

tdm_status cuda_multiply_split(cuda_device *device, const tdm_call *call)
{
    const tdm_operand *x = call->operands;
    split_product p = first_product(call);
    panel_size panel = choose_panels(&p);
    tdm_status status = cuda_start_blas(device);
    if (status == TDM_OK)
        status = reserve_memory(device, &p, panel);

    for (int64_t i = 0; i < x->shape[0] && status == TDM_OK; i++) {
        p.out = blas_matrix_of(&x[0], i).data;
        p.a.data = blas_matrix_of(&x[1], i).data;
        p.b.data = blas_matrix_of(&x[2], i).data;
        status = multiply_panels(device, &p, panel);
    }
    return status;
}
