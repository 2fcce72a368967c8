/* The limits of the floating types, and the rounding that a pairwise sum may gather. */
#ifndef PLUGINS_COMMON_PRECISION_H
#define PLUGINS_COMMON_PRECISION_H

#include <float.h>
#include <math.h>
#include <tandem/tandem.h>

typedef struct precision {
    double roundoff; /* the greatest relative error of one rounding */
    double least;    /* the least subnormal */
    double least_normal;
    double greatest;
} precision;

/* For an integer type, double's. */
static inline precision precision_of(tdm_dtype type)
{
    switch (type) {
    case TDM_F16: return (precision){0x1p-11, 0x1p-24, 0x1p-14, 0x1.FFCp15};
    case TDM_BF16: return (precision){0x1p-8, 0x1p-133, 0x1p-126, 0x1.FEp127};
    case TDM_F32: return (precision){FLT_EPSILON / 2, FLT_TRUE_MIN, FLT_MIN, FLT_MAX};
    default: return (precision){DBL_EPSILON / 2, DBL_TRUE_MIN, DBL_MIN, DBL_MAX};
    }
}

/* How far apart two numbers are. An infinity counts as the greatest finite value, since near there
 * one rounding decides between the two. */
static inline double distance(double a, double b, double greatest)
{
    a = fabs(a) > greatest ? copysign(greatest, a) : a;
    b = fabs(b) > greatest ? copysign(greatest, b) : b;
    return fabs(a - b);
}

/* How many roundings of full size a term may meet in a pairwise sum: one at each level of the tree,
 * and those of the short run at its leaf, which is summed in turn. */
static inline double pairwise_roundings(int64_t terms)
{
    const double in_leaf = 24;
    return terms <= 1 ? 0 : fmin((double)terms - 1, in_leaf + log2((double)terms));
}

#endif
