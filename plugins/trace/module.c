/* The trace plug-in: writes a line for each call, transfer and allocation, and lists at the end
 * what the program never freed.
 *
 *     TANDEM_PLUGINS=trace ./app 2>log
 *
 * A call's line comes before the call, so the last line of a program that crashed names the cause.
 */
#include <inttypes.h>
#include <stdlib.h>

#include "plugins/common/account.h"
#include "plugins/common/census.h"
#include "plugins/common/record.h"

static const tdm_option options[] = {
    {"wait", "no", "yes waits after each call, so that a device's failure shows at its cause"},
    {NULL, NULL, NULL},
};

typedef struct tracer {
    account account;
    int waits;
    census tensors;
    census host_blocks; /* as vectors of bytes, with their addresses for ids */
    text line;
} tracer;

static text *begin_line(const tdm_layer *self)
{
    tracer *t = self->state;
    account_use(&t->account);
    t->line.length = 0;
    say(&t->line, "tandem trace %d: ", t->account.number);
    say_origin(&t->line, self->origin->function, self->origin->label);
    say(&t->line, ": ");
    return &t->line;
}

static void end_line(const text *line)
{
    fprintf(stderr, "%s\n", line->bytes);
}

static void note_failure(tdm_layer *self, tdm_status status)
{
    (void)status;
    tracer *t = self->state;
    account_use(&t->account);
    fprintf(stderr, "tandem trace %d: failed: %s\n", t->account.number, tdm_last_error());
}

/* ---- Calls and transfers ---- */

static tdm_status run(tdm_layer *self, const tdm_call *call)
{
    text *line = begin_line(self);
    say(line, "call %" PRIu64 ", %s", call->number, tdm_describe_primitive(call->primitive)->name);
    say_details(line, call, "; ");
    end_line(line);

    tdm_status status = tdm_layer_run(self->next, call);
    if (status == TDM_OK && ((const tracer *)self->state)->waits)
        status = tdm_layer_sync(self->next, NULL);
    return status;
}

static tdm_layer *announce(const tdm_layer *self, const char *transfer, size_t bytes)
{
    text *line = begin_line(self);
    say(line, "%s %zu bytes", transfer, bytes);
    end_line(line);
    return self->next;
}

static tdm_status upload(tdm_layer *self, void *memory, const void *host, size_t bytes)
{
    return tdm_layer_upload(announce(self, "upload", bytes), memory, host, bytes);
}

static tdm_status download(tdm_layer *self, void *host, const void *memory, size_t bytes)
{
    return tdm_layer_download(announce(self, "download", bytes), host, memory, bytes);
}

static tdm_status upload_async(tdm_layer *self, void *memory, const void *host, size_t bytes)
{
    tdm_layer *next = announce(self, "queue an upload of", bytes);
    return tdm_layer_upload_async(next, memory, host, bytes);
}

static tdm_status download_async(tdm_layer *self, void *host, const void *memory, size_t bytes)
{
    tdm_layer *next = announce(self, "queue a download of", bytes);
    return tdm_layer_download_async(next, host, memory, bytes);
}

static tdm_status upload_peer(tdm_layer *self, void *memory, const void *peer, size_t bytes)
{
    tdm_status status = tdm_layer_upload_peer(self->next, memory, peer, bytes);
    if (status != TDM_ERR_UNSUPPORTED) /* or else an upload follows */
        announce(self, "copy from another context", bytes);
    return status;
}

static tdm_status wait_for_calls(tdm_layer *self, tdm_fault *fault)
{
    text *line = begin_line(self);
    say(line, "wait");
    end_line(line);
    return tdm_layer_sync(self->next, fault);
}

/* ---- Memory ---- */

static void tell_of_block(const tdm_layer *self, const char *kind, const void *memory, size_t bytes)
{
    text *line = begin_line(self);
    if (bytes > 0)
        say(line, "allocate %zu bytes of %s at %p", bytes, kind, memory);
    else
        say(line, "release the %s at %p", kind, memory);
    end_line(line);
}

static tdm_status allocate(tdm_layer *self, size_t bytes, void **memory)
{
    tdm_status status = tdm_layer_allocate(self->next, bytes, memory);
    if (status == TDM_OK)
        tell_of_block(self, "memory", *memory, bytes);
    return status;
}

static void release(tdm_layer *self, void *memory)
{
    tell_of_block(self, "memory", memory, 0);
    tdm_layer_release(self->next, memory);
}

static tdm_status enter(const tdm_layer *self, census *c, uint64_t id, const tdm_operand *values)
{
    lock_accounts();
    tdm_status status = census_add(c, self->origin, id, values);
    unlock_accounts();
    return status;
}

static void strike_off(census *c, resident *r)
{
    lock_accounts();
    census_remove(c, r);
    unlock_accounts();
}

static tdm_status allocate_host(tdm_layer *self, size_t bytes, void **host)
{
    tracer *t = self->state;
    tdm_status status = tdm_layer_allocate_host(self->next, bytes, host);
    if (status != TDM_OK)
        return status;

    const tdm_operand block = {*host, TDM_U8, 1, .shape = {(int64_t)bytes}};
    status = enter(self, &t->host_blocks, (uintptr_t)*host, &block);
    if (status == TDM_OK)
        tell_of_block(self, "host memory", *host, bytes);
    else
        tdm_layer_release_host(self->next, *host);
    return status;
}

static void release_host(tdm_layer *self, void *host)
{
    tracer *t = self->state;
    tell_of_block(self, "host memory", host, 0);
    if (strcmp(self->origin->function, "tdm_close") != 0)
        strike_off(&t->host_blocks, census_find(&t->host_blocks, (uintptr_t)host));
    tdm_layer_release_host(self->next, host);
}

static tdm_status note_tensor(tdm_layer *self, uint64_t id, const tdm_operand *values)
{
    tracer *t = self->state;
    tdm_status status = enter(self, &t->tensors, id, values);
    if (status == TDM_OK) {
        text *line = begin_line(self);
        say(line, "make tensor %" PRIu64 ", ", t->tensors.births);
        say_shape(line, values);
        say(line, ", at %p", values->data);
        end_line(line);
    }
    return status;
}

static void forget_tensor(tdm_layer *self, uint64_t id)
{
    tracer *t = self->state;
    resident *r = census_find(&t->tensors, id);
    if (!r)
        return;
    text *line = begin_line(self);
    say(line, "free tensor %" PRIu64, r->number);
    end_line(line);
    strike_off(&t->tensors, r);
}

/* ---- What was never freed ---- */

static void list_leftovers(void *state)
{
    const tracer *t = state;
    uint64_t count = 0;
    text line;
    for (const resident *r = t->tensors.oldest; r; r = r->newer, count++) {
        line.length = 0;
        say(&line, "tandem trace %d: never freed: ", t->account.number);
        say_resident(&line, r);
        end_line(&line);
    }
    for (const resident *r = t->host_blocks.oldest; r; r = r->newer, count++) {
        line.length = 0;
        say(&line, "tandem trace %d: never freed: %" PRId64 " bytes of host memory, from ",
            t->account.number, r->values.shape[0]);
        say_origin(&line, r->function, r->label);
        end_line(&line);
    }
    fprintf(stderr, "tandem trace %d: %" PRIu64 " never freed\n", t->account.number, count);
}

static tdm_status open_trace(tdm_layer *self)
{
    int waits = 0;
    tdm_status status =
        tdm_option_choice(self, "wait", (const char *[]){"no", "yes", NULL}, &waits);
    if (status != TDM_OK)
        return status;

    tracer *t = self->state = calloc(1, sizeof *t);
    if (!t)
        return tdm_fail(TDM_ERR_MEMORY, "out of host memory");
    t->waits = waits;
    account_open(&t->account, list_leftovers, t);
    return TDM_OK;
}

static void close_trace(tdm_layer *self)
{
    tracer *t = self->state;
    account_close(&t->account);
    census_free(&t->tensors);
    census_free(&t->host_blocks);
    free(t);
}

const tdm_vtable tdm_module = {
    .size = sizeof(tdm_vtable),
    .interface_version = TDM_MODULE_INTERFACE,
    .kind = TDM_MODULE_PLUGIN,
    .name = "trace",
    .summary = "writes a line for each call and allocation, and lists what was never freed",
    .options = options,
    .open = open_trace,
    .close = close_trace,
    .allocate = allocate,
    .release = release,
    .upload = upload,
    .download = download,
    .sync = wait_for_calls,
    .any = run,
    .allocate_host = allocate_host,
    .release_host = release_host,
    .upload_async = upload_async,
    .download_async = download_async,
    .upload_peer = upload_peer,
    .note_tensor = note_tensor,
    .forget_tensor = forget_tensor,
    .note_failure = note_failure,
};
