/* Elementwise steps on ranges.
 *
 * Nearly every step is monotonic in each argument between the landmarks -1, -0, +0 and 1, and so is
 * rounding. Its extremes are then among its values at the ends of its arguments and at the
 * landmarks inside them. The few other steps add what that misses.
 */
#include "plugins/common/range.h"

#include "backends/common/step.h"
#include "plugins/common/precision.h"

enum {
    MAX_PROBES = 7,
    APPROXIMATE_ULPS = 5, /* 4 for the back end, and 1 for the C library here */
};

static const range anything = {-INFINITY, INFINITY, true};

static bool is_below(double a, double b)
{
    return a < b || (a == b && signbit(a) && !signbit(b));
}

static void include(range *r, double value)
{
    r->nan |= isnan(value) != 0;
    if (is_below(value, r->low))
        r->low = value;
    if (is_below(r->high, value))
        r->high = value;
}

void range_include(range *r, long double value, tdm_dtype type)
{
    include(r, type == TDM_F32 ? (float)value : (double)value);
}

range range_of(long double value, tdm_dtype type)
{
    range r = RANGE_EMPTY;
    range_include(&r, value, type);
    return r;
}

/* ---- Steps on single values ---- */

/* In long double, which also tells a result that barely overflows from one that is far out. */
static long double approximate_step(tdm_opcode opcode, long double x, long double y)
{
    switch (opcode) {
    case TDM_OP_EXP: return expl(x);
    case TDM_OP_EXPM1: return expm1l(x);
    case TDM_OP_LOG: return logl(x);
    case TDM_OP_LOG1P: return log1pl(x);
    case TDM_OP_SIN: return sinl(x);
    case TDM_OP_COS: return cosl(x);
    case TDM_OP_TANH: return tanhl(x);
    case TDM_OP_ERF: return erfl(x);
    case TDM_OP_SIGMOID: return 1 / (1 + expl(-x));
    case TDM_OP_POW: return powl(x, y);
    default: return NAN;
    }
}

static void include_approximately(range *r, long double value, tdm_dtype type)
{
    precision p = precision_of(type);
    long double ulp = isfinite(value) ? 2 * p.roundoff * fabsl(value) + p.least : 0;
    range_include(r, value - APPROXIMATE_ULPS * ulp, type);
    range_include(r, value + APPROXIMATE_ULPS * ulp, type);
}

/* ---- Steps on ranges ---- */

typedef struct probes {
    int count;
    double values[MAX_PROBES];
} probes;

static void choose_probes(probes *p, const range *r)
{
    static const double landmarks[] = {-1, -0.0, 0, 1};
    p->count = 0;
    if (!r || r->nan)
        p->values[p->count++] = NAN;
    if (!r || !range_has_numbers(*r))
        return;

    p->values[p->count++] = r->low;
    if (!range_is_wide(*r))
        return;
    p->values[p->count++] = r->high;
    for (size_t i = 0; i < sizeof landmarks / sizeof landmarks[0]; i++)
        if (is_below(r->low, landmarks[i]) && is_below(landmarks[i], r->high))
            p->values[p->count++] = landmarks[i];
}

static range probe(tdm_opcode opcode, const range *const arguments[3], tdm_dtype type)
{
    probes x;
    probes y;
    probes z;
    choose_probes(&x, arguments[0]);
    choose_probes(&y, arguments[1]);
    choose_probes(&z, arguments[2]);
    bool approximate = tdm_describe_opcode(opcode)->opcode_class == TDM_CLASS_APPROXIMATE;

    range r = RANGE_EMPTY;
    for (int i = 0; i < x.count; i++) {
        for (int j = 0; j < y.count; j++) {
            if (approximate) {
                include_approximately(&r, approximate_step(opcode, x.values[i], y.values[j]), type);
                continue;
            }
            for (int k = 0; k < z.count; k++) {
                double value = exact_step(opcode, x.values[i], y.values[j], z.values[k]);
                include(&r, type == TDM_F32 ? (float)value : value);
            }
        }
    }
    return r;
}

/* A sine or cosine strays from its value at the nearer end by no more than its argument does. */
static range widen_wave(range r, range x, tdm_dtype type)
{
    double reach = (x.high - x.low) / 2;
    if (!isfinite(reach))
        return anything;
    double low = fmax(r.low - reach, -1);
    double high = fmin(r.high + reach, 1);
    include_approximately(&r, low, type);
    include_approximately(&r, high, type);
    return r;
}

/* A remainder jumps wherever the whole part of the quotient changes. */
static range widen_remainder(range r, const range *const arguments[3], tdm_dtype type)
{
    range quotient = probe(TDM_OP_DIVIDE, arguments, TDM_F64);
    double least = trunc(nextafter(quotient.low, -INFINITY));
    if (!quotient.nan && least == trunc(nextafter(quotient.high, INFINITY)))
        return r;
    double limit = fmax(fabs(arguments[1]->low), fabs(arguments[1]->high));
    range_include(&r, signbit(arguments[0]->low) ? -limit : 0, type);
    range_include(&r, signbit(arguments[0]->high) ? -0.0 : limit, type);
    return r;
}

range range_apply(tdm_opcode opcode, const range *const arguments[3], tdm_dtype type)
{
    range r = probe(opcode, arguments, type);
    range x = *arguments[0];
    range y = arguments[1] ? *arguments[1] : x;
    if (opcode == TDM_OP_SIGMOID && r.low < precision_of(type).least_normal)
        include(&r, 0);
    if (!range_has_numbers(x) || !range_has_numbers(y) || (!range_is_wide(x) && !range_is_wide(y)))
        return r;

    switch (opcode) {
    case TDM_OP_SIN:
    case TDM_OP_COS: return widen_wave(r, x, type);
    case TDM_OP_REMAINDER: return widen_remainder(r, arguments, type);
    case TDM_OP_POW: return signbit(x.low) && range_is_wide(y) ? anything : r;
    case TDM_OP_EQUAL:
    case TDM_OP_NOT_EQUAL:
        if (x.low <= y.high && y.low <= x.high)
            include(&r, opcode == TDM_OP_EQUAL);
        return r;
    default: return r;
    }
}
