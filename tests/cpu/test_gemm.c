/* Products: cut into blocks in every way, and with strides that do not fit BLAS's ints. */
#include "tests/cpu/suite.h"

#include <sys/mman.h>
#include <tandem/backend.h>

static const struct {
    int64_t batch, m, n, k;
} shapes[] = {
    {1, 301, 17, 401}, {1, 17, 301, 401}, {1, 97, 131, 150}, {2, 70, 67, 300}, {7, 33, 65, 129},
    {1, 1, 700, 900},  {1, 700, 1, 900},  {1, 7, 1700, 20},  {1, 800, 410, 3},
};

static tdm_tensor factor(tdm_context *ctx, tdm_dtype type, const int64_t shape[3], bool transposed)
{
    int64_t stored[] = {shape[0], shape[transposed ? 2 : 1], shape[transposed ? 1 : 2]};
    tdm_tensor values = small_integers(ctx, type, stored[0] * stored[1], stored[2], shape[1]);
    values = tdm_reshape(values, 3, stored);
    return transposed ? tdm_transpose(values) : values;
}

static tdm_tensor product_on(tdm_context *ctx, int row, int variant)
{
    int64_t batch = shapes[row].batch;
    tdm_dtype type = (row + variant) % 3 ? TDM_F32 : TDM_F64;
    tdm_tensor a = factor(ctx, type, (int64_t[]){batch, shapes[row].m, shapes[row].k}, variant & 1);
    tdm_tensor b = factor(ctx, type, (int64_t[]){batch, shapes[row].k, shapes[row].n}, variant & 2);
    tdm_tensor out = factor(ctx, type, (int64_t[]){batch, shapes[row].m, shapes[row].n}, false);
    assert_ok(tdm_gemm(out, 0.5, a, b, row % 2 ? 0 : -2));
    return out;
}

START_TEST(blocks_make_up_the_whole_product)
{
    tdm_context *ctx = open_backend(tested_backend);
    tdm_context *reference = open_backend("reference");
    assert_equal_tensors(product_on(ctx, _i / 4, _i % 4), product_on(reference, _i / 4, _i % 4),
                         "the product");
    tdm_close(reference);
    tdm_close(ctx);
}
END_TEST

/* Bits 0 and 1 of the variant say which factors are transposed, and bit 2 asks for a bias. */
static tdm_tensor mixed_product_on(tdm_context *ctx, int row, int variant)
{
    static const tdm_dtype types[][2] = {
        {TDM_F16, TDM_F16}, {TDM_BF16, TDM_F32}, {TDM_F64, TDM_F64}, {TDM_BF16, TDM_BF16}};
    const tdm_dtype *type = types[(row + row / 4) % LENGTH_OF(types)];
    int64_t batch = shapes[row].batch, m = shapes[row].m, n = shapes[row].n, k = shapes[row].k;
    tdm_tensor a = factor(ctx, type[0], (int64_t[]){batch, m, k}, variant & 1);
    tdm_tensor b = factor(ctx, type[0], (int64_t[]){batch, k, n}, variant & 2);
    tdm_tensor out = factor(ctx, type[1], (int64_t[]){batch, m, n}, false);
    if (variant & 4)
        assert_ok(tdm_linear(out, a, tdm_select(b, 0, 0), small_integers(ctx, type[1], 1, n, 1),
                             TDM_ACTIVATION_RELU));
    else
        assert_ok(tdm_gemm(out, 0.5, a, b, row % 2 ? 0 : -2));
    return out;
}

START_TEST(blocks_make_up_narrow_products_and_those_with_a_bias)
{
    tdm_context *ctx = open_backend(tested_backend);
    tdm_context *reference = open_backend("reference");
    int row = _i / 2, variant = row % 4 + _i % 2 * 4;
    assert_equal_tensors(mixed_product_on(ctx, row, variant),
                         mixed_product_on(reference, row, variant), "the product");
    tdm_close(reference);
    tdm_close(ctx);
}
END_TEST

static float *element(const tdm_operand *matrix, int64_t row, int64_t col)
{
    return (float *)matrix->data + row * matrix->strides[1] + col * matrix->strides[2];
}

/* A triangle of whole numbers with ones on its diagonal is factored and solved exactly. Threads
 * share the lines of a wide solution, and the products of a narrow one. */
START_TEST(shares_make_up_the_whole_factor_and_solution)
{
    enum { ORDER = 421 };
    tdm_dtype type = _i ? TDM_F64 : TDM_F32;
    int64_t cols = _i ? 40 : 150;
    tdm_context *ctx = open_backend(tested_backend);
    tdm_tensor lower = small_integers(ctx, type, ORDER, ORDER, 1), a = tdm_zeros_like(lower);
    tdm_tensor x = small_integers(ctx, type, ORDER, cols, 2), b = tdm_zeros_like(x);
    assert_ok(tdm_triangular(lower, lower, TDM_LOWER));
    assert_ok(tdm_fill(tdm_diagonal(lower), 1));

    assert_ok(tdm_gemm(a, 1, lower, tdm_transpose(lower), 0));
    assert_ok(tdm_cholesky(a, a));
    assert_equal_tensors(a, lower, "the factor");
    assert_ok(tdm_gemm(b, 1, lower, x, 0));
    assert_ok(tdm_solve_triangular(b, lower, TDM_LOWER, b));
    assert_equal_tensors(b, x, "the solution");
    tdm_close(ctx);
}
END_TEST

/* The record is made by hand, over addresses of which only a few pages are ever touched. The bits
 * of _i say which factors are transposed. */
START_TEST(takes_strides_past_32_bits)
{
    const int64_t far = (INT64_C(1) << 32) + 5;
    const size_t bytes = (far + 64) * sizeof(float);
    float *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    ck_assert_ptr_ne(memory, MAP_FAILED);

    static const float values[3][4] = {{1, 1, 1, 1}, {1, 2, 3, 4}, {5, 6, 7, 8}};
    tdm_operand operands[3];
    for (int i = 0; i < 3; i++) {
        bool transposed = (_i << 1) >> i & 1;
        operands[i] = (tdm_operand){.data = memory + 16L * i,
                                    .type = TDM_F32,
                                    .rank = 3,
                                    .shape = {1, 2, 2},
                                    .strides = {0, transposed ? 1 : far, transposed ? far : 1}};
        for (int at = 0; at < 4; at++)
            *element(&operands[i], at / 2, at % 2) = values[i][at];
    }

    tdm_call call = {.size = sizeof call,
                     .primitive = TDM_GEMM,
                     .function = "tdm_gemm",
                     .output_count = 1,
                     .operand_count = 3,
                     .operands = operands,
                     .attributes = {2, 10}};
    tdm_context *ctx = open_backend(tested_backend);
    assert_ok(tdm_issue(ctx, &call));
    tdm_close(ctx);

    static const float expected[4] = {48, 54, 96, 110};
    for (int at = 0; at < 4; at++)
        ck_assert_float_eq(*element(&operands[0], at / 2, at % 2), expected[at]);
    munmap(memory, bytes);
}
END_TEST

void run_gemm_tests(void)
{
    run_rows(blocks_make_up_the_whole_product, 4 * LENGTH_OF(shapes));
    run_rows(blocks_make_up_narrow_products_and_those_with_a_bias, 2 * LENGTH_OF(shapes));
    run_rows(shares_make_up_the_whole_factor_and_solution, 2);
    run_rows(takes_strides_past_32_bits, 4);
}
