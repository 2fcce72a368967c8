/* A test-only plug-in that counts calls, waits and memory, and can run out of the latter. */
#include "tests/core/modules/meter.h"

#include <limits.h>
#include <stdlib.h>

static tdm_status open_meter(tdm_layer *self)
{
    static const char *const colours[] = {"red", "green", NULL};
    int64_t limit = 0;
    int colour = 0;
    tdm_status status = tdm_option_integer(self, "limit", 0, INT64_MAX, &limit);
    if (status == TDM_OK)
        status = tdm_option_choice(self, "colour", colours, &colour);
    if (status != TDM_OK)
        return status;

    meter *m = calloc(1, sizeof *m);
    if (!m)
        return tdm_fail(TDM_ERR_MEMORY, "out of host memory");
    m->limit = limit;
    m->most_allocations = INT_MAX;
    self->state = m;
    return TDM_OK;
}

static void close_meter(tdm_layer *self)
{
    free(self->state);
}

static int find_block(const meter *m, const void *memory)
{
    for (int i = 0; i < METER_BLOCKS; i++)
        if (m->blocks[i].memory == memory)
            return i;
    return -1;
}

static tdm_status allocate(tdm_layer *self, size_t bytes, void **memory)
{
    meter *m = self->state;
    int vacant = find_block(m, NULL);
    if (vacant < 0 || bytes > (size_t)(m->limit - m->bytes) ||
        m->allocations >= m->most_allocations)
        return tdm_fail(TDM_ERR_MEMORY, "over the limit");

    tdm_status status = tdm_layer_allocate(self->next, bytes, memory);
    if (status == TDM_OK) {
        m->blocks[vacant].memory = *memory;
        m->blocks[vacant].bytes = bytes;
        m->bytes += (int64_t)bytes;
        m->allocations++;
    }
    return status;
}

static void release(tdm_layer *self, void *memory)
{
    meter *m = self->state;
    int block = find_block(m, memory);
    m->bytes -= (int64_t)m->blocks[block].bytes;
    m->blocks[block].memory = NULL;
    tdm_layer_release(self->next, memory);
}

static tdm_status count_download(tdm_layer *self, void *host, const void *memory, size_t bytes)
{
    ((meter *)self->state)->waits++;
    return tdm_layer_download(self->next, host, memory, bytes);
}

static tdm_status count_sync(tdm_layer *self, tdm_fault *fault)
{
    ((meter *)self->state)->waits++;
    return tdm_layer_sync(self->next, fault);
}

static void note_release(tdm_layer *self, uint64_t pattern)
{
    meter *m = self->state;
    if (m->releases < METER_PATTERNS)
        m->released[m->releases] = pattern;
    m->releases++;
}

static tdm_status count_call(tdm_layer *self, const tdm_call *call)
{
    meter *m = self->state;
    m->calls++;
    m->last_call = *call;
    m->last_program = call->program ? call->program->id : 0;
    if (call->patterns[0] != 0)
        m->last_pattern = call->patterns[0];
    return tdm_layer_run(self->next, call);
}

const tdm_vtable tdm_module = {
    .size = sizeof tdm_module,
    .interface_version = TDM_MODULE_INTERFACE,
    .kind = TDM_MODULE_PLUGIN,
    .name = "meter",
    .options =
        (const tdm_option[]){
            {"limit", "1000000000", "bytes of memory to allow"},
            {"colour", "red", "an option with choices, which does nothing"},
            {NULL, NULL, NULL},
        },
    .open = open_meter,
    .close = close_meter,
    .allocate = allocate,
    .release = release,
    .download = count_download,
    .sync = count_sync,
    .any = count_call,
    .release_pattern = note_release,
};
