/* Worked values for each public function, at its ordinary work and at its edges. */
#include <math.h>

#include "tests/conformance/examples.h"

/* clang-format off */

/* The softmax of 1, 2, 3. */
#define P1 " 0.090030573170380458 "
#define P2 " 0.244728471054797652 "
#define P3 " 0.66524095577482189 "

const example function_examples[] = {
    {"fill", {FILL, .numbers = {0.1}}, {"0.1 0.1; 0.1 0.1"}},
    {"fill with -0", {FILL, .numbers = {-0.0}}, {"-0 -0"}},
    {"fill with NaN", {FILL, .numbers = {NAN}}, {"nan nan"}},
    {"fill integers with a fraction", {FILL, .numbers = {-2.9}}, {"i32: -2 -2"}},
    {"fill integers past their limit", {FILL, .numbers = {300}}, {"u8: 255 255"}},
    {"copy broadcasts", {COPY}, {"1 2; 1 2"}, {"1 2"}},
    {"add", {ADD}, {"11 22; 33 44"}, {"1 2; 3 4", "10 20; 30 40"}},
    {"add broadcasts both inputs", {ADD},
     {"2x2x2: 11 12 21 22 13 14 23 24"}, {"2x1x2: 1 2 3 4", "10; 20"}},
    {"add of nothing", {ADD}, {"0x2:"}, {"0x2:", "1 2"}},

    /* ---- Reductions ---- */

    {"sum of each row", {SUM}, {"6; inf; nan; nan"}, {"1 2 3; 1 inf 1; inf 1 -inf; 1 1 nan"}},
    {"sum of each column", {SUM}, {"5 7 9;"}, {"1 2 3; 4 5 6"}},
    {"sum of everything", {SUM}, {"21"}, {"1 2 3; 4 5 6"}},
    {"sum of the outer axes", {SUM}, {"1x2x1: 14 22"}, {"2x2x2: 1 2 3 4 5 6 7 8"}},
    {"sum of no axis", {SUM}, {"1 2; 3 4"}, {"1 2; 3 4"}},
    {"sum over nothing", {SUM}, {"0 0;"}, {"0x2:"}},
    {"sum of integers wraps", {SUM},
     {"i64: -0x7FFFFFFFFFFFFFFF"}, {"i64: 0x7FFFFFFFFFFFFFFF 1 1"}},
    {"max", {MAX}, {"-1; nan; nan; -inf"}, {"-3 -1 -2; nan 1 inf; 1 inf nan; -inf -inf -inf"}},
    {"min", {MIN}, {"1; nan; nan; inf"}, {"3 1 2; nan 1 -inf; 1 -inf nan; inf inf inf"}},
    {"max over nothing", {MAX}, {"-inf; -inf"}, {"2x0:"}},
    {"min over nothing", {MIN}, {"inf; inf"}, {"2x0:"}},
    {"max of integers", {MAX}, {"i64: -0x1000000000000001"},
     {"i64: -0x1000000000000002 -0x1000000000000001"}},
    {"min of integers", {MIN}, {"u8: 130"}, {"u8: 200 130 255"}},
    {"max over no integers", {MAX}, {"i64: -0x8000000000000000"}, {"i64 0:"}},
    {"min over no integers", {MIN}, {"i64: 0x7FFFFFFFFFFFFFFF"}, {"i64 0:"}},

    /* ---- Along an axis ---- */

    {"argmax takes the first NaN, else the first of equals", {ARGMAX, .axis = 1},
     {"i32: 2; 1; 1; 0; 0; 1"},
     {"-3 -2 -1; 1 5 5; inf nan nan; -inf -inf -inf; -0 0 -1; 1 inf inf"}},
    {"argmax of each column", {ARGMAX, .axis = 0}, {"i64: 1 0 1;"}, {"1 5 3; 2 5 nan"}},
    {"argmax of a vector", {ARGMAX, .axis = -1}, {"i64: 1"}, {"1 3 2"}},
    {"argmax over nothing", {ARGMAX, .axis = 1}, {"i32: -1; -1"}, {"2x0:"}},

    {"softmax", {SOFTMAX, .axis = 1},
     {P1 P2 P3 ";" P3 P2 P1 ";" P1 P2 P3 "; 0 0.5 0.5"},
     {"1 2 3; 1003 1002 1001; -1003 -1002 -1001; -inf 4 4"}, PROBABILITY},
    {"softmax of each column", {SOFTMAX, .axis = 0},
     {P1 "1;" P2 "0;" P3 "0"}, {"1 3e38; 2 0; 3 -3e38"}, PROBABILITY},
    {"softmax without a finite maximum", {SOFTMAX, .axis = -1},
     {"nan nan; nan nan; nan nan; 1 0"}, {"1 nan; inf 1; -inf -inf; 5 -inf"}},
    {"softmax of one value", {SOFTMAX, .axis = 0}, {"1"}, {"-7"}, PROBABILITY},

    {"cross-entropy", {CROSS_ENTROPY, .numbers = {0.5}},
     {"0.407605964444380304 2.4076059644443803 0",
      "0.045015286585190229  0.122364235527398826 -0.167379522112589055;"
      "-0.454984713414809771 0.122364235527398826 0.332620477887410945; 0 0 0"},
     {"1 2 3; 1001 1002 1003; 1 2 3", "i32: 2 0 -1"}, LOG_LOSS},
    {"cross-entropy of a class that is all but ruled out", {CROSS_ENTROPY, .numbers = {1}},
     {"2000 inf", "-1 1; -1 1"}, {"-1000 1000; -inf 0", "u8: 0 0"}, LOG_LOSS},
    {"cross-entropy without a finite maximum", {CROSS_ENTROPY, .numbers = {1}},
     {"nan nan nan 0", "nan nan; nan nan; nan nan; 0 0"},
     {"1 nan; 1 inf; -inf -inf; nan nan", "i64: 0 0 1 -1"}, EQUAL},
    {"cross-entropy with a bad label", {CROSS_ENTROPY, .numbers = {1}},
     {"0", "0 0;"}, {"1 2;", "i32: 2"}, EQUAL, .fault = "tdm_softmax_cross_entropy"},
    {"cross-entropy with no classes", {CROSS_ENTROPY, .numbers = {1}},
     {"0 0", "2x0:"}, {"2x0:", "i32: -1 -1"}},

    /* ---- Products ---- */

    {"gemm", {GEMM, .numbers = {2, -1}},
     {"115 126; 275 304"}, {"1 2 3; 4 5 6", "7 8; 9 10; 11 12"}, .before = {"1 2; 3 4"}},
    {"gemm with beta 0 does not read the output", {GEMM, .numbers = {1, 0}},
     {"3 4; 6 8"}, {"1; 2", "3 4;"}, .before = {"nan inf; -inf nan"}},
    {"gemm with alpha 0 does not read the factors", {GEMM, .numbers = {0, 2}},
     {"2 4;"}, {"nan;", "inf nan;"}, .before = {"1 2;"}},
    {"gemm with both 0 reads nothing", {GEMM, .numbers = {0, 0}},
     {"0 0;"}, {"nan;", "inf nan;"}, EQUAL, .before = {"nan inf;"}},
    {"gemm multiplies zeros like any value", {GEMM, .numbers = {1, 1}},
     {"nan nan; inf nan"}, {"0 1; 1 0", "inf 1; 1 nan"}, .before = {"0 0; 0 0"}},
    {"gemm with no inner axis", {GEMM, .numbers = {NAN, 3}},
     {"3 6;"}, {"1x0:", "0x2:"}, .before = {"1 2;"}},
    {"gemm with no inner axis and beta 0", {GEMM, .numbers = {1, 0}},
     {"0 0;"}, {"1x0:", "0x2:"}, EQUAL, .before = {"nan inf;"}},
    {"gemm broadcasts both factors", {GEMM, .numbers = {1, 0}},
     {"2x3x1x1: 1 2 30 3 4 70"}, {"2x1x1x2: 1 2 3 4", "3x2x1: 1 0 0 1 10 10"}},
    {"gemm of halves adds in float", {GEMM, .numbers = {1, 1}}, {"f16: 2052 3;"},
     {"f16: 2048 1 1 1 2048;", "f16: 1 256; 1 1; 1 1; 1 1; 0 -256"}, .before = {"f16: 1 0;"}},
    {"gemm of bfloat16 into floats", {GEMM, .numbers = {1, 0}},
     {"f32: 65537;"}, {"bf16: 256 1;", "bf16: 256; 1"}},
    {"gemv of halves", {GEMV, .numbers = {1, 0}}, {"f32: 2049 3"}, {"f16: 2048 1; 1 2", "f16: 1 1"}},
    {"syrk of bfloat16 rounds once", {SYRK, .numbers = {1, 1}, .choice = TDM_LOWER},
     {"bf16: 258;"}, {"bf16: 16 1;"}, .before = {"bf16: 1;"}},
    {"a product with blocks of halves", {GEMM_BLOCK_DIAGONAL, .numbers = {1, 0}},
     {"f32: 2049 6;"}, {"f16: 2048 1 2;", "f16: 1; 1", "f16: 3;"}},

    {"linear", {LINEAR}, {"59 -36; 140 54"}, {"1 2 3; 4 5 6", "7 8; 9 10; 11 12", "1 -100"}},
    {"linear with ReLU keeps NaN", {LINEAR, .choice = TDM_ACTIVATION_RELU},
     {"4 0 nan; nan nan nan"}, {"1 2; nan 0", "1 1 1; 1 1 1", "1 -4 nan"}},
    {"linear with GELU", {LINEAR, .choice = TDM_ACTIVATION_GELU},
     {"0 0.84134474606854293 1.9544997361036416;"}, {"1;", "-1 0 1;", "1"}, FOUR_ULP},
    {"linear with a sigmoid", {LINEAR, .choice = TDM_ACTIVATION_SIGMOID},
     {"0.5 0.7310585786300049;"}, {"2;", "1 2;", "-2 -3"}, FOUR_ULP},
    {"linear with tanh", {LINEAR, .choice = TDM_ACTIVATION_TANH},
     {"0 0.76159415595576485;"}, {"2;", "1 2;", "-2 -3"}, FOUR_ULP},
    {"linear with no inner axis", {LINEAR, .choice = TDM_ACTIVATION_RELU},
     {"0 2;"}, {"1x0:", "0x2:", "-1 2"}, .before = {"nan nan;"}},
    {"linear with a batch of inputs", {LINEAR},
     {"2x1x2: 11 22 12 24"}, {"2x1x1: 1 2", "1 2;", "10 20"}},
    {"linear with a batch of weights", {LINEAR},
     {"2x1x2: 12 24 16 28"}, {"2;", "2x1x2: 1 2 3 4", "10 20"}},
    {"linear in bfloat16 rounds once", {LINEAR},
     {"bf16: 258 258;"}, {"bf16: 16 1;", "bf16: 16 16; 1 1", "bf16: 1"}},

    /* ---- Indexing ---- */

    {"gather of rows", {GATHER, .axis = 0},
     {"5 6; 0 0; 1 2; 5 6"}, {"1 2; nan inf; 5 6", "i32: 2 -1 0 2"}},
    {"gather of columns", {GATHER, .axis = 1}, {"3 1; 6 4"}, {"1 2 3; 4 5 6", "u8: 2 0"}},
    {"gather of elements", {GATHER, .axis = -1},
     {"3 0; 4 5"}, {"1 2 3; 4 5 6", "i64: 2 -1; 0 1"}},
    {"gather from a vector of integers", {GATHER},
     {"i64: 0x7FFFFFFFFFFFFFFF 0"}, {"i64: 1 0x7FFFFFFFFFFFFFFF", "i32: 1 -1"}},
    {"gather of none from nothing", {GATHER}, {"0 0;"}, {"0x2:", "i32: -1"}},
    {"gather with bad indices", {GATHER},
     {"0 2 0 0 0"}, {"1 2", "i64: 2 1 -2 0x100000000 -0x8000000000000000"}, .fault = "tdm_gather"},
    {"gather with a byte of 255, which is not -1", {GATHER},
     {"0"}, {"1 2", "u8: 255"}, .fault = "255"},

    {"scatter of rows", {SCATTER_ADD, .axis = 0, .numbers = {2}},
     {"20 22; 30 40; 62 76"}, {"1 2; nan inf; 5 1; 5 6", "i32: 2 -1 0 2"},
     .before = {"10 20; 30 40; 50 60"}},
    {"scatter of columns", {SCATTER_ADD, .axis = 1, .numbers = {-1}},
     {"8 16; 25 30"}, {"1 2 3; 4 5 6", "u8: 1 0 1"}, .before = {"10 20; 30 40"}},
    {"scatter of elements", {SCATTER_ADD, .axis = -1, .numbers = {1}},
     {"10 23; 34 40"}, {"1 2; 3 4", "i64: 1 1; -1 0"}, .before = {"10 20; 30 40"}},
    {"scatter leaves other elements as they are", {SCATTER_ADD, .numbers = {INFINITY}},
     {"-0 inf 3"}, {"1", "i32: 1"}, .before = {"-0 2 3"}},
    {"scatter of nothing", {SCATTER_ADD, .numbers = {1}},
     {"1 2"}, {"0:", "i32 0:"}, .before = {"1 2"}},
    {"scatter with bad indices", {SCATTER_ADD, .numbers = {1}},
     {"10 22"}, {"1 2 3 4", "i64: 2 1 -2 0x100000000"},
     .before = {"10 20"}, .fault = "tdm_scatter_add"},
    {"scatter into nothing", {SCATTER_ADD, .numbers = {1}},
     {"0x2:"}, {"1 2;", "i32: 0"}, .fault = "tdm_scatter_add"},

    /* ---- Random values. With a key and a counter of 0, Philox4x32-10 is published to give
     * 6627e8d5 e169c58d bc57ac4c 9b00dbd8. The rest come from a separate program. ---- */

    {"uniform floats", {UNIFORM, .numbers = {0, 1}},
     {"f32: 0x0.6627e8 0x0.e169c5 0x0.bc57ac 0x0.9b00db", "i64: 0 1"},
     .before = {NULL, "0 0"}},
    {"uniform doubles", {UNIFORM, .numbers = {0, 1}},
     {"f64: 0x0.e169c58d6627e8 0x0.9b00dbd8bc57a8", "i64: 0 1"}, .before = {NULL, "0 0"}},
    {"uniform with every word of the generator in use", {UNIFORM, .numbers = {-0x1p24, 0}},
     {"f32: -0x49f5bf -0x9e4289 -0x5ac0c7; -0xc2ae15 -0xceb225 -0xf547cb",
      "i64: 0x299f31d0a4093822 0x0370734413198a2f"},
     .before = {NULL, "0x299f31d0a4093822 0x0370734413198a2e"}},
    {"normal floats", {NORMAL, .numbers = {1, 2}},
     {"f32: 2.98227495 -0.849325561 -0.235218273 0.0358631782", "i64: 0 1"},
     .accuracy = GAUSSIAN, .before = {NULL, "0 0"}},
    {"normal doubles", {NORMAL, .numbers = {1, 2}},
     {"f64: 0.204664923111635751 0.379209042396523832", "i64: 0 1"},
     .accuracy = GAUSSIAN, .before = {NULL, "0 0"}},
    {"normal with no spread", {NORMAL, .numbers = {3, 0}},
     {"3 3 3", "i64: 5 8"}, .before = {NULL, "5 7"}},
    {"permutation", {PERMUTATION}, {"i32: 7 1 2 0 5 6 3 4", "i64: 1 1"}, .before = {NULL, "1 0"}},

    /* ---- Adam ---- */

    /* The corrected mean and deviation are 4 and 4, then -4 and 4, so the steps are 2/5 rate. */
    {"adam", {ADAM, .numbers = {0.5, 0.75, 6}},
     {"9 21", "3 -3", "7 7"}, {"4 -2", "= 2.5", "= 2"},
     INCREMENT, .before = {"10 20", "2 -4", "4 8"}},
    {"adam with a rate and a step in tensors", {ADAM, .numbers = {0.5, 0.75, 6}},
     {"9 21", "3 -3", "7 7"}, {"4 -2", "2.5", "i64: 2"},
     INCREMENT, .before = {"10 20", "2 -4", "4 8"}},
    /* A first step moves by the rate, less the share of epsilon in |gradient| + epsilon. */
    {"adam with the default options", {ADAM},
     {"0.5000000025 1.25 1", "0.2 -1e-9 0", "0.004 1e-19 0"}, {"2 -1e-8 0", "= 0.5", "= 1"},
     INCREMENT, .before = {"1 1 1", "0 0 0", "0 0 0"}},

    {NULL},
};
/* clang-format on */
