/* Element types, and the making and freeing of tensors. */
#include "core/tensor/tensor.h"

#include "core/check.h"
#include "core/formula/map.h"
#include "core/runtime/context.h"
#include "core/tensor/geometry.h"

#include <stdlib.h>
#include <string.h>

size_t tdm_dtype_size(tdm_dtype type)
{
    return (size_t)size_of(type);
}

const char *tdm_dtype_name(tdm_dtype type)
{
    static const char *const names[] = {
        [TDM_F32] = "f32", [TDM_F64] = "f64", [TDM_F16] = "f16", [TDM_BF16] = "bf16",
        [TDM_I32] = "i32", [TDM_I64] = "i64", [TDM_U8] = "u8",
    };
    return size_of(type) > 0 ? names[type] : "invalid";
}

/* Makes t a packed tensor that has no storage yet. */
static tdm_status describe(tdm_tensor *t, int64_t *bytes, tdm_dtype type, int rank,
                           const int64_t *shape)
{
    TRY(check_dtype(type));
    TRY(check_shape(rank, shape));
    if (__builtin_mul_overflow(product(rank, shape), tdm_dtype_size(type), bytes))
        return tdm_fail(TDM_ERR_SHAPE, "the bytes of shape %s in %s overflow 64 bits",
                        numbers_text(rank, shape).text, tdm_dtype_name(type));

    *t = (tdm_tensor){.type = type, .rank = rank, .kind = TENSOR_OWNER};
    for (int i = 0; i < rank; i++)
        t->shape[i] = shape[i];
    set_packed_strides(rank, shape, t->strides);
    return TDM_OK;
}

static void attach(tdm_tensor *t, const storage *s)
{
    t->slot = s->slot;
    t->generation = s->generation;
    t->owner = s->context->serial;
}

tdm_status publish_tensor(request *r, tdm_tensor *made, const tdm_operand *x)
{
    int64_t bytes = 0;
    storage *s = NULL;
    TRY(describe(made, &bytes, x->type, x->rank, x->shape));
    TRY(wrap_storage(r->context, x, x->data, bytes, &s));
    s->block = detach_scratch(r->context, x->data);
    attach(made, s);
    return TDM_OK;
}

/* What a new tensor holds: the host's packed bytes, else an operand's values, else zeros. */
typedef struct contents {
    const void *host;
    const tdm_operand *operand;
} contents;

static tdm_status create(request *r, tdm_tensor *t, tdm_dtype type, int rank, const int64_t *shape,
                         contents from)
{
    int64_t bytes = 0;
    storage *s = NULL;
    TRY(describe(t, &bytes, type, rank, shape));
    TRY(create_storage(r->context, t, bytes, &s));
    attach(t, s);

    tdm_operand all = operand_of(t, s->memory);
    tdm_status status = from.host ? tdm_layer_upload(r->context->top, all.data, from.host, bytes)
                        : from.operand ? copy_operand(r, &all, from.operand)
                                       : fill_operand(r, &all, 0);
    if (status != TDM_OK)
        destroy_storage(s);
    return status;
}

static tdm_tensor construct(const char *function, tdm_context *ctx, tdm_dtype type, int rank,
                            const int64_t *shape, const void *host)
{
    request r = {.function = function};
    tdm_tensor t = {0};
    if (take_context(&r, ctx))
        r.status = create(&r, &t, type, rank, shape, (contents){.host = host});
    return finish_tensor(&r, &t);
}

static tdm_tensor construct_like(const char *function, const tdm_tensor *model, bool copies)
{
    request r = {.function = function};
    tdm_tensor t = {0};
    tdm_operand x = take_input(&r, "t", model);
    if (r.status == TDM_OK)
        r.status =
            create(&r, &t, x.type, x.rank, x.shape, (contents){.operand = copies ? &x : NULL});
    return finish_tensor(&r, &t);
}

tdm_tensor tdm_zeros(tdm_context *ctx, tdm_dtype type, int rank, const int64_t *shape)
{
    return construct(__func__, ctx, type, rank, shape, NULL);
}

tdm_tensor tdm_matrix(tdm_context *ctx, tdm_dtype type, int64_t rows, int64_t cols)
{
    return construct(__func__, ctx, type, 2, (int64_t[]){rows, cols}, NULL);
}

tdm_tensor tdm_vector(tdm_context *ctx, tdm_dtype type, int64_t length)
{
    return construct(__func__, ctx, type, 1, &length, NULL);
}

tdm_tensor tdm_rng(tdm_context *ctx, uint64_t seed)
{
    return construct(__func__, ctx, TDM_I64, 1, (int64_t[]){2}, (uint64_t[]){seed, 0});
}

tdm_tensor tdm_zeros_like(tdm_tensor t)
{
    return construct_like(__func__, &t, false);
}

tdm_tensor tdm_clone(tdm_tensor t)
{
    return construct_like(__func__, &t, true);
}

/* Sets t's offset so that its lowest element is its storage's first, and measures that storage. */
static bool find_span(tdm_tensor *t, int64_t *bytes)
{
    int64_t length = 1;
    for (int i = 0; i < t->rank; i++) {
        int64_t reach = 0;
        if (__builtin_mul_overflow(t->strides[i], t->shape[i] - 1, &reach) || reach == INT64_MIN ||
            __builtin_add_overflow(length, llabs(reach), &length))
            return false;
        t->offset -= reach < 0 ? reach : 0;
    }
    return !__builtin_mul_overflow(length, tdm_dtype_size(t->type), bytes);
}

static tdm_status check_foreign(tdm_context *ctx, tdm_tensor *t, char **data, int64_t *bytes)
{
    size_t size = tdm_dtype_size(t->type);
    /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): describe() has checked the type */
    if (!*data || (uintptr_t)*data % size != 0)
        return tdm_fail(TDM_ERR_ARGUMENT, "data is %p, which is no address of %s elements",
                        (void *)*data, tdm_dtype_name(t->type));
    if (!find_span(t, bytes) || (uintptr_t)*data / size <= (uintptr_t)t->offset)
        return tdm_fail(TDM_ERR_SHAPE, "shape %s with strides %s reaches past any memory",
                        numbers_text(t->rank, t->shape).text,
                        numbers_text(t->rank, t->strides).text);
    *data -= t->offset * (int64_t)size;
    return tdm_layer_check_memory(ctx->top, *data, *bytes);
}

static tdm_status wrap(tdm_context *ctx, tdm_tensor *t, const char *space, char *data,
                       int64_t bytes)
{
    const char *own = tdm_memory_space(ctx);
    if (!space || !*own || strcmp(space, own) != 0)
        return tdm_fail(TDM_ERR_ARGUMENT, "space is \"%s\", but the memory of %s is \"%s\"",
                        space ? space : "", tdm_backend_name(ctx), own);
    if (bytes > 0)
        TRY(check_foreign(ctx, t, &data, &bytes));

    storage *s = NULL;
    const tdm_operand values = operand_of(t, data);
    TRY(wrap_storage(ctx, &values, data, bytes, &s));
    attach(t, s);
    return TDM_OK;
}

tdm_tensor tdm_wrap(tdm_context *ctx, const char *space, void *data, tdm_dtype type, int rank,
                    const int64_t *shape, const int64_t *strides)
{
    request r = {.function = __func__};
    tdm_tensor t = {0};
    int64_t bytes = 0;
    if (take_context(&r, ctx))
        r.status = describe(&t, &bytes, type, rank, shape);
    for (int i = 0; strides && i < t.rank; i++)
        t.strides[i] = strides[i];
    if (r.status == TDM_OK)
        r.status = wrap(ctx, &t, space, data, bytes);
    return finish_tensor(&r, &t);
}

tdm_tensor tdm_scalar(double value)
{
    return (tdm_tensor){.type = TDM_F64, .kind = TENSOR_IMMEDIATE, .immediate = value};
}

tdm_status tdm_free(tdm_tensor t)
{
    request r = {.function = __func__};
    storage *s = take_storage(&r, "t", &t);
    if (s && t.kind == TENSOR_VIEW)
        r.status = tdm_fail(TDM_ERR_TENSOR, "t is a view; free the tensor that it looks at");
    else if (s)
        r.status = free_storage(s);
    return finish(&r);
}

bool tdm_valid(tdm_tensor t)
{
    if (t.kind == TENSOR_HOST)
        return t.rank == 1 && t.shape[0] >= 0 && tdm_dtype_size(t.type) > 0;
    if (t.kind == TENSOR_LIST)
        return t.rank == 1 && t.shape[0] >= 0 && t.shape[0] <= TDM_MAX_TENSOR_LIST;
    if (t.kind == TENSOR_GRADIENT)
        return t.rank == 2 && countable(2, t.shape) && find_storage(t.slot, t.generation);
    if (t.kind != TENSOR_OWNER && t.kind != TENSOR_VIEW)
        return t.kind == TENSOR_IMMEDIATE;

    const storage *s = find_storage(t.slot, t.generation);
    return s && lies_within(&t, s->bytes);
}

tdm_context *tdm_context_of(tdm_tensor t)
{
    bool has_storage = t.kind == TENSOR_OWNER || t.kind == TENSOR_VIEW || t.kind == TENSOR_GRADIENT;
    if (!has_storage || !tdm_valid(t))
        return NULL;
    return find_storage(t.slot, t.generation)->context;
}

int64_t tdm_count(tdm_tensor t)
{
    if (t.kind == TENSOR_IMMEDIATE)
        return 1;
    return tdm_valid(t) ? product(t.rank, t.shape) : 0;
}
