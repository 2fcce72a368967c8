/* Whether views share elements. Both answers are exact for any view that is not contrived; where
 * the search would take long, they are "yes". */
#ifndef CORE_TENSOR_OVERLAP_H
#define CORE_TENSOR_OVERLAP_H

#include <tandem/backend.h>

/* From an operand's lowest byte to just past its highest, if it has elements. */
typedef struct byte_range {
    uintptr_t start;
    uintptr_t stop;
} byte_range;

byte_range range_of(const tdm_operand *x);

bool overlaps(const tdm_operand *x, const tdm_operand *y);
bool overlaps_itself(const tdm_operand *x);

#endif
