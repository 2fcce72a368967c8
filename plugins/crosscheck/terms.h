/* Measuring the terms of a sum, by running variations on the call on the second back end. */
#ifndef PLUGINS_CROSSCHECK_TERMS_H
#define PLUGINS_CROSSCHECK_TERMS_H

#include <math.h>

#include "plugins/crosscheck/compare.h"

static inline tdm_dtype summing_type(tdm_dtype type)
{
    return type == TDM_F16 || type == TDM_BF16 ? TDM_F32 : type;
}

/* What the short cuts of both back ends may add to each term. */
static inline double term_error(const trial *t)
{
    return tdm_layer_term_error(t->first, t->call) + tdm_layer_term_error(t->second, t->call);
}

static inline bool is_scaled_product(const trial *t)
{
    return t->call->primitive == TDM_GEMM && fabs(t->call->attributes[0]) != 1;
}

typedef enum measure { SIZES, COUNTS } measure;

/* Fills each outcome's `term_sizes` or `term_counts`. */
tdm_status measure_terms(trial *t, measure wanted);

/* Fills its `partial_sizes`, with their mean over cuts into runs of about sqrt(terms). */
tdm_status measure_partials(trial *t, int64_t terms);

#endif
