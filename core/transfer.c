/* Moving data: to and from the host, and between tensors and contexts. */
#include "core/context.h"
#include "core/geometry.h"
#include "core/map.h"
#include "core/temporary.h"

#include <stdlib.h>

/* SIZE_MAX for a view that repeats its elements beyond any memory. */
static size_t packed_bytes(const tdm_operand *x)
{
    size_t bytes = 0;
    return __builtin_mul_overflow(count_of(x), tdm_dtype_size(x->type), &bytes) ? SIZE_MAX : bytes;
}

static tdm_status check_host_side(const char *host_name, const void *host, size_t bytes,
                                  const char *name, const tdm_operand *x)
{
    if (bytes != packed_bytes(x))
        return tdm_fail(TDM_ERR_ARGUMENT, "bytes is %zu, but %s, of shape %s in %s, takes %zu",
                        bytes, name, shape_of(x).text, tdm_dtype_name(x->type), packed_bytes(x));
    if (!host && bytes > 0)
        return tdm_fail(TDM_ERR_ARGUMENT, "%s is NULL", host_name);
    return TDM_OK;
}

/* Fills `out` from host data that has the shape and type of `model`. */
static tdm_status upload(request *r, const tdm_operand *out, const void *host,
                         const tdm_operand *model)
{
    if (count_of(out) == 0)
        return TDM_OK;
    if (is_packed(out) && out->type == model->type && count_of(out) == count_of(model))
        return tdm_layer_upload(r->context->top, out->data, host, packed_bytes(out));

    tdm_operand staged;
    TRY(make_temporary(r, &staged, model, model->type));
    TRY(tdm_layer_upload(r->context->top, staged.data, host, packed_bytes(&staged)));
    return copy_operand(r, out, &staged);
}

static tdm_status download(request *r, void *host, tdm_operand in)
{
    if (count_of(&in) == 0)
        return TDM_OK;
    if (!is_packed(&in))
        TRY(replace_by_copy(r, &in, in.type));
    return tdm_layer_download(r->context->top, host, in.data, packed_bytes(&in));
}

tdm_status tdm_write(tdm_tensor dst, const void *src, size_t bytes)
{
    request r = {.function = __func__};
    tdm_operand out = take_output(&r, "dst", &dst);
    if (r.status == TDM_OK)
        r.status = check_host_side("src", src, bytes, "dst", &out);
    if (r.status == TDM_OK)
        r.status = upload(&r, &out, src, &out);
    return finish(&r);
}

static tdm_status read_and_wait(request *r, void *dst, size_t bytes, const tdm_operand *in)
{
    TRY(check_host_side("dst", dst, bytes, "src", in));
    TRY(download(r, dst, *in));
    return wait_for_faults(r->context);
}

tdm_status tdm_read(void *dst, size_t bytes, tdm_tensor src)
{
    request r = {.function = __func__};
    tdm_operand in = take_input(&r, "src", &src);
    if (r.status == TDM_OK)
        r.status = read_and_wait(&r, dst, bytes, &in);
    return finish(&r);
}

/* Goes through the host, the one memory that any two back ends share. */
static tdm_status copy_across(request *r, const tdm_operand *out, request *source, tdm_operand in)
{
    if (!broadcasts_to(&in, out->rank, out->shape))
        return tdm_fail(TDM_ERR_SHAPE, "in has shape %s, which does not broadcast to out's %s",
                        shape_of(&in).text, shape_of(out).text);
    if (count_of(out) == 0)
        return TDM_OK;

    collapse_repeats(&in, 0, in.rank);
    void *host = malloc(packed_bytes(&in));
    if (!host)
        return tdm_fail(TDM_ERR_MEMORY, "out of host memory for %zu bytes", packed_bytes(&in));

    tdm_status status = download(source, host, in);
    release_scratch(source->context, NULL);
    if (status == TDM_OK)
        status = upload(r, out, host, &in);
    free(host);
    return status;
}

tdm_status tdm_copy(tdm_tensor out, tdm_tensor in)
{
    request r = {.function = __func__};
    tdm_operand to = take_output(&r, "out", &out);

    /* `in` may have a context of its own, so it gets a request of its own. */
    request source = {.function = __func__, .status = r.status, .owner = r.owner};
    tdm_operand from = take_value(&source, "in", &in);
    r.status = source.status;
    r.owner = source.owner;

    if (r.status == TDM_OK)
        r.status = from.immediate || source.context == r.context
                       ? copy_operand(&r, &to, &from)
                       : copy_across(&r, &to, &source, from);
    return finish(&r);
}
