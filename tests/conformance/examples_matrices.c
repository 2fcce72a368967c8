/* Worked values for products, factors, structured matrices and indexing. */
#include <math.h>

#include "tests/conformance/examples.h"

/* clang-format off */

/* L, L L' with NaN where it is not read, and their inverses. */
#define FACTOR " 2 0 0; 1 1 0; -2 4 0.5 "
#define DEFINITE " 4 nan nan; 2 2 nan; -4 2 20.25 "
#define INVERSE_FACTOR " 0.5 0 0; -0.5 1 0; 6 -8 2 "
#define INVERSE " 36.5 -48.5 12; -48.5 65 -16; 12 -16 4 "

const example matrix_examples[] = {
    {"a list of products", {GEMM_LIST, .numbers = {1, 2}}, {"13;", "7 14; 10 16"},
     {"1 2;", "1; 2", "3; 4", "3 4;"}, .before = {"1;", "2 5; 2 4"}},
    {"gemv", {GEMV, .numbers = {2, 1}}, {"29 66"}, {"1 2 3; 4 5 6", "1 2 3"}, .before = {"1 2"}},
    {"gemv of a batch", {GEMV, .numbers = {1, 0}}, {"1 3; 2 4"}, {"1 2; 3 4", "1 0; 0 1"}},
    {"ger", {GER, .numbers = {2, 1}}, {"7 9 11; 13 17 21"}, {"1 2", "3 4 5"},
     .before = {"1 1 1; 1 1 1"}},
    {"syrk in the lower triangle", {SYRK, .numbers = {1, 2}, .choice = TDM_LOWER}, {"7 nan; 15 31"},
     {"1 2; 3 4"}, .before = {"1 nan; 2 3"}},
    {"syrk in the upper triangle, over NaN", {SYRK, .numbers = {2, 0}, .choice = TDM_UPPER},
     {"10 22; -0 50"}, {"1 2; 3 4"}, .before = {"nan nan; -0 nan"}},
    {"syrk with alpha 0", {SYRK, .numbers = {0, 2}, .choice = TDM_LOWER}, {"2 2; 6 8"},
     {"nan; nan"}, .before = {"1 2; 3 4"}},
    {"Khatri-Rao", {KHATRI_RAO}, {"5 12; 7 16; 9 20; 15 24; 21 32; 27 40"},
     {"1 2; 3 4", "5 6; 7 8; 9 10"}},
    {"gradient of Khatri-Rao", {KHATRI_RAO_GRADIENT}, {"46; 109", "13; 17; 21"},
     {"1; 3", "5; 7; 9", "1; 2; 3; 4; 5; 6"}},

    /* ---- Factors and inverses ---- */

    {"cholesky", {CHOLESKY}, {FACTOR}, {DEFINITE}, SUBSTITUTED},
    {"inverse cholesky", {INVERSE_CHOLESKY}, {INVERSE_FACTOR}, {DEFINITE}, FOUR_ULP},
    {"inverse of a positive definite matrix", {INVERT_POSITIVE_DEFINITE}, {INVERSE}, {DEFINITE},
     FOUR_ULP},
    {"cholesky of nothing", {CHOLESKY}, {"0x0:"}, {"0x0:"}},
    {"cholesky with a negative pivot", {CHOLESKY}, {"nan 0; nan nan"}, {"1 2; 2 1"},
     .fault = "tdm_cholesky met a matrix that is not positive definite"},
    {"cholesky with a zero pivot", {CHOLESKY}, {"nan 0; nan nan"}, {"1 1; 1 1"}, .fault = "definite"},
    {"cholesky of NaN", {CHOLESKY}, {"nan 0; nan nan"}, {"1 0; nan 1"}, .fault = "definite"},
    {"cholesky of infinity", {CHOLESKY}, {"nan 0; nan nan"}, {"1 0; 0 inf"}, .fault = "definite"},
    {"cholesky fails for one of a batch", {CHOLESKY}, {"4x1x1: 2 nan 1 nan"}, {"4x1x1: 4 -1 1 0"},
     SUBSTITUTED, .fault = "definite, at position 1 of its batch"},
    {"an indefinite matrix has no inverse", {INVERT_POSITIVE_DEFINITE}, {"nan nan; nan nan"},
     {"1 2; 2 1"}, .fault = "tdm_invert_positive_definite met a matrix that is not"},
    {"inverse of a lower triangle", {INVERT_TRIANGULAR, .choice = TDM_LOWER}, {INVERSE_FACTOR},
     {"2 nan nan; 1 1 nan; -2 4 0.5"}, EQUAL},
    {"inverse of an upper triangle", {INVERT_TRIANGULAR, .choice = TDM_UPPER},
     {"0.5 -0.375; 0 -0.25"}, {"2 -3; nan -4"}, EQUAL},
    {"a singular triangle has no inverse", {INVERT_TRIANGULAR, .choice = TDM_UPPER},
     {"nan nan; 0 nan"}, {"1 1; 0 0"},
     .fault = "tdm_invert_triangular met a matrix that has a 0 or subnormal on its diagonal"},
    {"a subnormal float on the diagonal counts as 0", {SOLVE_TRIANGULAR, .choice = TDM_LOWER},
     {"f32 2x1x1: 1 nan"}, {"f32 2x1x1: 0x1p-126 0x1p-140", "f32 2x1x1: 0x1p-126 0x1p-140"},
     .fault = "diagonal, at position 1"},
    {"so does a subnormal double", {SOLVE_TRIANGULAR, .choice = TDM_LOWER}, {"f64: nan;"},
     {"f64: -0x1p-1060;", "f64: 0x1p-1060;"}, .fault = "diagonal"},
    {"solve with a lower triangle", {SOLVE_TRIANGULAR, .choice = TDM_LOWER}, {"1 2; 3 4"},
     {"2 nan; 1 4", "2 4; 13 18"}, EQUAL},
    {"solve with an upper triangle", {SOLVE_TRIANGULAR, .choice = TDM_UPPER}, {"1; 3"},
     {"2 1; nan 4", "5; 12"}, EQUAL},
    {"solve with triangles that broadcast", {SOLVE_TRIANGULAR, .choice = TDM_LOWER},
     {"2x2x1x1: 4 2 8 4"}, {"2x1x1: 2 4", "2x2x1x1: 8 8 16 16"}, EQUAL},
    {"solve with triangles that repeat between two axes", {SOLVE_TRIANGULAR, .choice = TDM_UPPER},
     {"2x2x2x1x1: 8 4 16 8 6 3 8 4"}, {"2x1x2x1x1: 1 2 4 8", "2x2x2x1x1: 8 8 16 16 24 24 32 32"},
     EQUAL},
    {"solve fails for one of a batch", {SOLVE_TRIANGULAR, .choice = TDM_LOWER},
     {"2x1x2: 1 2 nan nan"}, {"2x1x1: 2 0", "2x1x2: 2 4 1 1"}, EQUAL,
     .fault = "diagonal, at position 1"},

    /* ---- Triangles, packed matrices and blocks ---- */

    {"lower triangle", {TRIANGULAR, .choice = TDM_LOWER}, {"1 0 0; 4 5 0"}, {"1 nan 3; 4 5 6"}},
    {"upper triangle", {TRIANGULAR, .choice = TDM_UPPER}, {"i64: 1 0x1000000000000001; 0 4; 0 0"},
     {"i64: 1 0x1000000000000001; 3 4; 5 6"}},
    {"symmetrize from below", {SYMMETRIZE, .choice = TDM_LOWER}, {"1 3; 3 4"}, {"1 nan; 3 4"}},
    {"symmetrize from above", {SYMMETRIZE, .choice = TDM_UPPER}, {"1 2; 2 4"}, {"1 2; nan 4"}},
    {"pack", {PACK}, {"1 4 5 7 8 9"}, {"1 2 3; 4 5 6; 7 8 9"}},
    {"unpack a symmetric matrix", {UNPACK_SYMMETRIC}, {"1 2 4; 2 3 5; 4 5 6"}, {"1 2 3 4 5 6"}},
    {"unpack triangles", {UNPACK_TRIANGULAR}, {"2x2x2: 1 0 2 3 4 0 5 6"}, {"1 2 3; 4 5 6"}},
    {"block-diagonal matrix", {BLOCK_DIAGONAL}, {"1 2 0 0; 0 0 0 3; 0 0 0 4"}, {"1 2;", "0x1:", "3; 4"}},
    {"no blocks", {BLOCK_DIAGONAL}, {"0x0:"}},
    {"a product with blocks keeps NaN to its own", {GEMM_BLOCK_DIAGONAL, .numbers = {1, 1}},
     {"nan nan 2 24;"}, {"1x3: nan 2 4", "1 2;", "0x1:", "3; 4"}, .before = {"1x4: 1 1 2 2"}},

    /* ---- Indexing ---- */

    {"gather and add", {GATHER_ADD, .axis = 0, .numbers = {2}}, {"7 9; -0 1; 3 5"},
     {"1 2; 3 4", "i32: 1 -1 0"}, .before = {"1 1; -0 1; 1 1"}},
    {"a bad index adds nothing", {GATHER_ADD, .numbers = {INFINITY}}, {"-0 inf 5"},
     {"1 2", "i64: 2 1 -2"}, .before = {"-0 1 5"}, .fault = "tdm_gather_add"},
    {"the last to be assigned wins", {SCATTER, .axis = 0}, {"9 9; 7 8; 1 2"},
     {"1 2; 3 4; 5 6; 7 8", "i32: 2 1 -1 1"}, .before = {"9 9; 9 9; 9 9"}},
    {"assign elements, with a bad index", {SCATTER, .axis = 1}, {"i64: 9 1; 4 9"},
     {"i64: 1 2; 3 4", "i64: 1 2; 0 0"}, .before = {"9 9; 9 9"}, .fault = "tdm_scatter met the index 2"},
    {"look elements up", {LOOKUP}, {"6 1 0 0 6"}, {"1 2 3; 4 5 6", "i32: 1 2; 0 0; -1 1; 1 -1; 1 2"}},
    {"a column past the end is not the next row", {LOOKUP}, {"0 4"}, {"1 2 3; 4 5 6", "u8: 0 3; 1 0"},
     .fault = "tdm_lookup met the index 3, out of range for extent 3"},
    {"add at elements", {ADD_AT, .numbers = {2}}, {"1 11; 5 1"}, {"1 2 3 4", "i32: 0 1; 1 0; -1 0; 0 1"},
     .before = {"1 1; 1 1"}},
    {"sums of ranges", {SUM_RANGES, .axis = 1}, {"6 5 0 0 0; 15 11 0 0 0"},
     {"1 2 3; 4 5 6", "i32: 0 1 2 -1 99", "u8: 3 3 1 0 5"}, EQUAL, .fault = "the index -1"},
    {"sums of ranges of rows", {SUM_RANGES, .axis = 0}, {"5 7 9; 0 0 0; 4 5 6"},
     {"1 2 3; 4 5 6", "i64: 0 -1 1", "i64: 2 -1 2"}},
    {"a range past the end", {SUM_RANGES, .axis = 0}, {"0 3"}, {"1 2", "i32: 1 0", "i32: 3 2"},
     .fault = "tdm_sum_ranges met the index 2, out of range for extent 2"},
    {"shift with zeros", {SHIFT, .numbers = {-1}, .choice = TDM_EDGE_ZERO}, {"0 1 2 3 0"}, {"1 2 3"}},
    {"shift with clamping", {SHIFT, .numbers = {-2}, .choice = TDM_EDGE_CLAMP},
     {"1 2; 1 2; 1 2; 3 4; 3 4"}, {"1 2; 3 4"}},
    {"shift round", {SHIFT, .axis = 1, .numbers = {-4}, .choice = TDM_EDGE_WRAP}, {"3 1 2 3 1;"},
     {"1 2 3;"}},
    {"shift round by 2^62", {SHIFT, .numbers = {0x1p62}, .choice = TDM_EDGE_WRAP}, {"2 3 1"}, {"1 2 3"}},
    {"shift by -2^63", {SHIFT, .numbers = {-0x1p63}, .choice = TDM_EDGE_CLAMP}, {"1 1"}, {"1 2 3"}},
    {"shift past the end", {SHIFT, .numbers = {0x1p62}, .choice = TDM_EDGE_CLAMP}, {"3 3"}, {"1 2 3"}},
    {"shift round many times", {SHIFT, .numbers = {1}, .choice = TDM_EDGE_WRAP},
     {"2 1 2 1 2 1 2 1 2 1 2"}, {"1 2"}},
    {"shift round less than once", {SHIFT, .numbers = {3}, .choice = TDM_EDGE_WRAP}, {"4 1"},
     {"1 2 3 4"}},
    {"shift nothing", {SHIFT, .numbers = {-1}, .choice = TDM_EDGE_ZERO}, {"0 0"}, {"0:"}},
    {"tile", {TILE}, {"1 2 1 2; 3 4 3 4; 1 2 1 2; 3 4 3 4"}, {"1 2; 3 4"}},
    {"tile a vector", {TILE}, {"1 2 1 2; 1 2 1 2"}, {"i32: 1 2"}},

    /* The first words of Philox for a zero seed are 0.399, 0.881, 0.736 and 0.605 of 2^32. */
    {"mask", {MASK, .numbers = {0.7, 2.5}}, {"0 2.5 2.5 0", "i64: 0 1"}, .before = {NULL, "0 0"}},
    {"mask of integers", {MASK, .numbers = {0.4, 300}}, {"u8: 0 255 255 255", "i64: 0 1"},
     .before = {NULL, "0 0"}},
    {0},
};
/* clang-format on */
