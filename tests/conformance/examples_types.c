/* Worked values for conversions, and for the rule that picks a call's working type. Narrow values
 * are given as bits, which keeps the conversions under test out of their own expected results. */
#include "tests/conformance/examples.h"

/* clang-format off */
const example type_examples[] = {
    /* ---- To a floating type: once, to nearest, with ties to even ---- */

    {"float to f16", {COPY},
     {"f16: #3C00 #C100 #8000 #3C00   #3C02   #3C01       #7BFF #7C00 #FC00 nan"},
     {"     1     -2.5  -0    0x1.002 0x1.006 0x1.002002  65519 65520 -inf  nan"}},
    {"float to subnormal f16", {COPY},
     {"f16: #0001   #0000   #0001       #0002     #03FF       #0400"},
     {"     0x1p-24 0x1p-25 0x1.002p-25 0x1.8p-24 0x1.ff8p-15 0x1.ffcp-15"}},
    {"float to bf16", {COPY},
     {"bf16: #3F80 #C020 #8000 #3F80  #3F82  #3F81      #7F7F      #7F80      #0001    nan"},
     {"      1     -2.5  -0    0x1.01 0x1.03 0x1.010002 0x1.fep127 0x1.ffp127 0x1p-133 nan"}},
    {"double to f16 rounds once", {COPY}, {"f16: #3C01 #7BFF"}, {"f64: 0x1.0020000001 65519.9999"}},
    {"double to bf16 rounds once", {COPY}, {"bf16: #3F81 #7F80"}, {"f64: 0x1.0100000001 1e300"}},
    {"double to float", {COPY},
     {"f32: 1          0x1.000004 0x1.000002     inf   -0      0x1p-149"},
     {"f64: 0x1.000001 0x1.000003 0x1.0000010001 1e300 -1e-300 0x1.1p-150"}},
    {"f16 to float", {COPY},
     {"     1     -2.5  -0    0x1p-24 65504 inf   nan   nan"},
     {"f16: #3C00 #C100 #8000 #0001   #7BFF #7C00 #7C01 #FE00"}},
    {"bf16 to float", {COPY},
     {"      1     -2.5  -0    0x1p-133 0x1.fep127 -inf  nan"},
     {"bf16: #3F80 #C020 #8000 #0001    #7F7F      #FF80 #7F81"}},
    {"f16 to bf16", {COPY}, {"bf16: #3F80 #3F82 #4780"}, {"f16: #3C04 #3C0C #7BFF"}},
    {"i64 to float rounds once", {COPY},
     {"f32: -3 16777216 0x1p60             0x1.000002p60      -0x1.000002p60      0x1p63"},
     {"i64: -3 16777217 0x1000001000000000 0x1000001000000001 -0x1000001000000001"
      "     0x7FFFFFFFFFFFFFFF"}},
    {"i32 to bf16 goes by way of float", {COPY}, {"bf16: #4E80"}, {"i32: 0x40400001"}},
    {"i64 to double", {COPY},
     {"f64: 16777217 0x1p53           0x20000000000004"},
     {"i64: 16777217 0x20000000000001 0x20000000000003"}},
    {"i32 to double", {COPY}, {"f64: 2147483647 -2147483648"}, {"i32: 2147483647 -2147483648"}},
    {"u8 has no sign", {COPY}, {"0 128 255"}, {"u8: 0 128 255"}},

    /* ---- To an integer: truncated and saturated from a floating type, and else wrapped ---- */

    {"float to i32", {COPY},
     {"i32: 2   -2   0    2147483520 2147483647 -2147483648 2147483647 -2147483648 0"},
     {"     2.9 -2.9 -0.9 2147483520 0x1p31     -3e9        inf        -inf        nan"}},
    {"float to i64", {COPY},
     {"i64: -2   0x4000000000000000 0x7FFFFFFFFFFFFFFF -0x8000000000000000 0x7FFFFFFFFFFFFFFF 0"},
     {"     -2.9 0x1p62             0x1p63             -1e30               inf              nan"}},
    {"float to u8", {COPY}, {"u8: 2 0 255 255 255 0 0"}, {"2.9 -1 255.9 256 inf -inf nan"}},
    {"f16 to i32", {COPY}, {"i32: -2 65504 2147483647 0"}, {"f16: #C100 #7BFF #7C00 #7E00"}},
    {"i64 to i32", {COPY}, {"i32: -5 -2147483648 7"}, {"i64: -5 0x80000000 0x100000007"}},
    {"i32 to u8", {COPY}, {"u8: 255 0 44"}, {"i32: -1 256 300"}},
    {"i32 to i64", {COPY}, {"i64: -1 -2147483648"}, {"i32: -1 -2147483648"}},
    {"i64 to i64", {COPY}, {"i64: 0x7FFFFFFFFFFFFFFE"}, {"i64: 0x7FFFFFFFFFFFFFFE"}},

    /* ---- The working type ---- */

    {"floats work in float", {EVAL, "a + b - a"}, {"f32: 0"}, {"f32: 1", "f32: 0x1p-30"}},
    {"one double input makes it double", {EVAL, "a + b - a"},
     {"f32: 0x1p-30"}, {"f32: 1", "f64: 0x1p-30"}},
    {"a double output makes it double", {EVAL, "a + b - a"},
     {"f64: 0x1p-30"}, {"f32: 1", "f32: 0x1p-30"}},
    {"an immediate does not", {EVAL, "a + b - a"}, {"f32: 0"}, {"f32: 1", "= 0x1p-30"}},
    {"narrow types work in float", {EVAL, "a + b - a"},
     {"f16: 1 0"}, {"bf16: 65536 0x1p30", "f16: 1 1"}},
    {"an integer beside a float works in float", {EVAL, "a + b - a"},
     {"i32: 0"}, {"i32: 16777216", "f32: 1"}},
    {"literals and immediates are rounded to float", {EVAL, "(a == 0.1) + (a == b)"},
     {"f32: 2"}, {"f32: 0.1", "= 0.1"}},
    {"integers work in int64", {EVAL, "a * b >> 32"},
     {"i32: 1 -59"}, {"i32: 0x2000000 -1000000000", "u8: 128 250"}},
    {"an integer literal keeps every digit", {EVAL, "a + 9007199254740993"},
     {"i64: 9007199254740995"}, {"i64: 2"}},
    {"a whole immediate keeps it int64", {ADD},
     {"i64: 0x1000000000000004"}, {"i64: 0x1000000000000001", "= 3"}},
    {"a division makes it double", {EVAL, "a / b * b"},
     {"i32: 7 16777217 0"}, {"i32: 7 16777217 1", "i32: 2 1 0"}},
    {"a fraction makes it double", {EVAL, "a * 1.5"}, {"u8: 4 255"}, {"u8: 3 200"}},
    {"a fractional immediate makes it double", {EVAL, "a * b"},
     {"i32: 4 25165825"}, {"i32: 3 16777217", "= 1.5"}},
    {"a function makes it double", {EVAL, "sqrt(a)"},
     {"i64: 2 16777217"}, {"i64: 8 281475010265089"}},
    {"bytes add up in int64", {SUM}, {"i32: 700"}, {"u8: 200 250 250"}},
    {"narrow values add up in float", {SUM}, {"f16: 2052"}, {"f16: 2048 1 1 1 1"}},

    {NULL},
};
/* clang-format on */
