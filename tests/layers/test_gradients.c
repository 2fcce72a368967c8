/* Every gradient agrees with central differences of its function, in double. */
#include <math.h>
#include <stdlib.h>

#include "tests/layers/suite.h"

static const geometry geometries[] = {
    /* clang-format off */
    {"signals", 2, 2, 3, {9},
     .window = {.taps = {3}, .stride = {2}, .dilation = {2}, .padding = {2}, .overhang = {1}}},
    {"images", 2, 2, 2, {4, 5},
     .window = {.taps = {3, 2}, .stride = {1, 2}, .padding = {1, 1}, .counts_padding = true}},
    {"volumes", 1, 2, 2, {3, 3, 4},
     .window = {.taps = {2, 2, 2}, .padding = {0, 1, 0}}, .unshared = {true, false, true}},
    /* clang-format on */
};

/* A gradient's call, and the forward call on the same inputs. */
typedef struct pair {
    operation backward;
    operands o;
    snapshot start; /* the forward call may move the running statistics */
} pair;

/* sum(out_gradient out), with one element of an input moved. */
static double objective(const pair *p, role moved, int64_t element, double step)
{
    double *value = (double *)p->start.bytes[moved] + element, old = *value;
    *value += step;
    restore(&p->o, p->start);
    *value = old;
    require_ok(run_call(signatures[p->backward].forward, &p->o));

    const double *weights = p->start.bytes[OUT_GRADIENT];
    double *results = read_doubles(p->o.t[OUT]), sum = 0;
    for (int64_t i = 0, count = tdm_count(p->o.t[OUT]); i < count; i++)
        sum += weights[i] * results[i];
    free(results);
    return sum;
}

/* The step leaves both the truncation and the rounding of a difference near 1e-8. */
static void compare_with_differences(pair *p)
{
    const double step = 1e-5;
    p->start = take_snapshot(&p->o);
    require_ok(run_call(signatures[p->backward].forward, &p->o));
    require_ok(run_call(p->backward, &p->o));
    const snapshot found = take_snapshot(&p->o);

    for (const role *gradient = signatures[p->backward].outputs; *gradient; gradient++) {
        role moved = *gradient - IN_GRADIENT + IN;
        const double *seen = found.bytes[*gradient];
        double size = 0;
        for (int i = 0; i < tdm_count(p->o.t[moved]); i++) {
            double slope =
                (objective(p, moved, i, step) - objective(p, moved, i, -step)) / 2 / step;
            require(fabs(seen[i] - slope) < 1e-7, "element %d of %s is %.12g, not %.12g", i,
                    role_names[*gradient], seen[i], slope);
            size += fabs(slope);
        }
        require(size > 0.1, "%s is too small to tell", role_names[*gradient]);
    }
    end_case();
}

static pair new_pair(operation backward, const geometry *model)
{
    geometry g = measured(*model);
    pair p = {backward, make_operands(backward, &g, TDM_F64)};
    add_operands(&p.o, signatures[backward].forward, &g, TDM_F64);
    return p;
}

static family tested_family;

START_TEST(a_gradient_agrees_with_finite_differences)
{
    for (operation op = 0; op < OPERATIONS; op++) {
        if (family_of(op) != tested_family || signatures[op].forward == op)
            continue;
        begin_case("%s of %s", signatures[op].name, geometries[_i].name);
        pair p = new_pair(op, &geometries[_i]);
        compare_with_differences(&p);
    }
}
END_TEST

START_TEST(a_blended_gradient_agrees_with_finite_differences)
{
    static const double blends[] = {0.3, 1};
    begin_case("blend %d", _i);
    pair p = new_pair(BATCH_NORM_GRADIENT, &(geometry){.batch = 5, .channels = 3});
    p.o.options.epsilon = 0.01;
    p.o.options.blend = blends[_i % 2];
    p.o.options.spread = _i / 2 ? TDM_SPREAD_INVERSE_DEVIATION : TDM_SPREAD_VARIANCE;
    compare_with_differences(&p);
}
END_TEST

void run_gradient_check_tests(family which)
{
    tested_family = which;
    run_rows(a_gradient_agrees_with_finite_differences, LENGTH_OF(geometries));
    if (which == OTHER_LAYERS)
        run_rows(a_blended_gradient_agrees_with_finite_differences, 4);
}
