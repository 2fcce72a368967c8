/* Moving data: to and from the host, and between tensors and contexts. */
#include "core/tensor/transfer.h"

#include "core/formula/map.h"
#include "core/runtime/context.h"
#include "core/temporary.h"
#include "core/tensor/geometry.h"
#include "core/tensor/overlap.h"

#include <stdlib.h>
#include <string.h>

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

typedef tdm_status uploader(tdm_layer *layer, void *memory, const void *from, size_t bytes);
typedef tdm_status downloader(tdm_layer *layer, void *host, const void *memory, size_t bytes);

/* Fills `out` from packed data that has the shape and type of `model`. */
static tdm_status upload(request *r, uploader *send, const tdm_operand *out, const void *from,
                         const tdm_operand *model)
{
    if (count_of(out) == 0)
        return TDM_OK;
    if (is_packed(out) && out->type == model->type && count_of(out) == count_of(model))
        return send(r->context->top, out->data, from, packed_bytes(out));

    tdm_operand staged;
    TRY(make_temporary(r, &staged, model, model->type));
    TRY(send(r->context->top, staged.data, from, packed_bytes(&staged)));
    return copy_operand(r, out, &staged);
}

static tdm_status download(request *r, downloader *receive, void *host, tdm_operand in,
                           tdm_dtype type)
{
    if (count_of(&in) == 0)
        return TDM_OK;
    if (!is_packed(&in) || in.type != type)
        TRY(replace_by_copy(r, &in, type));
    return receive(r->context->top, host, in.data, packed_bytes(&in));
}

tdm_status read_operand(request *r, void *host, const tdm_operand *in, tdm_dtype type)
{
    const block *kept = r->context->scratch;
    tdm_status status = download(r, tdm_layer_download, host, *in, type);
    release_scratch(r->context, kept);
    return status;
}

static tdm_status write_tensor(const char *function, uploader *send, const tdm_tensor *dst,
                               const void *src, size_t bytes)
{
    request r = {.function = function};
    tdm_operand out = take_output(&r, "dst", dst);
    if (r.status == TDM_OK)
        r.status = check_host_side("src", src, bytes, "dst", &out);
    if (r.status == TDM_OK)
        r.status = upload(&r, send, &out, src, &out);
    return finish(&r);
}

tdm_status tdm_write(tdm_tensor dst, const void *src, size_t bytes)
{
    return write_tensor(__func__, tdm_layer_upload, &dst, src, bytes);
}

tdm_status tdm_write_async(tdm_tensor dst, const void *src, size_t bytes)
{
    return write_tensor(__func__, tdm_layer_upload_async, &dst, src, bytes);
}

static tdm_status read_tensor(const char *function, void *dst, size_t bytes, const tdm_tensor *src,
                              bool waits)
{
    request r = {.function = function};
    tdm_operand in = take_input(&r, "src", src);
    if (r.status == TDM_OK)
        r.status = check_host_side("dst", dst, bytes, "src", &in);
    if (r.status == TDM_OK)
        r.status =
            download(&r, waits ? tdm_layer_download : tdm_layer_download_async, dst, in, in.type);
    if (r.status == TDM_OK && waits)
        r.status = wait_for_faults(r.context);
    return finish(&r);
}

tdm_status tdm_read(void *dst, size_t bytes, tdm_tensor src)
{
    return read_tensor(__func__, dst, bytes, &src, true);
}

tdm_status tdm_read_async(void *dst, size_t bytes, tdm_tensor src)
{
    return read_tensor(__func__, dst, bytes, &src, false);
}

static tdm_status read_scalar(request *r, double *dst, const tdm_operand *in)
{
    if (!dst)
        return tdm_fail(TDM_ERR_ARGUMENT, "dst is NULL");
    if (count_of(in) != 1)
        return tdm_fail(TDM_ERR_SHAPE, "src has shape %s; it must have one element",
                        shape_of(in).text);
    TRY(read_operand(r, dst, in, TDM_F64));
    return wait_for_faults(r->context);
}

tdm_status tdm_read_scalar(double *dst, tdm_tensor src)
{
    request r = {.function = __func__};
    tdm_operand in = take_input(&r, "src", &src);
    if (r.status == TDM_OK)
        r.status = read_scalar(&r, dst, &in);
    return finish(&r);
}

/* ---- Between contexts ---- */

static tdm_status copy_through_host(request *r, const tdm_operand *out, request *source,
                                    const tdm_operand *in)
{
    void *host = malloc(packed_bytes(in));
    if (!host)
        return tdm_fail(TDM_ERR_MEMORY, "out of host memory for %zu bytes", packed_bytes(in));

    tdm_status status = read_operand(source, host, in, in->type);
    if (status == TDM_OK)
        status = upload(r, tdm_layer_upload, out, host, in);
    free(host);
    return status;
}

tdm_status copy_across(request *r, const tdm_operand *out, request *source, tdm_operand in)
{
    if (!broadcasts_to(&in, out->rank, out->shape))
        return tdm_fail(TDM_ERR_SHAPE, "in has shape %s, which does not broadcast to out's %s",
                        shape_of(&in).text, shape_of(out).text);
    if (count_of(out) == 0)
        return TDM_OK;

    /* Two contexts can wrap the same memory. */
    const char *space = tdm_memory_space(source->context);
    bool same_space = *space && strcmp(space, tdm_memory_space(r->context)) == 0;
    collapse_repeats(&in, 0, in.rank);
    if (!is_packed(&in) || (same_space && overlaps(&in, out)))
        TRY(replace_by_copy(source, &in, in.type));
    TRY(tdm_layer_sync(source->context->top, NULL));

    if (strcmp(space, "host") == 0)
        return upload(r, tdm_layer_upload, out, in.data, &in);
    tdm_status status =
        same_space ? upload(r, tdm_layer_upload_peer, out, in.data, &in) : TDM_ERR_UNSUPPORTED;
    return status == TDM_ERR_UNSUPPORTED ? copy_through_host(r, out, source, &in) : status;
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
    finish_source(&source, &r);
    return finish(&r);
}
