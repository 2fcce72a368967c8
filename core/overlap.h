/* Whether views share elements. Both answers are exact for any view that is not contrived; where
 * the search would take long, they are "yes". */
#ifndef CORE_OVERLAP_H
#define CORE_OVERLAP_H

#include <tandem/backend.h>

bool overlaps(const tdm_operand *x, const tdm_operand *y);
bool overlaps_itself(const tdm_operand *x);

#endif
