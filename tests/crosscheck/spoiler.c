/* A back end for tests: it passes everything to a real one, and spoils one element of one call.
 *
 *     export TANDEM_BACKEND=spoiler:backend=cuda,function=tdm_gemm,call=100
 *     TANDEM_PLUGINS=crosscheck ./app
 */
#include <stdlib.h>
#include <string.h>
#include <tandem/backend.h>

#include "backends/common/element.h"

enum { HARM_THOUSANDTH, HARM_LAST_BIT, HARM_SIGN, HARM_NAN, HARM_ZERO };
static const char *const harms[] = {"thousandth", "last_bit", "sign", "nan", "zero", NULL};

static const tdm_option options[] = {
    {"backend", "reference", "the back end that does the work"},
    {"function", "", "count only the calls of this public function"},
    {"primitive", "", "count only the calls of this primitive"},
    {"call", "0", "the call to spoil, from 1; 0 for none"},
    {"output", "0", "the output to spoil"},
    {"element", "0", "its row-major position there; -1 for all"},
    {"harm", "thousandth", "what to do to it"},
    {"refuse", "0", "the call to refuse, from 1; 0 for none"},
    {"downloads", "9223372036854775807", "fail once this many bytes have been downloaded"},
    {NULL, NULL, NULL},
};

typedef struct spoiler {
    tdm_context *real;
    int64_t calls_left;
    int64_t output;
    int64_t element;
    int harm;
    int64_t calls_to_refusal;
    int64_t downloads_left;
} spoiler;

static tdm_layer *real_layer(const tdm_layer *self)
{
    return tdm_outermost_layer(((spoiler *)self->state)->real);
}

static tdm_status open_spoiler(tdm_layer *self)
{
    spoiler s = {0};
    if (tdm_option_integer(self, "call", 0, INT64_MAX, &s.calls_left) != TDM_OK ||
        tdm_option_integer(self, "output", 0, TDM_MAX_FORMULA_OUTPUTS - 1, &s.output) != TDM_OK ||
        tdm_option_integer(self, "element", -1, INT64_MAX, &s.element) != TDM_OK ||
        tdm_option_integer(self, "refuse", 0, INT64_MAX, &s.calls_to_refusal) != TDM_OK ||
        tdm_option_integer(self, "downloads", 0, INT64_MAX, &s.downloads_left) != TDM_OK ||
        tdm_option_choice(self, "harm", harms, &s.harm) != TDM_OK ||
        tdm_open(&s.real, tdm_option_text(self, "backend"), "") != TDM_OK)
        return TDM_ERR_BACKEND;

    self->state = malloc(sizeof s);
    if (!self->state) {
        tdm_close(s.real);
        return tdm_fail(TDM_ERR_MEMORY, "out of memory");
    }
    memcpy(self->state, &s, sizeof s);
    return TDM_OK;
}

static void close_spoiler(tdm_layer *self)
{
    tdm_close(((spoiler *)self->state)->real);
    free(self->state);
}

static tdm_status allocate(tdm_layer *self, size_t bytes, void **memory)
{
    return tdm_layer_allocate(real_layer(self), bytes, memory);
}

static void release(tdm_layer *self, void *memory)
{
    tdm_layer_release(real_layer(self), memory);
}

static tdm_status upload(tdm_layer *self, void *memory, const void *host, size_t bytes)
{
    return tdm_layer_upload(real_layer(self), memory, host, bytes);
}

static tdm_status download(tdm_layer *self, void *host, const void *memory, size_t bytes)
{
    spoiler *s = self->state;
    s->downloads_left -= (int64_t)bytes;
    if (s->downloads_left < 0)
        return tdm_fail(TDM_ERR_BACKEND, "too much has been downloaded");
    return tdm_layer_download(real_layer(self), host, memory, bytes);
}

static tdm_status wait_for_calls(tdm_layer *self, tdm_fault *fault)
{
    return tdm_layer_sync(real_layer(self), fault);
}

static void release_pattern(tdm_layer *self, uint64_t pattern)
{
    tdm_layer_release_pattern(real_layer(self), pattern);
}

static tdm_status declines(tdm_layer *self, const tdm_call *call, bool *declined)
{
    return tdm_layer_declines(real_layer(self), call, declined);
}

/* A value that a thousandth would not change, such as 0 or an integer, gets its last bit flipped.
 */
static void damage(unsigned char *cell, tdm_dtype type, int harm)
{
    double value = load_real(cell, type, 0);
    if (harm == HARM_THOUSANDTH && !is_integer_type(type))
        store_real(cell, type, 0, value * 1.001);

    if (harm == HARM_SIGN)
        store_real(cell, type, 0, -value);
    else if (harm == HARM_NAN || harm == HARM_ZERO)
        store_real(cell, type, 0, harm == HARM_NAN ? NAN : 0);
    else if (load_real(cell, type, 0) == value)
        cell[__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? 0 : tdm_dtype_size(type) - 1] ^= 1;
}

static tdm_status spoil_element(tdm_layer *self, const tdm_operand *out, int64_t position)
{
    const spoiler *s = self->state;
    int64_t rest = position;
    int64_t at = 0;
    for (int axis = out->rank - 1; axis >= 0; axis--) {
        at += rest % out->shape[axis] * out->strides[axis];
        rest /= out->shape[axis];
    }

    _Alignas(double) unsigned char cell[sizeof(double)];
    size_t size = tdm_dtype_size(out->type);
    char *address = (char *)out->data + at * (int64_t)size;
    tdm_status status = tdm_layer_download(real_layer(self), cell, address, size);
    if (status != TDM_OK)
        return status;
    damage(cell, out->type, s->harm);
    return upload(self, address, cell, size);
}

static tdm_status spoil(tdm_layer *self, const tdm_call *call)
{
    const spoiler *s = self->state;
    if (s->output >= call->output_count)
        return tdm_fail(TDM_ERR_ARGUMENT, "the call has no such output to spoil");
    const tdm_operand *out = &call->operands[s->output];
    if (s->element >= 0)
        return spoil_element(self, out, s->element);

    int64_t count = 1;
    for (int axis = 0; axis < out->rank; axis++)
        count *= out->shape[axis];
    tdm_status status = TDM_OK;
    for (int64_t position = 0; position < count && status == TDM_OK; position++)
        status = spoil_element(self, out, position);
    return status;
}

static tdm_status run(tdm_layer *self, const tdm_call *call)
{
    spoiler *s = self->state;
    const char *function = tdm_option_text(self, "function");
    const char *primitive = tdm_option_text(self, "primitive");
    bool counts =
        (!*function || strcmp(function, call->function) == 0) &&
        (!*primitive || strcmp(primitive, tdm_describe_primitive(call->primitive)->name) == 0);
    bool chosen = counts && --s->calls_left == 0;
    if (--s->calls_to_refusal == 0)
        return tdm_fail(TDM_ERR_UNSUPPORTED, "the spoiler refuses");

    tdm_status status = tdm_issue(s->real, call);
    return status == TDM_OK && chosen ? spoil(self, call) : status;
}

const tdm_vtable tdm_module = {
    .size = sizeof(tdm_vtable),
    .interface_version = TDM_MODULE_INTERFACE,
    .kind = TDM_MODULE_BACKEND,
    .name = "spoiler",
    .summary = "spoils one element of one call, for tests",
    .options = options,
    .open = open_spoiler,
    .close = close_spoiler,
    .allocate = allocate,
    .release = release,
    .upload = upload,
    .download = download,
    .sync = wait_for_calls,
    .any = run,
    .release_pattern = release_pattern,
    .declines = declines,
};
