/* Elementwise functions and reductions: each is a formula. */
#include "core/map.h"

tdm_status tdm_fill(tdm_tensor out, double value)
{
    request r = {.function = __func__};
    tdm_operand result = take_output(&r, "out", &out);
    if (r.status == TDM_OK)
        r.status = fill_operand(&r, &result, value);
    return finish(&r);
}

static tdm_status evaluate(request *r, const char *formula, int output_count,
                           const tdm_tensor *outputs, int input_count, const tdm_tensor *inputs,
                           const char *const *names)
{
    tdm_operand operands[TDM_MAX_FORMULA_OUTPUTS + TDM_MAX_FORMULA_INPUTS];
    for (int i = 0; i < output_count; i++)
        operands[i] = take_output(r, names[i], &outputs[i]);
    for (int i = 0; i < input_count; i++)
        operands[output_count + i] = take_value(r, names[output_count + i], &inputs[i]);

    if (r->status == TDM_OK)
        r->status =
            run_map(r, &(map_job){formula, output_count, input_count, operands, names, false});
    return finish(r);
}

tdm_status tdm_add(tdm_tensor out, tdm_tensor a, tdm_tensor b)
{
    static const char *const names[] = {"out", "a", "b"};
    request r = {.function = __func__};
    return evaluate(&r, "a + b", 1, &out, 2, (tdm_tensor[]){a, b}, names);
}

static tdm_status reduce(const char *function, const char *formula, const tdm_tensor *out,
                         const tdm_tensor *in)
{
    static const char *const names[] = {"out", "in"};
    request r = {.function = function};
    return evaluate(&r, formula, 1, out, 1, in, names);
}

tdm_status tdm_sum(tdm_tensor out, tdm_tensor in)
{
    return reduce(__func__, "sum(a)", &out, &in);
}

tdm_status tdm_max(tdm_tensor out, tdm_tensor in)
{
    return reduce(__func__, "max(a)", &out, &in);
}

tdm_status tdm_min(tdm_tensor out, tdm_tensor in)
{
    return reduce(__func__, "min(a)", &out, &in);
}

static tdm_status check_lists(size_t output_count, const tdm_tensor *outputs,
                              const char *expression, size_t count, const tdm_tensor *inputs)
{
    if (output_count < 1 || output_count > TDM_MAX_FORMULA_OUTPUTS)
        return tdm_fail(TDM_ERR_ARGUMENT, "output_count is %zu; it must be 1 to %d", output_count,
                        TDM_MAX_FORMULA_OUTPUTS);
    if (count > TDM_MAX_FORMULA_INPUTS)
        return tdm_fail(TDM_ERR_ARGUMENT, "count is %zu; it must be at most %d", count,
                        TDM_MAX_FORMULA_INPUTS);

    const char *missing = !outputs               ? "outputs"
                          : !expression          ? "expression"
                          : !inputs && count > 0 ? "inputs"
                                                 : NULL;
    return missing ? tdm_fail(TDM_ERR_ARGUMENT, "%s is NULL", missing) : TDM_OK;
}

static tdm_status evaluate_lists(request *r, size_t output_count, const tdm_tensor *outputs,
                                 const char *const *output_names, const char *expression,
                                 size_t count, const tdm_tensor *inputs)
{
    static const char *const input_names[TDM_MAX_FORMULA_INPUTS] = {
        "input a", "input b", "input c", "input d", "input e", "input f", "input g", "input h",
        "input i", "input j", "input k", "input l", "input m", "input n", "input o", "input p",
    };

    r->status = check_lists(output_count, outputs, expression, count, inputs);
    if (r->status != TDM_OK) {
        r->owner = outputs && output_count > 0 ? outputs->owner : 0;
        return finish(r);
    }

    const char *names[TDM_MAX_FORMULA_OUTPUTS + TDM_MAX_FORMULA_INPUTS] = {NULL};
    for (size_t i = 0; i < output_count + count; i++)
        names[i] = i < output_count ? output_names[i] : input_names[i - output_count];
    return evaluate(r, expression, (int)output_count, outputs, (int)count, inputs, names);
}

tdm_status tdm_eval(tdm_tensor out, const char *expression, size_t count, const tdm_tensor *inputs)
{
    static const char *const names[] = {"out"};
    request r = {.function = __func__};
    return evaluate_lists(&r, 1, &out, names, expression, count, inputs);
}

tdm_status tdm_eval_many(size_t output_count, const tdm_tensor *outputs, const char *expression,
                         size_t count, const tdm_tensor *inputs)
{
    static const char *const names[TDM_MAX_FORMULA_OUTPUTS] = {
        "outputs[0]", "outputs[1]", "outputs[2]", "outputs[3]",
        "outputs[4]", "outputs[5]", "outputs[6]", "outputs[7]",
    };
    request r = {.function = __func__};
    return evaluate_lists(&r, output_count, outputs, names, expression, count, inputs);
}
