/* Making a parcel what was asked for, and handing it over. */
#include "core/io/parcel.h"
#include "core/runtime/recording.h"
#include "core/sparse/entries.h"
#include "core/tensor/tensor.h"

static const char *const kind_names[] = {
    [TDM_OBJECT_DENSE] = "a dense tensor",      [TDM_OBJECT_SPARSE] = "a sparse matrix",
    [TDM_OBJECT_PACKED] = "a packed matrix",    [TDM_OBJECT_BLOCKS] = "a block-diagonal matrix",
    [TDM_OBJECT_CODES] = "a compressed matrix",
};

/* Only an owner: the same words of an invalid handle or a view may name a stranger's storage. */
static void discard(uint32_t kind, uint32_t slot, uint64_t generation)
{
    storage *s = kind == TENSOR_OWNER ? find_storage(slot, generation) : NULL;
    if (s)
        destroy_storage(s);
}

static void discard_object(tdm_object *object, tdm_context *ctx)
{
    discard(object->tensor.kind, object->tensor.slot, object->tensor.generation);
    discard(object->headers.kind, object->headers.slot, object->headers.generation);
    discard(object->sparse.kind, object->sparse.slot, object->sparse.generation);
    if (object->blocks)
        free_host(ctx, (void *)object->blocks);
    *object = (tdm_object){0};
}

static tdm_status publish_array(parcel *p, tdm_tensor *t, tdm_operand x)
{
    if (!is_packed(&x))
        TRY(replace_by_copy(p->r, &x, x.type));
    return publish_tensor(p->r, t, &x);
}

static tdm_status check_is_matrix(const parcel *p)
{
    if (p->kind == TDM_OBJECT_DENSE && p->values.rank != 2)
        return tdm_fail(TDM_ERR_FORMAT, "the shape is %s, which is no matrix's",
                        shape_of(&p->values).text);
    return TDM_OK;
}

static tdm_status deliver_sparse(tdm_sparse *made, parcel *p, const tdm_load_options *options)
{
    if (p->kind == TDM_OBJECT_BLOCKS)
        TRY(list_block_entries(p));
    if (p->kind == TDM_OBJECT_CODES)
        TRY(make_dense(p));
    if (options->type && options->type != TDM_F32 && options->type != TDM_F64)
        return tdm_fail(TDM_ERR_TYPE, "type is %s, but a sparse matrix is f32 or f64",
                        tdm_dtype_name(options->type));
    TRY(check_is_matrix(p));
    TRY(options->type ? convert_values(p, options->type) : make_real(p, &p->values));

    tdm_sparse_format format = options->sparse_format ? options->sparse_format
                               : p->sparse_format     ? p->sparse_format
                                                      : TDM_CSR;
    int major = is_by_columns(format);
    const int64_t *shape = p->kind == TDM_OBJECT_DENSE ? p->values.shape : p->shape;
    size_t least = 0; /* for the offsets, or for one whole row */
    if (!measure_outline(&least,
                         &(tdm_operand){.type = TDM_I32, 1, {shape[major != is_whole(format)]}}))
        least = SIZE_MAX;
    TRY(check_limit(least, p->most_bytes));
    if (p->kind == TDM_OBJECT_DENSE)
        return from_dense(p->r, made, format, p->values);

    entry_list entries = {shape[major], shape[!major], .values = p->values};
    TRY(make_keys(p->r, &entries.keys, (tdm_operand[]){p->at[major], p->at[!major]}, entries.cols,
                  0));
    end_temporary(p->r, &p->at[0]);
    end_temporary(p->r, &p->at[1]);
    return assemble_entries(p->r, made, format, entries);
}

/* They become views of one vector. */
static tdm_status deliver_blocks(tdm_object *object, parcel *p, tdm_dtype type)
{
    tdm_operand all = vector_of(type ? type : TDM_F32, 0);
    for (size_t i = 0; i < count_blocks(p); i++) {
        all.shape[0] += count_of(block_of(p, i));
        all.type = !type && block_of(p, i)->type == TDM_F64 ? TDM_F64 : all.type;
    }
    void *memory = NULL;
    TRY(make_array(p, &all, all));
    TRY(publish_tensor(p->r, &object->tensor, &all));
    TRY(allocate_host(p->r->context, &memory, count_blocks(p) * sizeof(tdm_tensor)));
    object->blocks = memory;
    object->block_count = count_blocks(p);

    tdm_tensor view = object->tensor;
    view.kind = TENSOR_VIEW;
    view.rank = 2;
    for (size_t i = 0; i < count_blocks(p); i++) {
        const tdm_operand values = as_vector(*block_of(p, i));
        const tdm_operand place = part_of(all, 0, view.offset, values.shape[0]);
        TRY(copy_operand(p->r, &place, &values));
        memcpy(view.shape, block_of(p, i)->shape, 2 * sizeof *view.shape);
        set_packed_strides(2, view.shape, view.strides);
        ((tdm_tensor *)memory)[i] = view;
        view.offset += values.shape[0];
    }
    return TDM_OK;
}

static tdm_status publish_widened(parcel *p, tdm_tensor *t, tdm_operand outline)
{
    TRY(resize_list(&p->host, count_of(&outline) * sizeof(int32_t)));
    for (int64_t i = 0; i < count_of(&outline); i++)
        ((int32_t *)p->host.data)[i] = ((const uint16_t *)p->codes.payload.data)[i];
    TRY(send_array(p, &outline, outline, p->host.data));
    return publish_tensor(p->r, t, &outline);
}

static tdm_status deliver_codes(tdm_object *object, parcel *p)
{
    TRY(check_is_matrix(p));
    if (p->kind != TDM_OBJECT_CODES)
        TRY(make_codes(p, TDM_COMPRESS_AUTO));
    const codes_header *h = &p->codes.header;
    object->compression = p->codes.form;
    object->low = h->low;
    object->range = h->range;

    tdm_operand x;
    const char *payload = p->codes.payload.data;
    if (p->codes.form == TDM_COMPRESS_16_BITS)
        return publish_widened(p, &object->tensor, matrix_of(TDM_I32, h->rows, h->cols));
    if (p->codes.form == TDM_COMPRESS_8_BITS) {
        TRY(send_array(p, &x, matrix_of(TDM_U8, h->rows, h->cols), payload));
        return publish_tensor(p->r, &object->tensor, &x);
    }
    TRY(publish_widened(p, &object->headers, matrix_of(TDM_I32, h->cols, KNOTS)));
    TRY(send_array(p, &x, matrix_of(TDM_U8, h->cols, h->rows),
                   payload + h->cols * sizeof(uint16_t[KNOTS])));
    return publish_array(p, &object->tensor, transposed(x));
}

static tdm_status deliver_tensor(tdm_tensor *t, parcel *p, const tdm_load_options *options)
{
    bool is_packed_matrix = p->kind == TDM_OBJECT_PACKED;
    TRY(make_dense(p));
    if (options->rank && p->values.rank != options->rank && !is_packed_matrix)
        return tdm_fail(TDM_ERR_FORMAT, "the shape is %s, and rank %d was asked for",
                        shape_of(&p->values).text, options->rank);
    TRY(convert_values(p, options->type));
    return publish_array(p, t, p->values);
}

static tdm_status fill_object(tdm_object *object, parcel *p, const tdm_load_options *options)
{
    tdm_object_kind stored = p->kind, kind = object->kind;
    if (kind != stored &&
        (stored == TDM_OBJECT_PACKED || kind == TDM_OBJECT_PACKED || kind == TDM_OBJECT_BLOCKS))
        return tdm_fail(TDM_ERR_FORMAT, "the object is %s, and %s was asked for",
                        kind_names[stored], kind_names[kind]);
    switch (kind) {
    case TDM_OBJECT_SPARSE: return deliver_sparse(&object->sparse, p, options);
    case TDM_OBJECT_BLOCKS: return deliver_blocks(object, p, options->type);
    case TDM_OBJECT_CODES: return deliver_codes(object, p);
    default: return deliver_tensor(&object->tensor, p, options);
    }
}

tdm_status deliver(tdm_object *object, parcel *p, const tdm_load_options *options)
{
    tdm_object_kind usual = p->kind == TDM_OBJECT_CODES ? TDM_OBJECT_DENSE : p->kind;
    tdm_object made = {options->kind ? options->kind : usual, .format = p->format,
                       .compression = p->kind == TDM_OBJECT_BLOCKS ? 0 : p->codes.form,
                       .text = p->text};
    tdm_status status = fill_object(&made, p, options);
    if (status == TDM_OK)
        *object = made;
    else
        discard_object(&made, p->r->context);
    return status;
}

tdm_status tdm_object_free(tdm_object *object)
{
    request r = {.function = __func__};
    if (!object || !object->kind)
        return TDM_OK;

    if (object->kind < TDM_OBJECT_DENSE || object->kind > TDM_OBJECT_CODES)
        r.status = tdm_fail(TDM_ERR_ARGUMENT, "object->kind is %d, which is no tdm_object_kind",
                            (int)object->kind);
    if (object->kind == TDM_OBJECT_SPARSE)
        take_sparse(&r, "object->sparse", &object->sparse);
    else
        take_storage(&r, "object->tensor", &object->tensor);
    if (r.status == TDM_OK &&
        (object->tensor.kind == TENSOR_VIEW || object->sparse.kind == TENSOR_VIEW))
        r.status = tdm_fail(TDM_ERR_TENSOR, "object holds a view, so it was not loaded");
    if (r.status == TDM_OK)
        r.status = check_not_recording(r.context, "free anything");
    if (r.status == TDM_OK)
        discard_object(object, r.context);
    return finish(&r);
}
