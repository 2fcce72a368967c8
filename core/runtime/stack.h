/* Building a context's stack of layers from the user's specs, and taking it down. */
#ifndef CORE_RUNTIME_STACK_H
#define CORE_RUNTIME_STACK_H

#include <tandem/backend.h>

/* On failure, *top holds the layers that did open. */
tdm_status open_stack(tdm_context *ctx, const char *backend, const char *plugins, tdm_layer **top);

/* Closes *top, and leaves the next layer there. */
void pop_layer(tdm_layer **top);

#endif
