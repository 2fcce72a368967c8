/* Runs an example as a trial. */
#include "tests/conformance/examples.h"

const example *const example_tables[] = {formula_examples,   type_examples,   function_examples,
                                         reduction_examples, matrix_examples, NULL};

static array old_contents(const char *text, const array *expected)
{
    if (text)
        return parse_array(text, expected->type);

    array junk = array_like(expected);
    generate(&junk, (recipe){CONSTANT, 77});
    return junk;
}

static bool holds_in(tdm_context *ctx, const example *e, tdm_dtype real, FILE *why)
{
    trial t = {e->call, e->accuracy};
    for (int i = 0; i < MAX_OUTPUTS && e->outputs[i]; i++) {
        t.expected.outputs[i] = parse_array(e->outputs[i], real);
        add_operand(&t, old_contents(e->before[i], &t.expected.outputs[i]));
    }
    t.output_count = t.operand_count;
    for (int i = 0; i < MAX_INPUTS && e->inputs[i]; i++)
        add_operand(&t, parse_array(e->inputs[i], real));
    if (e->fault)
        snprintf(t.expected.fault, sizeof t.expected.fault, "%s", e->fault);

    bool ok = passes(ctx, &t, why);
    free_trial(&t);
    return ok;
}

bool gives_worked_values(tdm_context *ctx, const example *e, FILE *why)
{
    return holds_in(ctx, e, TDM_F32, why) && holds_in(ctx, e, TDM_F64, why);
}
