#include "tests/crosscheck/operations.h"

#include <math.h>
#include <string.h>

enum { ROWS = 12, CHANNELS = 4 };

static tdm_tensor data(void)
{
    return draw_matrix(ROWS, given.terms, -1, 1);
}

static tdm_tensor room(int64_t cols)
{
    return tdm_matrix(ctx, given.type, ROWS, cols);
}

static tdm_status add(void)
{
    tdm_tensor a = data();
    return tdm_add(a, a, data());
}

static tdm_status transcend(void)
{
    tdm_tensor a = data();
    return tdm_eval(a, "tanh(a) * sin(b) * log1p(abs(a)) * sigmoid(b)", TDM_LIST(a, data()));
}

static tdm_status logsumexp(void)
{
    return tdm_eval(room(1), "logsumexp(a)", TDM_LIST(data()));
}

static tdm_status sum(void)
{
    return tdm_sum(room(1), data());
}

static tdm_status argmax(void)
{
    return tdm_argmax(tdm_matrix(ctx, TDM_I64, ROWS, 1), data(), 1);
}

static tdm_status softmax(void)
{
    return tdm_softmax(room(given.terms), draw_matrix(ROWS, given.terms, 970, 1000), 1);
}

static tdm_status cross_entropy(void)
{
    tdm_tensor logits = draw_matrix(ROWS, given.terms, -10, 10);
    tdm_tensor labels = draw_indices(ROWS, given.terms);
    return tdm_softmax_cross_entropy(tdm_vector(ctx, given.type, ROWS), logits, logits, labels,
                                     0.01);
}

static tdm_status gemm(void)
{
    tdm_tensor a = data();
    return tdm_gemm(room(ROWS), 1, a, tdm_transpose(data()), 0);
}

static tdm_status linear(void)
{
    tdm_tensor in = data(), weights = tdm_transpose(data());
    return tdm_linear(room(ROWS), in, weights, draw_matrix(1, ROWS, -1, 1), TDM_ACTIVATION_NONE);
}

static tdm_status gather(void)
{
    tdm_tensor in = data();
    return tdm_gather(room(5), in, 1, draw_indices(5, given.terms));
}

static tdm_status scatter_add(void)
{
    const int64_t length = 64 * given.terms;
    tdm_tensor in = draw_matrix(1, length, 0, 1);
    return tdm_scatter_add(tdm_matrix(ctx, given.type, 1, 9), -2, in, 1, draw_indices(length, 9));
}

static tdm_status uniform(void)
{
    double low = -draw_scale();
    return tdm_uniform(room(5), tdm_rng(ctx, given.seed), low, draw_scale());
}

static tdm_status normal(void)
{
    double mean = 0.05 * draw_scale();
    return tdm_normal(room(5), tdm_rng(ctx, given.seed), mean, 0.01 * draw_scale());
}

static tdm_status permutation(void)
{
    return tdm_permutation(tdm_vector(ctx, given.type == TDM_F32 ? TDM_I32 : TDM_I64, 50),
                           tdm_rng(ctx, given.seed));
}

static tdm_status adam(void)
{
    tdm_tensor t[4];
    for (int i = 0; i < 4; i++)
        t[i] = draw_matrix(ROWS, 5, -0.05, 0.05);
    assert_ok(tdm_eval(t[2], "abs(a)", 1, &t[2]));
    return tdm_adam(t[0], t[1], t[2], t[3], tdm_scalar(1e-3), tdm_scalar(1), NULL);
}

static tdm_status mask(void)
{
    return tdm_mask(room(50), tdm_rng(ctx, given.seed), 0.25, 2 * draw_scale());
}

static tdm_status iota(void)
{
    return tdm_iota(room(50), 1);
}

static tdm_status norm(void)
{
    return tdm_norm(room(1), data(), 2);
}

static tdm_status log_softmax(void)
{
    return tdm_log_softmax(room(given.terms), draw_matrix(ROWS, given.terms, 970, 1000), 1);
}

static tdm_status top_k(void)
{
    return tdm_top_k(room(3), tdm_matrix(ctx, TDM_I32, ROWS, 3), data(), 1);
}

static tdm_status scatter(void)
{
    tdm_tensor in = data();
    return tdm_scatter(room(9), in, 1, draw_indices(given.terms, 9));
}

static tdm_status sum_ranges(void)
{
    tdm_tensor bounds =
        tdm_select(matrix_of(TDM_I32, 1, 3, (double[]){0, 10, (double)given.terms}), 0, 0);
    return tdm_sum_ranges(room(2), draw_matrix(ROWS, given.terms, 0, 1), 1,
                          tdm_slice(bounds, 0, 0, 2), tdm_slice(bounds, 0, 1, 3));
}

/* Scaling row i and column i alike keeps a matrix definite. */
static tdm_tensor definite(void)
{
    double a[ROWS][ROWS], roots[ROWS], least = given.flips_signs ? -1 : 0.5;
    for (int i = 0; i < ROWS; i++) {
        roots[i] = sqrt(draw_scale());
        for (int j = 0; j <= i; j++)
            a[i][j] = a[j][i] = (i == j ? ROWS : draw_between(least, 1)) * roots[i] * roots[j];
    }
    return matrix_of(given.type, ROWS, ROWS, (double *)a);
}

static tdm_status cholesky(void)
{
    return tdm_cholesky(room(ROWS), definite());
}

static tdm_status solve(void)
{
    tdm_tensor b = draw_matrix(ROWS, 9, 1, 2);
    return tdm_solve_triangular(b, definite(), TDM_LOWER, b);
}

static tdm_sparse sparse_data(void)
{
    return draw_sparse(ROWS, given.terms, 0.1);
}

static tdm_status sparse_import(void)
{
    tdm_tensor rows = draw_indices(given.terms, ROWS);
    tdm_tensor cols = draw_indices(given.terms, given.terms);
    tdm_tensor values = tdm_select(data(), 0, 0);
    return tdm_sparse_free(
        tdm_sparse_from_coo(ctx, TDM_CSR, ROWS, given.terms, rows, cols, values));
}

static tdm_status sparse_from_dense(void)
{
    return tdm_sparse_free(sparse_data());
}

static tdm_status sparse_gemm(void)
{
    tdm_sparse a = sparse_data();
    return tdm_sparse_gemm(room(5), 2, a, draw_matrix(given.terms, 5, -1, 1), 0.5);
}

static tdm_status sparse_argmax(void)
{
    return tdm_sparse_argmax(tdm_matrix(ctx, TDM_I32, ROWS, 1), sparse_data(), 1);
}

static tdm_status sampled_gemm(void)
{
    tdm_sparse out = draw_sparse(ROWS, ROWS, 0.5);
    tdm_tensor a = data();
    return tdm_sampled_gemm(out, 2, a, tdm_transpose(data()), 0.5);
}

static tdm_status sparse_product(void)
{
    tdm_sparse a = sparse_data();
    return tdm_sparse_free(tdm_sparse_product(a, draw_sparse(given.terms, ROWS, 0.1)));
}

/* Positive, so that no sum cancels. */
static tdm_tensor images(int64_t count, int64_t side)
{
    return as_images(draw_matrix(count, CHANNELS * side * side, 0.5, 1), side);
}

static tdm_status moments(void)
{
    return tdm_moments(room(1), room(1), data());
}

static tdm_tensor patches(void)
{
    return tdm_reshape(images(9, 4), 6, (int64_t[]){1, CHANNELS, 3, 3, 4, 4});
}

static tdm_status unfold(void)
{
    tdm_tensor out = patches();
    return tdm_unfold(out, images(1, 6), NULL);
}

static tdm_status fold(void)
{
    tdm_tensor out = images(1, 6);
    return tdm_fold(out, 2, patches(), 0.5, NULL);
}

static const tdm_window pooling = {sizeof pooling, .taps = {3, 3}};

static tdm_status max_pool(void)
{
    tdm_tensor out = images(2, 4);
    return tdm_max_pool(out, images(2, 6), &pooling);
}

static tdm_status average_pool(void)
{
    tdm_tensor out = images(2, 4);
    return tdm_average_pool(out, images(2, 6), &pooling);
}

static tdm_status max_pool_gradient(void)
{
    tdm_tensor in = images(2, 6);
    return tdm_max_pool_gradient(in, in, images(2, 4), 0.5, &pooling);
}

typedef struct convolution {
    tdm_tensor result, image, kernels;
} convolution;

static convolution new_convolution(void)
{
    convolution c;
    c.result = images(2, 6);
    c.image = images(2, 8);
    c.kernels = images(CHANNELS, 3);
    return c;
}

static tdm_status convolve(void)
{
    convolution c = new_convolution();
    return tdm_convolve(c.result, 1, c.image, c.kernels, 0, NULL);
}

static tdm_status convolve_input_gradient(void)
{
    convolution c = new_convolution();
    return tdm_convolve_input_gradient(c.image, 1, c.result, c.kernels, 0, NULL);
}

static tdm_status convolve_kernel_gradient(void)
{
    convolution c = new_convolution();
    return tdm_convolve_kernel_gradient(c.kernels, 1, c.image, c.result, 0, NULL);
}

const operation operations[] = {
    {add, "tdm_add", TDM_MAP},
    {transcend, "tdm_eval", TDM_MAP},
    {logsumexp, "tdm_eval", TDM_MAP},
    {sum, "tdm_sum", TDM_MAP},
    {adam, "tdm_adam", TDM_MAP},
    {argmax, "tdm_argmax", TDM_ARGMAX},
    {softmax, "tdm_softmax", TDM_SOFTMAX},
    {cross_entropy, "tdm_softmax_cross_entropy", TDM_SOFTMAX_CROSS_ENTROPY},
    {gemm, "tdm_gemm", TDM_GEMM},
    {linear, "tdm_linear", TDM_LINEAR},
    {gather, "tdm_gather", TDM_GATHER},
    {scatter_add, "tdm_scatter_add", TDM_SCATTER_ADD},
    {uniform, "tdm_uniform", TDM_UNIFORM},
    {normal, "tdm_normal", TDM_NORMAL},
    {permutation, "tdm_permutation", TDM_PERMUTATION},
    {mask, "tdm_mask", TDM_MASK},
    {iota, "tdm_iota", TDM_IOTA},
    {norm, "tdm_norm", TDM_MAP},
    {log_softmax, "tdm_log_softmax", TDM_LOG_SOFTMAX},
    {top_k, "tdm_top_k", TDM_TOP_K},
    {scatter, "tdm_scatter", TDM_SCATTER},
    {sum_ranges, "tdm_sum_ranges", TDM_SUM_RANGES},
    {cholesky, "tdm_cholesky", TDM_CHOLESKY},
    {solve, "tdm_solve_triangular", TDM_SOLVE_TRIANGULAR},
    {sparse_import, "tdm_sparse_from_coo", TDM_SORT},
    {sparse_import, "tdm_sparse_from_coo", TDM_SEARCH},
    {sparse_from_dense, "tdm_sparse_from_dense", TDM_NONZERO},
    {sparse_gemm, "tdm_sparse_gemm", TDM_SPARSE_GEMM},
    {sparse_argmax, "tdm_sparse_argmax", TDM_SPARSE_ARGMAX},
    {sampled_gemm, "tdm_sampled_gemm", TDM_SAMPLED_GEMM},
    {sparse_product, "tdm_sparse_product", TDM_PRODUCT_COUNT},
    {sparse_product, "tdm_sparse_product", TDM_PRODUCT_FILL},
    {moments, "tdm_moments", TDM_DEVIATIONS},
    {unfold, "tdm_unfold", TDM_UNFOLD},
    {fold, "tdm_fold", TDM_FOLD},
    {max_pool, "tdm_max_pool", TDM_MAX_POOL},
    {max_pool_gradient, "tdm_max_pool_gradient", TDM_MAX_POOL},
    {max_pool_gradient, "tdm_max_pool_gradient", TDM_UNPOOL},
    {average_pool, "tdm_average_pool", TDM_SUM_POOL},
    {convolve, "tdm_convolve", TDM_CONVOLVE},
    {convolve_input_gradient, "tdm_convolve_input_gradient", TDM_CONVOLVE_INPUT_GRADIENT},
    {convolve_kernel_gradient, "tdm_convolve_kernel_gradient", TDM_CONVOLVE_KERNEL_GRADIENT},
};
const int operation_count = LENGTH_OF(operations);

tdm_status perform(const operation *op, recipe wanted)
{
    follow_recipe(wanted);
    return op->run();
}

bool may_decline(tdm_primitive primitive)
{
    return strcmp(tested_backend, "cuda") == 0 &&
           strstr(tdm_describe_primitive(primitive)->name, "convolve");
}
