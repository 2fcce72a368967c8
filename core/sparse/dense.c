/* Elementwise work between a sparse matrix and dense ones. */
#include "core/sparse/dense.h"

#include "core/dense/eval.h"

tdm_status locate(request *r, tdm_operand *places, tdm_operand *matrix, const tdm_operand at[2])
{
    const tdm_operand whole = *matrix;
    int64_t origin = 0;
    *matrix = flattened(whole, 0, &origin);
    return DERIVE(r, places, position_type(matrix->shape[0]), "a * c + b * d + e", at[0], at[1],
                  immediate((double)whole.strides[0]), immediate((double)whole.strides[1]),
                  immediate((double)origin));
}

tdm_status locate_entries(request *r, tdm_operand *places, tdm_operand *dense, tdm_operand *values,
                          const sparse *s)
{
    if (s->pattern->whole_rows) {
        *places = s->pattern->row_indices;
        *dense = s->transposed ? transposed(*dense) : *dense;
        *values = stored_rows_of(s);
        return TDM_OK;
    }
    tdm_operand at[2];
    *values = s->values;
    TRY(find_coordinates(r, at, s));
    return locate(r, places, dense, at);
}

tdm_status take_at_entries(request *r, tdm_operand *x, const sparse *s)
{
    if (count_of(x) == 1) {
        set_rank(x, 0);
        return TDM_OK;
    }
    set_rank(x, 2);
    x->shape[0] = extent_of(s, 0);
    x->shape[1] = extent_of(s, 1);

    tdm_operand places, values;
    TRY(locate_entries(r, &places, x, &values, s));
    TRY(pick(r, x, x, &places));
    *x = as_vector(*x);
    return TDM_OK;
}

/* ---- Into the entries ---- */

/* x has room for `out` twice, and then holds `count` inputs. */
static tdm_status update_entries(request *r, const sparse *out, const char *expression, int count,
                                 tdm_operand *x, const char *const *names)
{
    x[0] = x[1] = out->values;
    for (int i = 0; i < count; i++) {
        TRY(check_broadcasts(names[i], &x[2 + i], "out", out));
        TRY(take_at_entries(r, &x[2 + i], out));
    }
    return run_map(r, &(map_job){expression, 1, count + 1, .operands = x});
}

tdm_status tdm_sparse_eval(tdm_sparse out, const char *expression, size_t count,
                           const tdm_tensor *inputs)
{
    request r = {.function = __func__};
    tdm_operand x[1 + TDM_MAX_FORMULA_INPUTS];
    const sparse s = take_sparse(&r, "out", &out);
    if (r.status == TDM_OK)
        r.status = check_inputs(expression, count, inputs, TDM_MAX_FORMULA_INPUTS - 1);
    for (size_t i = 0; r.status == TDM_OK && i < count; i++)
        x[2 + i] = take_value(&r, input_names[i + 1], &inputs[i]);
    if (r.status == TDM_OK)
        r.status = update_entries(&r, &s, expression, (int)count, x, input_names + 1);
    return finish(&r);
}

tdm_status tdm_sparse_apply_mask(tdm_sparse out, tdm_tensor mask)
{
    request r = {.function = __func__};
    tdm_operand x[3];
    const sparse s = take_sparse(&r, "out", &out);
    x[2] = take_value(&r, "mask", &mask);
    if (r.status == TDM_OK)
        r.status = update_entries(&r, &s, "b ? a : 0", 1, x, (const char *[]){"mask"});
    return finish(&r);
}

/* ---- Out of the entries ---- */

tdm_status write_entries(request *r, tdm_primitive scatter, const tdm_operand *out, double alpha,
                         sparse in, double beta)
{
    tdm_operand dense = *out;
    tdm_operand places, values;
    if (in.values.type != out->type)
        TRY(replace_by_copy(r, &in.values, out->type));
    TRY(keep_apart(r, &in.values, out));
    TRY(locate_entries(r, &places, &dense, &values, &in));
    TRY(scale_output(r, out, beta));
    return scatter_distinct(r, scatter, &dense, alpha, &values, &places);
}

tdm_status tdm_sparse_to_dense(tdm_tensor out, tdm_sparse s)
{
    request r = {.function = __func__};
    const tdm_operand dense = take_output(&r, "out", &out);
    const sparse in = take_sparse(&r, "s", &s);
    if (r.status == TDM_OK) {
        const tdm_operand outline = outline_of(&in);
        r.status = check_same_shape("out", &dense, "s", &outline);
    }
    if (r.status == TDM_OK)
        r.status = write_entries(&r, TDM_SCATTER, &dense, 0, in, 0);
    return finish(&r);
}

tdm_status tdm_sparse_axpby(tdm_tensor out, double alpha, tdm_sparse in, double beta)
{
    request r = {.function = __func__};
    const tdm_operand dense = take_output(&r, "out", &out);
    const sparse s = take_sparse(&r, "in", &in);
    if (r.status == TDM_OK) {
        const tdm_operand outline = outline_of(&s);
        r.status = check_alike("out", &dense, "in", &outline);
    }
    if (r.status == TDM_OK)
        r.status = alpha == 0 ? scale_output(&r, &dense, beta)
                              : write_entries(&r, TDM_SCATTER_ADD, &dense, alpha, s, beta);
    return finish(&r);
}
