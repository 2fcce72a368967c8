/* A back end that spoils one element of one call is caught at that call, and at no other. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "tests/crosscheck/fixture.h"

enum { ROWS = 12, TERMS = 784 };

static tdm_tensor data(tdm_dtype type)
{
    return random_matrix(type, ROWS, TERMS, -1, 1);
}

static tdm_tensor room(tdm_dtype type, int64_t cols)
{
    return tdm_matrix(ctx, type, ROWS, cols);
}

static tdm_status add(tdm_dtype type)
{
    tdm_tensor a = data(type);
    return tdm_add(a, a, data(type));
}

static tdm_status sum(tdm_dtype type)
{
    return tdm_sum(room(type, 1), data(type));
}

static tdm_status argmax(tdm_dtype type)
{
    return tdm_argmax(room(TDM_I64, 1), data(type), 1);
}

static tdm_status softmax(tdm_dtype type)
{
    return tdm_softmax(room(type, TERMS), random_matrix(type, ROWS, TERMS, 970, 1000), 1);
}

static tdm_status cross_entropy(tdm_dtype type)
{
    tdm_tensor logits = random_matrix(type, ROWS, TERMS, -10, 10);
    tdm_tensor labels = random_indices(ROWS, TERMS);
    return tdm_softmax_cross_entropy(tdm_vector(ctx, type, ROWS), logits, logits, labels, 0.01);
}

static tdm_status gemm(tdm_dtype type)
{
    tdm_tensor a = data(type);
    return tdm_gemm(room(type, ROWS), 1, a, tdm_transpose(data(type)), 0);
}

static tdm_status gather(tdm_dtype type)
{
    tdm_tensor in = data(type);
    return tdm_gather(room(type, 5), in, 1, random_indices(5, TERMS));
}

static tdm_status scatter_add(tdm_dtype type)
{
    const int64_t length = 50000;
    tdm_tensor in = random_matrix(type, 1, length, 0, 1);
    return tdm_scatter_add(tdm_matrix(ctx, type, 1, 9), -2, in, 1, random_indices(length, 9));
}

static tdm_status uniform(tdm_dtype type)
{
    return tdm_uniform(room(type, 5), tdm_rng(ctx, 1), -1, 1);
}

static tdm_status normal(tdm_dtype type)
{
    return tdm_normal(room(type, 5), tdm_rng(ctx, 1), 0, 0.01);
}

static tdm_status permutation(tdm_dtype type)
{
    return tdm_permutation(tdm_vector(ctx, type == TDM_F32 ? TDM_I32 : TDM_I64, 50),
                           tdm_rng(ctx, 1));
}

static tdm_status adam(tdm_dtype type)
{
    tdm_tensor t[4];
    for (int i = 0; i < 4; i++)
        t[i] = random_matrix(type, ROWS, 5, i == 2 ? 0 : -0.05, 0.05);
    return tdm_adam(t[0], t[1], t[2], t[3], tdm_scalar(1e-3), tdm_scalar(1), NULL);
}

static tdm_status mask(tdm_dtype type)
{
    return tdm_mask(room(type, 5), tdm_rng(ctx, 1), 0.5, 2);
}

static tdm_status iota(tdm_dtype type)
{
    return tdm_iota(room(type, 50), 1);
}

static tdm_status norm(tdm_dtype type)
{
    return tdm_norm(room(type, 1), data(type), 2);
}

static tdm_status log_softmax(tdm_dtype type)
{
    return tdm_log_softmax(room(type, TERMS), random_matrix(type, ROWS, TERMS, 970, 1000), 1);
}

static tdm_status top_k(tdm_dtype type)
{
    return tdm_top_k(room(type, 3), room(TDM_I32, 3), data(type), 1);
}

static tdm_status scatter(tdm_dtype type)
{
    tdm_tensor in = data(type);
    return tdm_scatter(room(type, 9), in, 1, random_indices(TERMS, 9));
}

static tdm_status sum_ranges(tdm_dtype type)
{
    tdm_tensor bounds = tdm_select(matrix_of(TDM_I32, 1, 3, (double[]){0, 100, TERMS}), 0, 0);
    return tdm_sum_ranges(room(type, 2), random_matrix(type, ROWS, TERMS, 0, 1), 1,
                          tdm_slice(bounds, 0, 0, 2), tdm_slice(bounds, 0, 1, 3));
}

static tdm_tensor definite(tdm_dtype type)
{
    tdm_tensor a = random_matrix(type, ROWS, ROWS, 0.5, 1);
    assert_ok(tdm_fill(tdm_diagonal(a), 4));
    return a;
}

static tdm_status cholesky(tdm_dtype type)
{
    return tdm_cholesky(room(type, ROWS), definite(type));
}

static tdm_status solve(tdm_dtype type)
{
    tdm_tensor b = random_matrix(type, ROWS, 9, 1, 2);
    return tdm_solve_triangular(b, definite(type), TDM_LOWER, b);
}

static tdm_sparse sparse_data(tdm_dtype type)
{
    return thinned(random_matrix(type, ROWS, TERMS, 0.5, 1), 0.1);
}

static tdm_status sparse_import(tdm_dtype type)
{
    tdm_tensor rows = random_indices(TERMS, ROWS);
    tdm_tensor cols = random_indices(TERMS, TERMS);
    tdm_tensor values = tdm_select(data(type), 0, 0);
    return tdm_sparse_free(tdm_sparse_from_coo(ctx, TDM_CSR, ROWS, TERMS, rows, cols, values));
}

static tdm_status sparse_from_dense(tdm_dtype type)
{
    return tdm_sparse_free(sparse_data(type));
}

static tdm_status sparse_gemm(tdm_dtype type)
{
    tdm_sparse a = sparse_data(type);
    return tdm_sparse_gemm(room(type, 5), 2, a, random_matrix(type, TERMS, 5, -1, 1), 0.5);
}

static tdm_status sparse_argmax(tdm_dtype type)
{
    return tdm_sparse_argmax(room(TDM_I32, 1), sparse_data(type), 1);
}

static tdm_status sampled_gemm(tdm_dtype type)
{
    tdm_sparse out = thinned(random_matrix(type, ROWS, ROWS, -1, 1), 0.5);
    tdm_tensor a = data(type);
    return tdm_sampled_gemm(out, 2, a, tdm_transpose(data(type)), 0.5);
}

static tdm_status sparse_product(tdm_dtype type)
{
    tdm_sparse a = sparse_data(type);
    return tdm_sparse_free(tdm_sparse_product(a, thinned(tdm_transpose(data(type)), 0.1)));
}

/* Positive, so that no sum cancels. */
static tdm_tensor images(tdm_dtype type, int64_t count, int64_t side)
{
    return as_images(random_matrix(type, count, ROWS * side * side, 0.5, 1), side);
}

/* Doubles take two calls, and have a test of their own. */
static tdm_status moments(tdm_dtype type)
{
    return tdm_moments(room(type, 1), room(type, 1), data(TDM_F32));
}

static tdm_tensor patches(tdm_dtype type)
{
    return tdm_reshape(images(type, 9, 4), 6, (int64_t[]){1, ROWS, 3, 3, 4, 4});
}

static tdm_status unfold(tdm_dtype type)
{
    tdm_tensor out = patches(type);
    return tdm_unfold(out, images(type, 1, 6), NULL);
}

static tdm_status fold(tdm_dtype type)
{
    tdm_tensor out = images(type, 1, 6);
    return tdm_fold(out, 2, patches(type), 0.5, NULL);
}

static const tdm_window pooling = {sizeof pooling, .taps = {3, 3}};

static tdm_status max_pool(tdm_dtype type)
{
    tdm_tensor out = images(type, 2, 4);
    return tdm_max_pool(out, images(type, 2, 6), &pooling);
}

static tdm_status average_pool(tdm_dtype type)
{
    tdm_tensor out = images(type, 2, 4);
    return tdm_average_pool(out, images(type, 2, 6), &pooling);
}

static tdm_status max_pool_gradient(tdm_dtype type)
{
    tdm_tensor in = images(type, 2, 6);
    return tdm_max_pool_gradient(in, in, images(type, 2, 4), 0.5, &pooling);
}

typedef struct convolution {
    tdm_tensor result, image, kernels;
} convolution;

static convolution new_convolution(tdm_dtype type)
{
    convolution c;
    c.result = images(type, 4, 6);
    c.image = images(type, 4, 8);
    c.kernels = images(type, ROWS, 3);
    return c;
}

static tdm_status convolve(tdm_dtype type)
{
    convolution c = new_convolution(type);
    return tdm_convolve(c.result, 1, c.image, c.kernels, 0, NULL);
}

static tdm_status convolve_input_gradient(tdm_dtype type)
{
    convolution c = new_convolution(type);
    return tdm_convolve_input_gradient(c.image, 1, c.result, c.kernels, 0, NULL);
}

static tdm_status convolve_kernel_gradient(tdm_dtype type)
{
    convolution c = new_convolution(type);
    return tdm_convolve_kernel_gradient(c.kernels, 1, c.image, c.result, 0, NULL);
}

static const struct {
    tdm_status (*run)(tdm_dtype type);
    const char *function;
    tdm_primitive primitive;
    const char *options; /* of the spoiler */
} operations[] = {
    {add, "tdm_add", TDM_MAP, "harm=last_bit"},
    {sum, "tdm_sum", TDM_MAP, "harm=thousandth"},
    {adam, "tdm_adam", TDM_MAP, "output=0"},
    {adam, "tdm_adam", TDM_MAP, "output=1"},
    {adam, "tdm_adam", TDM_MAP, "output=2"},
    {argmax, "tdm_argmax", TDM_ARGMAX, "harm=last_bit"},
    {softmax, "tdm_softmax", TDM_SOFTMAX, "harm=thousandth"},
    {softmax, "tdm_softmax", TDM_SOFTMAX, "harm=nan"},
    {cross_entropy, "tdm_softmax_cross_entropy", TDM_SOFTMAX_CROSS_ENTROPY, "output=0"},
    {cross_entropy, "tdm_softmax_cross_entropy", TDM_SOFTMAX_CROSS_ENTROPY, "output=1"},
    {gemm, "tdm_gemm", TDM_GEMM, "harm=thousandth"},
    {gemm, "tdm_gemm", TDM_GEMM, "harm=nan"},
    {gather, "tdm_gather", TDM_GATHER, "harm=last_bit"},
    {scatter_add, "tdm_scatter_add", TDM_SCATTER_ADD, "harm=thousandth"},
    {uniform, "tdm_uniform", TDM_UNIFORM, "harm=last_bit"},
    {normal, "tdm_normal", TDM_NORMAL, "harm=thousandth"},
    {permutation, "tdm_permutation", TDM_PERMUTATION, "harm=last_bit"},
    {mask, "tdm_mask", TDM_MASK, "harm=last_bit"},
    {iota, "tdm_iota", TDM_IOTA, "harm=last_bit"},
    {norm, "tdm_norm", TDM_MAP, "harm=thousandth"},
    {log_softmax, "tdm_log_softmax", TDM_LOG_SOFTMAX, "harm=thousandth"},
    {top_k, "tdm_top_k", TDM_TOP_K, "harm=last_bit"},
    {scatter, "tdm_scatter", TDM_SCATTER, "harm=last_bit"},
    {sum_ranges, "tdm_sum_ranges", TDM_SUM_RANGES, "harm=thousandth"},
    {cholesky, "tdm_cholesky", TDM_CHOLESKY, "element=85"},
    {cholesky, "tdm_cholesky", TDM_CHOLESKY, "element=85,harm=nan"},
    {cholesky, "tdm_cholesky", TDM_CHOLESKY, "element=-1,harm=nan"},
    {cholesky, "tdm_cholesky", TDM_CHOLESKY, "element=1"},
    {solve, "tdm_solve_triangular", TDM_SOLVE_TRIANGULAR, "harm=nan"},
    {solve, "tdm_solve_triangular", TDM_SOLVE_TRIANGULAR, "harm=thousandth"},
    {sparse_import, "tdm_sparse_from_coo", TDM_SORT, "output=0"},
    {sparse_import, "tdm_sparse_from_coo", TDM_SORT, "output=1"},
    {sparse_import, "tdm_sparse_from_coo", TDM_SEARCH, "harm=last_bit"},
    {sparse_from_dense, "tdm_sparse_from_dense", TDM_NONZERO, "harm=last_bit"},
    {sparse_gemm, "tdm_sparse_gemm", TDM_SPARSE_GEMM, "harm=thousandth"},
    {sparse_gemm, "tdm_sparse_gemm", TDM_SPARSE_GEMM, "harm=nan"},
    {sparse_argmax, "tdm_sparse_argmax", TDM_SPARSE_ARGMAX, "harm=last_bit"},
    {sampled_gemm, "tdm_sampled_gemm", TDM_SAMPLED_GEMM, "harm=thousandth"},
    {sparse_product, "tdm_sparse_product", TDM_PRODUCT_COUNT, "harm=last_bit"},
    {sparse_product, "tdm_sparse_product", TDM_PRODUCT_FILL, "output=0"},
    {sparse_product, "tdm_sparse_product", TDM_PRODUCT_FILL, "output=1"},
    {moments, "tdm_moments", TDM_DEVIATIONS, "output=0"},
    {moments, "tdm_moments", TDM_DEVIATIONS, "output=1"},
    {moments, "tdm_moments", TDM_DEVIATIONS, "output=0,harm=nan"},
    {unfold, "tdm_unfold", TDM_UNFOLD, "harm=last_bit"},
    {fold, "tdm_fold", TDM_FOLD, "harm=thousandth"},
    {max_pool, "tdm_max_pool", TDM_MAX_POOL, "harm=last_bit"},
    {max_pool_gradient, "tdm_max_pool_gradient", TDM_MAX_POOL, "harm=last_bit"},
    {max_pool_gradient, "tdm_max_pool_gradient", TDM_UNPOOL, "harm=thousandth"},
    {average_pool, "tdm_average_pool", TDM_SUM_POOL, "harm=thousandth"},
    {convolve, "tdm_convolve", TDM_CONVOLVE, "harm=thousandth"},
    {convolve, "tdm_convolve", TDM_CONVOLVE, "harm=nan"},
    {convolve_input_gradient, "tdm_convolve_input_gradient", TDM_CONVOLVE_INPUT_GRADIENT,
     "harm=thousandth"},
    {convolve_kernel_gradient, "tdm_convolve_kernel_gradient", TDM_CONVOLVE_KERNEL_GRADIENT,
     "harm=thousandth"},
};

/* Each operation runs three times, and the second is spoilt. */
START_TEST(a_spoilt_element_is_caught_at_its_call)
{
    int row = _i / 2;
    tdm_dtype type = _i % 2 ? TDM_F64 : TDM_F32;
    const tdm_primitive_info *info = tdm_describe_primitive(operations[row].primitive);
    const char *options = operations[row].options;

    /* Any other back end may decline a convolution. */
    bool convolves = strstr(info->name, "convolve");
    open_context("crosscheck:against=reference",
                 "spoiler:backend=%s,function=%s,primitive=%s,call=2,%s%s",
                 convolves ? "reference" : tested_backend, operations[row].function, info->name,
                 strstr(options, "element") ? "" : "element=7,", options);

    assert_ok(operations[row].run(type));
    assert_fails(operations[row].run(type), TDM_ERR_MISMATCH, operations[row].function);
    assert_ok(operations[row].run(type));

    char heading[128];
    snprintf(heading, sizeof heading, ", %s (%s)\n", operations[row].function, info->name);
    const char *text = close_context();

    /* Later unknowns were found from the true value, so they miss their equations too. */
    const char *count =
        info->comparison == TDM_COMPARE_RESIDUAL ? "beyond tolerance: " : "beyond tolerance: 1 of ";
    ck_assert_msg(strstr(text, heading) && strstr(text, count) &&
                      strstr(text, " calls, 1 mismatches\n"),
                  "%s", text);
}
END_TEST

START_TEST(the_table_above_has_every_primitive)
{
    for (int primitive = 0; tdm_describe_primitive(primitive); primitive++) {
        bool found = false;
        for (int i = 0; i < LENGTH_OF(operations); i++)
            found |= (int)operations[i].primitive == primitive;
        ck_assert_msg(found, "%s is never spoilt", tdm_describe_primitive(primitive)->name);
    }
}
END_TEST

static const struct {
    const char *formula;
    double a;
    tdm_dtype out_type;
    const char *harm;
} formulas[] = {
    {"sqrt(a) / 3 + a * a", 0.7, TDM_F32, "last_bit"},
    {"a * 0", 1, TDM_F32, "sign"},
    {"a", 0.7, TDM_BF16, "last_bit"},
    {"a", 0x1p60, TDM_I64, "last_bit"},
    {"a", NAN, TDM_F32, "zero"},
    {"a", INFINITY, TDM_F32, "nan"},
    {"max(a)", 0.7, TDM_F32, "last_bit"},
    {"sum(a)", INFINITY, TDM_F32, "zero"},
    {"sum(a)", NAN, TDM_F32, "zero"},
    {"logsumexp(a)", 1e4, TDM_F32, "thousandth"},
    {"exp(a)", 80, TDM_F32, "thousandth"},
    {"exp(a)", -90, TDM_F32, "thousandth"},
    {"exp(a)", 1000, TDM_F32, "zero"},
    {"exp(a)", 1000, TDM_F64, "zero"},
    {"exp(a)", 0.7, TDM_F16, "thousandth"},
    {"exp(a)", 2, TDM_I32, "last_bit"},
    {"log(a)", -1, TDM_F32, "zero"},
    {"sigmoid(a) - 0.5", 0.7, TDM_F32, "thousandth"},
    {"tanh(a) > 0.5", 0.7, TDM_F32, "last_bit"},
    {"floor(exp(a))", 2, TDM_F32, "last_bit"},
    {"a > 0 ? a : exp(a)", 0.7, TDM_F32, "last_bit"},
    {"sin(exp(a)) + cos(exp(a))", 2, TDM_F32, "thousandth"},
    {"exp(a) % 2", 2, TDM_F32, "thousandth"},
    {"pow(tanh(a), 2)", -0.7, TDM_F32, "thousandth"},
};

START_TEST(a_formula_is_held_to_what_its_steps_allow)
{
    open_context("crosscheck:against=reference",
                 "spoiler:backend=%s,function=tdm_eval,call=1,harm=%s", tested_backend,
                 formulas[_i].harm);
    tdm_tensor a = matrix_of(TDM_F32, 1, 1, &formulas[_i].a);
    tdm_tensor out = tdm_matrix(ctx, formulas[_i].out_type, 1, 1);
    assert_fails(tdm_eval(out, formulas[_i].formula, 1, &a), TDM_ERR_MISMATCH, "mismatch in call");
    close_context();
}
END_TEST

START_TEST(an_infinite_term_does_not_excuse_a_product)
{
    open_context("crosscheck:against=reference",
                 "spoiler:backend=%s,function=tdm_gemm,call=1,harm=zero", tested_backend);
    tdm_tensor a = matrix_of(TDM_F32, 1, 2, (double[]){INFINITY, 1});
    tdm_tensor out = tdm_matrix(ctx, TDM_F32, 1, 1);
    assert_fails(tdm_gemm(out, 1, a, tdm_transpose(a), 0), TDM_ERR_MISMATCH, "is 0 on spoiler");
    close_context();
}
END_TEST

/* A thousandth is less than the first row's sum may be off, and far more than the second's. */
START_TEST(a_long_row_does_not_excuse_a_short_one)
{
    enum { LONG_ROW = 20000 };
    open_context("crosscheck:against=reference",
                 "spoiler:backend=%s,primitive=product_fill,call=1,output=1,element=1",
                 tested_backend);
    tdm_tensor a = random_matrix(TDM_F32, 2, LONG_ROW, 0.5, 1);
    assert_ok(tdm_fill(tdm_slice(tdm_select(a, 0, 1), 0, 1, LONG_ROW), 0));
    tdm_sparse b = thinned(random_matrix(TDM_F32, LONG_ROW, 1, 0.5, 1), 1);
    assert_fails(tdm_sparse_free(tdm_sparse_product(thinned(a, 1), b)), TDM_ERR_MISMATCH,
                 "tdm_sparse_product");
    close_context();
}
END_TEST

/* The first pass is for the sums, and the second for the squares. */
START_TEST(each_pass_for_the_moments_of_doubles_is_checked)
{
    open_context("crosscheck:against=reference",
                 "spoiler:backend=%s,primitive=deviations,call=%d,output=%d", tested_backend,
                 _i + 1, _i);
    assert_fails(tdm_moments(room(TDM_F64, 1), room(TDM_F64, 1), data(TDM_F64)), TDM_ERR_MISMATCH,
                 _i == 0 ? "sums[0]" : "squares[0]");
    close_context();
}
END_TEST

/* The window has 40,000 taps, but each element gets one term. */
START_TEST(a_large_window_does_not_excuse_its_gradient)
{
    open_context("crosscheck:against=reference", "spoiler:backend=%s,primitive=fold,call=1",
                 tested_backend);
    tdm_tensor out = as_images(tdm_matrix(ctx, TDM_F32, 1, 40000), 200);
    tdm_tensor gradient = as_images(random_matrix(TDM_F32, 1, 1, 0.5, 1), 1);
    assert_fails(tdm_average_pool_gradient(out, gradient, 0, NULL), TDM_ERR_MISMATCH, "out[0, 0");
    close_context();
}
END_TEST

void run_catching_tests(void)
{
    run_rows(a_spoilt_element_is_caught_at_its_call, 2 * LENGTH_OF(operations));
    run_test(the_table_above_has_every_primitive);
    run_rows(a_formula_is_held_to_what_its_steps_allow, LENGTH_OF(formulas));
    run_test(an_infinite_term_does_not_excuse_a_product);
    run_test(a_long_row_does_not_excuse_a_short_one);
    run_rows(each_pass_for_the_moments_of_doubles_is_checked, 2);
    run_test(a_large_window_does_not_excuse_its_gradient);
}
