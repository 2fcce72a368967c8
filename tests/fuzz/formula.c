/* The input is a formula. It is run in each working type, elementwise and as a reduction. */
#include "tests/fuzz/fuzz.h"

#include <math.h>
#include <stdlib.h>

enum { ROWS = 2, COLUMNS = 3, MAP_INPUTS = TDM_MAX_FORMULA_INPUTS - 3, UNTOUCHED = 7 };

/* One for each comma outside brackets, and one more. */
static size_t count_results(const char *formula)
{
    size_t count = 1;
    for (int depth = 0; *formula; formula++) {
        depth += (*formula == '(') - (*formula == ')');
        count += *formula == ',' && depth == 0 && count < TDM_MAX_FORMULA_OUTPUTS;
    }
    return count;
}

/* Extreme values, as a matrix, a reversed one, a row, a column and an immediate, over and over. */
static void make_inputs(tdm_tensor *inputs, tdm_context *ctx, tdm_dtype type)
{
    static const double extremes[ROWS][COLUMNS] = {{-INFINITY, -1, 0}, {NAN, 64.5, INFINITY}};
    tdm_tensor doubles = tdm_matrix(ctx, TDM_F64, ROWS, COLUMNS);
    tdm_tensor m = tdm_matrix(ctx, type, ROWS, COLUMNS);
    must(tdm_write(doubles, extremes, sizeof extremes));
    must(tdm_copy(m, doubles));

    const tdm_tensor views[] = {m, tdm_reverse(m, 1), tdm_select(m, 0, 1), tdm_slice(m, 1, 1, 2),
                                tdm_scalar(-1)};
    for (size_t i = 0; i < TDM_MAX_FORMULA_INPUTS; i++)
        inputs[i] = views[i % COUNT(views)];
}

static tdm_status evaluate(const char *formula, const tdm_tensor *inputs, int64_t columns)
{
    tdm_tensor old = tdm_matrix(tdm_context_of(inputs[0]), inputs[0].type, ROWS, columns);
    must(tdm_fill(old, UNTOUCHED));

    tdm_tensor outputs[TDM_MAX_FORMULA_OUTPUTS] = {0};
    size_t count = count_results(formula);
    for (size_t i = 0; i < count; i++)
        outputs[i] = tdm_clone(old);

    tdm_status status = tdm_eval_many(count, outputs, formula, TDM_MAX_FORMULA_INPUTS, inputs);
    if (status != TDM_OK) {
        require(error_mentions("tdm_eval_many: "), "a refusal names the function");
        for (size_t i = 0; i < count; i++)
            require(same_values(outputs[i], old), "a refused formula changes nothing");
    }

    /* tdm_map() has less room for inputs and steps, so it may refuse more. */
    if (tdm_map(old, 1, formula, MAP_INPUTS, inputs, 0) == TDM_OK && status == TDM_OK)
        require(same_values(outputs[0], old), "tdm_map() gives what tdm_eval_many() does");
    return status;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const tdm_dtype types[] = {TDM_I64, TDM_F32, TDM_F64};
    char *formula = as_text(data, size);
    tdm_context *ctx = open_reference();

    for (size_t i = 0; i < COUNT(types); i++) {
        tdm_tensor inputs[TDM_MAX_FORMULA_INPUTS];
        make_inputs(inputs, ctx, types[i]);
        if (evaluate(formula, inputs, COLUMNS) == TDM_ERR_FORMULA)
            break;
        evaluate(formula, inputs, 1);
    }
    tdm_close(ctx);
    free(formula);
    return 0;
}
