/* TDM_COMPARE_PROGRAM. For an element that differs, runs the program on ranges. Both results lie in
 * the last range if the back ends are right, so its width is the tolerance. */
#include "backends/common/element.h"
#include "plugins/common/analysis.h"
#include "plugins/common/precision.h"
#include "plugins/crosscheck/compare.h"

static double stored_value(double value, tdm_dtype type)
{
    union {
        double f64;
        float f32;
        int64_t i64;
        int32_t i32;
        uint16_t narrow;
        uint8_t u8;
    } cell = {0};
    store_real(&cell, type, 0, value);
    return load_real(&cell, type, 0);
}

static range stored_range(range r, tdm_dtype type)
{
    range stored = RANGE_EMPTY;
    if (range_has_numbers(r)) {
        range_include(&stored, stored_value(r.low, type), TDM_F64);
        range_include(&stored, stored_value(r.high, type), TDM_F64);
    }
    if (r.nan)
        range_include(&stored, stored_value(NAN, type), TDM_F64);
    return stored;
}

static double program_tolerance(void *state, const difference *d)
{
    analysis *a = state;
    const mirror *out = a->operands[d->output];
    range r = stored_range(a->ranges[analyse(a, d->output, d->place)], out->twin.type);
    if (isnan(d->first) || isnan(d->second))
        return r.nan && range_has_numbers(r) ? INFINITY : 0;
    if (!range_is_wide(r))
        return 0;
    return fmax(distance(r.low, r.high, precision_of(out->twin.type).greatest), DBL_TRUE_MIN);
}

verdict compare_program(const trial *t)
{
    if (t->call->working_type == TDM_I64)
        return judge(t, NULL, NULL);

    analysis a = {.call = t->call, .operands = t->operands};
    analysis_begin(&a);
    return judge(t, program_tolerance, &a);
}
