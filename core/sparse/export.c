/* Copies of a pattern's arrays, and of the diagonal. */
#include "core/sparse/handle.h"

/* `in` holds numbers below `bound`. */
static tdm_status check_room(const char *name, const tdm_operand *out, const char *in_name,
                             const tdm_operand *in, int64_t bound)
{
    TRY(check_holds_positions(name, out, bound));
    return check_same_shape(name, out, in_name, in);
}

/* A vector with an element for each value, in the shape that tdm_sparse_values() gives. */
static tdm_operand like_values(sparse s, const tdm_operand *vector)
{
    if (!s.pattern->whole_rows)
        return *vector;
    s.values = *vector;
    return s.transposed ? transposed(stored_rows_of(&s)) : stored_rows_of(&s);
}

static tdm_status export_coordinates(request *r, const tdm_operand out[2], const sparse *s)
{
    const tdm_operand values = like_values(*s, &s->values);
    TRY(check_room("row_indices", &out[0], "the values", &values, extent_of(s, 0)));
    TRY(check_room("col_indices", &out[1], "the values", &values, extent_of(s, 1)));
    TRY(check_disjoint("col_indices", &out[1], "row_indices", &out[0]));

    tdm_operand at[2];
    TRY(find_coordinates(r, at, s));
    const tdm_operand x[] = {out[0], out[1], like_values(*s, &at[0]), like_values(*s, &at[1])};
    return run_map(r, &(map_job){"a, b", 2, 2, .operands = x});
}

tdm_status tdm_sparse_coordinates(tdm_tensor row_indices, tdm_tensor col_indices, tdm_sparse s)
{
    request r = {.function = __func__};
    tdm_operand out[2];
    out[0] = take_output(&r, "row_indices", &row_indices);
    out[1] = take_output(&r, "col_indices", &col_indices);
    const sparse matrix = take_sparse(&r, "s", &s);
    if (r.status == TDM_OK)
        r.status = export_coordinates(&r, out, &matrix);
    return finish(&r);
}

static tdm_status export_offsets(request *r, const tdm_operand *out, const sparse *s)
{
    if (s->pattern->whole_rows)
        return tdm_fail(TDM_ERR_ARGUMENT, "s stores whole %s, which have no offsets",
                        s->transposed ? "columns" : "rows");
    const tdm_operand *offsets = &s->pattern->orders[0].offsets;
    TRY(check_room("out", out, "the list of offsets", offsets, entries_of(s) + 1));
    return copy_operand(r, out, offsets);
}

static tdm_status export_indices(request *r, const tdm_operand *out, const sparse *s)
{
    const pattern *p = s->pattern;
    const tdm_operand *indices = p->whole_rows ? &p->row_indices : &p->orders[0].indices;
    TRY(check_room("out", out, "the list of indices", indices, p->whole_rows ? p->rows : p->cols));
    return copy_operand(r, out, indices);
}

static tdm_status export_diagonal(request *r, const tdm_operand *out, const sparse *s)
{
    const pattern *p = s->pattern;
    const tdm_operand wanted = {.rank = 1, .shape = {p->rows < p->cols ? p->rows : p->cols}};
    TRY(check_same_shape("out", out, "the diagonal", &wanted));

    tdm_operand at[2], chosen, values;
    TRY(find_coordinates(r, at, s));
    TRY(DERIVE(r, &chosen, position_type(wanted.shape[0]), "a == b ? a : -1", at[0], at[1]));
    values = s->values;
    TRY(replace_by_copy(r, &values, out->type));
    TRY(fill_operand(r, out, 0));
    return scatter_distinct(r, TDM_SCATTER, out, 0, &values, &chosen);
}

typedef tdm_status exporter(request *r, const tdm_operand *out, const sparse *s);

static tdm_status export_vector(const char *function, exporter *work, const tdm_tensor *out,
                                const tdm_sparse *s)
{
    request r = {.function = function};
    const tdm_operand vector = take_output(&r, "out", out);
    const sparse matrix = take_sparse(&r, "s", s);
    if (r.status == TDM_OK)
        r.status = work(&r, &vector, &matrix);
    return finish(&r);
}

tdm_status tdm_sparse_offsets(tdm_tensor out, tdm_sparse s)
{
    return export_vector(__func__, export_offsets, &out, &s);
}

tdm_status tdm_sparse_indices(tdm_tensor out, tdm_sparse s)
{
    return export_vector(__func__, export_indices, &out, &s);
}

tdm_status tdm_sparse_diagonal(tdm_tensor out, tdm_sparse s)
{
    return export_vector(__func__, export_diagonal, &out, &s);
}
