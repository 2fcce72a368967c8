/* Elementwise work between two sparse matrices. */
#include "core/dense/reduce.h"
#include "core/sparse/entries.h"

static bool have_one_pattern(const sparse *a, const sparse *b)
{
    return a->pattern == b->pattern && a->transposed == b->transposed;
}

/* For each entry of s, the number of the entry of `in` at its position, or -1. */
static tdm_status match_entries(request *r, tdm_operand *matches, sparse s, sparse in)
{
    if (have_one_pattern(&s, &in))
        return make_counting(r, matches, entries_of(&s));

    s = oriented(s, format_of(&in));
    in = oriented(in, format_of(&in));
    entry_list wanted, held;
    tdm_operand found;
    TRY(list_entries(r, &wanted, &s));
    TRY(list_entries(r, &held, &in));
    TRY(count_below(r, matches, &held.keys, &wanted.keys));
    TRY(COMPUTE(r, "a < b ? a : -1", *matches, *matches, immediate((double)entries_of(&in))));
    TRY(pick(r, &found, &held.keys, matches));
    return COMPUTE(r, "b == c ? a : -1", *matches, *matches, found, wanted.keys);
}

/* The value of `in` at each entry of s, or 0. */
static tdm_status look_up(request *r, tdm_operand *found, const sparse *s, const sparse *in)
{
    tdm_operand matches;
    TRY(match_entries(r, &matches, *s, *in));
    return pick(r, found, &in->values, &matches);
}

static tdm_status copy(request *r, const sparse *out, const sparse *in)
{
    tdm_operand found = in->values;
    TRY(check_sparse_shapes("in", in, "out", out));
    if (!have_one_pattern(out, in))
        TRY(look_up(r, &found, out, in));
    return copy_operand(r, &out->values, &found);
}

tdm_status tdm_sparse_copy(tdm_sparse out, tdm_sparse in)
{
    request r = {.function = __func__};
    const sparse to = take_sparse(&r, "out", &out);
    const sparse from = take_sparse(&r, "in", &in);
    if (r.status == TDM_OK)
        r.status = copy(&r, &to, &from);
    return finish(&r);
}

/* Compares the two at the entries of one, and then at those of the other. */
static tdm_status compare(request *r, const tdm_operand *out, const sparse *a, const sparse *b,
                          double relative, double absolute)
{
    if (count_of(out) != 1)
        return tdm_fail(TDM_ERR_SHAPE, "out has shape %s; it must have one element",
                        shape_of(out).text);
    TRY(check_sparse_shapes("b", b, "a", a));

    tdm_operand a_at_b, b_at_a, pair[2];
    TRY(look_up(r, &b_at_a, a, b));
    TRY(look_up(r, &a_at_b, b, a));
    TRY(join(r, &pair[0], a->values.type, &a->values, &a_at_b));
    TRY(join(r, &pair[1], b->values.type, &b_at_a, &b->values));
    return all_close(r, out, pair, relative, absolute);
}

tdm_status tdm_sparse_all_close(tdm_tensor out, tdm_sparse a, tdm_sparse b, double relative,
                                double absolute)
{
    request r = {.function = __func__};
    const tdm_operand result = take_output(&r, "out", &out);
    const sparse x = take_sparse(&r, "a", &a);
    const sparse y = take_sparse(&r, "b", &b);
    if (r.status == TDM_OK)
        r.status = compare(&r, &result, &x, &y, relative, absolute);
    return finish(&r);
}

/* ---- New matrices ---- */

static tdm_status check_pair(const sparse *a, const sparse *b)
{
    TRY(check_same_type("b", &b->values, "a", &a->values));
    return check_sparse_shapes("b", b, "a", a);
}

/* alpha x, and then beta y. */
static tdm_status join_scaled(request *r, tdm_operand *made, double alpha, tdm_operand x,
                              double beta, tdm_operand y)
{
    *made = x;
    made->shape[0] += y.shape[0];
    TRY(make_temporary(r, made, made, x.type));
    TRY(COMPUTE(r, "a * b", part_of(*made, 0, 0, x.shape[0]), x, immediate(alpha)));
    return COMPUTE(r, "a * b", part_of(*made, 0, x.shape[0], y.shape[0]), y, immediate(beta));
}

static tdm_status add(request *r, tdm_sparse *made, double alpha, sparse a, double beta, sparse b)
{
    TRY(check_pair(&a, &b));
    tdm_sparse_format format = format_of(&a);
    tdm_operand values;
    if (have_one_pattern(&a, &b)) {
        TRY(DERIVE(r, &values, a.values.type, "c * a + d * b", a.values, b.values, immediate(alpha),
                   immediate(beta)));
        return publish_like(r, made, &a, values);
    }

    TRY(check_entries(entries_of(&a) + entries_of(&b)));
    if (is_whole(format) && format_of(&b) == format) {
        tdm_operand indices = a.pattern->row_indices;
        TRY(check_entries(indices.shape[0] + b.pattern->row_indices.shape[0]));
        TRY(join(r, &indices, indices.type, &indices, &b.pattern->row_indices));
        TRY(join_scaled(r, &values, alpha, stored_rows_of(&a), beta, stored_rows_of(&b)));
        return assemble_rows(r, made, a.transposed, a.pattern->rows, &indices, &values);
    }

    entry_list list, more;
    a = oriented(a, format);
    b = oriented(b, format);
    TRY(list_entries(r, &list, &a));
    TRY(list_entries(r, &more, &b));
    TRY(join(r, &list.keys, TDM_I64, &list.keys, &more.keys));
    TRY(join_scaled(r, &list.values, alpha, a.values, beta, b.values));
    return assemble_entries(r, made, format, list);
}

tdm_sparse tdm_sparse_add(double alpha, tdm_sparse a, double beta, tdm_sparse b)
{
    request r = {.function = __func__};
    tdm_sparse made = {0};
    const sparse x = take_sparse(&r, "a", &a);
    const sparse y = take_sparse(&r, "b", &b);
    if (r.status == TDM_OK)
        r.status = add(&r, &made, alpha, x, beta, y);
    return finish_sparse(&r, &made);
}

static tdm_status multiply(request *r, tdm_sparse *made, const sparse *a, const sparse *b)
{
    TRY(check_pair(a, b));
    const sparse stored = oriented(*a, format_of(a));
    entry_list list;
    tdm_operand matches, factors, flags;
    TRY(match_entries(r, &matches, *a, *b));
    TRY(pick(r, &factors, &b->values, &matches));
    TRY(COMPUTE(r, "a * b", factors, a->values, factors));
    if (have_one_pattern(a, b))
        return publish_like(r, made, a, factors);

    TRY(list_entries(r, &list, &stored));
    list.values = factors;
    TRY(DERIVE(r, &flags, TDM_U8, "a >= 0", matches));
    TRY(keep_flagged(r, &list, &flags));
    return store_entries(r, made, format_of(a), &list);
}

tdm_sparse tdm_sparse_multiply(tdm_sparse a, tdm_sparse b)
{
    request r = {.function = __func__};
    tdm_sparse made = {0};
    const sparse x = take_sparse(&r, "a", &a);
    const sparse y = take_sparse(&r, "b", &b);
    if (r.status == TDM_OK)
        r.status = multiply(&r, &made, &x, &y);
    return finish_sparse(&r, &made);
}
