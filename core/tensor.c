/* Element types, and the making and freeing of tensors. */
#include "core/check.h"
#include "core/context.h"
#include "core/geometry.h"
#include "core/map.h"

static const struct {
    const char *name;
    size_t size;
} types[] = {
    [0] = {"invalid", 0},   [TDM_F32] = {"f32", 4},   [TDM_F64] = {"f64", 8},
    [TDM_F16] = {"f16", 2}, [TDM_BF16] = {"bf16", 2}, [TDM_I32] = {"i32", 4},
    [TDM_I64] = {"i64", 8}, [TDM_U8] = {"u8", 1},
};

static size_t type_row(tdm_dtype type)
{
    return (size_t)type < sizeof types / sizeof *types ? (size_t)type : 0;
}

size_t tdm_dtype_size(tdm_dtype type)
{
    return types[type_row(type)].size;
}

const char *tdm_dtype_name(tdm_dtype type)
{
    return types[type_row(type)].name;
}

/* Makes a tensor of the host's packed `contents`, or of zeros if that is NULL. */
static tdm_status create(request *r, tdm_tensor *t, tdm_dtype type, int rank, const int64_t *shape,
                         const void *contents)
{
    if (tdm_dtype_size(type) == 0)
        return tdm_fail(TDM_ERR_TYPE, "type is %d, which is no tdm_dtype", (int)type);
    TRY(check_shape(rank, shape));
    int64_t bytes = 0;
    if (__builtin_mul_overflow(product(rank, shape), tdm_dtype_size(type), &bytes))
        return tdm_fail(TDM_ERR_SHAPE, "the bytes of shape %s in %s overflow 64 bits",
                        numbers_text(rank, shape).text, tdm_dtype_name(type));

    storage *s = NULL;
    TRY(create_storage(r->context, bytes, &s));
    *t = (tdm_tensor){
        .type = type,
        .rank = rank,
        .kind = TENSOR_OWNER,
        .slot = s->slot,
        .generation = s->generation,
        .owner = r->owner,
    };
    for (int i = 0; i < rank; i++)
        t->shape[i] = shape[i];
    set_packed_strides(rank, shape, t->strides);

    tdm_operand all = operand_of(t, s->block->memory);
    tdm_status status = contents ? tdm_layer_upload(r->context->top, all.data, contents, bytes)
                                 : fill_operand(r, &all, 0);
    if (status != TDM_OK)
        destroy_storage(s);
    return status;
}

static tdm_tensor construct(const char *function, tdm_context *ctx, tdm_dtype type, int rank,
                            const int64_t *shape, const void *contents)
{
    request r = {.function = function};
    tdm_tensor t = {0};
    if (take_context(&r, ctx))
        r.status = create(&r, &t, type, rank, shape, contents);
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
        destroy_storage(s);
    return finish(&r);
}

bool tdm_valid(tdm_tensor t)
{
    if (t.kind != TENSOR_OWNER && t.kind != TENSOR_VIEW)
        return t.kind == TENSOR_IMMEDIATE;

    const storage *s = find_storage(t.slot, t.generation);
    return s && lies_within(&t, s->bytes);
}

int64_t tdm_count(tdm_tensor t)
{
    if (t.kind == TENSOR_IMMEDIATE)
        return 1;
    return tdm_valid(t) ? product(t.rank, t.shape) : 0;
}
