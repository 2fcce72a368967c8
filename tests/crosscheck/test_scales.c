/* No primitive raises an alarm on inputs from 1e-30 to 1e30. */
#include <stdio.h>
#include <string.h>

#include "tests/crosscheck/operations.h"
#include "tests/crosscheck/tally.h"

enum { LEAST_POWER = -30, GREATEST_POWER = 30, TERMS = 70 };

/* Goes on after a failure, so that one run shows them all. */
static int count_failures(const operation *op, recipe r)
{
    if (perform(op, r) == TDM_OK && tdm_sync(ctx) == TDM_OK)
        return 0;
    printf("# 1e%g to 1e%g, seed %d: %s\n", r.least_power, r.greatest_power, (int)r.seed,
           tdm_last_error());
    return 1;
}

/* The powers of ten in one operand span this much, and the least of them rises by that step. */
static const struct {
    int span, step, repeats;
} sweeps[] = {{0, 1, 1}, {10, 5, 1}, {30, 5, 1}, {60, 1, 8}};

/* Each checked call waits for a GPU that other tests share, so there the steps are longer. */
static int stretch_of_steps(void)
{
    return strcmp(tested_backend, "cuda") == 0 && !is_asked("TANDEM_SLOW") ? 6 : 1;
}

static int sweep(const operation *op, tdm_dtype type)
{
    int64_t calls_before = tally_of(op->primitive).calls;
    recipe r = {type, TERMS, .flips_signs = true};
    int failures = 0;
    for (int i = 0; i < LENGTH_OF(sweeps); i++) {
        int span = sweeps[i].span, step = sweeps[i].step * stretch_of_steps();
        for (int least = LEAST_POWER; least + span <= GREATEST_POWER; least += step) {
            r.least_power = least;
            r.greatest_power = least + span;
            for (int repeat = 0; repeat < sweeps[i].repeats; repeat++, r.seed++)
                failures += count_failures(op, r);
        }
    }

    int64_t calls = tally_of(op->primitive).calls - calls_before;
    ck_assert_msg(calls >= (int64_t)r.seed || may_decline(op->primitive), "%s misses its primitive",
                  op->function);
    return failures;
}

START_TEST(every_primitive_passes_at_every_scale)
{
    tdm_dtype type = open_for_row(_i);
    int failures = 0;
    for (int i = 0; i < operation_count; i++)
        failures += sweep(&operations[i], type);
    close_with_totals("all scales", type);
    ck_assert_int_eq(failures, 0);
}
END_TEST

void run_scale_tests(void)
{
    run_rows(every_primitive_passes_at_every_scale, 2);
}
