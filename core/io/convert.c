/* Changing a parcel's kind, extent or type. */
#include "core/io/parcel.h"

#include <inttypes.h>

/* ---- To dense ---- */

/* A block of a sparse matrix. The entries outside it get the place -1. */
static tdm_status spread_entries(parcel *p, const int64_t first[2], const int64_t shape[2])
{
    tdm_operand dense, bounds[4], places;
    TRY(make_array(p, &dense, matrix_of(p->values.type, shape[0], shape[1])));
    TRY(fill_operand(p->r, &dense, 0));
    for (int i = 0; i < 4; i++)
        TRY(make_integer(p->r, &bounds[i], i < 2 ? first[i] : shape[i - 2]));
    TRY(DERIVE(
        p->r, &places, TDM_I64,
        "row = a - c; col = b - d; row < 0 || row >= e || col < 0 || col >= f ? -1 : row * f + col",
        p->at[0], p->at[1], bounds[0], bounds[1], bounds[2], bounds[3]));

    /* Adding would turn -0 into 0. */
    const tdm_operand all = as_vector(dense);
    TRY(p->may_repeat ? scatter_add_operand(p->r, &all, 1, &p->values, 0, &places)
                      : scatter_distinct(p->r, TDM_SCATTER, &all, 1, &p->values, &places));
    p->values = dense;
    p->kind = TDM_OBJECT_DENSE;
    return TDM_OK;
}

static tdm_status decode(parcel *p)
{
    const tdm_operand outline = matrix_of(TDM_F32, p->codes.header.rows, p->codes.header.cols);
    TRY(resize_list(&p->host, count_of(&outline) * sizeof(float)));
    decode_values(p->host.data, &p->codes);
    return send_array(p, &p->values, outline, p->host.data);
}

tdm_status list_block_entries(parcel *p)
{
    tdm_dtype type = TDM_F32;
    list values = {0};
    int64_t *corner = p->shape;
    corner[0] = corner[1] = 0;
    for (size_t i = 0; i < count_blocks(p); i++) {
        TRY(make_real(p, block_of(p, i)));
        type = block_of(p, i)->type == TDM_F64 ? TDM_F64 : type;
    }

    p->host.bytes = p->host_at[0].bytes = p->host_at[1].bytes = 0;
    tdm_status status = TDM_OK;
    for (size_t i = 0; i < count_blocks(p) && status == TDM_OK; i++) {
        const tdm_operand *x = block_of(p, i);
        status = fetch_array(p, &values, x, type);
        for (int64_t e = 0; e < count_of(x) && status == TDM_OK; e++)
            status = add_entry(p, corner[0] + e / x->shape[1], corner[1] + e % x->shape[1],
                               real_at(&values, type, e), type);
        if (__builtin_add_overflow(corner[0], x->shape[0], &corner[0]) ||
            __builtin_add_overflow(corner[1], x->shape[1], &corner[1]) || !countable(2, corner))
            status = tdm_fail(TDM_ERR_SHAPE, "the blocks together overflow 64 bits");
    }
    free_list(&values);
    return status == TDM_OK ? send_entries(p, type) : status;
}

tdm_status make_dense(parcel *p)
{
    if (p->kind == TDM_OBJECT_BLOCKS)
        TRY(list_block_entries(p));
    if (p->kind == TDM_OBJECT_SPARSE)
        TRY(spread_entries(p, (int64_t[]){0, 0}, p->shape));
    if (p->kind == TDM_OBJECT_CODES)
        TRY(decode(p));
    p->kind = TDM_OBJECT_DENSE;
    return TDM_OK;
}

/* ---- From dense ---- */

tdm_status make_codes(parcel *p, tdm_compression method)
{
    TRY(make_dense(p));
    const tdm_operand *x = &p->values;
    if (x->rank != 2 || x->shape[0] > INT32_MAX || x->shape[1] > INT32_MAX)
        return tdm_fail(TDM_ERR_SHAPE,
                        "the shape is %s; only a matrix with extents of 32 bits can be compressed",
                        shape_of(x).text);
    TRY(fetch_array(p, &p->host, x, TDM_F32));
    p->kind = TDM_OBJECT_CODES;
    p->codes.header = (codes_header){.rows = (int32_t)x->shape[0], .cols = (int32_t)x->shape[1]};
    return encode_values(&p->codes, p->host.data, method);
}

tdm_status make_matrix(parcel *p, const char *format)
{
    TRY(make_dense(p));
    if (p->values.rank > 2)
        return tdm_fail(TDM_ERR_SHAPE, "the shape is %s, but %s holds no more than two axes",
                        shape_of(&p->values).text, format);
    while (p->values.rank < 2)
        p->values = with_last_axis(p->values);
    return TDM_OK;
}

/* ---- Ranges ---- */

/* Kaldi's tools cut features by times, which may overshoot the last row by this many. */
enum { SPARE_ROWS = 3 };

static tdm_status fit_range(int64_t *first, int64_t *extent, range r, int axis)
{
    if (r.last < 0)
        return TDM_OK;
    if (r.first >= *extent || r.last - (axis == 0 ? SPARE_ROWS : 0) >= *extent)
        return tdm_fail(TDM_ERR_FORMAT,
                        "the range %" PRId64 ":%" PRId64 ", with both ends, does not fit %" PRId64
                        " %s",
                        r.first, r.last, *extent, axis == 0 ? "rows" : "columns");
    *first = r.first;
    *extent = (r.last < *extent ? r.last + 1 : *extent) - r.first;
    return TDM_OK;
}

tdm_status crop(parcel *p, const file_location *where)
{
    if (p->kind == TDM_OBJECT_PACKED)
        return tdm_fail(TDM_ERR_FORMAT, "a packed matrix takes no range");
    if (p->kind == TDM_OBJECT_BLOCKS)
        TRY(list_block_entries(p));
    if (p->kind == TDM_OBJECT_CODES)
        TRY(make_dense(p));

    bool is_sparse = p->kind == TDM_OBJECT_SPARSE;
    tdm_operand x = is_sparse ? matrix_of(0, p->shape[0], p->shape[1]) : p->values;
    if (where->range_count > x.rank)
        return tdm_fail(TDM_ERR_FORMAT, "there are %d ranges for the shape %s", where->range_count,
                        shape_of(&x).text);

    int64_t first[TDM_MAX_RANK] = {0};
    for (int axis = 0; axis < where->range_count; axis++)
        TRY(fit_range(&first[axis], &x.shape[axis], where->ranges[axis], axis));
    if (is_sparse)
        return spread_entries(p, first, x.shape);

    for (int axis = 0; axis < where->range_count; axis++)
        p->values = part_of(p->values, axis, first[axis], x.shape[axis]);
    return replace_by_copy(p->r, &p->values, p->values.type);
}

/* ---- Types ---- */

static tdm_status convert(parcel *p, tdm_operand *x, tdm_dtype type)
{
    return x->type == type ? TDM_OK : replace_by_copy(p->r, x, type);
}

tdm_status convert_values(parcel *p, tdm_dtype type)
{
    if (!type || p->kind == TDM_OBJECT_CODES)
        return TDM_OK;
    if (p->kind != TDM_OBJECT_BLOCKS)
        return convert(p, &p->values, type);
    for (size_t i = 0; i < count_blocks(p); i++)
        TRY(convert(p, block_of(p, i), type));
    return TDM_OK;
}

/* Only TDM_I64 can be too wide for the types that are asked for. */
tdm_status convert_exactly(parcel *p, tdm_operand *x, tdm_dtype type)
{
    const tdm_operand given = *x;
    TRY(convert(p, x, type));
    if (given.type != TDM_I64 || type == TDM_I64)
        return TDM_OK;

    /* INT64_MAX rounds up to 2^63, and saturates to itself on the way back. */
    int64_t changed = 0;
    tdm_operand back = *x, differs;
    TRY(replace_by_copy(p->r, &back, TDM_I64));
    TRY(DERIVE(p->r, &differs, TDM_U8, "a != b || a + 1 < a", given, back));
    differs = as_vector(differs);
    TRY(read_total(p->r, &changed, &differs));
    if (changed > 0)
        return tdm_fail(TDM_ERR_DATA,
                        "%" PRId64 " value(s) do not fit %s, which the format needs; ask for a "
                        "type to convert them anyway",
                        changed, tdm_dtype_name(type));
    return TDM_OK;
}

tdm_status make_real(parcel *p, tdm_operand *x)
{
    bool is_wide = x->type == TDM_F64 || x->type == TDM_I32 || x->type == TDM_I64;
    return convert_exactly(p, x, is_wide ? TDM_F64 : TDM_F32);
}
