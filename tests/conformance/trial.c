/* Judges a back end's outcome, and says what was tried. */
#include "tests/conformance/trial.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "backends/common/element.h"

operand *add_operand(trial *t, array values)
{
    int i = t->operand_count++;
    t->operands[i] = (operand){.values = values, .layout = PACKED, .home = i};
    return &t->operands[i];
}

void free_outcome(outcome *o)
{
    for (int i = 0; i < MAX_OUTPUTS; i++)
        free(o->outputs[i].data);
}

void free_trial(trial *t)
{
    for (int i = 0; i < t->operand_count; i++)
        free(t->operands[i].values.data);
    free_outcome(&t->expected);
    free_outcome(&t->term_sizes);
}

void describe_trial(FILE *to, const trial *t)
{
    fputs("; in the call ", to);
    if (t->call.formula)
        fprintf(to, "\"%s\" ", t->call.formula);
    for (int i = 0; i < t->operand_count; i++) {
        const operand *x = &t->operands[i];
        fputs(i == 0 ? "to " : i == t->output_count ? " from " : ", ", to);
        print_shape(to, &x->values);
        fprintf(to, " %s", x->values.immediate ? "immediate" : layout_name(x->layout));
        if (x->home != i)
            fprintf(to, " over input %d", x->home - t->output_count);
    }
    if (t->seed != 0)
        fprintf(to, ", seed %" PRIu64, t->seed);
}

static bool is_right(const trial *t, int output, const array *seen, int64_t i)
{
    const array *expected = &t->expected.outputs[output];
    if (is_integer_type(seen->type))
        return load_integer(seen->data, seen->type, i) ==
               load_integer(expected->data, seen->type, i);

    double x = load_real(seen->data, seen->type, i);
    double y = load_real(expected->data, seen->type, i);
    if (isnan(y))
        return isnan(x);
    if (x == y)
        return t->accuracy != EXACT || !signbit(x) == !signbit(y);
    return isfinite(y) && fabs(x - y) <= tolerance(t, output, i);
}

static void explain_element(FILE *why, const trial *t, int output, const array *seen, int64_t i)
{
    fprintf(why, "output %d at ", output);
    print_position(why, seen, i);
    fputs(" is ", why);
    print_element(why, seen, i);
    fputs(", not ", why);
    print_element(why, &t->expected.outputs[output], i);
    if (t->accuracy > EQUAL && !is_integer_type(seen->type))
        fprintf(why, " within %.3g", tolerance(t, output, i));

    for (int input = t->output_count; input < t->operand_count; input++) {
        const array *in = &t->operands[input].values;
        if (t->call.function <= EVAL && in->count == seen->count) {
            fprintf(why, ", %c = ", 'a' + input - t->output_count);
            print_element(why, in, i);
        }
    }
}

static bool same_bits(const array *a, const array *b)
{
    return memcmp(a->data, b->data, bytes_in(a)) == 0;
}

static bool output_is_right(const trial *t, int output, const array *seen, FILE *why)
{
    if (same_bits(seen, &t->expected.outputs[output]))
        return true;

    int64_t wrong = 0;
    for (int64_t i = 0; i < seen->count; i++)
        if (!is_right(t, output, seen, i) && wrong++ == 0)
            explain_element(why, t, output, seen, i);
    if (wrong > 0)
        fprintf(why, " (%" PRId64 " wrong in all)", wrong);
    return wrong == 0;
}

static bool fault_is_right(const char *seen, const char *expected, FILE *why)
{
    if (*expected ? strstr(seen, expected) != NULL : *seen == '\0')
        return true;
    fprintf(why, "the fault reported is \"%s\", not \"%s\"", seen, expected);
    return false;
}

static bool repeats(tdm_context *ctx, const trial *t, const outcome *first, FILE *why)
{
    outcome second = {0};
    bool ok = perform(ctx, t, &second, why);
    for (int i = 0; ok && i < t->output_count; i++) {
        ok = same_bits(&first->outputs[i], &second.outputs[i]);
        if (!ok)
            fprintf(why, "a second run gives other bits in output %d", i);
    }
    free_outcome(&second);
    return ok;
}

bool passes(tdm_context *ctx, const trial *t, FILE *why)
{
    outcome seen = {0};
    bool ok = perform(ctx, t, &seen, why) && fault_is_right(seen.fault, t->expected.fault, why);
    for (int i = 0; ok && i < t->output_count; i++)
        ok = output_is_right(t, i, &seen.outputs[i], why);

    /* Where the order of the work is the back end's choice, it has to make the same one again. */
    if (ok && t->accuracy >= PAIRWISE && t->accuracy <= LOG_LOSS)
        ok = repeats(ctx, t, &seen, why);
    if (!ok)
        describe_trial(why, t);
    free_outcome(&seen);
    return ok;
}
