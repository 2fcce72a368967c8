/* A back end for tests: it passes everything to a real one, and spoils one output of one call.
 *
 *     export TANDEM_BACKEND=spoiler:backend=cuda,function=tdm_gemm,call=100
 *     TANDEM_PLUGINS=crosscheck ./app
 */
#include <stdlib.h>
#include <string.h>

#include "backends/common/element.h"
#include "tests/crosscheck/modules/spoiler.h"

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
    spoiling aim;
    tdm_context *real;
    int64_t calls_to_refusal;
    int64_t downloads_left;
} spoiler;

static tdm_layer *real_layer(const tdm_layer *self)
{
    return tdm_outermost_layer(((spoiler *)self->state)->real);
}

static tdm_status open_spoiler(tdm_layer *self)
{
    spoiler s = {.aim = {.function = tdm_option_text(self, "function"),
                         .primitive = tdm_option_text(self, "primitive")}};
    if (tdm_option_integer(self, "call", 0, INT64_MAX, &s.aim.calls_left) != TDM_OK ||
        tdm_option_integer(self, "output", 0, TDM_MAX_FORMULA_OUTPUTS - 1, &s.aim.output) !=
            TDM_OK ||
        tdm_option_integer(self, "element", -1, INT64_MAX, &s.aim.element) != TDM_OK ||
        tdm_option_integer(self, "refuse", 0, INT64_MAX, &s.calls_to_refusal) != TDM_OK ||
        tdm_option_integer(self, "downloads", 0, INT64_MAX, &s.downloads_left) != TDM_OK ||
        tdm_option_choice(self, "harm", harm_names, &s.aim.harm) != TDM_OK ||
        tdm_open(&s.real, tdm_option_text(self, "backend"), "") != TDM_OK)
        return TDM_ERR_BACKEND;

    self->state = malloc(sizeof s);
    if (!self->state) {
        tdm_close(s.real);
        return tdm_fail(TDM_ERR_MEMORY, "out of host memory");
    }
    memcpy(self->state, &s, sizeof s);
    return TDM_OK;
}

static void close_spoiler(tdm_layer *self)
{
    tdm_close(((spoiler *)self->state)->real);
    free(self->state);
}

/* New memory is cleared for a stale row, so that what it keeps is the same on every run. */
static tdm_status allocate(tdm_layer *self, size_t bytes, void **memory)
{
    tdm_layer *real = real_layer(self);
    tdm_status status = tdm_layer_allocate(real, bytes, memory);
    if (status != TDM_OK || ((spoiler *)self->state)->aim.harm != HARM_STALE)
        return status;

    void *zeros = calloc(bytes, 1);
    status = zeros ? tdm_layer_upload(real, *memory, zeros, bytes)
                   : tdm_fail(TDM_ERR_MEMORY, "out of host memory");
    free(zeros);
    if (status != TDM_OK)
        tdm_layer_release(real, *memory);
    return status;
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

static double term_error(tdm_layer *self, const tdm_call *call)
{
    return tdm_layer_term_error(real_layer(self), call);
}

/* ---- Doing harm ---- */

typedef struct cell {
    _Alignas(double) unsigned char bytes[sizeof(double)];
} cell;

/* The output to spoil. After a failed transfer, the rest do nothing. */
typedef struct victim {
    tdm_layer *real;
    spoiling *aim;
    const tdm_operand *out;
    int64_t count;
    tdm_status status;
} victim;

static void *address_of(const tdm_operand *out, int64_t position)
{
    int64_t at = 0;
    for (int axis = out->rank - 1; axis >= 0; axis--) {
        at += position % out->shape[axis] * out->strides[axis];
        position /= out->shape[axis];
    }
    return (char *)out->data + at * (int64_t)tdm_dtype_size(out->type);
}

static cell read_cell(victim *v, int64_t position)
{
    cell c = {0};
    if (v->status == TDM_OK)
        v->status = tdm_layer_download(v->real, c.bytes, address_of(v->out, position),
                                       tdm_dtype_size(v->out->type));
    return c;
}

static bool differ(cell a, cell b)
{
    return memcmp(a.bytes, b.bytes, sizeof a.bytes) != 0;
}

static void write_cell(victim *v, int64_t position, cell c)
{
    v->aim->changed += differ(c, read_cell(v, position));
    if (v->status == TDM_OK)
        v->status = tdm_layer_upload(v->real, address_of(v->out, position), c.bytes,
                                     tdm_dtype_size(v->out->type));
}

/* A value that a thousandth would not change, such as 0 or an integer, gets its last bit flipped.
 */
static cell damaged(cell c, tdm_dtype type, int harm)
{
    double value = load_real(c.bytes, type, 0);
    if (harm == HARM_THOUSANDTH && !is_integer_type(type))
        store_real(c.bytes, type, 0, value * 1.001);

    if (harm == HARM_SIGN)
        store_real(c.bytes, type, 0, -value);
    else if (harm == HARM_NAN || harm == HARM_ZERO)
        store_real(c.bytes, type, 0, harm == HARM_NAN ? NAN : 0);
    else if (load_real(c.bytes, type, 0) == value)
        c.bytes[__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? 0 : tdm_dtype_size(type) - 1] ^= 1;
    return c;
}

static void swap_with_next_unlike(victim *v, int64_t position)
{
    cell own = read_cell(v, position);
    for (int64_t step = 1; step < v->count; step++) {
        int64_t partner = (position + step) % v->count;
        cell other = read_cell(v, partner);
        if (differ(own, other)) {
            write_cell(v, position, other);
            write_cell(v, partner, own);
            return;
        }
    }
}

static void spoil_elements(victim *v)
{
    int64_t first = v->aim->element < 0 ? 0 : v->aim->element;
    int64_t end = v->aim->element < 0 ? v->count : first + 1;
    for (int64_t position = first; position < end; position++) {
        if (v->aim->harm == HARM_SWAP)
            swap_with_next_unlike(v, position);
        else
            write_cell(v, position, damaged(read_cell(v, position), v->out->type, v->aim->harm));
    }
}

static tdm_status run_with_stale_row(victim *v, tdm_context *real, const tdm_call *call)
{
    int64_t length = v->out->rank > 1 ? v->out->shape[v->out->rank - 1] : 1;
    cell *row = calloc(length, sizeof *row);
    if (!row)
        return tdm_fail(TDM_ERR_MEMORY, "out of host memory");

    for (int64_t i = 0; i < length; i++)
        row[i] = read_cell(v, v->count - length + i);
    if (v->status == TDM_OK)
        v->status = tdm_issue(real, call);
    for (int64_t i = 0; i < length; i++)
        write_cell(v, v->count - length + i, row[i]);
    free(row);
    return v->status;
}

static tdm_status run_spoilt(spoiler *s, const tdm_call *call)
{
    spoiling *aim = &s->aim;
    if (aim->output >= call->output_count)
        return tdm_fail(TDM_ERR_ARGUMENT, "the call has no such output to spoil");
    victim v = {tdm_outermost_layer(s->real), aim, &call->operands[aim->output], .count = 1};
    for (int axis = 0; axis < v.out->rank; axis++)
        v.count *= v.out->shape[axis];

    aim->call_number = call->number;
    aim->output_count = call->output_count;
    aim->output_type = v.out->type;
    if (aim->harm == HARM_STALE)
        return run_with_stale_row(&v, s->real, call);
    v.status = tdm_issue(s->real, call);
    if (aim->harm != HARM_NONE)
        spoil_elements(&v);
    return v.status;
}

static bool admits(const char *wanted, const char *name)
{
    return !*wanted || strcmp(wanted, name) == 0;
}

static tdm_status run(tdm_layer *self, const tdm_call *call)
{
    spoiler *s = self->state;
    bool chosen = admits(s->aim.function, call->function) &&
                  admits(s->aim.primitive, tdm_describe_primitive(call->primitive)->name) &&
                  --s->aim.calls_left == 0;
    if (--s->calls_to_refusal == 0)
        return tdm_fail(TDM_ERR_UNSUPPORTED, "the spoiler refuses");
    return chosen ? run_spoilt(s, call) : tdm_issue(s->real, call);
}

const tdm_vtable tdm_module = {
    .size = sizeof(tdm_vtable),
    .interface_version = TDM_MODULE_INTERFACE,
    .kind = TDM_MODULE_BACKEND,
    .name = "spoiler",
    .summary = "spoils one output of one call, for tests",
    .options = options,
    .open = open_spoiler,
    .close = close_spoiler,
    .allocate = allocate,
    .release = release,
    .upload = upload,
    .download = download,
    .sync = wait_for_calls,
    .any = run,
    .memory_space = "spoiler",
    .release_pattern = release_pattern,
    .declines = declines,
    .term_error = term_error,
};
