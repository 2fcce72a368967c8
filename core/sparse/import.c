/* Sparse matrices from a program's arrays, whose every index is checked. */
#include "core/sparse/entries.h"

#include <inttypes.h>

typedef struct array {
    const char *name;
    tdm_operand operand;
    bool is_on_host;
} array;

tdm_tensor tdm_host_array(tdm_dtype type, int64_t length, const void *data)
{
    request r = {.function = __func__};
    r.status = check_dtype(type);
    if (r.status == TDM_OK)
        r.status = check_shape(1, &length);
    if (r.status == TDM_OK && !data && length > 0)
        r.status = tdm_fail(TDM_ERR_ARGUMENT, "data is NULL");
    return finish_tensor(&r,
                         &(tdm_tensor){type, 1, {length}, {1}, .kind = TENSOR_HOST, .host = data});
}

static array take_array(request *r, const char *name, const tdm_tensor *t)
{
    if (t->kind != TENSOR_HOST)
        return (array){name, take_input(r, name, t), false};
    if (r->status == TDM_OK && !tdm_valid(*t))
        r->status = tdm_fail(TDM_ERR_TENSOR, "%s is no vector; was it edited?", name);
    return (array){name, {(void *)t->host, t->type, 1, .shape = {t->shape[0]}}, true};
}

/* Makes the array an operand of the back end. Its size has been checked. */
static tdm_status bring(request *r, array *a)
{
    if (!a->is_on_host)
        return TDM_OK;
    const tdm_operand host = a->operand;
    size_t bytes = count_of(&host) * tdm_dtype_size(host.type);
    TRY(make_temporary(r, &a->operand, &host, host.type));
    return bytes > 0 ? tdm_layer_upload(r->context->top, a->operand.data, host.data, bytes)
                     : TDM_OK;
}

/* ---- Checks ---- */

static tdm_status check_integers(const array *a)
{
    TRY(check_integer(a->name, &a->operand));
    return check_rank(a->name, &a->operand, 1);
}

static tdm_status check_values(const array *values)
{
    TRY(check_real(values->name, &values->operand));
    TRY(check_rank(values->name, &values->operand, 1));
    return check_entries(values->operand.shape[0]);
}

static tdm_status check_paired(const array *indices, const array *values)
{
    TRY(check_integers(indices));
    return check_same_shape(indices->name, &indices->operand, values->name, &values->operand);
}

/* The position of the first flag that is set, or -1. */
static tdm_status find_first(request *r, int64_t *first, const tdm_operand *flags)
{
    tdm_operand positions;
    *first = -1;
    TRY(find_flags(r, &positions, flags));
    return count_of(&positions) > 0 ? read_integer(r, first, &positions, 0) : TDM_OK;
}

static tdm_status check_range(request *r, const array *indices, int64_t least, int64_t extent,
                              const char *lines)
{
    tdm_operand bound, flags;
    int64_t bad = -1, index = 0;
    TRY(make_integer(r, &bound, extent));
    TRY(DERIVE(r, &flags, TDM_U8, "a < b || a >= c", indices->operand, immediate((double)least),
               bound));
    TRY(find_first(r, &bad, &flags));
    if (bad < 0)
        return TDM_OK;
    TRY(read_integer(r, &index, &indices->operand, bad));
    return tdm_fail(TDM_ERR_DATA, "%s[%" PRId64 "] is %" PRId64 ", out of range for %" PRId64 " %s",
                    indices->name, bad, index, extent, lines);
}

static tdm_status check_offsets(request *r, const tdm_operand *offsets, int64_t entries)
{
    int64_t last = offsets->shape[0] - 1;
    int64_t value = 0, before = 0, fall = -1;
    TRY(read_integer(r, &value, offsets, 0));
    if (value != 0)
        return tdm_fail(TDM_ERR_DATA, "offsets[0] is %" PRId64 "; it must be 0", value);

    tdm_operand falls;
    TRY(DERIVE(r, &falls, TDM_U8, "a > b", part_of(*offsets, 0, 0, last),
               part_of(*offsets, 0, 1, last)));
    TRY(find_first(r, &fall, &falls));
    if (fall >= 0) {
        TRY(read_integer(r, &before, offsets, fall));
        TRY(read_integer(r, &value, offsets, fall + 1));
        return tdm_fail(TDM_ERR_DATA,
                        "offsets[%" PRId64 "] is %" PRId64 ", below the %" PRId64 " before it",
                        fall + 1, value, before);
    }

    TRY(read_integer(r, &value, offsets, last));
    if (value != entries)
        return tdm_fail(TDM_ERR_DATA,
                        "offsets[%" PRId64 "] is %" PRId64 ", but there are %" PRId64 " entries",
                        last, value, entries);
    return TDM_OK;
}

static const char *const lines_of_axis[] = {"rows", "columns"};

/* ---- Coordinates ---- */

static tdm_status from_coo(request *r, tdm_sparse *made, tdm_sparse_format format,
                           const int64_t shape[2], array indices[2], array values)
{
    TRY(check_format(format));
    TRY(check_shape(2, shape));
    TRY(check_values(&values));
    TRY(check_paired(&indices[0], &values));
    TRY(check_paired(&indices[1], &values));

    int major = is_by_columns(format);
    tdm_operand at[2];
    for (int axis = 0; axis < 2; axis++) {
        TRY(bring(r, &indices[axis]));
        TRY(check_range(r, &indices[axis], 0, shape[axis], lines_of_axis[axis]));
        at[axis != major] = indices[axis].operand;
    }
    TRY(bring(r, &values));
    entry_list list = {shape[major], shape[!major], .values = values.operand};
    TRY(make_keys(r, &list.keys, at, list.cols, 0));
    return assemble_entries(r, made, format, list);
}

tdm_sparse tdm_sparse_from_coo(tdm_context *ctx, tdm_sparse_format format, int64_t rows,
                               int64_t cols, tdm_tensor row_indices, tdm_tensor col_indices,
                               tdm_tensor values)
{
    request r = {.function = __func__};
    tdm_sparse made = {0};
    array indices[2];
    take_context(&r, ctx);
    indices[0] = take_array(&r, "row_indices", &row_indices);
    indices[1] = take_array(&r, "col_indices", &col_indices);
    array data = take_array(&r, "values", &values);
    if (r.status == TDM_OK)
        r.status = from_coo(&r, &made, format, (int64_t[]){rows, cols}, indices, data);
    return finish_sparse(&r, &made);
}

/* ---- A format's own arrays ---- */

typedef struct own_arrays {
    tdm_sparse_format format;
    int64_t shape[2];
    array offsets, indices, values;
} own_arrays;

static tdm_status from_compressed(request *r, tdm_sparse *made, own_arrays *a)
{
    int major = is_by_columns(a->format);
    entry_list list = {a->shape[major], .cols = a->shape[!major]};
    TRY(check_values(&a->values));
    TRY(check_paired(&a->indices, &a->values));
    TRY(check_integers(&a->offsets));
    if (a->offsets.operand.shape[0] - 1 != list.rows)
        return tdm_fail(TDM_ERR_SHAPE,
                        "offsets has shape %s; it needs one more than the %" PRId64 " %s",
                        shape_of(&a->offsets.operand).text, list.rows, lines_of_axis[major]);

    int64_t entries = a->values.operand.shape[0];
    TRY(bring(r, &a->offsets));
    TRY(bring(r, &a->indices));
    TRY(bring(r, &a->values));
    TRY(check_offsets(r, &a->offsets.operand, entries));
    TRY(check_range(r, &a->indices, 0, list.cols, lines_of_axis[!major]));

    tdm_operand at[2] = {a->offsets.operand, a->indices.operand};
    list.values = a->values.operand;
    TRY(replace_by_copy(r, &at[0], TDM_I32));
    TRY(expand_offsets(r, &at[0], &at[0], entries));
    TRY(make_keys(r, &list.keys, at, list.cols, 0));
    return assemble_entries(r, made, a->format, list);
}

static tdm_status from_whole(request *r, tdm_sparse *made, own_arrays *a)
{
    int major = is_by_columns(a->format);
    tdm_operand *values = &a->values.operand;
    tdm_operand *indices = &a->indices.operand;
    TRY(check_real("values", values));
    TRY(check_integers(&a->indices));
    TRY(check_entries(indices->shape[0]));
    TRY(check_entries(count_of(values)));

    tdm_operand wanted = {.rank = 2, .shape = {a->shape[0], a->shape[1]}};
    wanted.shape[major] = indices->shape[0];
    bool is_flat =
        values->rank == 1 && countable(2, wanted.shape) && values->shape[0] == count_of(&wanted);
    if (!is_flat && !same_shape(values, &wanted))
        return tdm_fail(TDM_ERR_SHAPE, "values has shape %s, but %" PRId64 " %s make %s",
                        shape_of(values).text, indices->shape[0], lines_of_axis[major],
                        shape_of(&wanted).text);

    TRY(bring(r, &a->indices));
    TRY(bring(r, &a->values));
    TRY(check_range(r, &a->indices, 0, a->shape[major], lines_of_axis[major]));
    TRY(replace_by_copy(r, indices, position_type(a->shape[major])));
    const tdm_operand rows = is_flat ? split_axis(*values, 0, indices->shape[0], a->shape[!major])
                             : major ? transposed(*values)
                                     : *values;
    return assemble_rows(r, made, major, a->shape[major], indices, &rows);
}

/* `offsets` is NULL for whole rows or columns. */
static tdm_sparse import(const char *function, tdm_context *ctx, own_arrays a,
                         const tdm_tensor *offsets, const tdm_tensor *indices,
                         const tdm_tensor *values)
{
    request r = {.function = function};
    tdm_sparse made = {0};
    take_context(&r, ctx);
    if (offsets)
        a.offsets = take_array(&r, "offsets", offsets);
    a.indices = take_array(&r, "indices", indices);
    a.values = take_array(&r, "values", values);
    if (r.status == TDM_OK)
        r.status = check_shape(2, a.shape);
    if (r.status == TDM_OK)
        r.status = offsets ? from_compressed(&r, &made, &a) : from_whole(&r, &made, &a);
    return finish_sparse(&r, &made);
}

tdm_sparse tdm_sparse_from_csr(tdm_context *ctx, int64_t rows, int64_t cols, tdm_tensor offsets,
                               tdm_tensor indices, tdm_tensor values)
{
    return import(__func__, ctx, (own_arrays){TDM_CSR, .shape = {rows, cols}}, &offsets, &indices,
                  &values);
}

tdm_sparse tdm_sparse_from_csc(tdm_context *ctx, int64_t rows, int64_t cols, tdm_tensor offsets,
                               tdm_tensor indices, tdm_tensor values)
{
    return import(__func__, ctx, (own_arrays){TDM_CSC, .shape = {rows, cols}}, &offsets, &indices,
                  &values);
}

tdm_sparse tdm_sparse_from_rows(tdm_context *ctx, int64_t rows, int64_t cols, tdm_tensor indices,
                                tdm_tensor values)
{
    return import(__func__, ctx, (own_arrays){TDM_STORED_ROWS, .shape = {rows, cols}}, NULL,
                  &indices, &values);
}

tdm_sparse tdm_sparse_from_columns(tdm_context *ctx, int64_t rows, int64_t cols, tdm_tensor indices,
                                   tdm_tensor values)
{
    return import(__func__, ctx, (own_arrays){TDM_STORED_COLUMNS, .shape = {rows, cols}}, NULL,
                  &indices, &values);
}

/* ---- A column for each row ---- */

static tdm_status select_columns(request *r, tdm_sparse *made, int64_t cols, const array *indices,
                                 const array *weights)
{
    TRY(check_values(weights));
    TRY(check_paired(indices, weights));
    int64_t rows = indices->operand.shape[0];
    TRY(check_shape(2, (int64_t[]){rows, cols}));
    TRY(check_range(r, indices, -1, cols, "columns"));

    tdm_operand chosen;
    compressed matrix = {0};
    TRY(DERIVE(r, &chosen, TDM_U8, "a >= 0", indices->operand));
    TRY(find_flags(r, &chosen, &chosen));
    TRY(count_offsets(r, &matrix.offsets, &chosen, rows, 1));
    TRY(pick(r, &matrix.indices, &indices->operand, &chosen));
    TRY(pick(r, &matrix.values, &weights->operand, &chosen));
    return store_compressed(r, made, TDM_CSR, cols, &matrix);
}

tdm_sparse tdm_sparse_selection(int64_t cols, tdm_tensor indices, tdm_tensor weights)
{
    request r = {.function = __func__};
    tdm_sparse made = {0};
    array columns = {"indices", .operand = take_input(&r, "indices", &indices)};
    array values = {"weights", .operand = take_input(&r, "weights", &weights)};
    if (r.status == TDM_OK)
        r.status = select_columns(&r, &made, cols, &columns, &values);
    return finish_sparse(&r, &made);
}

static tdm_status one_hot(request *r, tdm_sparse *made, tdm_dtype type, int64_t cols,
                          const array *indices)
{
    array ones = {"type", .operand = {.type = type}};
    TRY(check_real("type", &ones.operand));
    TRY(check_integers(indices));
    TRY(make_ones(r, &ones.operand, type, indices->operand.shape[0]));
    return select_columns(r, made, cols, indices, &ones);
}

tdm_sparse tdm_sparse_one_hot(tdm_dtype type, int64_t cols, tdm_tensor indices)
{
    request r = {.function = __func__};
    tdm_sparse made = {0};
    array columns = {"indices", .operand = take_input(&r, "indices", &indices)};
    if (r.status == TDM_OK)
        r.status = one_hot(&r, &made, type, cols, &columns);
    return finish_sparse(&r, &made);
}
