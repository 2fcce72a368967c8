/* The mean and variance of data, in a form that keeps their digits. */
#ifndef CORE_NN_MOMENTS_H
#define CORE_NN_MOMENTS_H

#include "core/request.h"

/* Of d = data - centre, with a value for each statistic. The mean is centre + sums / count, and
 * the variance is squares / count - (sums / count)^2. The sums are TDM_F64. */
typedef struct deviations {
    tdm_operand centres, sums, squares;
    tdm_operand count; /* an immediate */
} deviations;

/* The start of a formula whose inputs a to d are those four. */
#define MOMENTS "shift = b / d; mean = a + shift; variance = maximum(c / d - shift * shift, 0);"

/* Over the axes where `model`, which has elements and the rank of `in`, has extent 1. The results
 * have its shape, and overlap nothing. */
tdm_status find_deviations(request *r, deviations *found, const tdm_operand *in,
                           const tdm_operand *model);

#endif
