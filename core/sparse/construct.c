/* Sparse matrices from nothing, from dense ones, and as copies. */
#include "core/sparse/dense.h"
#include "core/sparse/entries.h"
#include "core/tensor/transfer.h"

static tdm_status zeros(request *r, tdm_sparse *made, tdm_dtype type, tdm_sparse_format format,
                        const int64_t shape[2])
{
    int major = is_by_columns(format);
    entry_list none = {shape[major], shape[!major], .values = {.type = type}};
    TRY(check_real("type", &none.values));
    TRY(check_format(format));
    TRY(check_shape(2, shape));
    TRY(make_vector(r, &none.keys, TDM_I64, 0));
    TRY(make_vector(r, &none.values, type, 0));
    return store_entries(r, made, format, &none);
}

tdm_sparse tdm_sparse_zeros(tdm_context *ctx, tdm_dtype type, tdm_sparse_format format,
                            int64_t rows, int64_t cols)
{
    request r = {.function = __func__};
    tdm_sparse made = {0};
    if (take_context(&r, ctx))
        r.status = zeros(&r, &made, type, format, (int64_t[]){rows, cols});
    return finish_sparse(&r, &made);
}

static tdm_status from_nonzero_rows(request *r, tdm_sparse *made, bool by_columns,
                                    const tdm_operand *in)
{
    tdm_operand chosen = {.rank = 2, .shape = {in->shape[0], 1}};
    tdm_operand values;
    TRY(make_temporary(r, &chosen, &chosen, TDM_U8));
    TRY(COMPUTE(r, "max(a != 0) > 0", chosen, *in));
    TRY(find_flags(r, &chosen, &chosen));
    TRY(check_entries(chosen.shape[0] * in->shape[1]));
    TRY(pick(r, &values, in, &chosen));
    return store_rows(r, made, by_columns, in->shape[0], chosen, &values);
}

tdm_status from_dense(request *r, tdm_sparse *made, tdm_sparse_format format, tdm_operand in)
{
    TRY(check_format(format));
    TRY(check_real("in", &in));
    TRY(check_rank("in", &in, 2));
    if (is_by_columns(format))
        in = transposed(in);
    if (is_whole(format))
        return from_nonzero_rows(r, made, is_by_columns(format), &in);

    entry_list list = {in.shape[0], .cols = in.shape[1]};
    tdm_operand flags, at[2], places;
    TRY(DERIVE(r, &flags, TDM_U8, "a != 0", in));
    TRY(find_flags(r, &list.keys, &flags));
    TRY(split_keys(r, at, &list.keys, list.cols));
    TRY(locate(r, &places, &in, at));
    TRY(pick(r, &list.values, &in, &places));
    return store_entries(r, made, format, &list);
}

tdm_sparse tdm_sparse_from_dense(tdm_sparse_format format, tdm_tensor in)
{
    request r = {.function = __func__};
    tdm_sparse made = {0};
    tdm_operand dense = take_input(&r, "in", &in);
    if (r.status == TDM_OK)
        r.status = from_dense(&r, &made, format, dense);
    return finish_sparse(&r, &made);
}

static tdm_status from_diagonal(request *r, tdm_sparse *made, const tdm_operand *values)
{
    TRY(check_real("values", values));
    TRY(check_rank("values", values, 1));
    int64_t order = values->shape[0];
    TRY(check_entries(order));

    compressed matrix = {.values = *values};
    TRY(make_counting(r, &matrix.offsets, order + 1));
    TRY(make_counting(r, &matrix.indices, order));
    TRY(replace_by_copy(r, &matrix.values, values->type));
    return store_compressed(r, made, TDM_CSR, order, &matrix);
}

tdm_sparse tdm_sparse_from_diagonal(tdm_tensor values)
{
    request r = {.function = __func__};
    tdm_sparse made = {0};
    tdm_operand vector = take_input(&r, "values", &values);
    if (r.status == TDM_OK)
        r.status = from_diagonal(&r, &made, &vector);
    return finish_sparse(&r, &made);
}

/* ---- Copies ---- */

static tdm_status share_pattern(request *r, tdm_sparse *made, const sparse *s, tdm_dtype type,
                                const tdm_operand *contents)
{
    tdm_operand values;
    TRY(make_temporary(r, &values, &s->values, type));
    TRY(copy_operand(r, &values, contents));
    return publish_like(r, made, s, values);
}

static tdm_sparse construct_like(const char *function, const tdm_sparse *model, bool copies)
{
    request r = {.function = function};
    tdm_sparse made = {0};
    const sparse s = take_sparse(&r, "s", model);
    const tdm_operand contents = copies ? s.values : immediate(0);
    if (r.status == TDM_OK)
        r.status = share_pattern(&r, &made, &s, model->type, &contents);
    return finish_sparse(&r, &made);
}

tdm_sparse tdm_sparse_zeros_like(tdm_sparse s)
{
    return construct_like(__func__, &s, false);
}

tdm_sparse tdm_sparse_clone(tdm_sparse s)
{
    return construct_like(__func__, &s, true);
}

static tdm_status fetch(request *r, tdm_operand *made, request *source, const tdm_operand *in,
                        tdm_dtype type)
{
    TRY(make_temporary(r, made, in, type));
    return copy_across(r, made, source, *in);
}

static tdm_status clone_to(request *r, tdm_sparse *made, tdm_dtype type, request *source,
                           const sparse *s)
{
    tdm_operand values = {.type = type};
    TRY(check_real("type", &values));
    if (source->context == r->context)
        return share_pattern(r, made, s, type, &s->values);

    const pattern *p = s->pattern;
    pattern draft = {p->rows, p->cols, .whole_rows = p->whole_rows};
    if (p->whole_rows) {
        TRY(fetch(r, &draft.row_indices, source, &p->row_indices, p->row_indices.type));
    } else {
        const row_order *own = &p->orders[0];
        TRY(fetch(r, &draft.orders[0].offsets, source, &own->offsets, own->offsets.type));
        TRY(fetch(r, &draft.orders[0].indices, source, &own->indices, own->indices.type));
    }
    TRY(fetch(r, &values, source, &s->values, type));
    return publish(r, made, s->transposed, &draft, values);
}

tdm_sparse tdm_sparse_clone_to(tdm_context *ctx, tdm_dtype type, tdm_sparse s)
{
    request r = {.function = __func__};
    tdm_sparse made = {0};
    take_context(&r, ctx);

    /* s may have a context of its own, so it gets a request of its own. */
    request source = {.function = __func__, .status = r.status};
    const sparse matrix = take_sparse(&source, "s", &s);
    r.status = source.status;
    if (r.status == TDM_OK)
        r.status = clone_to(&r, &made, type, &source, &matrix);
    finish_source(&source, &r);
    return finish_sparse(&r, &made);
}
