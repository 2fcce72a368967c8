/* The interval arithmetic by itself. Real back ends differ by an ulp or so, and would try it only
 * on narrow ranges. */
#include "plugins/common/range.h"
#include "tests/crosscheck/fixture.h"

enum { TRIALS = 2000, TERMS = 3 };

static float any_value(void)
{
    static const float edges[] = {0,      -0.0F, 1,      -1,       2,         -2,
                                  1e-42F, 3e38F, -3e38F, INFINITY, -INFINITY, NAN};
    if (random_between(0, 1) < 0.4)
        return edges[(int)random_between(0, LENGTH_OF(edges))];
    return (float)random_between(-8, 8);
}

/* A range of up to three values, and one of the three alone. */
static void draw(range *wide, range *single)
{
    *wide = *single = range_of(any_value(), TDM_F32);
    for (int others = (int)random_between(0, 3); others > 0; others--)
        range_include(wide, any_value(), TDM_F32);
}

static bool holds(range outer, range inner)
{
    range both = outer;
    if (range_has_numbers(inner)) {
        range_include(&both, inner.low, TDM_F32);
        range_include(&both, inner.high, TDM_F32);
    }
    return (outer.nan || !inner.nan) && both.low == outer.low && both.high == outer.high &&
           range_is_wide(both) == range_is_wide(outer);
}

static range apply(tdm_opcode opcode, const range *values)
{
    const tdm_opcode_info *info = tdm_describe_opcode(opcode);
    if (info->reduces) {
        range_reduction r = reduction_begin(opcode);
        for (int i = 0; i < TERMS; i++)
            reduction_add(&r, values[i]);
        return reduction_result(&r, TDM_F32);
    }

    const range *arguments[3] = {NULL};
    for (int i = 0; i < info->arity; i++)
        arguments[i] = &values[i];
    return range_apply(opcode, arguments, TDM_F32);
}

static void try_opcode(tdm_opcode opcode)
{
    const char *name = tdm_describe_opcode(opcode)->name;
    bool gave_a_number = false;
    for (int trial = 0; trial < TRIALS; trial++) {
        range wide[TERMS];
        range single[TERMS];
        for (int i = 0; i < TERMS; i++)
            draw(&wide[i], &single[i]);

        range outer = apply(opcode, wide);
        range inner = apply(opcode, single);
        gave_a_number |= range_has_numbers(inner);
        if (!holds(outer, inner))
            ck_abort_msg("%s of %g in [%g, %g] and %g in [%g, %g] gives [%g, %g], not in [%g, %g]",
                         name, single[0].low, wide[0].low, wide[0].high, single[1].low, wide[1].low,
                         wide[1].high, inner.low, inner.high, outer.low, outer.high);
    }
    ck_assert_msg(gave_a_number, "%s has no interval arithmetic", name);
}

START_TEST(a_step_on_ranges_holds_the_step_on_any_of_their_values)
{
    for (int opcode = TDM_OP_NEGATE; tdm_describe_opcode(opcode); opcode++)
        if (tdm_describe_opcode(opcode)->opcode_class != TDM_CLASS_BITWISE)
            try_opcode(opcode);
}
END_TEST

START_TEST(a_transcendental_may_be_4_ulp_out_but_not_10)
{
    const double ulp = 0x1p-22;
    range r = apply(TDM_OP_EXP, (range[]){range_of(1, TDM_F32)});
    ck_assert(r.low <= M_E - 4 * ulp && r.high >= M_E + 4 * ulp);
    ck_assert(r.low > M_E - 10 * ulp && r.high < M_E + 10 * ulp && !r.nan);
}
END_TEST

void run_range_tests(void)
{
    run_test(a_step_on_ranges_holds_the_step_on_any_of_their_values);
    run_test(a_transcendental_may_be_4_ulp_out_but_not_10);
}
