/* The one list of awkward operands. m x n is the large operand, and k is a product's third extent
 * or the size of the table that indices point into. */
#include "tests/conformance/cases.h"

/* clang-format off */
const setting settings[] = {
    /*         m        n        k    output      first input others */
    {BASIC,    37,      29,      13,  PACKED,     PACKED,     PACKED},
    {BASIC,    61,      67,      5,   PACKED,     PACKED,     PACKED, HOSTILE},
    {BASIC,    12,      1000,    3,   PACKED,     PACKED,     PACKED},

    {LAYOUTS,  0,       5,       3,   PACKED,     PACKED,     PACKED},
    {LAYOUTS,  5,       0,       3,   PACKED,     PACKED,     PACKED},
    {LAYOUTS,  5,       3,       0,   SLICED,     SLICED,     SLICED},
    {LAYOUTS,  1,       1,       1,   PACKED,     PACKED,     PACKED},
    {LAYOUTS,  777,     1,       4,   SLICED,     SLICED,     SLICED},
    {LAYOUTS,  1,       777,     1,   SLICED,     SLICED,     SLICED},
    {LAYOUTS,  1001,    3,       7,   PACKED,     PACKED,     PACKED},
    {LAYOUTS,  128,     10,      32,  PACKED,     PACKED,     PACKED},
    {LAYOUTS,  70,      32,      16,  PACKED,     PACKED,     PACKED, HOSTILE},
    {LAYOUTS,  70,      33,      9,   PACKED,     PACKED,     PACKED},
    {LAYOUTS,  24,      128,     8,   SHIFTED,    PACKED,     PACKED},
    {LAYOUTS,  24,      128,     8,   PACKED,     SHIFTED,    PACKED},
    {LAYOUTS,  24,      128,     8,   PACKED,     PACKED,     SHIFTED},
    {LAYOUTS,  20,      256,     12,  PADDED,     PADDED,     PADDED},
    {LAYOUTS,  21,      131,     6,   PADDED,     PADDED,     PADDED},
    {LAYOUTS,  35,      64,      17,  SLICED,     SLICED,     SLICED, HOSTILE},
    {LAYOUTS,  33,      40,      7,   STRIDED,    STRIDED,    STRIDED},
    {LAYOUTS,  33,      40,      7,   REVERSED,   PACKED,     REVERSED},
    {LAYOUTS,  33,      40,      7,   PACKED,     REVERSED,   REVERSED, HOSTILE},
    {LAYOUTS,  67,      97,      11,  PACKED,     TRANSPOSED, PACKED},
    {LAYOUTS,  64,      96,      8,   TRANSPOSED, PACKED,     PACKED},
    {LAYOUTS,  45,      31,      19,  PACKED,     PACKED,     TRANSPOSED},
    {LAYOUTS,  45,      31,      19,  TRANSPOSED, TRANSPOSED, TRANSPOSED, HOSTILE},
    {LAYOUTS,  27,      36,      5,   PACKED,     ONE_ROW,    ONE_COLUMN},
    {LAYOUTS,  27,      36,      5,   PACKED,     ONE_COLUMN, ONE_ROW},
    {LAYOUTS,  17,      20,      9,   PACKED,     PACKED,     PACKED, .batch = {3, 2}},
    {LAYOUTS,  34,      37,      4,   PADDED,     TRANSPOSED, REVERSED, .batch = {3}},
    {LAYOUTS,  3,       5,       2,   SLICED,     PERMUTED,   SLICED, .batch = {2, 3, 2, 2, 2, 2}},
    {LAYOUTS,  2,       3,       2,   PERMUTED,   SLICED,     PACKED, .batch = {2, 2, 2, 2, 2, 2}},

    {LAYOUTS,  40,      40,      40,  PACKED,     PACKED,     PACKED, OVERLAPPING},
    {LAYOUTS,  40,      40,      40,  SHIFTED,    PACKED,     PACKED, OVERLAPPING},
    {LAYOUTS,  40,      40,      40,  PACKED,     SHIFTED,    SHIFTED, OVERLAPPING},
    {LAYOUTS,  40,      40,      40,  PACKED,     TRANSPOSED, TRANSPOSED, OVERLAPPING},
    {LAYOUTS,  40,      40,      40,  PACKED,     REVERSED,   REVERSED, OVERLAPPING},
    {LAYOUTS,  40,      40,      40,  PACKED,     ONE_ROW,    ONE_ROW, OVERLAPPING},

    {SIZES,    9,       512,     3,   PACKED,     PACKED,     PACKED},
    {SIZES,    70,      1024,    24,  PACKED,     PACKED,     PACKED},
    {SIZES,    5,       1025,    2,   SHIFTED,    SHIFTED,    SHIFTED},
    {SIZES,    5,       2048,    2,   PACKED,     PACKED,     PACKED, HOSTILE},
    {SIZES,    6,       4099,    3,   PACKED,     PACKED,     PACKED, HOSTILE},
    {SIZES,    3,       8192,    2,   PACKED,     PACKED,     PACKED},
    {SIZES,    2,       20000,   2,   PADDED,     PADDED,     PADDED},
    {SIZES,    3,       70001,   2,   PACKED,     PACKED,     PACKED},
    {SIZES,    1,       70001,   1,   SHIFTED,    SHIFTED,    SHIFTED, HOSTILE},
    {SIZES,    70001,   3,       2,   PACKED,     PACKED,     PACKED},
    {SIZES,    4099,    36,      3,   PACKED,     PACKED,     PACKED, HOSTILE},
    {SIZES,    1100,    8,       3,   PACKED,     PACKED,     PACKED},
    {SIZES,    400,     33,      3,   PACKED,     SHIFTED,    SHIFTED},
    {SIZES,    30,      511,     2,   PACKED,     SHIFTED,    PACKED},
    {SIZES,    131,     191,     2,   SHIFTED,    TRANSPOSED, TRANSPOSED},
    {SIZES,    300,     260,     5,   SLICED,     TRANSPOSED, SLICED},
    {SIZES,    130,     144,     150, PACKED,     PACKED,     TRANSPOSED},
    {SIZES,    1,       2,       2,   PACKED,     PACKED,     PACKED, .batch = {66000}},

    {MILLIONS, 2097153, 1,       1,   PACKED,     PACKED,     PACKED, .only = TDM_F32},
    {MILLIONS, 1,       2097153, 1,   PACKED,     PACKED,     PACKED, .only = TDM_F32},
    {MILLIONS, 1031,    2051,    2,   PACKED,     TRANSPOSED, PACKED, .only = TDM_F64},
};
/* clang-format on */

const int setting_count = sizeof settings / sizeof settings[0];
