/* Worked values for the named formulas, the reductions, and the ranking and softmax families. */
#include <math.h>

#include "tests/conformance/examples.h"

/* clang-format off */

/* The log-softmax of 1, 2, 3. */
#define L1 " -2.4076059644443803 "
#define L2 " -1.4076059644443803 "
#define L3 " -0.407605964444380304 "

const example reduction_examples[] = {
    {"subtract", {SUBTRACT}, {"-9 -18; -7 -16"}, {"1 2; 3 4", "10 20"}},
    {"multiply", {MULTIPLY}, {"10 20; 60 80"}, {"1 2; 3 4", "10; 20"}},
    {"divide", {DIVIDE}, {"0.25 inf nan"}, {"1 1 0", "4 0 0"}},
    {"maximum", {MAXIMUM}, {"2 3 nan nan"}, {"1 3 nan 1", "2 2 1 nan"}},
    {"minimum", {MINIMUM}, {"1 2 nan nan"}, {"1 3 nan 1", "2 2 1 nan"}},
    {"exp", {EXP}, {"1 2.718281828459045235 0"}, {"0 1 -inf"}, FOUR_ULP},
    {"log", {LOG}, {"0.693147180559945309 -inf nan"}, {"2 0 -1"}, FOUR_ULP},
    {"sigmoid", {SIGMOID}, {"0.5 0.731058578630004879 1"}, {"0 1 inf"}, FOUR_ULP},
    {"tanh", {TANH}, {"0.761594155955764888 -1"}, {"1 -inf"}, FOUR_ULP},
    {"axpby", {AXPBY, .numbers = {2, -1}}, {"-8 -16; -28 -36"}, {"1 2"}, .before = {"10 20; 30 40"}},
    {"axpby over NaN", {AXPBY, .numbers = {2, 0}}, {"2 4"}, {"1 2"}, .before = {"nan inf"}},
    {"map", {MAP, "s = a + b; s * s", .numbers = {0.5, 2}}, {"10 22"}, {"1 2", "3 4"},
     .before = {"1 2"}},
    {"map of a reduction over NaN", {MAP, "sum(a)", .numbers = {-1, 0}}, {"-3; -7"}, {"1 2; 3 4"},
     .before = {"nan; inf"}},
    {"map with alpha 0 spreads NaN", {MAP, "a", .numbers = {0, 1}}, {"nan 2"}, {"nan 5"},
     .before = {"1 2"}},
    {"iota", {IOTA, .axis = 0}, {"0 0; 1 1; 2 2"}},
    {"iota of integers", {IOTA, .axis = -1}, {"u8: 0 1 2; 0 1 2"}},

    /* ---- Reductions ---- */

    {"mean of each row", {MEAN}, {"2; 5"}, {"1 2 3; 4 5 6"}},
    {"mean of everything", {MEAN}, {"3.5"}, {"i32: 1 2 3; 4 5 6"}},
    {"mean over nothing", {MEAN}, {"nan nan;"}, {"0x2:"}},
    {"logsumexp", {LOGSUMEXP}, {"1003.4076059644443803; -inf"}, {"1001 1002 1003; -inf -inf -inf"},
     FOUR_ULP},
    {"dot of each column", {DOT}, {"26 44;"}, {"1 2; 3 4", "5 6; 7 8"}},
    {"dot of everything, broadcast", {DOT}, {"56"}, {"1 2; 3 4", "5 6"}},

    {"0-norm", {NORM, .numbers = {0}}, {"2; 0"}, {"nan -3 0; 0 -0 0"}},
    {"1-norm", {NORM, .numbers = {1}}, {"7; 0"}, {"3 -4; 0 0"}},
    {"2-norm", {NORM, .numbers = {2}}, {"5; 0; inf; nan; nan"}, {"3 -4; 0 0; -inf 1; nan 1; inf nan"}},
    {"2-norm at the ends of float", {NORM, .numbers = {2}},
     {"f32: 0x5p125; 0x5p-100; 0x5p-149; 0x1p100; inf"},
     {"f32: 0x3p125 0x4p125; 0x3p-100 0x4p-100; 0x3p-149 0x4p-149; 0x1p-100 0x1p100; 3e38 3e38"}},
    {"2-norm at the ends of double", {NORM, .numbers = {2}},
     {"f64: 0x5p1021; 0x5p-600; 0x5p-1074; 0x1p600; inf"},
     {"f64: 0x3p1021 0x4p1021; 0x3p-600 0x4p-600; 0x3p-1074 0x4p-1074; 0x1p-600 0x1p600;"
      "1.7e308 1.7e308"}},
    {"2-norm of f16 is worked in float", {NORM, .numbers = {2}}, {"f16: 50000"}, {"f16: 30000 40000"}},
    {"3-norm", {NORM, .numbers = {3}}, {"6; 0x6p100; 0x6p-100; 0; inf; nan"},
     {"3 -4 5; 0x3p100 0x4p100 0x5p100; 0x3p-100 0x4p-100 0x5p-100; 0 0 0; 1 inf 1; 1 nan 1"},
     FOUR_ULP},
    {"0.5-norm of everything", {NORM, .numbers = {0.5}}, {"36"}, {"1 4; -9 0"}, FOUR_ULP},
    {"a norm with a small p keeps terms far below the greatest", {NORM, .numbers = {0x1p-5}},
     {"bf16: 0x1p64"}, {"f32: 0x1p32 0x1p-128 0x1p-32 0x1p-128 0x1p-64 0x1p-128 1 0x1p-128 0"}},
    {"infinity-norm", {NORM, .numbers = {INFINITY}}, {"4; nan"}, {"3 -4; nan 1"}},
    {"2-norm over nothing", {NORM, .numbers = {2}}, {"0; 0"}, {"2x0:"}},
    {"3-norm over nothing", {NORM, .numbers = {3}}, {"0; 0"}, {"2x0:"}},
    {"infinity-norm over nothing", {NORM, .numbers = {INFINITY}}, {"0; 0"}, {"2x0:"}},

    {"all close", {ALL_CLOSE, .numbers = {0.125, 0.5}}, {"u8: 1; 0; 1; 0; 0; 0"},
     {"9.5 1; 9.75 1; inf 1; nan 1; 1e30 1; -inf 1", "8 1; 8 1; inf 1; nan 1; inf 1; inf 1"}},
    {"bytes are close by their difference", {ALL_CLOSE, .numbers = {0, 1}}, {"1; 0"},
     {"u8: 3; 0", "u8: 4; 255"}},
    {"distant integers are not close", {ALL_CLOSE, .numbers = {0, 1}}, {"u8: 0"},
     {"i64: 0x7FFFFFFFFFFFFFFF", "i64: -0x8000000000000000"}},
    {"large integers are compared exactly", {ALL_CLOSE}, {"0; 1"},
     {"i64: 0x1000000000000001; 7", "i64: 0x1000000000000000; 7"}},
    {"so are those that float would round", {ALL_CLOSE}, {"0"}, {"i32: 16777217", "i32: 16777216"}},
    {"all of nothing is close", {ALL_CLOSE}, {"1"}, {"0x2:", "0x2:"}},

    {"gradient of a max feeds every tie", {MAX_GRADIENT}, {"0 7 7; 9 0 0"},
     {"1 5 5; 2 0 -1", "5; 2", "7; 9"}},
    {"gradient of a max of NaN", {MAX_GRADIENT}, {"nan nan;"}, {"1 nan;", "nan", "7"}},
    {"gradient of an infinity-norm of NaN", {NORM_GRADIENT, .numbers = {INFINITY}}, {"nan nan;"},
     {"1 nan;", "nan", "7"}},
    {"gradient of a 0.5-norm at a tiny element", {NORM_GRADIENT, .numbers = {0.5}},
     {"f32: 1 -0x1p100;"}, {"f32: 0x1p100 -0x1p-100;", "f32: 0x1p100", "f32: 1"}, FOUR_ULP},
    {"gradient of a 1-norm", {NORM_GRADIENT, .numbers = {1}}, {"2 -2 0;"}, {"3 -4 0;", "7", "2"}},
    {"gradient of a 2-norm", {NORM_GRADIENT, .numbers = {2}}, {"1.5 -2; 0 0"},
     {"3 -4; 0 0", "5; 0", "2.5; 1"}, FOUR_ULP},
    {"gradient of a 3-norm", {NORM_GRADIENT, .numbers = {3}}, {"9 -16 25; 0 0 0"},
     {"3 -4 5; 0 0 0", "6; 0", "36; 1"}, FOUR_ULP},
    {"gradient of an infinity-norm", {NORM_GRADIENT, .numbers = {INFINITY}}, {"0 -2 2; 0 0 0"},
     {"3 -4 4; 0 0 0", "4; 0", "2; 1"}},

    /* ---- Along an axis ---- */

    {"argmin takes the first NaN, else the first of equals", {ARGMIN, .axis = 1},
     {"i32: 2; 1; 1; 0; 0"}, {"3 2 1; 5 1 1; -inf nan nan; inf inf inf; 0 -0 1"}},
    {"argmin over nothing", {ARGMIN, .axis = 0}, {"i64: -1 -1;"}, {"0x2:"}},
    {"argmax of f16", {ARGMAX, .axis = 0}, {"i32: 1"}, {"f16: 1 1.001 1"}},
    {"hardmax", {HARDMAX, .axis = 0}, {"1 0 0; 0 1 1"}, {"5 1 inf; 5 2 nan"}},
    {"top k", {TOP_K, .axis = 1},
     {"7 5 5; nan nan inf; -inf -inf -inf; -0 0 -1", "i32: 3 1 2; 1 3 0; 0 1 2; 1 2 0"},
     {"1 5 5 7; inf nan 1 nan; -inf -inf -inf -inf; -1 -0 0 -2"}},
    {"top k of each column", {TOP_K, .axis = 0}, {"3 6; 2 5", "i64: 1 2; 2 0"}, {"1 5; 3 4; 2 6"}},
    {"top 0", {TOP_K, .axis = 1}, {"2x0:", "i32 2x0:"}, {"1 2; 3 4"}},

    {"log-softmax", {LOG_SOFTMAX, .axis = 1},
     {L1 L2 L3 ";" L3 L2 L1 "; -2000 0 -inf; nan nan nan; nan nan nan; nan nan nan"},
     {"1 2 3; 1000003 1000002 1000001; -1000 1000 -inf; 1 nan 1; 1 inf 1; -inf -inf -inf"},
     LOGARITHM},
    {"log-softmax of each column", {LOG_SOFTMAX, .axis = 0},
     {L1 "nan;" L2 "nan;" L3 "nan"}, {"-1000003 1; -1000002 inf; -1000001 1"}, LOGARITHM},
    {"softmax of f16", {SOFTMAX, .axis = 0}, {"f16: 0.09003 0.24473 0.66524"}, {"f16: 1 2 3"}},
    {"log-softmax of bf16", {LOG_SOFTMAX, .axis = 0}, {"bf16:" L1 L2 L3}, {"bf16: 1 2 3"}},
    {"gradient of softmax", {SOFTMAX_GRADIENT, .axis = 1}, {"-0.75 0.75;"}, {"0.25 0.75;", "2 6;"}},
    {"gradient of log-softmax", {LOG_SOFTMAX_GRADIENT, .axis = 0}, {"-6; 6"}, {"0; -inf", "2; 6"}},
    {0},
};
/* clang-format on */
