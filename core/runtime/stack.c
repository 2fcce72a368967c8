#include "core/runtime/stack.h"

#include "core/error.h"
#include "core/runtime/context.h"
#include "core/runtime/loader.h"
#include "core/runtime/options.h"
#include "core/text.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_PLUGINS = 16 };

static void free_layer(configured_layer *layer)
{
    free((void *)layer->values);
    free(layer);
}

static tdm_status open_layer(configured_layer *layer, tdm_module_kind kind)
{
    char *settings = layer->spec;
    char *name = strsep(&settings, ":");
    lower_case(name);
    TRY(load_module(name, kind, &layer->vtable));

    tdm_status status = parse_options(layer, settings);
    if (status == TDM_OK && layer->layer.vtable->open)
        status = layer->layer.vtable->open(&layer->layer);
    if (status != TDM_OK)
        return tdm_fail(status, "cannot open %s: %s", name, tdm_last_error());
    return TDM_OK;
}

/* Opens the first `length` bytes of `spec`, "name[:key=value,...]", on top of the stack. */
static tdm_status push_layer(tdm_context *ctx, tdm_module_kind kind, const char *spec,
                             size_t length, tdm_layer **top)
{
    configured_layer *layer = calloc(1, sizeof *layer + length + 1);
    if (!layer)
        return tdm_fail(TDM_ERR_MEMORY, "out of host memory");
    memcpy(layer->spec, spec, length);
    layer->layer = (tdm_layer){&layer->vtable, ctx, *top, .origin = &ctx->origin};

    tdm_status status = open_layer(layer, kind);
    if (status == TDM_OK)
        *top = &layer->layer;
    else
        free_layer(layer);
    return status;
}

void pop_layer(tdm_layer **top)
{
    tdm_layer *layer = *top;
    if (layer->vtable->close)
        layer->vtable->close(layer);
    *top = layer->next;
    free_layer((configured_layer *)layer);
}

static tdm_status push_backend(tdm_context *ctx, const char *spec, tdm_layer **top)
{
    return push_layer(ctx, TDM_MODULE_BACKEND, spec, strlen(spec), top);
}

static tdm_status push_best_backend(tdm_context *ctx, tdm_layer **top)
{
    if (push_backend(ctx, "cuda", top) == TDM_OK) {
        tdm_log_line(TDM_LOG_INFO, "back end cuda, the first choice");
        return TDM_OK;
    }

    char why_not_cuda[MESSAGE_SIZE];
    tdm_format(why_not_cuda, sizeof why_not_cuda, "%s", tdm_last_error());
    tdm_status status = push_backend(ctx, "cpu", top);
    if (status != TDM_OK)
        return tdm_fail(status, "%s; and %s", why_not_cuda, tdm_last_error());
    tdm_log_line(TDM_LOG_INFO, "back end cpu, because: %s", why_not_cuda);
    return TDM_OK;
}

/* The list names the outermost first, so its tail opens before its head. */
static tdm_status push_plugins(tdm_context *ctx, const char *specs, int depth, tdm_layer **top)
{
    if (depth == MAX_PLUGINS)
        return tdm_fail(TDM_ERR_ARGUMENT, "there are more than %d plug-ins", MAX_PLUGINS);

    size_t length = strcspn(specs, "+");
    if (specs[length] == '+')
        TRY(push_plugins(ctx, specs + length + 1, depth + 1, top));
    return push_layer(ctx, TDM_MODULE_PLUGIN, specs, length, top);
}

tdm_status open_stack(tdm_context *ctx, const char *backend, const char *plugins, tdm_layer **top)
{
    char start[sizeof "auto:"];
    tdm_format(start, sizeof start, "%s", backend);
    if (same_name(start, "auto:"))
        return tdm_fail(TDM_ERR_ARGUMENT, "auto has no options; name a back end to set its own");

    if (!*backend || same_name(backend, "auto")) {
        TRY(push_best_backend(ctx, top));
    } else {
        TRY(push_backend(ctx, backend, top));
        tdm_log_line(TDM_LOG_INFO, "back end %s, as asked", (*top)->vtable->name);
    }
    return *plugins ? push_plugins(ctx, plugins, 0, top) : TDM_OK;
}
