/* The table of cases. Each formula costs a GPU one compilation for each type and kind of layout, so
 * those that are about values share a row and keep to the BASIC settings. */
#include "tests/conformance/cases.h"

#include <math.h>

/* clang-format off */
#define TWICE(...) __VA_ARGS__, __VA_ARGS__
#define FOUR(...) TWICE(TWICE(__VA_ARGS__))
#define EIGHT(...) TWICE(FOUR(__VA_ARGS__))

#define IN_EVERY_TYPE                                                                              \
    {"mn", .type = TDM_F32}, {"mn", .type = TDM_F64}, {"mn", .type = TDM_F16},                     \
    {"mn", .type = TDM_BF16}, {"mn", .type = TDM_I32}, {"mn", .type = TDM_I64},                    \
    {"mn", .type = TDM_U8}

#define WELL_POSED .well_posed = true
#define GENERATOR {"2", EXTREME, .type = TDM_I64}

const test_case cases[] = {
    /* ---- Elementwise work: addresses ---- */

    {"fill", {FILL, .numbers = {-0.1}}, LAYOUTS, EXACT, {{"*mn"}}},
    {"copy", {COPY}, MILLIONS, EXACT, {{"*mn"}}, {{"*mn"}}},
    {"copy of bytes", {COPY}, SIZES, EXACT,
     {{"*mn", .type = TDM_U8}}, {{"*mn", .type = TDM_U8}}},
    {"add", {ADD}, MILLIONS, EXACT, {{"*mn"}}, {{"*mn"}, {"*mn"}}},
    {"bias and relu in place", {EVAL, "maximum(a + b, 0)"}, SIZES, EXACT,
     {{"*mn"}}, {{"*mn"}, {"n"}}, .in_place = true},
    {"column by row, with an immediate", {EVAL, "a * b + c"}, BASIC, EXACT,
     {{"*mn"}}, {{"*m1"}, {"n"}, {"=", CONSTANT, 0.1}}},
    {"two outputs of mixed widths", {EVAL, "s = b ? a : c; s, s > 0"}, LAYOUTS, EXACT,
     {{"*mn", .type = TDM_BF16}, {"*mn", .type = TDM_U8}},
     {{"*mn", .type = TDM_F16}, {"*mn", .type = TDM_U8}, {"*m1", .type = TDM_F64}}},
    {"axpby", {AXPBY, .numbers = {0.3, -1.7}}, LAYOUTS, EXACT, {{"*mn"}}, {{"*mn"}}},
    {"map with a reduction, alpha and beta", {MAP, "sum(a * b)", .numbers = {2, -3}}, LAYOUTS, EQUAL,
     {{"*1n", WHOLE}}, {{"*mn", WHOLE}, {"m1", WHOLE}}},
    {"iota along the rows", {IOTA, .axis = -1}, MILLIONS, EXACT, {{"*mn", .type = TDM_I64}}},
    {"iota down the columns", {IOTA, .axis = -2}, LAYOUTS, EXACT, {{"*mn", .type = TDM_F16}}},
    {"the most inputs", {EVAL, "a - b * c + d - e * f + g - h * i + j - k * l + m - n * o + p"},
     BASIC, EXACT, {{"mn"}}, {EIGHT({"mn"}, {"n"})}},
    {"adam", {ADAM}, BASIC, INCREMENT,
     {{"*mn"}, {"*mn"}, {"*mn", POSITIVE}},
     {{"*mn"}, {"1", CONSTANT, 0.01}, {"1", CONSTANT, 2000}}},
    {"adam with options and immediates", {ADAM, .numbers = {0.8, 0.99, 1e-3}}, LAYOUTS, INCREMENT,
     {TWICE({"*mn", .type = TDM_F32}), {"*mn", POSITIVE, .type = TDM_F32}},
     {{"*mn", .type = TDM_F32}, {"=", CONSTANT, 0.5}, {"=", CONSTANT, 3}}},

    /* ---- Elementwise work: values ---- */

    {"arithmetic", {EVAL, "a + b, a - b, a * b, a / b, a % b, sqrt(a), a * b + c, a / 3"},
     BASIC, EXACT, {EIGHT({"mn"})}, {{"mn", EXTREME}, {"mn", EXTREME}, {"mn", EXTREME}}},
    {"signs and choices",
     {EVAL, "-a, !a, abs(a), floor(a), ceil(a), maximum(a, b), minimum(a, b), a ? b : 7"},
     BASIC, EXACT, {EIGHT({"mn"})}, {TWICE({"mn", EXTREME})}},
    {"comparisons", {EVAL, "a < b, a <= b, a > b, a >= b, a == b, a != b, a && b, a || b"},
     BASIC, EXACT, {EIGHT({"mn"})}, {TWICE({"mn", EXTREME})}},
    {"functions", {EVAL, "exp(a), expm1(a), log(a), log1p(a), sin(a), cos(a), tanh(a), erf(a)"},
     BASIC, FOUR_ULP, {EIGHT({"mn"})}, {{"mn", EXTREME}}},
    {"sigmoid and pow", {EVAL, "sigmoid(a), pow(a, b), pow(a, 2), pow(a, 0.5)"},
     BASIC, FOUR_ULP, {FOUR({"mn"})}, {TWICE({"mn", EXTREME})}},
    {"gated cell", {EVAL, "sigmoid(a) * b + c"}, BASIC, PAIRWISE,
     {{"mn"}}, {{"mn"}, {"mn"}, {"mn"}}},
    {"integer arithmetic",
     {EVAL, "a + b, a - b, a * b, a % b, -a, abs(a), maximum(a, b), minimum(a, b)"}, BASIC, EXACT,
     {EIGHT({"mn", .type = TDM_I64})}, {TWICE({"mn", EXTREME, .type = TDM_I64})}},
    {"integer comparisons", {EVAL, "a < b, a <= b, a > b, a >= b, a == b, a != b, a && b, a || b"},
     BASIC, EXACT, {EIGHT({"mn", .type = TDM_I64})}, {TWICE({"mn", EXTREME, .type = TDM_I64})}},
    {"bits", {EVAL, "~a, a & b, a | b, a ^ b, a << b, a >> b, !a, a ? b : 7"}, BASIC, EXACT,
     {EIGHT({"mn", .type = TDM_I64})}, {TWICE({"mn", EXTREME, .type = TDM_I64})}},

    {"float and double to every type", {EVAL, "a, a, a, a, a, a, a"}, BASIC, EXACT,
     {IN_EVERY_TYPE}, {{"mn", EXTREME}}},
    {"f16 to every type", {EVAL, "a, a, a, a, a, a, a"}, BASIC, EXACT,
     {IN_EVERY_TYPE}, {{"mn", EXTREME, .type = TDM_F16}}},
    {"bf16 to every type", {EVAL, "a, a, a, a, a, a, a"}, BASIC, EXACT,
     {IN_EVERY_TYPE}, {{"mn", EXTREME, .type = TDM_BF16}}},
    {"i32 to every type", {EVAL, "a, a, a, a, a, a, a"}, BASIC, EXACT,
     {IN_EVERY_TYPE}, {{"mn", EXTREME, .type = TDM_I32}}},
    {"i64 to every type", {EVAL, "a, a, a, a, a, a, a"}, BASIC, EXACT,
     {IN_EVERY_TYPE}, {{"mn", EXTREME, .type = TDM_I64}}},
    {"u8 to every type", {EVAL, "a, a, a, a, a, a, a"}, BASIC, EXACT,
     {IN_EVERY_TYPE}, {{"mn", EXTREME, .type = TDM_U8}}},
    {"float to the types no wider", {EVAL, "a, a, a, a, a"}, BASIC, EXACT,
     {{"mn", .type = TDM_F16}, {"mn", .type = TDM_BF16}, {"mn", .type = TDM_I32},
      {"mn", .type = TDM_I64}, {"mn", .type = TDM_U8}},
     {{"mn", EXTREME, .type = TDM_F32}}},

    /* ---- Reductions. Sums of WHOLE values are exact, so a lost term shows at any length. ---- */

    {"sum of each row", {SUM}, MILLIONS, EQUAL, {{"*m1"}}, {{"*mn", WHOLE}}},
    {"sum of each column", {SUM}, MILLIONS, EQUAL, {{"*1n"}}, {{"*mn", WHOLE}}},
    {"sum of everything", {SUM}, SIZES, PAIRWISE, {{"1"}}, {{"*mn", POSITIVE}}},
    {"sum over batches and rows", {SUM}, SIZES, PAIRWISE, {{".1n"}}, {{"*mn", POSITIVE}}},
    {"sum over batches and columns", {SUM}, LAYOUTS, PAIRWISE, {{".m1"}}, {{"*mn"}}},
    {"sum of no axis", {SUM}, LAYOUTS, EQUAL,
     {{"*mn", .type = TDM_F32}}, {{"*mn", .type = TDM_F32}}},
    {"sum of integers", {SUM}, BASIC, EXACT,
     {{"1n", .type = TDM_I64}}, {{"mn", EXTREME, .type = TDM_I64}}},
    {"sum of narrow values", {SUM}, BASIC, EQUAL,
     {{"m1", .type = TDM_BF16}}, {{"mn", WHOLE, .type = TDM_F16}}},
    {"max of each row", {MAX}, SIZES, EQUAL,
     {{"*m1", .type = TDM_F32}}, {{"*mn", LOGITS, .type = TDM_F32}}},
    {"max of each column", {MAX}, BASIC, EQUAL, {{"1n"}}, {{"mn", LOGITS}}},
    {"min of each column", {MIN}, SIZES, EQUAL,
     {{"*1n", .type = TDM_F64}}, {{"*mn", POSITIVE, .type = TDM_F64}}},
    {"min of each row", {MIN}, BASIC, EQUAL, {{"m1"}}, {{"mn", POSITIVE}}},
    {"max of integers", {MAX}, BASIC, EXACT,
     {{"m1", .type = TDM_I32}}, {{"mn", .type = TDM_I32}}},
    {"logsumexp of each row", {EVAL, "logsumexp(a)"}, SIZES, PAIRWISE,
     {{"*m1", .type = TDM_F32}}, {{"*mn", MASKED, .type = TDM_F32}}},
    {"logsumexp of each column", {EVAL, "logsumexp(a)"}, SIZES, PAIRWISE,
     {{"*1n", .type = TDM_F64}}, {{"*mn", MASKED, .type = TDM_F64}}},
    {"steps around a reduction", {EVAL, "a + sqrt(sum(b * b * c))"}, SIZES, PAIRWISE,
     {{"*m1", .type = TDM_F32}},
     {{"*m1", .type = TDM_F32}, {"*mn", .type = TDM_F32}, {"n", POSITIVE, .type = TDM_F32}},
     .in_place = true},
    {"two outputs of a reduction", {EVAL, "s = sum(a * b); s, s * c"}, BASIC, EQUAL,
     {{"1n"}, {"1n"}}, {{"mn", WHOLE}, {"m1", WHOLE}, {"n"}}},

    {"mean of each column", {MEAN}, LAYOUTS, PAIRWISE, {{"*1n"}}, {{"*mn"}}},
    {"dot of each row", {DOT}, LAYOUTS, EQUAL, {{"*m1"}}, {{"*mn", WHOLE}, {"*mn", WHOLE}}},
    {"2-norm of each row", {NORM, .numbers = {2}}, MILLIONS, PAIRWISE, {{"*m1"}}, {{"*mn"}}},
    {"2-norm of rows of any scale", {EVAL, "norm(a * b)"}, SIZES, PAIRWISE,
     {{"*m1"}}, {{"*mn"}, {"*m1", SPREAD}}},
    {"2-norm of columns of any scale", {EVAL, "norm(a * b)"}, SIZES, PAIRWISE,
     {{"*1n"}}, {{"*mn"}, {"*1n", SPREAD}}},
    {"2-norm of mixed scales", {NORM, .numbers = {2}}, SIZES, PAIRWISE, {{"*m1"}}, {{"*mn", SPREAD}}},
    {"3-norm of each column", {NORM, .numbers = {3}}, LAYOUTS, PAIRWISE,
     {{"*1n"}}, {{"*mn", SPREAD}}},
    {"gradient of a max", {MAX_GRADIENT}, BASIC, EXACT,
     {{"*mn"}}, {{"*mn", WHOLE}, {"*m1", WHOLE}, {"*m1"}}},
    {"gradient of a 2-norm", {NORM_GRADIENT, .numbers = {2}}, BASIC, EXACT,
     {{"*mn"}}, {{"*mn"}, {"*m1", POSITIVE}, {"*m1"}}},

    /* ---- Along an axis ---- */

    {"argmax of each row", {ARGMAX, .axis = -1}, MILLIONS, EXACT,
     {{"*m1", .type = TDM_I32}}, {{"*mn", PEAKS}}},
    {"argmax of each column", {ARGMAX, .axis = -2}, SIZES, EXACT,
     {{"*1n", .type = TDM_I64}}, {{"*mn", PEAKS}}},
    {"argmax among -inf", {ARGMAX, .axis = -1}, SIZES, EXACT,
     {{"*m1", .type = TDM_I64}}, {{"*mn", MASKED}}},
    {"argmin of each row", {ARGMIN, .axis = -1}, SIZES, EXACT,
     {{"*m1", .type = TDM_I64}}, {{"*mn", WHOLE}}},
    {"argmin of each column of f16", {ARGMIN, .axis = -2}, LAYOUTS, EXACT,
     {{"*1n", .type = TDM_I32}}, {{"*mn", .type = TDM_F16}}},
    {"hardmax of each row", {HARDMAX, .axis = -1}, LAYOUTS, EXACT, {{"*mn"}}, {{"*mn", PEAKS}}},

    {"top 5 of each row", {TOP_K, .axis = -1}, MILLIONS, EXACT,
     {{"*mf"}, {"*mf", .type = TDM_I32}}, {{"*mn", PEAKS}}},
    {"top 5 among -inf", {TOP_K, .axis = -1}, SIZES, EXACT,
     {{"*mf"}, {"*mf", .type = TDM_I64}}, {{"*mn", MASKED}}},
    {"top 32 of each column", {TOP_K, .axis = -2}, SIZES, EXACT,
     {{"*hn"}, {"*hn", .type = TDM_I64}}, {{"*mn", WHOLE}}},
    {"top 40 of each row", {TOP_K, .axis = -1}, MILLIONS, EXACT,
     {{"*mg"}, {"*mg", .type = TDM_I64}}, {{"*mn", PEAKS}}},
    {"all of each row, in order", {TOP_K, .axis = -1}, LAYOUTS, EXACT,
     {{"*mn"}, {"*mn", .type = TDM_I32}}, {{"*mn", EXTREME}}},
    {"top 5 of bf16", {TOP_K, .axis = -1}, BASIC, EXACT,
     {{"mf", .type = TDM_BF16}, {"mf", .type = TDM_I32}}, {{"mn", .type = TDM_BF16}}},

    {"softmax of each row", {SOFTMAX, .axis = -1}, MILLIONS, PROBABILITY,
     {{"*mn"}}, {{"*mn", LOGITS}}},
    {"softmax of each column", {SOFTMAX, .axis = -2}, SIZES, PROBABILITY, {{"*mn"}}, {{"*mn"}}},
    {"softmax in place, among -inf", {SOFTMAX, .axis = -1}, SIZES, PROBABILITY,
     {{"*mn"}}, {{"*mn", MASKED}}, .in_place = true},
    {"log-softmax of each row", {LOG_SOFTMAX, .axis = -1}, SIZES, LOGARITHM,
     {{"*mn"}}, {{"*mn", LOGITS}}},
    {"log-softmax of each column in place, among -inf", {LOG_SOFTMAX, .axis = -2}, SIZES, LOGARITHM,
     {{"*mn"}}, {{"*mn", MASKED}}, .in_place = true},
    {"gradient of softmax", {SOFTMAX_GRADIENT, .axis = -1}, LAYOUTS, EQUAL,
     {{"*mn"}}, {{"*mn", WHOLE}, {"*mn", WHOLE}}},
    {"gradient of log-softmax", {LOG_SOFTMAX_GRADIENT, .axis = -2}, LAYOUTS, EQUAL,
     {{"*mn"}}, {{"*mn", CONSTANT, 0}, {"*mn", WHOLE}}},

    {"cross-entropy", {CROSS_ENTROPY, .numbers = {0.3}}, MILLIONS, LOG_LOSS,
     {{"m"}, {"mn"}}, {{"mn"}, {"m", INDICES, 'n', TDM_I32}}},
    {"cross-entropy in place", {CROSS_ENTROPY, .numbers = {-2}}, SIZES, LOG_LOSS,
     {{"m"}, {"mn"}}, {{"mn", LOGITS}, {"m", INDICES, 'n', TDM_I64}}, .in_place = true},
    {"cross-entropy among -inf", {CROSS_ENTROPY, .numbers = {1}}, LAYOUTS, LOG_LOSS,
     {{"m"}, {"mn"}}, {{"mn", MASKED}, {"m", INDICES, 'n', TDM_U8}}},

    /* ---- Products ---- */

    {"gemm over NaN", {GEMM, .numbers = {1, 0}}, MILLIONS, EQUAL,
     {{"*mn", CONSTANT, NAN}}, {{"*mk", WHOLE}, {"*kn", WHOLE}}},
    {"gemm with a long inner axis", {GEMM, .numbers = {-0.7, 1.3}}, SIZES, DOT_PRODUCT,
     {{"*mk"}}, {{"*mn"}, {"*nk"}}},
    {"gemm with one left factor", {GEMM, .numbers = {2, 1}}, SIZES, EQUAL,
     {{"*kn", WHOLE}}, {{"km", WHOLE}, {"*mn", WHOLE}}},
    {"gemm with one right factor", {GEMM, .numbers = {1, -1}}, LAYOUTS, DOT_PRODUCT,
     {{"*mn"}}, {{"*mk"}, {".kn"}}},

    {"a list of products", {GEMM_LIST, .numbers = {2, -1}}, LAYOUTS, EQUAL,
     {{"mn", WHOLE}, {"km", WHOLE}}, {{"mk", WHOLE}, {"kn", WHOLE}, {"kn", WHOLE}, {"nm", WHOLE}}},
    {"gemv", {GEMV, .numbers = {2, 1}}, SIZES, EQUAL, {{"*m", WHOLE}}, {{"*mn", WHOLE}, {"n", WHOLE}}},
    {"ger", {GER, .numbers = {-2, 1}}, LAYOUTS, EQUAL, {{"*mn", WHOLE}}, {{"*m", WHOLE}, {"n", WHOLE}}},
    {"syrk in the lower triangle", {SYRK, .numbers = {2, -1}, .choice = TDM_LOWER}, SIZES, EQUAL,
     {{"*kk", WHOLE}}, {{"*kn", WHOLE}}},
    {"syrk in the upper triangle, over NaN", {SYRK, .numbers = {1, 0}, .choice = TDM_UPPER},
     LAYOUTS, EQUAL, {{"*kk", CONSTANT, NAN}}, {{"km", WHOLE}}},
    {"Khatri-Rao", {KHATRI_RAO}, LAYOUTS, EXACT, {{"qn"}}, {{"mn"}, {"kn"}}},
    {"gradient of Khatri-Rao", {KHATRI_RAO_GRADIENT}, LAYOUTS, EQUAL,
     {{"mn"}, {"kn"}}, {{"mn", WHOLE}, {"kn", WHOLE}, {"qn", WHOLE}}},

    /* ---- Factors and inverses ---- */

    {"cholesky", {CHOLESKY}, LAYOUTS, SUBSTITUTED, {{"*kk"}}, {{"*kk", DOMINANT}}, WELL_POSED},
    {"cholesky in place", {CHOLESKY}, SIZES, SUBSTITUTED, {{"kk"}}, {{"kk", DOMINANT}},
     .in_place = true, WELL_POSED},
    {"inverse cholesky", {INVERSE_CHOLESKY}, LAYOUTS, SUBSTITUTED,
     {{"*kk"}}, {{"*kk", DOMINANT}}, WELL_POSED},
    {"inverse of a positive definite matrix", {INVERT_POSITIVE_DEFINITE}, LAYOUTS, SUBSTITUTED,
     {{"*kk"}}, {{"*kk", DOMINANT}}, WELL_POSED},
    {"inverse of an upper triangle", {INVERT_TRIANGULAR, .choice = TDM_UPPER}, SIZES, SUBSTITUTED,
     {{"kk"}}, {{"kk", DOMINANT}}, WELL_POSED},
    {"solve with lower triangles", {SOLVE_TRIANGULAR, .choice = TDM_LOWER}, LAYOUTS, SUBSTITUTED,
     {{"*kn"}}, {{"*kk", DOMINANT}, {"*kn"}}, WELL_POSED},
    {"solve with one upper triangle", {SOLVE_TRIANGULAR, .choice = TDM_UPPER}, LAYOUTS, SUBSTITUTED,
     {{"*km"}}, {{"kk", DOMINANT}, {"*km"}}, WELL_POSED},

    /* ---- Triangles, packed matrices and blocks ---- */

    {"lower triangle", {TRIANGULAR, .choice = TDM_LOWER}, LAYOUTS, EXACT, {{"*mn"}}, {{"*mn"}}},
    {"symmetrize from above, in place", {SYMMETRIZE, .choice = TDM_UPPER}, LAYOUTS, EXACT,
     {{"*kk"}}, {{"*kk"}}, .in_place = true},
    {"pack", {PACK}, SIZES, EXACT, {{"*p"}}, {{"*kk"}}},
    {"unpack a symmetric matrix", {UNPACK_SYMMETRIC}, SIZES, EXACT, {{"*kk"}}, {{"*p"}}},
    {"unpack a triangle of f16", {UNPACK_TRIANGULAR}, LAYOUTS, EXACT,
     {{"*kk", .type = TDM_F16}}, {{"*p", .type = TDM_F16}}},
    {"block-diagonal matrix", {BLOCK_DIAGONAL}, LAYOUTS, EXACT, {{"st"}}, {{"mn"}, {"kk"}}},
    {"product with blocks", {GEMM_BLOCK_DIAGONAL, .numbers = {2, -1}}, LAYOUTS, EQUAL,
     {{"kt", WHOLE}}, {{"ks", WHOLE}, {"mn", WHOLE}, {"kk", WHOLE}}},

    /* ---- Indexing ---- */

    {"gather of rows", {GATHER, .axis = -2}, MILLIONS, EXACT,
     {{"*mn"}}, {{"*kn"}, {"m", INDICES, 'k', TDM_I32}}},
    {"gather of columns", {GATHER, .axis = -1}, SIZES, EXACT,
     {{"*mn"}}, {{"*mn"}, {"n", INDICES, 'n', TDM_I64}}},
    {"gather of elements", {GATHER, .axis = -1}, LAYOUTS, EXACT,
     {{"*mn"}}, {{"*mk"}, {"*mn", INDICES, 'k', TDM_I64}}},
    {"gather of bytes", {GATHER, .axis = -2}, SIZES, EXACT,
     {{"*mn", .type = TDM_U8}}, {{"*mn", .type = TDM_U8}, {"m", INDICES, 'm', TDM_I32}}},
    {"gather of f16 by bytes", {GATHER, .axis = -2}, LAYOUTS, EXACT,
     {{"*kn", .type = TDM_F16}}, {{"*mn", .type = TDM_F16}, {"k", INDICES, 'm', TDM_U8}}},
    {"gather of indices", {GATHER, .axis = -2}, LAYOUTS, EXACT,
     {{"*mn", .type = TDM_I32}}, {{"*kn", .type = TDM_I32}, {"*mn", INDICES, 'k', TDM_I32}}},

    {"scatter to a few rows", {SCATTER_ADD, .axis = -2, .numbers = {2}}, MILLIONS, EQUAL,
     {{"*kn", WHOLE}}, {{"*mn", WHOLE}, {"m", INDICES, 'k', TDM_I32}}},
    {"scatter to many rows", {SCATTER_ADD, .axis = -2, .numbers = {-0.3}}, SIZES, PAIRWISE,
     {{"*mn"}}, {{"*mn"}, {"m", INDICES, 'm', TDM_I64}}},
    {"scatter of columns", {SCATTER_ADD, .axis = -1, .numbers = {1}}, SIZES, PAIRWISE,
     {{"*mk"}}, {{"*mn", POSITIVE}, {"n", INDICES, 'k', TDM_I32}}},
    {"scatter of elements", {SCATTER_ADD, .axis = -2, .numbers = {0.7}}, SIZES, PAIRWISE,
     {{"*kn"}}, {{"*mn"}, {"*mn", INDICES, 'k', TDM_I64}}},

    {"gather and add", {GATHER_ADD, .axis = -2, .numbers = {0.7}}, LAYOUTS, EXACT,
     {{"*mn"}}, {{"*kn"}, {"m", INDICES, 'k', TDM_I32}}},
    {"assign rows", {SCATTER, .axis = -2}, MILLIONS, EXACT,
     {{"*mn"}}, {{"*mn"}, {"m", INDICES, 'm', TDM_I32}}},
    {"assign columns of bytes", {SCATTER, .axis = -1}, SIZES, EXACT,
     {{"*mk", .type = TDM_U8}}, {{"*mn", .type = TDM_U8}, {"n", INDICES, 'k', TDM_I64}}},
    {"assign elements of f16", {SCATTER, .axis = -2}, LAYOUTS, EXACT,
     {{"*kn", .type = TDM_F16}}, {{"*mn", .type = TDM_F16}, {"*mn", INDICES, 'k', TDM_I32}}},
    {"look elements up", {LOOKUP}, SIZES, EXACT, {{"n"}}, {{"mn"}, {"n2", INDICES, 'm', TDM_I32}}},
    {"add at elements", {ADD_AT, .numbers = {-2}}, SIZES, EQUAL,
     {{"kn", WHOLE}}, {{"m", WHOLE}, {"m2", INDICES, 'k', TDM_I64}}},
    {"sums of ranges of columns", {SUM_RANGES, .axis = -1}, SIZES, EQUAL,
     {{"*mk"}}, {{"*mn", WHOLE}, TWICE({"k", INDICES, 'n', TDM_I32})}},
    {"sums of ranges of rows", {SUM_RANGES, .axis = -2}, SIZES, PAIRWISE,
     {{"*kn"}}, {{"*mn", POSITIVE}, TWICE({"k", INDICES, 'm', TDM_I64})}},
    {"shift with zeros", {SHIFT, .axis = -2, .numbers = {-3}, .choice = TDM_EDGE_ZERO}, LAYOUTS,
     EXACT, {{"*sn"}}, {{"*mn"}}},
    {"shift round", {SHIFT, .axis = -1, .numbers = {17}, .choice = TDM_EDGE_WRAP}, LAYOUTS, EXACT,
     {{"*mn"}}, {{"*mn"}}},
    {"tile", {TILE}, LAYOUTS, EXACT, {{"2uv"}}, {{"mn"}}},

    /* ---- Random values ---- */

    {"uniform", {UNIFORM, .numbers = {-0.3, 1.1}}, MILLIONS, EXACT, {{"*mn"}, GENERATOR}},
    {"normal", {NORMAL, .numbers = {0.5, 3}}, SIZES, GAUSSIAN, {{"*mn"}, GENERATOR}},
    {"mask", {MASK, .numbers = {0.3, 1 / 0.7}}, SIZES, EXACT, {{"*mn"}, GENERATOR}},
    {"mask of bytes", {MASK, .numbers = {0.9, 1}}, LAYOUTS, EXACT,
     {{"*mn", .type = TDM_U8}, GENERATOR}},
    {"permutation", {PERMUTATION}, SIZES, EXACT, {{"m", .type = TDM_I32}, GENERATOR}},
    {"permutation in i64", {PERMUTATION}, LAYOUTS, EXACT, {{"n", .type = TDM_I64}, GENERATOR}},
};
/* clang-format on */

const int case_count = sizeof cases / sizeof cases[0];
