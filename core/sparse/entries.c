#include "core/sparse/entries.h"

#include "core/sparse/gemm.h"

tdm_status make_keys(request *r, tdm_operand *made, const tdm_operand at[2], int64_t cols,
                     int64_t origin)
{
    tdm_operand step, first;
    TRY(make_integer(r, &step, cols));
    TRY(make_integer(r, &first, origin));
    return DERIVE(r, made, TDM_I64, "a * c + b + d", at[0], at[1], step, first);
}

static tdm_status find_columns(request *r, tdm_operand *made, const tdm_operand *keys, int64_t cols)
{
    tdm_operand divisor;
    TRY(make_integer(r, &divisor, cols));
    return DERIVE(r, made, position_type(cols), "a % b", *keys, divisor);
}

/* Modulo 2^64. An odd number is its own inverse to three bits, and Newton's steps double them. */
static uint64_t inverse_of(uint64_t odd)
{
    uint64_t inverse = odd;
    while (inverse * odd != 1)
        inverse *= 2 - inverse * odd;
    return inverse;
}

/* Formulas divide only reals, but where nothing remains a multiplication that wraps will do. */
tdm_status split_keys(request *r, tdm_operand at[2], const tdm_operand *keys, int64_t cols)
{
    int twos = cols > 0 ? __builtin_ctzll(cols) : 0;
    tdm_operand inverse;
    TRY(find_columns(r, &at[1], keys, cols));
    TRY(make_integer(r, &inverse, (int64_t)inverse_of(cols >> twos | 1)));
    return DERIVE(r, &at[0], TDM_I64, "(a - b >> c) * d", *keys, at[1], immediate(twos), inverse);
}

tdm_status list_entries(request *r, entry_list *made, const sparse *s)
{
    tdm_operand at[2];
    *made = (entry_list){extent_of(s, 0), extent_of(s, 1), .values = s->values};
    TRY(find_coordinates(r, at, s));
    return make_keys(r, &made->keys, at, made->cols, 0);
}

tdm_status keep_flagged(request *r, entry_list *list, const tdm_operand *flags)
{
    tdm_operand kept;
    TRY(find_flags(r, &kept, flags));
    TRY(pick(r, &list->keys, &list->keys, &kept));
    return pick(r, &list->values, &list->values, &kept);
}

/* ---- Storing ---- */

tdm_status store_rows(request *r, tdm_sparse *made, bool by_columns, int64_t rows,
                      tdm_operand indices, const tdm_operand *values)
{
    if (indices.type != position_type(rows))
        TRY(replace_by_copy(r, &indices, position_type(rows)));
    const pattern draft = {rows, values->shape[1], .whole_rows = true, .row_indices = indices};
    return publish(r, made, by_columns, &draft, *values);
}

/* The rows that have entries, filled up with zeros. at[0] never falls. */
static tdm_status store_as_whole_rows(request *r, tdm_sparse *made, bool by_columns,
                                      const int64_t shape[2], tdm_operand at[2],
                                      const tdm_operand *values)
{
    grouping rows;
    TRY(group_keys(r, &rows, &at[0], shape[0]));
    tdm_operand stored = {.rank = 2, .shape = {rows.keys.shape[0], shape[1]}};
    TRY(check_entries(count_of(&stored)));
    TRY(make_temporary(r, &stored, &stored, values->type));
    TRY(fill_operand(r, &stored, 0));

    const tdm_operand flat = as_vector(stored);
    tdm_operand places;
    TRY(expand_offsets(r, &at[0], &rows.offsets, values->shape[0]));
    TRY(make_keys(r, &places, at, shape[1], 0));
    TRY(scatter_distinct(r, TDM_SCATTER, &flat, 0, values, &places));
    return store_rows(r, made, by_columns, shape[0], rows.keys, &stored);
}

tdm_status store_compressed(request *r, tdm_sparse *made, tdm_sparse_format format, int64_t cols,
                            const compressed *matrix)
{
    const int64_t shape[] = {matrix->offsets.shape[0] - 1, cols};
    if (is_whole(format)) {
        tdm_operand at[2] = {[1] = matrix->indices};
        TRY(expand_offsets(r, &at[0], &matrix->offsets, matrix->values.shape[0]));
        return store_as_whole_rows(r, made, is_by_columns(format), shape, at, &matrix->values);
    }

    pattern draft = {shape[0], cols, .orders = {{0, matrix->offsets, .indices = matrix->indices}}};
    if (matrix->indices.type != position_type(cols))
        TRY(replace_by_copy(r, &draft.orders[0].indices, position_type(cols)));
    return publish(r, made, is_by_columns(format), &draft, matrix->values);
}

tdm_status store_entries(request *r, tdm_sparse *made, tdm_sparse_format format,
                         const entry_list *list)
{
    if (is_whole(format)) {
        tdm_operand at[2];
        TRY(split_keys(r, at, &list->keys, list->cols));
        return store_as_whole_rows(r, made, is_by_columns(format),
                                   (int64_t[]){list->rows, list->cols}, at, &list->values);
    }

    compressed matrix = {.values = list->values};
    TRY(count_offsets(r, &matrix.offsets, &list->keys, list->rows, list->cols));
    TRY(find_columns(r, &matrix.indices, &list->keys, list->cols));
    return store_compressed(r, made, format, list->cols, &matrix);
}

/* ---- Adding up repeats ---- */

/* Replaces the rows of `values` by the total of each group. */
static tdm_status add_groups(request *r, tdm_operand *values, const grouping *groups)
{
    if (groups->keys.shape[0] == values->shape[0])
        return pick(r, values, values, &groups->order);

    const tdm_operand terms = *values;
    compressed members = {.offsets = groups->offsets, .indices = groups->order};
    values->shape[0] = groups->keys.shape[0];
    TRY(make_temporary(r, values, values, terms.type));
    TRY(make_temporary(r, &members.values, &members.indices, terms.type));
    TRY(fill_operand(r, &members.values, 1));
    return multiply_compressed(r, values, 1, members, terms, 0);
}

tdm_status assemble_entries(request *r, tdm_sparse *made, tdm_sparse_format format, entry_list list)
{
    grouping groups;
    tdm_operand column = laid_along(list.values, 2, 0);
    TRY(group_keys(r, &groups, &list.keys, list.rows * list.cols));
    TRY(add_groups(r, &column, &groups));
    list.keys = groups.keys;
    list.values = as_vector(column);
    return store_entries(r, made, format, &list);
}

tdm_status assemble_rows(request *r, tdm_sparse *made, bool by_columns, int64_t rows,
                         const tdm_operand *indices, const tdm_operand *values)
{
    grouping groups;
    tdm_operand totals = *values;
    TRY(group_keys(r, &groups, indices, rows));
    TRY(add_groups(r, &totals, &groups));
    return store_rows(r, made, by_columns, rows, groups.keys, &totals);
}
