/* The user's own formulas. */
#include "core/dense/eval.h"

#include "core/formula/evaluate.h"

#include <string.h>

typedef struct user_formula {
    const char *function;
    size_t output_count;
    const tdm_tensor *outputs;
    const char *const *output_names;
    const char *expression;
    size_t count;
    const tdm_tensor *inputs;
    blend_kind blend;
    double alpha, beta;
} user_formula;

const char *const input_names[TDM_MAX_FORMULA_INPUTS] = {
    "input a", "input b", "input c", "input d", "input e", "input f", "input g", "input h",
    "input i", "input j", "input k", "input l", "input m", "input n", "input o", "input p",
};

tdm_status check_inputs(const char *expression, size_t count, const tdm_tensor *inputs, size_t most)
{
    if (count > most)
        return tdm_fail(TDM_ERR_ARGUMENT, "count is %zu; it must be at most %zu", count, most);
    const char *missing = !expression ? "expression" : !inputs && count > 0 ? "inputs" : NULL;
    return missing ? tdm_fail(TDM_ERR_ARGUMENT, "%s is NULL", missing) : TDM_OK;
}

static tdm_status check_lists(const user_formula *f)
{
    if (f->output_count < 1 || f->output_count > TDM_MAX_FORMULA_OUTPUTS)
        return tdm_fail(TDM_ERR_ARGUMENT, "output_count is %zu; it must be 1 to %d",
                        f->output_count, TDM_MAX_FORMULA_OUTPUTS);
    if (!f->outputs)
        return tdm_fail(TDM_ERR_ARGUMENT, "outputs is NULL");
    return check_inputs(f->expression, f->count, f->inputs,
                        TDM_MAX_FORMULA_INPUTS - (f->blend == BLEND_NONE ? 0 : BLEND_INPUTS));
}

static tdm_status evaluate_lists(const user_formula *f)
{
    tdm_status status = check_lists(f);
    if (status != TDM_OK)
        return refuse_early(f->function, f->output_count > 0 ? f->outputs : NULL, status);

    const char *names[TDM_MAX_FORMULA_OUTPUTS + TDM_MAX_FORMULA_INPUTS];
    memcpy(names, f->output_names, f->output_count * sizeof *names);
    memcpy(names + f->output_count, input_names, sizeof input_names);
    map_job job = {f->expression, (int)f->output_count, (int)f->count, .names = names,
                   .blend = f->blend};
    if (f->blend == BLEND_NONE)
        return evaluate(f->function, job, f->outputs, f->inputs);

    tdm_tensor inputs[TDM_MAX_FORMULA_INPUTS];
    for (size_t i = 0; i < f->count; i++)
        inputs[i] = f->inputs[i];
    job.input_count += BLEND_INPUTS;
    inputs[job.input_count + ALPHA_LETTER] = tdm_scalar(f->alpha);
    inputs[job.input_count + BETA_LETTER] = tdm_scalar(f->beta);
    inputs[job.input_count + OLD_LETTER] = f->outputs[0];
    return evaluate(f->function, job, f->outputs, inputs);
}

static const char *const one_output[] = {"out"};

tdm_status tdm_eval(tdm_tensor out, const char *expression, size_t count, const tdm_tensor *inputs)
{
    return evaluate_lists(
        &(user_formula){__func__, 1, &out, one_output, expression, count, .inputs = inputs});
}

tdm_status tdm_map(tdm_tensor out, double alpha, const char *expression, size_t count,
                   const tdm_tensor *inputs, double beta)
{
    return evaluate_lists(&(user_formula){__func__, 1, &out, one_output, expression, count, inputs,
                                          beta == 0 ? BLEND_ALPHA : BLEND_ALPHA_BETA, alpha, beta});
}

tdm_status tdm_eval_many(size_t output_count, const tdm_tensor *outputs, const char *expression,
                         size_t count, const tdm_tensor *inputs)
{
    static const char *const names[TDM_MAX_FORMULA_OUTPUTS] = {
        "outputs[0]", "outputs[1]", "outputs[2]", "outputs[3]",
        "outputs[4]", "outputs[5]", "outputs[6]", "outputs[7]",
    };
    return evaluate_lists(&(user_formula){__func__, output_count, outputs, names, expression, count,
                                          .inputs = inputs});
}
