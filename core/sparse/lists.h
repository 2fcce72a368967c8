/* Lists on the back end, of which sparse matrices are made. Each result is a packed temporary. */
#ifndef CORE_SPARSE_LISTS_H
#define CORE_SPARSE_LISTS_H

#include "core/check.h"
#include "core/dense/index.h"
#include "core/formula/map.h"
#include "core/runtime/context.h"
#include "core/temporary.h"
#include "core/tensor/geometry.h"

tdm_status check_entries(int64_t count);

/* 0 to length - 1. */
tdm_status make_counting(request *r, tdm_operand *made, int64_t length);

/* An input of a formula that is exact, as an immediate is not beyond 2^53. */
tdm_status make_integer(request *r, tdm_operand *made, int64_t value);

/* `first` and then `second`, along axis 0. */
tdm_status join(request *r, tdm_operand *made, tdm_dtype type, const tdm_operand *first,
                const tdm_operand *second);

/* These wait. The second takes the sum of a vector of integers. */
tdm_status read_integer(request *r, int64_t *value, const tdm_operand *vector, int64_t position);
tdm_status read_total(request *r, int64_t *total, const tdm_operand *vector);

/* The positions of the flags, which are 0 or 1 in TDM_U8, that are set. Waits. */
tdm_status find_flags(request *r, tdm_operand *made, const tdm_operand *flags);

/* How many of `sorted` lie below each key. */
tdm_status count_below(request *r, tdm_operand *made, const tdm_operand *sorted,
                       const tdm_operand *keys);

/* Replaces keys, which lie below `bound`, by the same in rising order, and says where each was. */
tdm_status sort_keys(request *r, tdm_operand *keys, tdm_operand *order, int64_t bound);

/* The positions order[offsets[i]] to order[offsets[i + 1] - 1] of a list all hold keys[i]. */
typedef struct grouping {
    tdm_operand keys; /* distinct, and rising */
    tdm_operand offsets;
    tdm_operand order;
} grouping;

/* Waits. */
tdm_status group_keys(request *r, grouping *made, const tdm_operand *keys, int64_t bound);

#endif
