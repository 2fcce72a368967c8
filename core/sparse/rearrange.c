/* The same entries, or some of them, in a new pattern. */
#include "core/sparse/entries.h"

#include <inttypes.h>

static tdm_status convert(request *r, tdm_sparse *made, tdm_sparse_format format, sparse s)
{
    TRY(check_format(format));
    if (format == format_of(&s)) {
        TRY(replace_by_copy(r, &s.values, s.values.type));
        return publish_like(r, made, &s, s.values);
    }

    s = oriented(s, format);
    if (is_whole(format)) {
        entry_list list;
        TRY(list_entries(r, &list, &s));
        return assemble_entries(r, made, format, list);
    }

    row_order rows;
    TRY(order_by_rows(r, &rows, &s));
    compressed matrix = {.offsets = rows.offsets, .indices = rows.indices};
    TRY(pick(r, &matrix.values, &s.values, &rows.order));
    return store_compressed(r, made, format, extent_of(&s, 1), &matrix);
}

tdm_sparse tdm_sparse_convert(tdm_sparse_format format, tdm_sparse s)
{
    request r = {.function = __func__};
    tdm_sparse made = {0};
    const sparse matrix = take_sparse(&r, "s", &s);
    if (r.status == TDM_OK)
        r.status = convert(&r, &made, format, matrix);
    return finish_sparse(&r, &made);
}

static tdm_status prune(request *r, tdm_sparse *made, tdm_sparse_format format, sparse s)
{
    entry_list list;
    tdm_operand flags;
    s = oriented(s, format);
    TRY(list_entries(r, &list, &s));
    TRY(DERIVE(r, &flags, TDM_U8, "a != 0", s.values));
    TRY(keep_flagged(r, &list, &flags));
    return store_entries(r, made, format, &list);
}

tdm_sparse tdm_sparse_prune(tdm_sparse s)
{
    request r = {.function = __func__};
    tdm_sparse made = {0};
    const sparse matrix = take_sparse(&r, "s", &s);
    if (r.status == TDM_OK)
        r.status = prune(&r, &made, s.format, matrix);
    return finish_sparse(&r, &made);
}

/* ---- Slices ---- */

/* Looks at no entry outside the slice. */
static tdm_status slice_compressed(request *r, tdm_sparse *made, tdm_sparse_format format,
                                   const sparse *s, int64_t start, int64_t stop)
{
    compressed part;
    TRY(compress(r, &part, s));
    TRY(slice_rows(r, &part, start, stop));
    TRY(replace_by_copy(r, &part.indices, part.indices.type));
    TRY(replace_by_copy(r, &part.values, part.values.type));
    return store_compressed(r, made, format, extent_of(s, 1), &part);
}

static tdm_status slice(request *r, tdm_sparse *made, tdm_sparse_format format, sparse s, int axis,
                        int64_t start, int64_t stop)
{
    const tdm_operand outline = outline_of(&s);
    TRY(check_axis(&axis, 2));
    if (start < 0 || start > stop || stop > outline.shape[axis])
        return tdm_fail(TDM_ERR_ARGUMENT,
                        "%" PRId64 " to %" PRId64 " is no range on axis %d of s's %s", start, stop,
                        axis, shape_of(&outline).text);
    s = oriented(s, format);
    axis ^= is_by_columns(format);
    if (axis == 0 && !is_whole(format))
        return slice_compressed(r, made, format, &s, start, stop);

    entry_list list = {axis == 0 ? stop - start : extent_of(&s, 0),
                       axis == 1 ? stop - start : extent_of(&s, 1), .values = s.values};
    tdm_operand at[2], first, end, flags;
    TRY(find_coordinates(r, at, &s));
    TRY(make_keys(r, &list.keys, at, list.cols, axis == 0 ? -start * list.cols : -start));
    TRY(make_integer(r, &first, start));
    TRY(make_integer(r, &end, stop));
    TRY(DERIVE(r, &flags, TDM_U8, "a >= b && a < c", at[axis], first, end));
    TRY(keep_flagged(r, &list, &flags));
    return store_entries(r, made, format, &list);
}

tdm_sparse tdm_sparse_slice(tdm_sparse s, int axis, int64_t start, int64_t stop)
{
    request r = {.function = __func__};
    tdm_sparse made = {0};
    const sparse matrix = take_sparse(&r, "s", &s);
    if (r.status == TDM_OK)
        r.status = slice(&r, &made, s.format, matrix, axis, start, stop);
    return finish_sparse(&r, &made);
}

/* ---- Concatenation ---- */

/* Checks the parts, and adds up their extents on `axis`, and their entries. */
static tdm_status measure_parts(request *r, tdm_operand *whole, int64_t *entries, size_t count,
                                const tdm_sparse *parts, int axis)
{
    tdm_operand first = {0};
    for (size_t i = 0; i < count; i++) {
        char name[sizeof "parts[18446744073709551615]"];
        tdm_format(name, sizeof name, "parts[%zu]", i);
        const sparse part = take_sparse(r, name, &parts[i]);
        TRY(r->status);
        const tdm_operand outline = outline_of(&part);
        if (i == 0) {
            *whole = first = outline;
            whole->shape[axis] = 0;
        }
        TRY(check_same_type(name, &outline, "parts[0]", &first));
        TRY(check_same_off_axis(name, &outline, "parts[0]", &first, axis));
        if (__builtin_add_overflow(whole->shape[axis], outline.shape[axis], &whole->shape[axis]))
            return tdm_fail(TDM_ERR_SHAPE, "the extents on axis %d overflow 64 bits", axis);
        TRY(check_entries(*entries += entries_of(&part)));
    }
    return check_shape(2, whole->shape);
}

/* Writes a part's entries into the list from position `first`, with `origin` added to its keys. */
static tdm_status list_part(request *r, const entry_list *list, int64_t first, const sparse *part,
                            int64_t origin)
{
    const tdm_operand keys = part_of(list->keys, 0, first, entries_of(part));
    const tdm_operand values = part_of(list->values, 0, first, entries_of(part));
    tdm_operand at[2], own_keys;
    TRY(find_coordinates(r, at, part));
    TRY(make_keys(r, &own_keys, at, list->cols, origin));
    TRY(copy_operand(r, &keys, &own_keys));
    return copy_operand(r, &values, &part->values);
}

static tdm_status concatenate(request *r, tdm_sparse *made, size_t count, const tdm_sparse *parts,
                              int axis)
{
    if (count == 0 || count > INT32_MAX)
        return tdm_fail(TDM_ERR_ARGUMENT, "count is %zu; it must be 1 to %d", count, INT32_MAX);
    if (!parts)
        return tdm_fail(TDM_ERR_ARGUMENT, "parts is NULL");
    r->owner = parts[0].owner;

    tdm_operand whole = {0};
    int64_t entries = 0;
    TRY(check_axis(&axis, 2));
    TRY(measure_parts(r, &whole, &entries, count, parts, axis));

    tdm_sparse_format format = parts[0].format;
    int major = is_by_columns(format);
    entry_list list = {whole.shape[major], .cols = whole.shape[!major]};
    TRY(make_vector(r, &list.keys, TDM_I64, entries));
    TRY(make_vector(r, &list.values, whole.type, entries));

    int64_t first = 0, start = 0;
    for (const tdm_sparse *handle = parts; handle < parts + count; handle++) {
        const sparse part = oriented(take_sparse(r, "a part", handle), format);
        TRY(list_part(r, &list, first, &part, axis == major ? start * list.cols : start));
        first += handle->entries;
        start += handle->shape[axis];
    }
    return assemble_entries(r, made, format, list);
}

tdm_sparse tdm_sparse_concatenate(size_t count, const tdm_sparse *parts, int axis)
{
    request r = {.function = __func__};
    tdm_sparse made = {0};
    r.status = concatenate(&r, &made, count, parts, axis);
    return finish_sparse(&r, &made);
}

/* ---- Reshaping ---- */

static tdm_status reshape(request *r, tdm_sparse *made, const sparse *s, const int64_t shape[2])
{
    const tdm_operand outline = outline_of(s);
    TRY(check_shape(2, shape));
    if (product(2, shape) != count_of(&outline))
        return tdm_fail(TDM_ERR_SHAPE, "s has shape %s, with other than the elements of %s",
                        shape_of(&outline).text, numbers_text(2, shape).text);

    entry_list list;
    TRY(list_entries(r, &list, s));
    list.rows = shape[s->transposed];
    list.cols = shape[!s->transposed];
    if (s->transposed) {
        tdm_operand at[2];
        TRY(split_keys(r, at, &list.keys, shape[1]));
        TRY(make_keys(r, &list.keys, (tdm_operand[]){at[1], at[0]}, list.cols, 0));
    }
    return assemble_entries(r, made, format_of(s), list);
}

tdm_sparse tdm_sparse_reshape(tdm_sparse s, int64_t rows, int64_t cols)
{
    request r = {.function = __func__};
    tdm_sparse made = {0};
    const sparse matrix = take_sparse(&r, "s", &s);
    if (r.status == TDM_OK)
        r.status = reshape(&r, &made, &matrix, (int64_t[]){rows, cols});
    return finish_sparse(&r, &made);
}
