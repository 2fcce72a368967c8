/* A test-only back end that computes nothing, and counts its calls and graphs. */
#include "tests/core/modules/grapher.h"

#include <stdlib.h>

static tdm_status open_layer(tdm_layer *self)
{
    self->state = calloc(1, sizeof(grapher));
    return self->state ? TDM_OK : tdm_fail(TDM_ERR_MEMORY, "out of host memory");
}

static void close_layer(tdm_layer *self)
{
    free(self->state);
}

static tdm_status transfer(tdm_layer *self, void *to, const void *from, size_t bytes)
{
    (void)self, (void)to, (void)from, (void)bytes;
    return tdm_fail(TDM_ERR_UNSUPPORTED, "grapher holds no data");
}

static tdm_status never_busy(tdm_layer *self, tdm_fault *fault)
{
    (void)self, (void)fault;
    return TDM_OK;
}

static tdm_status run(tdm_layer *self, const tdm_call *call)
{
    (void)call;
    void *scratch = NULL;
    ((grapher *)self->state)->calls++;
    return tdm_scratch(self, GRAPHER_SCRATCH, &scratch);
}

static tdm_status capture_graph(tdm_layer *self, const tdm_call *const *calls, size_t count,
                                void **graph)
{
    grapher *g = self->state;
    int calls_before = g->calls;
    for (size_t i = 0; i < count; i++)
        tdm_issue(self->context, calls[i]);
    g->calls = calls_before;
    g->captures++;
    if (g->fails_to_capture)
        return tdm_fail(TDM_ERR_BACKEND, "grapher was told to fail");
    g->graphs++;
    *graph = malloc(1); /* for a leak to show */
    return TDM_OK;
}

static tdm_status launch_graph(tdm_layer *self, void *graph, bool *is_outdated)
{
    (void)graph;
    grapher *g = self->state;
    *is_outdated = g->is_outdated;
    g->launches += !g->is_outdated;
    g->is_outdated = false;
    return TDM_OK;
}

static void release_graph(tdm_layer *self, void *graph)
{
    ((grapher *)self->state)->graphs--;
    free(graph);
}

/* Its memory is the host's, which the core provides. */
const tdm_vtable tdm_module = {
    .size = sizeof(tdm_vtable),
    .interface_version = TDM_MODULE_INTERFACE,
    .kind = TDM_MODULE_BACKEND,
    .name = "grapher",
    .open = open_layer,
    .close = close_layer,
    .allocate = tdm_layer_allocate_host,
    .release = tdm_layer_release_host,
    .upload = transfer,
    .download = transfer,
    .sync = never_busy,
    .any = run,
    .capture_graph = capture_graph,
    .launch_graph = launch_graph,
    .release_graph = release_graph,
};
