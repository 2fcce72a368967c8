/* Each harm to each output of each primitive is caught at its call, and at no other. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "backends/common/element.h"
#include "tests/crosscheck/modules/spoiler.h"
#include "tests/crosscheck/operations.h"

enum {
    TERMS = 784,
    ELEMENT = 7,
    FACTOR_ELEMENT = 85, /* below the diagonal */
    MAX_SPOILT = 4 * TDM_MAX_FORMULA_OUTPUTS,
};

static int spoilt_total, caught_total;

/* Performs the operation, always on the same data, and gives back what the spoiler did. */
static tdm_status perform_spoilt(const operation *op, tdm_dtype type, spoiling *s, int output,
                                 int harm)
{
    spoiling *aim = tdm_outermost_layer(ctx)->next->state;
    *aim = (spoiling){.function = op->function,
                      .primitive = tdm_describe_primitive(op->primitive)->name,
                      .calls_left = 1,
                      .output = output,
                      .element = op->primitive == TDM_CHOLESKY ? FACTOR_ELEMENT : ELEMENT,
                      .harm = harm};

    /* A temporary from the cache might hold the right answer already. */
    assert_ok(tdm_trim(ctx));
    tdm_status status = perform(op, (recipe){type, TERMS, .seed = 1});
    *s = *aim;
    return status;
}

static spoiling pass_unharmed(const operation *op, tdm_dtype type)
{
    spoiling s;
    assert_ok(perform_spoilt(op, type, &s, 0, HARM_NONE));
    return s;
}

static spoiling catch_harm(const operation *op, tdm_dtype type, int output, int harm)
{
    spoiling s;
    tdm_status status = perform_spoilt(op, type, &s, output, harm);
    ck_assert_msg(s.changed > 0, "%s: %s changes nothing in output %d", s.primitive,
                  harm_names[harm], output);
    spoilt_total++;

    const char *const *names = tdm_describe_primitive(op->primitive)->operands;
    char words[128];
    snprintf(words, sizeof words, "%s: mismatch in call %" PRIu64 ": %s", op->function,
             s.call_number, names[0] ? names[output] : "out");
    const char *seen = status == TDM_OK ? "" : tdm_last_error();
    ck_assert_msg(status == TDM_ERR_MISMATCH && strstr(seen, words),
                  "%s: %s in output %d: expected \"%s\", got status %d with \"%s\"", s.primitive,
                  harm_names[harm], output, words, status, seen);
    caught_total++;
    return s;
}

/* The report names the call and counts just the changed elements. In a factor or a solve, later
 * unknowns were found from the true values, so they miss their equations too. A spoilt sum
 * of squares narrows the tolerance of the sum beside it. */
static void assert_reported(const char *text, const operation *op, const spoiling *s)
{
    const tdm_primitive_info *info = tdm_describe_primitive(op->primitive);
    char heading[128], count[64];
    snprintf(heading, sizeof heading, "mismatch in call %" PRIu64 ", %s (%s)\n", s->call_number,
             op->function, info->name);
    snprintf(count, sizeof count, "beyond tolerance: %" PRId64 " of ", s->changed);

    const char *report = strstr(text, heading);
    ck_assert_msg(report, "no report has %s", heading);
    if (info->comparison != TDM_COMPARE_RESIDUAL &&
        (info->comparison != TDM_COMPARE_MOMENTS || s->output == 0))
        ck_assert_msg(strstr(report, count) == strstr(report, "beyond tolerance: "),
                      "%s changed %" PRId64 " elements: %.600s", harm_names[s->harm], s->changed,
                      report);
}

START_TEST(every_harm_is_caught_at_its_call)
{
    const operation *op = &operations[_i / 2];
    tdm_dtype type = _i % 2 ? TDM_F64 : TDM_F32;
    bool is_exact = tdm_describe_primitive(op->primitive)->comparison == TDM_COMPARE_EXACT;
    const int harms[] = {is_exact ? HARM_LAST_BIT : HARM_THOUSANDTH, HARM_SWAP, HARM_STALE,
                         HARM_NAN};
    open_context("crosscheck:against=reference", "spoiler:backend=%s", tested_backend);

    int output_count = pass_unharmed(op, type).output_count;
    ck_assert_msg(output_count > 0 || may_decline(op->primitive), "%s misses its primitive",
                  op->function);
    if (output_count == 0)
        printf("# %s declines %s\n", tested_backend, op->function);

    spoiling done[MAX_SPOILT];
    int count = 0;
    for (int output = 0; output < output_count; output++)
        for (int i = 0; i < LENGTH_OF(harms); i++)
            if (harms[i] != HARM_NAN || !is_integer_type(done[count - 1].output_type))
                done[count++] = catch_harm(op, type, output, harms[i]);
    pass_unharmed(op, type);

    const char *text = close_context();
    for (int i = 0; i < count; i++)
        assert_reported(text, op, &done[i]);
    char summary[64];
    snprintf(summary, sizeof summary, " calls, %d mismatches\n", count);
    ck_assert_msg(strstr(text, summary), "the summary lacks%s", summary);
}
END_TEST

START_TEST(the_operations_reach_every_primitive)
{
    for (int primitive = 0; tdm_describe_primitive(primitive); primitive++) {
        bool found = false;
        for (int i = 0; i < operation_count; i++)
            found |= (int)operations[i].primitive == primitive;
        ck_assert_msg(found, "%s is never spoilt", tdm_describe_primitive(primitive)->name);
    }
}
END_TEST

void run_harm_tests(void)
{
    spoilt_total = caught_total = 0;
    run_rows(every_harm_is_caught_at_its_call, 2 * operation_count);
    if (spoilt_total > 0)
        printf("# %s: caught %d of %d spoilt calls\n", tested_backend, caught_total, spoilt_total);
    run_test(the_operations_reach_every_primitive);
}
