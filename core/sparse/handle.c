/* A matrix lives in the slot of its values, so a stale handle is found as a stale tensor is. */
#include "core/sparse/handle.h"

tdm_sparse_format format_of(const sparse *s)
{
    if (s->pattern->whole_rows)
        return s->transposed ? TDM_STORED_COLUMNS : TDM_STORED_ROWS;
    return s->transposed ? TDM_CSC : TDM_CSR;
}

tdm_status check_format(tdm_sparse_format format)
{
    if (format < TDM_CSR || format > TDM_STORED_COLUMNS)
        return tdm_fail(TDM_ERR_ARGUMENT, "format is %d, which is no tdm_sparse_format",
                        (int)format);
    return TDM_OK;
}

tdm_status check_sparse_shapes(const char *name, const sparse *s, const char *model_name,
                               const sparse *model)
{
    const tdm_operand outlines[] = {outline_of(s), outline_of(model)};
    return check_same_shape(name, &outlines[0], model_name, &outlines[1]);
}

tdm_status check_broadcasts(const char *name, const tdm_operand *x, const char *model_name,
                            const sparse *model)
{
    const tdm_operand outline = outline_of(model);
    if (!broadcasts_to(x, 2, outline.shape))
        return tdm_fail(TDM_ERR_SHAPE, "%s has shape %s, which does not broadcast to %s's %s", name,
                        shape_of(x).text, model_name, shape_of(&outline).text);
    return TDM_OK;
}

static tdm_tensor values_of(const tdm_sparse *s)
{
    return (tdm_tensor){s->type,           1,
                        {s->entries},      {1},
                        .kind = s->kind,   .slot = s->slot,
                        .owner = s->owner, .generation = s->generation};
}

/* Has no pattern if the handle does not describe what the slot holds. */
static sparse matrix_in(const storage *slot, const tdm_sparse *s)
{
    const tdm_tensor values = values_of(s);
    const sparse found = {slot->pattern, is_by_columns(s->format),
                          operand_of(&values, slot->memory)};
    bool fits = found.pattern && s->type == slot->value_type && format_of(&found) == s->format &&
                s->entries * (int64_t)tdm_dtype_size(s->type) == slot->bytes &&
                s->shape[0] == extent_of(&found, 0) && s->shape[1] == extent_of(&found, 1);
    return fits ? found : (sparse){0};
}

sparse take_sparse(request *r, const char *name, const tdm_sparse *s)
{
    const tdm_tensor values = values_of(s);
    const storage *slot = take_storage(r, name, &values);
    const sparse found = slot ? matrix_in(slot, s) : (sparse){0};
    if (slot && !found.pattern)
        r->status = tdm_fail(TDM_ERR_TENSOR, "%s does not fit its pattern; was it edited?", name);
    return found;
}

static tdm_sparse handle_of(const sparse *s, const storage *slot, tensor_kind kind)
{
    return (tdm_sparse){s->values.type,
                        format_of(s),
                        {extent_of(s, 0), extent_of(s, 1)},
                        entries_of(s),
                        .kind = kind,
                        .slot = slot->slot,
                        .generation = slot->generation,
                        .owner = slot->context->serial};
}

tdm_status publish_like(request *r, tdm_sparse *made, const sparse *s, tdm_operand values)
{
    const sparse matrix = {s->pattern, s->transposed, as_vector(values)};
    int64_t bytes = entries_of(&matrix) * (int64_t)tdm_dtype_size(values.type);
    storage *slot = NULL;
    TRY(wrap_storage(r->context, &matrix.values, values.data, bytes, &slot));
    slot->block = detach_scratch(r->context, values.data);
    slot->pattern = s->pattern;
    slot->value_type = values.type;
    s->pattern->users++;
    *made = handle_of(&matrix, slot, TENSOR_OWNER);
    return TDM_OK;
}

tdm_status publish(request *r, tdm_sparse *made, bool by_columns, const pattern *draft,
                   tdm_operand values)
{
    sparse s = {.transposed = by_columns};
    TRY(create_pattern(r->context, draft, &s.pattern));
    tdm_status status = publish_like(r, made, &s, values);
    release_pattern(r->context, s.pattern);
    return status;
}

tdm_sparse finish_sparse(request *r, const tdm_sparse *made)
{
    const tdm_tensor failed = finish_tensor(r, &(tdm_tensor){0});
    if (r->status == TDM_OK)
        return *made;
    return (tdm_sparse){.kind = failed.kind,
                        .slot = failed.slot,
                        .generation = failed.generation,
                        .owner = failed.owner};
}

tdm_status tdm_sparse_free(tdm_sparse s)
{
    request r = {.function = __func__};
    take_sparse(&r, "s", &s);
    if (r.status == TDM_OK && s.kind == TENSOR_VIEW)
        r.status = tdm_fail(TDM_ERR_TENSOR, "s is a view; free the matrix that it looks at");
    else if (r.status == TDM_OK)
        r.status = free_storage(find_storage(s.slot, s.generation));
    return finish(&r);
}

bool tdm_sparse_valid(tdm_sparse s)
{
    return (s.kind == TENSOR_OWNER || s.kind == TENSOR_VIEW) && tdm_valid(values_of(&s)) &&
           matrix_in(find_storage(s.slot, s.generation), &s).pattern;
}

tdm_sparse tdm_sparse_transpose(tdm_sparse s)
{
    request r = {.function = __func__};
    const sparse turned = flipped(take_sparse(&r, "s", &s));
    if (turned.pattern)
        s = handle_of(&turned, find_storage(s.slot, s.generation), TENSOR_VIEW);
    return finish_sparse(&r, &s);
}

tdm_tensor tdm_sparse_values(tdm_sparse s)
{
    request r = {.function = __func__};
    const sparse matrix = take_sparse(&r, "s", &s);
    tdm_tensor values = values_of(&s);
    values.kind = TENSOR_VIEW;
    if (matrix.pattern && is_whole(s.format)) {
        int across = !matrix.transposed;
        values.rank = 2;
        values.shape[!across] = matrix.pattern->row_indices.shape[0];
        values.shape[across] = values.strides[!across] = matrix.pattern->cols;
        values.strides[across] = 1;
    }
    return finish_tensor(&r, &values);
}
