/* The table of cases. */
#include <float.h>

#include "bench/training.h"

static tdm_status copy(const tdm_tensor *t)
{
    return tdm_copy(t[0], t[1]);
}

static tdm_status add(const tdm_tensor *t)
{
    return tdm_add(t[0], t[1], t[2]);
}

static tdm_status bias_relu(const tdm_tensor *t)
{
    return tdm_eval(t[0], "maximum(a + b, 0)", 2, t + 1);
}

static tdm_status gated_cell(const tdm_tensor *t)
{
    return tdm_eval(t[0], "sigmoid(a) * b + sigmoid(c) * tanh(d)", 4, t + 1);
}

static tdm_status transpose(const tdm_tensor *t)
{
    return tdm_copy(t[0], tdm_transpose(t[1]));
}

static tdm_status sum(const tdm_tensor *t)
{
    return tdm_sum(t[0], t[1]);
}

static tdm_status argmax(const tdm_tensor *t)
{
    return tdm_argmax(t[0], t[1], 1);
}

static tdm_status top_k(const tdm_tensor *t)
{
    return tdm_top_k(t[0], t[1], t[2], 1);
}

static tdm_status norm(const tdm_tensor *t)
{
    return tdm_norm(t[0], t[1], 2);
}

static tdm_status softmax_columns(const tdm_tensor *t)
{
    return tdm_softmax(t[0], t[1], 0);
}

static tdm_status softmax(const tdm_tensor *t)
{
    return tdm_softmax(t[0], t[1], 1);
}

static tdm_status softmax_xent(const tdm_tensor *t)
{
    return tdm_softmax_cross_entropy(t[0], t[1], t[2], t[3], 1);
}

static tdm_status gather_rows(const tdm_tensor *t)
{
    return tdm_gather(t[0], t[1], 0, t[2]);
}

static tdm_status scatter_add(const tdm_tensor *t)
{
    return tdm_scatter_add(t[0], 1, t[1], 0, t[2]);
}

static tdm_status randn(const tdm_tensor *t)
{
    return tdm_normal(t[0], t[1], 0, 1);
}

/* The statistics that are saved for the gradient come last, since a peer may keep its own. */
static tdm_status batch_norm(const tdm_tensor *t)
{
    return tdm_batch_norm(t[0], t[6], t[7], t[1], t[2], t[3], t[4], t[5], NULL);
}

/* The peers take the same rate and step. */
static tdm_status adam(const tdm_tensor *t)
{
    return tdm_adam(t[0], t[1], t[2], t[3], tdm_scalar(1e-3), tdm_scalar(10), NULL);
}

static tdm_status spmv(const tdm_tensor *t, tdm_sparse matrix)
{
    return tdm_sparse_gemv(t[0], 1, matrix, t[1], 0);
}

static tdm_status spmm(const tdm_tensor *t, tdm_sparse matrix)
{
    return tdm_sparse_gemm(t[0], 1, matrix, t[1], 0);
}

static tdm_status gemm(const tdm_tensor *t)
{
    return tdm_gemm(t[0], 1, t[1], t[2], 0);
}

static tdm_status cholesky(const tdm_tensor *t)
{
    return tdm_cholesky(t[0], t[1]);
}

static tdm_status convolve(const tdm_tensor *t)
{
    return tdm_convolve(t[0], 1, t[1], t[2], 0, TDM_WINDOW(.padding = {1, 1}));
}

/* The part of a step of examples/word_vectors that works on the table of predicted words. The peers
 * take the same rate and noise. */
static tdm_status nce_step(const tdm_tensor *t)
{
    enum { LOSS, HIDDEN_GRADIENT, TABLE, TABLE_SQUARES, BIAS, BIAS_SQUARES, SLOPES, HIDDEN, WORDS };
    const tdm_tensor rate = tdm_scalar(0.1), log_noise = tdm_scalar(-2);
    tdm_sparse of_table, of_bias;
    tdm_status status =
        tdm_nce(t[LOSS], t[SLOPES], t[HIDDEN], t[TABLE], t[BIAS], t[WORDS], log_noise, 1);
    if (status == TDM_OK)
        status = tdm_nce_gradient(t[HIDDEN_GRADIENT], &of_table, &of_bias, t[HIDDEN], t[TABLE],
                                  t[WORDS], t[SLOPES]);
    if (status != TDM_OK)
        return status;

    status = tdm_adagrad(t[TABLE], t[TABLE_SQUARES], tdm_lazy_gradient(of_table), rate, NULL);
    if (status == TDM_OK)
        status = tdm_adagrad(t[BIAS], t[BIAS_SQUARES], tdm_lazy_gradient(of_bias), rate, NULL);
    tdm_sparse_free(of_bias);
    tdm_sparse_free(of_table);
    return status;
}

/* A formula takes a dozen roundings or so. Those of a float sum wander like the root of its length,
 * and no back end adds more than 4096 terms in a row. */
#define FORMULA (16 * FLT_EPSILON)
#define LONG_SUM (64 * FLT_EPSILON)

/* Winograd's convolution loses up to a digit more than the plain sum. TF32 loses over two. */
#define WINOGRAD (4 * LONG_SUM)

/* TF32 cuts each factor to 11 bits. A result of 8 bits may round the other way. */
#define TF32_SUM 0x1p-8
#define BF16_RESULT 0x1p-7

/* The strides are prime, so that a sample meets every alignment and every place in a tile. A
 * sparse product is sampled by columns, as its rows differ: all are checked, the heaviest too. */
/* clang-format off */
#define OUT(letters) {.shape = (letters), .fill = POISON, .type = TDM_F32}
#define IN(letters) {.shape = (letters), .fill = NORMAL, .type = TDM_F32}
#define SQUARES(letters) {.shape = (letters), .fill = POSITIVE, .type = TDM_F32}
#define STATE(letters) {.shape = (letters), .fill = ZEROS, .type = TDM_F32}
#define POSITIONS(letters) {.shape = (letters), .fill = POISON, .type = TDM_I64}
#define INDICES(letter) {.shape = "r", .fill = INDEX, .type = TDM_I64, .bound = (letter)}
#define SAMPLE(letter, every) .sampled = (letter), .stride = (every)
#define SPARSE(function, kind) .sparse_call = (function), .pattern = (kind)

/* The stride takes in the last word, and the first, which is the commonest. */
#define NCE_CASE(name, words) \
    {(name), nce_step, 6, \
     {OUT("r"), OUT("rc"), IN("vc"), SQUARES("vc"), IN("v"), SQUARES("v"), OUT("r9"), IN("rc"), \
      {.shape = "r9", .fill = WORD, .type = TDM_I64, .bound = 'v'}}, \
     .vocabulary = (words), .width = 64, .odd_width = 63, SAMPLE('v', 11), .coupled = true, \
     .tolerance = LONG_SUM}

#define GEMM_CASE(name, of, most, option) \
    {(name), gemm, 1, \
     {{"rc", POISON, .type = (of)}, {"rk", NORMAL, .type = (of)}, {"kc", NORMAL, .type = (of)}}, \
     .divisor = 2, SAMPLE('r', 1021), .tolerance = (most), .cuda_option = (option), \
     .heats = true}

/* The stride is for the peers, whose logits are checked. */
#define TRAINING_CASE(name, ...) \
    {(name), training_step, 1, \
     {[LOGITS] = OUT("rv"), [BATCH] = IN("rc"), [LABELS] = INDICES('v'), \
      [WEIGHTS] = {"p", SMALL, .type = TDM_F32}, [FIRST_HIDDEN] = OUT("ru"), OUT("ru"), \
      [FIRST_ERROR] = OUT("ru"), OUT("ru"), OUT("rv"), [LOSSES] = OUT("r"), \
      [GRADIENTS] = OUT("p"), STATE("p"), STATE("p"), [STEP_COUNT] = STATE("1")}, \
     .private_operands = STEP_COUNT - FIRST_HIDDEN, SAMPLE('r', 61), .tolerance = LONG_SUM, \
     .verify = is_training_step, __VA_ARGS__}
#define WIDE .network = {4096, 2048, 4096, 8192}, .heats = true

const struct bench_case bench_cases[MOST_CASES] = {
    {"copy", copy, 1, {OUT("rc"), IN("rc")}, SAMPLE('r', 61)},
    {"add", add, 1, {OUT("rc"), IN("rc"), IN("rc")}, SAMPLE('r', 61)},
    {"bias-relu", bias_relu, 1, {OUT("rc"), IN("rc"), IN("c")}, SAMPLE('r', 61)},
    {"gated-cell", gated_cell, 1, {OUT("rc"), IN("rc"), IN("rc"), IN("rc"), IN("rc")},
     SAMPLE('r', 61), .tolerance = FORMULA},
    {"transpose", transpose, 1, {OUT("cr"), IN("rc")}, SAMPLE('r', 61)},
    {"sum-all", sum, 1, {OUT("11"), IN("rc")}, .tolerance = LONG_SUM},
    {"sum-axis0", sum, 1, {OUT("1c"), IN("rc")}, SAMPLE('c', 61), .tolerance = LONG_SUM},
    {"sum-narrow", sum, 1, {OUT("r1"), IN("rc")}, .width = 32, .odd_width = 33,
     SAMPLE('r', 61), .tolerance = FORMULA},
    {"argmax", argmax, 1, {POSITIONS("r1"), IN("rc")}, SAMPLE('r', 61)},
    {"top-5", top_k, 2, {OUT("r5"), POSITIONS("r5"), IN("rc")}, SAMPLE('r', 61)},
    {"group-pnorm", norm, 1, {OUT("r1"), IN("rc")}, .width = 8, .odd_width = 9,
     SAMPLE('r', 61), .tolerance = FORMULA},
    {"softmax-32", softmax, 1, {OUT("rc"), IN("rc")}, .width = 32, .odd_width = 33,
     SAMPLE('r', 61), .tolerance = FORMULA},
    {"softmax-1024", softmax, 1, {OUT("rc"), IN("rc")}, .width = 1024, .odd_width = 1000,
     SAMPLE('r', 61), .tolerance = FORMULA},
    {"softmax-65536", softmax, 1, {OUT("rc"), IN("rc")}, .width = 65536, .odd_width = 65535,
     SAMPLE('r', 61), .tolerance = FORMULA},
    {"softmax-axis0", softmax_columns, 1, {OUT("rc"), IN("rc")}, SAMPLE('c', 61),
     .tolerance = FORMULA},
    {"softmax-xent", softmax_xent, 2, {OUT("r"), OUT("rc"), IN("rc"), INDICES('c')},
     SAMPLE('r', 61), .tolerance = FORMULA},
    {"gather-rows", gather_rows, 1, {OUT("rc"), IN("kc"), INDICES('k')},
     .width = 256, .odd_width = 257, SAMPLE('r', 61)},
    {"scatter-add", scatter_add, 1, {IN("kc"), IN("rc"), INDICES('k')},
     .width = 256, .odd_width = 257, SAMPLE('c', 61), .tolerance = FORMULA},
    {"randn", randn, 1, {OUT("rc"), {.shape = "2", .fill = ZEROS, .type = TDM_I64}},
     .tolerance = FORMULA, .verify = is_normal},
    {"batchnorm-train", batch_norm, 3,
     {OUT("rchw"), IN("c"), SQUARES("c"), {"rchw", NORMAL, TDM_F32, .is_read_twice = true},
      IN("c"), IN("c"), OUT("c"), OUT("c")},
     .images = {256, 256, 32}, SAMPLE('c', 61), .tolerance = FORMULA},
    {"adam", adam, 3, {IN("rc"), IN("rc"), SQUARES("rc"), IN("rc")},
     SAMPLE('r', 61), .tolerance = FORMULA},
    {"spmv-stencil", NULL, 1, {OUT("r"), IN("k")}, SPARSE(spmv, STENCIL), .tolerance = FORMULA},
    {"spmm64-stencil", NULL, 1, {OUT("rc"), IN("kc")}, SPARSE(spmm, STENCIL),
     .width = 64, .odd_width = 63, SAMPLE('c', 31), .tolerance = FORMULA},
    {"spmv-powerlaw", NULL, 1, {OUT("r"), IN("k")}, SPARSE(spmv, POWER_LAW), .tolerance = LONG_SUM},
    {"spmm64-powerlaw", NULL, 1, {OUT("rc"), IN("kc")}, SPARSE(spmm, POWER_LAW),
     .width = 64, .odd_width = 63, SAMPLE('c', 31), .tolerance = LONG_SUM},
    GEMM_CASE("gemm-f32", TDM_F32, LONG_SUM, NULL),
    GEMM_CASE("gemm-split", TDM_F32, LONG_SUM, "gemm=split"),
    GEMM_CASE("gemm-tf32", TDM_F32, TF32_SUM, "gemm=tf32"),
    GEMM_CASE("gemm-bf16", TDM_BF16, BF16_RESULT, NULL),
    GEMM_CASE("gemm-f64", TDM_F64, 64 * DBL_EPSILON, NULL),
    {"cholesky", cholesky, 1, {OUT("rr"), {.shape = "rr", .fill = DEFINITE, .type = TDM_F32}},
     .divisor = 2, SAMPLE('r', 1021), .tolerance = LONG_SUM, .verify = is_factor},
    {"conv3x3", convolve, 1, {OUT("rchw"), IN("rchw"), IN("cc33")}, .images = {128, 64, 56},
     SAMPLE('r', 127), .tolerance = WINOGRAD, .heats = true},
    NCE_CASE("nce-10k", 10000),
    NCE_CASE("nce-1m", 1000000),
    {"small-add", add, 1, {OUT("rc"), IN("rc"), IN("rc")}, .side = 64, .calls = 1000},
    TRAINING_CASE("mlp-step", .network = {128, 784, 512, 10}, .is_replayed = true),
    TRAINING_CASE("wide-step", WIDE),
    TRAINING_CASE("wide-split", WIDE, .cuda_option = "gemm=split"),
    {0},
};
/* clang-format on */

tdm_status call_case(const struct bench_case *c, const struct operands *operands)
{
    if (c->is_replayed)
        return tdm_replay(operands->recording);
    return c->pattern ? c->sparse_call(operands->dense, operands->sparse)
                      : c->call(operands->dense);
}
