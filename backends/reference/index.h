/* What gather and the scatters share: they take one line along the first axis at a time. */
#ifndef BACKENDS_REFERENCE_INDEX_H
#define BACKENDS_REFERENCE_INDEX_H

#include "backends/reference/reference.h"

typedef struct indexing {
    tdm_layer *self;
    const tdm_call *call;
    line out;
    line in;
    line indices;
} indexing;

static inline indexing lines_through(tdm_layer *self, const tdm_call *call, const int64_t *position)
{
    return (indexing){self, call, line_through(&call->operands[0], position, 0),
                      line_through(&call->operands[1], position, 0),
                      line_through(&call->operands[2], position, 0)};
}

/* Index number `i`, into `target`; -1 for none. */
static inline int64_t index_into(const indexing *x, const line *target, int64_t i)
{
    int64_t index = load_integer(x->indices.data, x->indices.type, offset_in(&x->indices, i));
    return reference_checked_index(x->self, x->call, index, target->length);
}

#endif
