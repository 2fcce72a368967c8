/* Sharing out the work on a sparse matrix evenly, however its entries lie. Valid C and CUDA.
 *
 * A walk through the matrix takes a step for each entry, and one at the end of each row. Equal
 * stretches of that walk are equal work: Merrill and Garland's merge path (2016).
 */
#ifndef BACKENDS_COMMON_CUTS_H
#define BACKENDS_COMMON_CUTS_H

#include "backends/common/portable.h"

#include <stdint.h>

/* The rows that have ended, and the entries that have been passed. */
typedef struct row_cut {
    int64_t row;
    int32_t entry;
} row_cut;

PORTABLE int64_t step_at_end(const int32_t *offsets, int64_t row)
{
    return offsets[row + 1] + row;
}

/* Where the walk is after some steps. But a row of up to `longest_whole` entries is never split:
 * the cut moves back to its start. */
PORTABLE row_cut cut_after(const int32_t *offsets, int64_t rows, int64_t steps,
                           int32_t longest_whole)
{
    int64_t row = 0;
    for (int64_t beyond = rows; row < beyond;) {
        int64_t middle = row + (beyond - row) / 2;
        if (step_at_end(offsets, middle) < steps)
            row = middle + 1;
        else
            beyond = middle;
    }
    row_cut cut = {row, offsets[row]};
    if (row < rows && offsets[row + 1] - offsets[row] > longest_whole)
        cut.entry = (int32_t)(steps - row);
    return cut;
}

#endif
