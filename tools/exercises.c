#include "tools/exercises.h"

#include <stdlib.h>

#include "tests/conformance/array.h"

enum { ROWS = 150, COLS = 131, WIDTH = 24, ENTRIES = 2000 };
enum { BATCH = 4, CHANNELS = 8, KERNELS = 16, SIDE = 20, HALF_SIDE = SIDE / 2 };

static tdm_tensor noise(tdm_context *ctx, tdm_dtype type, int rank, const int64_t *shape)
{
    static uint64_t seed;
    array a = new_array(type, rank, shape);
    generate(&a, (recipe){.values = ORDINARY, .seed = ++seed});
    tdm_tensor t = tdm_zeros(ctx, type, rank, shape);
    tdm_write(t, a.data, bytes_in(&a));
    free(a.data);
    return t;
}

static tdm_tensor matrix(tdm_context *ctx, tdm_dtype type, int64_t rows, int64_t cols)
{
    return noise(ctx, type, 2, (int64_t[]){rows, cols});
}

static tdm_tensor images(tdm_context *ctx, tdm_dtype type, int64_t channels, int64_t side)
{
    return noise(ctx, type, 4, (int64_t[]){BATCH, channels, side, side});
}

/* ---- Sparse matrices ---- */

/* Out of order, with repeats, and with rows from crowded to empty. */
static tdm_sparse sparse_matrix(tdm_context *ctx, tdm_dtype type)
{
    int32_t rows[ENTRIES], cols[ENTRIES];
    for (int32_t e = 0; e < ENTRIES; e++) {
        rows[e] = e * e % 1009 * (e % 97) / 97 * ROWS / 1009;
        cols[e] = e * 37 % COLS;
    }
    return tdm_sparse_from_coo(ctx, TDM_CSR, ROWS, COLS, tdm_host_array(TDM_I32, ENTRIES, rows),
                               tdm_host_array(TDM_I32, ENTRIES, cols),
                               noise(ctx, type, 1, (int64_t[]){ENTRIES}));
}

static void sparse_with_dense(tdm_context *ctx, tdm_dtype type)
{
    tdm_sparse s = sparse_matrix(ctx, type);
    tdm_tensor left = matrix(ctx, type, ROWS, WIDTH);
    tdm_tensor right = matrix(ctx, type, COLS, WIDTH);
    tdm_sparse_gemm(left, 0.7, s, right, -1.3);
    tdm_sparse_gemv(tdm_select(left, 1, 0), 1, s, tdm_select(right, 1, 0), 0);
    tdm_sampled_gemm(s, 0.7, left, tdm_transpose(right), -1.3);
    tdm_sparse_argmax(tdm_matrix(ctx, TDM_I32, ROWS, 1), s, 1);
}

static void sparse_with_sparse(tdm_context *ctx, tdm_dtype type)
{
    tdm_sparse s = sparse_matrix(ctx, type);
    tdm_sparse_product(s, tdm_sparse_transpose(s));
}

/* ---- Neural networks ---- */

static void moments(tdm_context *ctx, tdm_dtype type)
{
    tdm_tensor mean = tdm_zeros(ctx, type, 4, (int64_t[]){1, CHANNELS, 1, 1});
    tdm_moments(mean, tdm_zeros_like(mean), images(ctx, type, CHANNELS, SIDE));
}

static void patches(tdm_context *ctx, tdm_dtype type)
{
    const tdm_window *window = TDM_WINDOW(.stride = {2, 2}, .padding = {1, 1});
    tdm_tensor in = images(ctx, type, CHANNELS, SIDE);
    tdm_tensor out =
        tdm_zeros(ctx, type, 6, (int64_t[]){BATCH, CHANNELS, 3, 3, HALF_SIDE, HALF_SIDE});
    tdm_unfold(out, in, window);
    tdm_fold(in, 0.7, out, -1.3, window);
}

static void pooling(tdm_context *ctx, tdm_dtype type)
{
    const tdm_window *window = TDM_WINDOW(.taps = {3, 3}, .stride = {2, 2}, .padding = {1, 1});
    tdm_tensor in = images(ctx, type, CHANNELS, SIDE);
    tdm_tensor out = images(ctx, type, CHANNELS, HALF_SIDE);
    tdm_max_pool(out, in, window);
    tdm_average_pool(out, in, window);
    tdm_max_pool_gradient(tdm_zeros_like(in), in, out, 0, window);
}

static void convolution(tdm_context *ctx, tdm_dtype type)
{
    const tdm_window *window = TDM_WINDOW(.padding = {1, 1});
    tdm_tensor in = images(ctx, type, CHANNELS, SIDE);
    tdm_tensor gradient = images(ctx, type, KERNELS, SIDE);
    tdm_tensor kernels = noise(ctx, type, 4, (int64_t[]){KERNELS, CHANNELS, 3, 3});
    tdm_convolve(tdm_zeros_like(gradient), 1, in, kernels, 0, window);
    tdm_convolve_input_gradient(tdm_zeros_like(in), 1, gradient, kernels, 0, window);
    tdm_convolve_kernel_gradient(kernels, 1, in, gradient, 0, window);
}

const exercise exercises[] = {
    {"a sparse matrix with dense ones", sparse_with_dense},
    {"a product of sparse matrices", sparse_with_sparse},
    {"moments", moments},
    {"patches", patches},
    {"pooling", pooling},
    {"convolution", convolution},
};

const int exercise_count = sizeof exercises / sizeof exercises[0];
