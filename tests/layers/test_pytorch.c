/* Each function gives what PyTorch gave in double. pytorch_layers.py writes the records. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tests/common/golden.h"
#include "tests/layers/suite.h"

/* Sums have at most a few dozen terms, each no greater than the greatest result. */
static const double roundings = 32;

static void read_axes(int64_t *axes, const golden *g, const char *field)
{
    if (has_golden(g, field)) {
        array a = golden_array(g, field, TDM_I64);
        memcpy(axes, a.data, bytes_in(&a));
        free(a.data);
    }
}

static double number_or(const golden *g, const char *field, double otherwise)
{
    return has_golden(g, field) ? golden_number(g, field) : otherwise;
}

/* A field named for a role has its value before the call, and one named new_ROLE after it. */
static operands read_operands(const golden *g, tdm_dtype type)
{
    operands o = {.alpha = 1, .window = {sizeof o.window}, .options = TDM_BATCH_NORM_DEFAULTS};
    read_axes(o.window.taps, g, "taps");
    read_axes(o.window.stride, g, "stride");
    read_axes(o.window.dilation, g, "dilation");
    read_axes(o.window.padding, g, "padding");
    read_axes(o.window.overhang, g, "overhang");
    o.window.groups = (int64_t)number_or(g, "groups", 0);
    o.window.counts_padding = number_or(g, "counts_padding", 0) != 0;
    o.options.epsilon = number_or(g, "epsilon", o.options.epsilon);
    o.options.momentum = number_or(g, "momentum", o.options.momentum);

    for (role r = IN; r < ROLES; r++)
        if (has_golden(g, role_names[r]))
            o.t[r] = own(golden_tensor(g, role_names[r], type));
    return o;
}

static void compare_with_record(operation op, const golden *g, tdm_dtype type)
{
    begin_case("%s, line %d", signatures[op].name, g->line);
    operands o = read_operands(g, type);
    const char *fields[ROLES] = {
        [RUNNING_MEAN] = "new_running_mean", [RUNNING_SPREAD] = "new_running_spread"};
    for (const role *r = signatures[op].outputs; *r; r++) {
        if (!fields[*r]) {
            fields[*r] = role_names[*r];
            require_ok(tdm_fill(o.t[*r], NAN));
        }
    }

    require_ok(run_call(op, &o));
    for (const role *r = signatures[op].outputs; *r; r++)
        assert_golden(g, fields[*r], o.t[*r], roundings);
    end_case();
}

static family tested_family;

START_TEST(every_function_agrees_with_pytorch)
{
    for (operation op = 0; op < OPERATIONS; op++) {
        golden g = {"tests/layers/pytorch_layers.txt", signatures[signatures[op].forward].name};
        while (family_of(op) == tested_family && next_golden(&g)) {
            compare_with_record(op, &g, TDM_F32);
            compare_with_record(op, &g, TDM_F64);
        }
    }
}
END_TEST

void run_pytorch_tests(family which)
{
    tested_family = which;
    run_test(every_function_agrees_with_pytorch);
}
