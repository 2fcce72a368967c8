/* Cuts batches out of tensors. The last batch of a set may be short. */
#ifndef EXAMPLES_ROWS_H
#define EXAMPLES_ROWS_H

#include <tandem/tandem.h>

/* Rows start to start + most - 1, or as many of them as there are. */
static inline tdm_tensor rows(tdm_tensor t, int64_t start, int64_t most)
{
    return tdm_slice(t, 0, start, start + most < t.shape[0] ? start + most : t.shape[0]);
}

#endif
