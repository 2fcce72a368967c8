/* A back end that has memory and one primitive, the product of floats. The fallback plug-in does
 * the rest:
 *
 *     TANDEM_BACKEND=tiny TANDEM_PLUGINS=fallback ./app
 */
#include <cblas.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <tandem/backend.h>

enum { ALIGNMENT = 64 };

static tdm_status allocate(tdm_layer *self, size_t bytes, void **memory)
{
    (void)self;
    *memory = aligned_alloc(ALIGNMENT, (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT);
    return *memory ? TDM_OK : tdm_fail(TDM_ERR_MEMORY, "cannot allocate %zu bytes", bytes);
}

static void release(tdm_layer *self, void *memory)
{
    (void)self;
    free(memory);
}

static tdm_status transfer(tdm_layer *self, void *to, const void *from, size_t bytes)
{
    (void)self;
    memcpy(to, from, bytes);
    return TDM_OK;
}

/* A call is done when it returns, and a product meets no fault in its data. */
static tdm_status wait_for_calls(tdm_layer *self, tdm_fault *fault)
{
    (void)self, (void)fault;
    return TDM_OK;
}

static bool is_by_rows(const tdm_operand *x)
{
    return x->strides[2] == 1 && x->strides[1] >= x->shape[2];
}

static int64_t pitch(const tdm_operand *x)
{
    return x->strides[is_by_rows(x) ? 1 : 2];
}

static bool suits_blas(const tdm_operand *x)
{
    return x->type == TDM_F32 && x->shape[1] <= INT_MAX && x->shape[2] <= INT_MAX &&
           pitch(x) <= INT_MAX;
}

static float *matrix(const tdm_operand *x, int64_t i)
{
    return (float *)x->data + i * x->strides[0];
}

static tdm_status gemm(tdm_layer *self, const tdm_call *call)
{
    (void)self;
    const tdm_operand *out = &call->operands[0], *a = out + 1, *b = out + 2;
    if (!suits_blas(out) || !suits_blas(a) || !suits_blas(b))
        return tdm_fail(TDM_ERR_UNSUPPORTED, "tiny multiplies floats, with sizes that fit an int");

    float alpha = (float)call->attributes[0], beta = (float)call->attributes[1];
    for (int64_t i = 0; i < out->shape[0]; i++)
        cblas_sgemm(CblasRowMajor, is_by_rows(a) ? CblasNoTrans : CblasTrans,
                    is_by_rows(b) ? CblasNoTrans : CblasTrans, (int)out->shape[1],
                    (int)out->shape[2], (int)a->shape[2], alpha, matrix(a, i), (int)pitch(a),
                    matrix(b, i), (int)pitch(b), beta, matrix(out, i), (int)pitch(out));
    return TDM_OK;
}

static tdm_slot *const slots[] = {[TDM_GEMM] = gemm};

const tdm_vtable tdm_module = {
    .size = sizeof(tdm_vtable),
    .interface_version = TDM_MODULE_INTERFACE,
    .kind = TDM_MODULE_BACKEND,
    .name = "tiny",
    .summary = "host memory, and products of floats",
    .allocate = allocate,
    .release = release,
    .upload = transfer,
    .download = transfer,
    .sync = wait_for_calls,
    .slots = slots,
    .slot_count = sizeof slots / sizeof *slots,
    .memory_space = "host",
};
