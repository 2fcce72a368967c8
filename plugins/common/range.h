/* Interval arithmetic on the steps of a program. A range holds every value that a back end which
 * keeps to <tandem/program.h> may have at a step. Exact steps on single values give single values.
 */
#ifndef PLUGINS_COMMON_RANGE_H
#define PLUGINS_COMMON_RANGE_H

#include <math.h>
#include <tandem/program.h>

/* The ends are values of the working type, and -0 lies below +0. */
typedef struct range {
    double low;
    double high; /* below `low` if no number is possible */
    bool nan;    /* is possible */
} range;

#define RANGE_EMPTY ((range){INFINITY, -INFINITY, false})

static inline bool range_has_numbers(range r)
{
    return r.low <= r.high;
}

/* Whether it holds two numbers or more. */
static inline bool range_is_wide(range r)
{
    return r.low < r.high || (r.low == r.high && !signbit(r.low) != !signbit(r.high));
}

/* Widens `r` to hold `value`, rounded to `type`. */
void range_include(range *r, long double value, tdm_dtype type);

range range_of(long double value, tdm_dtype type);

/* An elementwise step in `type`, which is TDM_F32 or TDM_F64. */
range range_apply(tdm_opcode opcode, const range *const arguments[3], tdm_dtype type);

/* A reduction under way. Every reduction rises with each term, so it follows the two ends. */
typedef struct reduction_end {
    long double total;
    double greatest; /* for logsumexp, whose total is scaled by it */
} reduction_end;

typedef struct range_reduction {
    tdm_opcode opcode;
    reduction_end low;
    reduction_end high;
    long double positive; /* the most that the finite terms of each sign add up to */
    long double negative;
    int64_t count;
    bool nan_possible;
    bool nan_certain;
} range_reduction;

range_reduction reduction_begin(tdm_opcode opcode);
void reduction_add(range_reduction *r, range term);
range reduction_result(const range_reduction *r, tdm_dtype type);

#endif
