/* Generated kernels compile, with no GPU. Their results are the conformance suite's to check. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backends/cuda/map.h"
#include "tests/cuda/suite.h"

#define PLAIN                                                                                      \
    "(a < b) + (a <= b) - (a > b) * (a >= b) + (a == b) + (a != b) + (a && !b) + (a || -b) + "     \
    "(a ? abs(b) : floor(b)) + ceil(a) % b + maximum(a, 3) + minimum(a, b)"
#define REAL                                                                                       \
    "sqrt(a) / exp(a) + expm1(a) + log(a) + log1p(a) + sin(a) + cos(a) + tanh(a) + erf(a) + "      \
    "sigmoid(a) + pow(a, b)"
#define BITWISE "(~a & b | a ^ 7) + (a << b) + (a >> b)"

enum { SIDE = 40 };

typedef enum output_shape { WHOLE, TRANSPOSED, EACH_ROW, EACH_COLUMN } output_shape;

static const struct {
    const char *formula;
    tdm_dtype type;
    output_shape shape;
    const char *kernel; /* words of the source that show which was chosen */
} formulas[] = {
    {PLAIN "+" REAL, TDM_F32, WHOLE, "map_packs<Formula>"},
    {PLAIN "+" REAL, TDM_F64, WHOLE, "map_packs<Formula>"},
    {PLAIN "+" BITWISE, TDM_I64, WHOLE, "map_packs<Formula>"},
    {"a + b", TDM_F16, WHOLE, "WIDTH = 8"},
    {"a + b", TDM_U8, WHOLE, "WIDTH = 8"},
    {"a", TDM_F64, TRANSPOSED, "map_tiles<Formula, 64"},
    {"a * b", TDM_BF16, TRANSPOSED, "map_tiles<Formula, 32"},
    {"sqrt(sum(a * b))", TDM_F32, EACH_ROW, "reduce_long_rows(Formula"},
    {"sum(a)", TDM_F64, EACH_COLUMN, "reduce_columns(Formula"},
    {"sum(a)", TDM_I32, EACH_ROW, "reduce_long_rows(Formula"},
    {"max(a)", TDM_F16, EACH_COLUMN, "reduce_columns(Formula"},
    {"max(a)", TDM_I64, EACH_ROW, "reduce_long_rows(Formula"},
    {"min(a)", TDM_F64, EACH_ROW, "reduce_long_rows(Formula"},
    {"min(a)", TDM_U8, EACH_COLUMN, "reduce_columns(Formula"},
    {"logsumexp(a)", TDM_F32, EACH_COLUMN, "reduce_columns(Formula"},
    {"logsumexp(a)", TDM_F64, EACH_ROW, "reduce_long_rows(Formula"},
    {"norm(a)", TDM_F32, EACH_ROW, "reduce_long_rows(Formula"},
    {"norm(a)", TDM_F64, EACH_COLUMN, "reduce_columns(Formula"},
};

static void open_for(int architecture)
{
    char plugin[64];
    snprintf(plugin, sizeof plugin, "compile_only:arch=%d", architecture);
    use_empty_cache();
    open_context("reference", plugin);
}

static tdm_tensor square(tdm_dtype type)
{
    return tdm_matrix(ctx, type, SIDE, SIDE);
}

/* As text: the source, then the code. */
static const char *text_of_kernel(const char *cache)
{
    static char text[1 << 20];
    FILE *file = fopen(only_file(cache), "rb");
    ck_assert_ptr_nonnull(file);
    size_t size = fread(text, 1, sizeof text - 1, file);
    fclose(file);
    text[size] = '\0';
    return text;
}

/* Runs a formula, and returns its file in the cache. */
static const char *compile(size_t output_count, const tdm_tensor *outputs, const char *formula,
                           size_t count, const tdm_tensor *inputs)
{
    const char *cache = use_empty_cache();
    assert_ok(tdm_eval_many(output_count, outputs, formula, count, inputs));
    return text_of_kernel(cache);
}

static const char *code_in(const char *text)
{
    return text + strlen(text) + 1;
}

START_TEST(a_formula_compiles_to_the_right_kind_of_kernel)
{
    open_for(_i % 2 ? 75 : 90);
    tdm_dtype type = formulas[_i].type;
    output_shape shape = formulas[_i].shape;
    const tdm_tensor inputs[] = {square(type), square(type)};
    tdm_tensor out =
        tdm_matrix(ctx, type, shape == EACH_COLUMN ? 1 : SIDE, shape == EACH_ROW ? 1 : SIDE);
    if (shape == TRANSPOSED)
        out = tdm_transpose(out);

    const char *text = compile(1, &out, formulas[_i].formula, 2, inputs);
    ck_assert_ptr_nonnull(strstr(text, formulas[_i].kernel));
    ck_assert_mem_eq(code_in(text), "\177ELF", 4);
}
END_TEST

/* Working in int64, in float and in double. */
START_TEST(every_type_loads_and_stores)
{
    const tdm_dtype types[] = {TDM_U8, TDM_I32, TDM_I64, TDM_F16, TDM_BF16, TDM_F32, TDM_F64};
    const size_t count = (const size_t[]){3, 6, 7}[_i];
    char formula[] = "a, b, c, d, e, f, g";
    formula[3 * count - 2] = '\0';

    open_for(75);
    tdm_tensor inputs[LENGTH_OF(types)];
    tdm_tensor outputs[LENGTH_OF(types)];
    for (size_t i = 0; i < count; i++) {
        inputs[i] = square(types[i]);
        outputs[i] = square(types[i]);
    }
    ck_assert_mem_eq(code_in(compile(count, outputs, formula, count, inputs)), "\177ELF", 4);
}
END_TEST

START_TEST(uniform_and_late_inputs_compile)
{
    open_for(90);
    tdm_tensor out = tdm_matrix(ctx, TDM_F32, SIDE, 1);
    const tdm_tensor inputs[] = {square(TDM_F32), tdm_vector(ctx, TDM_BF16, 1), tdm_scalar(2),
                                 tdm_matrix(ctx, TDM_I32, SIDE, 1)};
    const char *text = compile(1, &out, "d + c * sum(a * exp(b))", 4, inputs);

    const char *formula = strstr(text, "struct Formula {");
    const char *exponential = strstr(formula, "exp(");
    ck_assert_msg(exponential && exponential < strstr(formula, "struct Inputs"),
                  "exp is not hoisted");
}
END_TEST

/* This optimizer has the most vectors to a parameter. Each list is one record, on cpu. */
START_TEST(a_list_compiles_to_one_kernel_with_wide_accesses)
{
    enum { LISTS = 5, VECTORS = 9, OPERANDS = 17 };
    use_empty_cache();
    open_context("cpu", _i ? "compile_only:arch=9000" : "compile_only:arch=75");
    tdm_tensor arrays[LISTS][2], x[LISTS];
    for (int i = 0; i < LISTS; i++) {
        arrays[i][0] = square(TDM_F32);
        arrays[i][1] = tdm_vector(ctx, TDM_F32, 1);
        x[i] = tdm_tensor_list(2, arrays[i]);
    }
    tdm_tensor rate = tdm_vector(ctx, TDM_F32, 1);

    const char *cache = use_empty_cache();
    assert_ok(tdm_adaptive_rmsprop(x[0], x[1], x[2], x[3], x[4], rate, NULL));
    const char *text = text_of_kernel(cache);
    ck_assert_ptr_nonnull(strstr(text, "map_list<Formula"));
    ck_assert_int_eq(list_capacity(OPERANDS, VECTORS), LIST_MEMBERS);
    if (_i == 0) {
        ck_assert_mem_eq(code_in(text), "\177ELF", 4);
    } else {
        ck_assert_ptr_nonnull(strstr(code_in(text), "ld.global.v4"));
        ck_assert_ptr_nonnull(strstr(code_in(text), "st.global.wb.v4"));
        ck_assert_msg(!strstr(code_in(text), ".local"), "the table is copied for each thread");
    }
}
END_TEST

START_TEST(a_later_gpu_gets_ptx_with_wide_accesses_and_no_fusion)
{
    open_for(9000);
    tdm_tensor out = square(TDM_F32);
    const tdm_tensor inputs[] = {square(TDM_F32), square(TDM_F32), square(TDM_F32)};
    const char *ptx = code_in(compile(1, &out, "a * b + c", 3, inputs));

    ck_assert_ptr_nonnull(strstr(ptx, "ld.global.v4"));
    ck_assert_ptr_nonnull(strstr(ptx, "st.global.wb.v4"));
    ck_assert_ptr_nonnull(strstr(ptx, "mul.rn.f32"));
    ck_assert_ptr_null(strstr(ptx, "fma."));
}
END_TEST

START_TEST(a_gpu_too_old_for_nvrtc_is_a_clear_error)
{
    open_for(10);
    assert_fails(tdm_fill(square(TDM_F32), 1), TDM_ERR_BACKEND, "NVRTC could not compile");
}
END_TEST

START_TEST(shapes_and_scalars_need_no_new_kernel)
{
    assert_shapes_share_kernels("reference", "compile_only");
}
END_TEST

/* As the kernels divide. */
static int64_t quotient(int64_t dividend, divisor by)
{
    __extension__ typedef unsigned __int128 wide;
    return (int64_t)(((uint64_t)((wide)dividend * by.multiplier >> 64) + dividend) >> by.shift);
}

START_TEST(divisors_are_exact)
{
    int wrong = 0;
    for (int bits = 1; bits < 63; bits++) {
        for (int64_t value = ((int64_t)1 << bits) - 1; value <= ((int64_t)1 << bits) + 1; value++) {
            int64_t last = INT64_MAX / value * value;
            const int64_t dividends[] = {0, value - 1, value, last - 1, last, INT64_MAX};
            for (int i = 0; i < LENGTH_OF(dividends); i++)
                wrong += quotient(dividends[i], make_divisor(value)) != dividends[i] / value;
        }
    }
    ck_assert_int_eq(wrong, 0);
}
END_TEST

void run_generator_tests(void)
{
    begin_group("generator");
    run_rows(a_formula_compiles_to_the_right_kind_of_kernel, LENGTH_OF(formulas));
    run_rows(every_type_loads_and_stores, 3);
    run_test(uniform_and_late_inputs_compile);
    run_test(a_later_gpu_gets_ptx_with_wide_accesses_and_no_fusion);
    run_test(a_gpu_too_old_for_nvrtc_is_a_clear_error);
    run_test(shapes_and_scalars_need_no_new_kernel);
    run_test(divisors_are_exact);

    begin_backend_group("generator of lists", "cpu");
    run_rows(a_list_compiles_to_one_kernel_with_wide_accesses, 2);
    close_context();
}
