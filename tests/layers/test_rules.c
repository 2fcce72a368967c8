/* What every function promises: the same bits again, safe overlap, and no harm from a lack of
 * memory. */
#include <math.h>
#include <stdlib.h>

#include "tests/common/metered.h"
#include "tests/layers/suite.h"

static family tested_family;

/* An image and its result have one shape, so that a call can be made in place. Between them, these
 * take each of the core's ways to convolve and to pool. */
static const geometry geometries[] = {
    /* clang-format off */
    {"shared", 2, 4, 4, {8}, .window = {.taps = {3}, .padding = {1}}},
    {"unshared", 2, 2, 2, {3, 4},
     .window = {.taps = {3, 3}, .padding = {1, 1}}, .unshared = {true, true}},
    {"many taps", 1, 2, 2, {2, 6},
     .window = {.taps = {1, 131}, .padding = {0, 65}}, .unshared = {true, false}},
    /* clang-format on */
};

/* A pass over these images needs more room than one over their channels. */
static const geometry several_tiles = {"several tiles", 2, 2, 2, {3000}, .window = {.taps = {2}}};

static bool applies(operation op, const geometry *g)
{
    return family_of(op) == tested_family && (op != CONVOLVE_SPARSE || g->window.taps[1] == 0);
}

static operands begin_call(operation op, const geometry *model)
{
    begin_case("%s, %s", signatures[op].name, model->name);
    geometry g = measured(*model);
    return make_operands(op, &g, TDM_F32);
}

START_TEST(every_call_gives_the_same_bits_again)
{
    const geometry *g = _i == 0 ? &tensor_core_geometry : &large_geometries[0];
    for (operation op = 0; op < OPERATIONS; op++) {
        if (!applies(op, g))
            continue;
        operands o = begin_call(op, g);
        const snapshot before = take_snapshot(&o);
        require_ok(run_call(op, &o));
        const snapshot first = take_snapshot(&o);
        for (int round = 0; round < 3; round++) {
            restore(&o, before);
            require_ok(run_call(op, &o));
            require(still_holds(&o, first), "it gives other bits");
        }
        end_case();
    }
}
END_TEST

/* ---- Overlap ---- */

static tdm_tensor packed_at(tdm_tensor storage, int64_t start, tdm_tensor model)
{
    return tdm_reshape(tdm_slice(storage, 0, start, start + tdm_count(model)), model.rank,
                       model.shape);
}

/* Copies in other layouts may be summed in another order. */
static void require_close(tdm_tensor seen, tdm_tensor expected, const char *name)
{
    double *x = read_doubles(seen), *y = read_doubles(expected), greatest = 0, error = 0;
    for (int64_t i = 0, count = tdm_count(seen); i < count; i++) {
        greatest = fmax(greatest, fabs(y[i]));
        error += fabs(x[i] - y[i]) / (double)count;
    }
    free(x);
    free(y);
    require(error <= 16 * epsilon_of(TDM_F32) * greatest, "%s is off by %g", name, error);
}

/* The output starts `shift` elements after the input. */
static void compare_with_copies(operation op, const geometry *g, role out, role in, int64_t shift)
{
    operands o = begin_call(op, g);
    o.beta = (double)shift;
    tdm_tensor storage =
        own(tdm_vector(tested, TDM_F32, shift + tdm_count(o.t[in]) + tdm_count(o.t[out])));
    tdm_tensor input = packed_at(storage, 0, o.t[in]);
    require_ok(tdm_fill(storage, 1));
    require_ok(tdm_copy(input, o.t[in]));
    o.t[in] = input;
    o.t[out] = packed_at(storage, shift, o.t[out]);

    operands copies = o;
    for (role r = IN; r < ROLES; r++)
        copies.t[r] = tdm_valid(o.t[r]) ? own(tdm_clone(o.t[r])) : o.t[r];
    require_ok(run_call(op, &copies));
    require_ok(run_call(op, &o));

    for (const role *r = signatures[op].outputs; *r; r++) {
        char name[128];
        snprintf(name, sizeof name, "with %s %d after %s, %s", role_names[out], (int)shift,
                 role_names[in], role_names[*r]);
        require_close(o.t[*r], copies.t[*r], name);
    }
    end_case();
}

START_TEST(any_output_may_overlap_any_input)
{
    for (operation op = 0; op < OPERATIONS; op++) {
        for (const role *out = signatures[op].outputs; *out && applies(op, &geometries[_i]);
             out++) {
            for (const role *in = signatures[op].inputs; *in; in++) {
                compare_with_copies(op, &geometries[_i], *out, *in, 0);
                compare_with_copies(op, &geometries[_i], *out, *in, 1);
            }
        }
    }
}
END_TEST

/* ---- Memory ---- */

/* Returns whether the call made do with that many allocations. */
static bool try_with(meter *m, int allocations, operation op, const geometry *g)
{
    operands o = begin_call(op, g);
    o.alpha = 2;
    o.beta = 0.5;
    o.options.blend = 0.5;
    const snapshot before = take_snapshot(&o);
    limit_allocations(m, allocations);
    tdm_status status = run_call(op, &o);
    lift_limit(m);

    require(status == TDM_OK || status == TDM_ERR_MEMORY, "%s", tdm_last_error());
    require(status == TDM_OK || still_holds(&o, before), "with %d allocations, it changes data",
            allocations);
    end_case();
    return status == TDM_OK;
}

START_TEST(a_call_that_lacks_memory_changes_nothing_and_leaks_nothing)
{
    meter *m = open_metered("meter");
    const geometry *g = _i < LENGTH_OF(geometries) ? &geometries[_i] : &several_tiles;
    int refusals = 0;
    for (operation op = 0; op < OPERATIONS; op++)
        for (int allocations = 0; applies(op, g) && !try_with(m, allocations, op, g); allocations++)
            refusals++;
    ck_assert_int_gt(refusals, 0);
}
END_TEST

START_TEST(a_repeated_call_neither_allocates_nor_waits)
{
    meter *m = open_metered("meter");
    for (operation op = 0; op < OPERATIONS; op++) {
        if (!applies(op, &geometries[_i]) || op == CONVOLVE_SPARSE)
            continue;
        operands o = begin_call(op, &geometries[_i]);
        require_ok(run_call(op, &o));
        int allocations = m->allocations, waits = m->waits;
        require_ok(run_call(op, &o));
        require(m->allocations == allocations, "it allocates");
        require(m->waits == waits, "it waits");
        end_case();
    }
}
END_TEST

void run_rule_tests(family which, const backend *b)
{
    tested_family = which;
    if (b->reach == MILLIONS)
        run_rows(every_call_gives_the_same_bits_again, 2);
    run_rows(any_output_may_overlap_any_input, LENGTH_OF(geometries));
    run_rows(a_call_that_lacks_memory_changes_nothing_and_leaks_nothing, LENGTH_OF(geometries) + 1);
    run_rows(a_repeated_call_neither_allocates_nor_waits, LENGTH_OF(geometries));
    close_metered();
}
