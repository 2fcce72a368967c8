/* A test-only plug-in with marks like a device's. Each call takes a microsecond by its clock, and
 * none is finished until something waits. */
#include "tests/plugins/modules/clockwork.h"

#include <stdlib.h>
#include <tandem/backend.h>

static tdm_status open_clockwork(tdm_layer *self)
{
    self->state = calloc(1, sizeof(clockwork));
    return self->state ? TDM_OK : tdm_fail(TDM_ERR_MEMORY, "out of host memory");
}

static void close_clockwork(tdm_layer *self)
{
    free(self->state);
}

static tdm_status run(tdm_layer *self, const tdm_call *call)
{
    ((clockwork *)self->state)->queued++;
    return tdm_layer_run(self->next, call);
}

static void wait_until(clockwork *c, int time)
{
    c->waits += time > c->reached;
    c->reached = time > c->reached ? time : c->reached;
}

static tdm_status wait_for_calls(tdm_layer *self, tdm_fault *fault)
{
    clockwork *c = self->state;
    wait_until(c, c->queued);
    return tdm_layer_sync(self->next, fault);
}

static tdm_status set_mark(tdm_layer *self, void **mark)
{
    clockwork *c = self->state;
    if (!*mark) {
        *mark = malloc(sizeof(int));
        if (!*mark)
            return tdm_fail(TDM_ERR_MEMORY, "out of host memory");
        c->marks++;
    }
    *(int *)*mark = c->queued;
    return TDM_OK;
}

static tdm_status time_marks(tdm_layer *self, void *earlier, void *later, bool waits,
                             double *seconds)
{
    clockwork *c = self->state;
    const int *from = earlier, *to = later;
    if (c->is_broken)
        return tdm_fail(TDM_ERR_BACKEND, "the clock is broken");
    if (waits)
        wait_until(c, *to);
    *seconds = *to <= c->reached ? (*to - *from) / 1e6 : -1;
    return TDM_OK;
}

static void release_mark(tdm_layer *self, void *mark)
{
    ((clockwork *)self->state)->marks--;
    free(mark);
}

const tdm_vtable tdm_module = {
    .size = sizeof tdm_module,
    .interface_version = TDM_MODULE_INTERFACE,
    .kind = TDM_MODULE_PLUGIN,
    .name = "clockwork",
    .open = open_clockwork,
    .close = close_clockwork,
    .sync = wait_for_calls,
    .any = run,
    .set_mark = set_mark,
    .time_marks = time_marks,
    .release_mark = release_mark,
};
