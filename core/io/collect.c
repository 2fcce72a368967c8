/* Checking the user's object, and making a parcel of it. */
#include "core/io/parcel.h"
#include "core/sparse/handle.h"

#include <inttypes.h>

static tdm_status take_operand(parcel *p, tdm_operand *x, const char *name, const tdm_tensor *t)
{
    *x = take_input(p->r, name, t);
    return p->r->status;
}

static tdm_status collect_sparse(parcel *p, const tdm_sparse *handle)
{
    const sparse s = take_sparse(p->r, "the sparse matrix", handle);
    TRY(p->r->status);
    p->shape[0] = extent_of(&s, 0);
    p->shape[1] = extent_of(&s, 1);
    p->sparse_format = format_of(&s);
    p->values = s.values;
    return find_coordinates(p->r, p->at, &s);
}

static tdm_status collect_blocks(parcel *p, const tdm_object *object)
{
    if (!object->blocks && object->block_count > 0)
        return tdm_fail(TDM_ERR_ARGUMENT, "object->blocks is NULL");
    if (object->block_count > INT32_MAX)
        return tdm_fail(TDM_ERR_ARGUMENT, "object->block_count is %zu, which is above %d",
                        object->block_count, INT32_MAX);

    /* Loaded blocks lie in memory that ends with their tensor. */
    tdm_operand x;
    if (object->tensor.kind != TENSOR_UNSET)
        TRY(take_operand(p, &x, "object->tensor", &object->tensor));
    for (size_t i = 0; i < object->block_count; i++) {
        TRY(take_operand(p, &x, "a block", &object->blocks[i]));
        TRY(check_rank("a block", &x, 2));
        TRY(append(&p->blocks, &x, sizeof x));
    }
    return TDM_OK;
}

/* Adds integers to the payload, each in `size` bytes. */
static tdm_status add_codes(parcel *p, const char *name, const tdm_operand *x, size_t size)
{
    TRY(check_integer(name, x));
    TRY(fetch_array(p, &p->host, x, TDM_I32));
    for (int64_t i = 0; i < count_of(x); i++) {
        int32_t code = ((const int32_t *)p->host.data)[i];
        if (code < 0 || code >> CHAR_BIT * size != 0)
            return tdm_fail(TDM_ERR_DATA, "%s holds %d, which does not fit %zu bits", name, code,
                            CHAR_BIT * size);
        TRY(append(&p->codes.payload, &code, size));
    }
    return TDM_OK;
}

static tdm_status collect_codes(parcel *p, const tdm_object *object)
{
    static const char name[] = "object->tensor";
    tdm_compression form = object->compression;
    if (form != TDM_COMPRESS_QUARTILES && form != TDM_COMPRESS_16_BITS &&
        form != TDM_COMPRESS_8_BITS)
        return tdm_fail(TDM_ERR_ARGUMENT,
                        "object->compression is %d; for codes it is TDM_COMPRESS_QUARTILES, "
                        "_16_BITS or _8_BITS",
                        (int)form);

    tdm_operand x, headers;
    TRY(take_operand(p, &x, name, &object->tensor));
    TRY(check_rank(name, &x, 2));
    if (x.shape[0] > INT32_MAX || x.shape[1] > INT32_MAX)
        return tdm_fail(TDM_ERR_SHAPE, "%s has shape %s, whose extents do not fit 32 bits", name,
                        shape_of(&x).text);
    if (count_of(&x) == 0)
        return encode_values(&p->codes, NULL, form);

    p->codes.form = form;
    p->codes.header =
        (codes_header){object->low, object->range, (int32_t)x.shape[0], (int32_t)x.shape[1]};
    if (form != TDM_COMPRESS_QUARTILES)
        return add_codes(p, name, &x, form == TDM_COMPRESS_16_BITS ? 2 : 1);

    const tdm_operand wanted = matrix_of(TDM_I32, x.shape[1], KNOTS), columns = transposed(x);
    TRY(take_operand(p, &headers, "object->headers", &object->headers));
    TRY(check_same_shape("object->headers", &headers, "the list of knots", &wanted));
    TRY(add_codes(p, "object->headers", &headers, 2));
    return add_codes(p, name, &columns, 1);
}

tdm_status collect(parcel *p, const tdm_object *object)
{
    if (!object)
        return tdm_fail(TDM_ERR_ARGUMENT, "object is NULL");
    /* Only so can a later release give these words a meaning. */
    for (size_t i = 0; i < sizeof object->reserved / sizeof *object->reserved; i++)
        if (object->reserved[i])
            return tdm_fail(TDM_ERR_ARGUMENT, "object->reserved[%zu] is %" PRIu64 "; it must be 0",
                            i, object->reserved[i]);

    p->kind = object->kind;
    switch (object->kind) {
    case TDM_OBJECT_DENSE: return take_operand(p, &p->values, "the tensor", &object->tensor);
    case TDM_OBJECT_SPARSE: return collect_sparse(p, &object->sparse);
    case TDM_OBJECT_BLOCKS: return collect_blocks(p, object);
    case TDM_OBJECT_CODES: return collect_codes(p, object);
    case TDM_OBJECT_PACKED:
        TRY(take_operand(p, &p->values, "the tensor", &object->tensor));
        return check_rank("a packed matrix", &p->values, 1);
    }
    return tdm_fail(TDM_ERR_ARGUMENT, "object->kind is %d, which is no tdm_object_kind",
                    (int)object->kind);
}
