#include "core/request.h"

#include "core/runtime/context.h"
#include "core/runtime/recording.h"
#include "core/tensor/geometry.h"
#include "core/tensor/overlap.h"

#include <string.h>

static void join_context(request *r, tdm_context *ctx)
{
    if (ctx && r->context != ctx)
        begin_serving(ctx, r->function);
    r->context = ctx;
}

bool take_context(request *r, tdm_context *ctx)
{
    if (!ctx) {
        r->status = tdm_fail(TDM_ERR_ARGUMENT, "ctx is NULL");
        return false;
    }
    join_context(r, ctx);
    r->owner = ctx->serial;
    return true;
}

tdm_status take_owner(request *r, const char *name, uint64_t owner)
{
    r->owner = owner;
    join_context(r, find_context(owner));
    return r->context ? TDM_OK : tdm_fail(TDM_ERR_ARGUMENT, "the context of %s is closed", name);
}

static tdm_status refuse_failed(const char *name, const tdm_tensor *t)
{
    char cause[MESSAGE_SIZE] = "the call that made it failed";
    recall_cause(t->generation, cause);

    /* Down a chain of views, keep the first cause and not every link. */
    static const char link[] = " is invalid: ";
    const char *inner = strstr(cause, link);
    return tdm_fail(t->slot != TDM_OK ? (tdm_status)t->slot : TDM_ERR_TENSOR, "%s%s%s", name, link,
                    inner ? inner + strlen(link) : cause);
}

__attribute__((cold)) static tdm_status refuse_tensor(const char *name, const tdm_tensor *t)
{
    switch (t->kind) {
    case TENSOR_FAILED: return refuse_failed(name, t);
    case TENSOR_IMMEDIATE:
        return tdm_fail(TDM_ERR_TENSOR, "%s is the immediate %g, where stored data is needed", name,
                        t->immediate);
    case TENSOR_HOST:
        return tdm_fail(TDM_ERR_TENSOR, "%s is a host array, which only a sparse import takes",
                        name);
    case TENSOR_GRADIENT:
        return tdm_fail(TDM_ERR_TENSOR, "%s is sparse, which only an optimizer's gradient may be",
                        name);
    case TENSOR_LIST:
        return tdm_fail(TDM_ERR_TENSOR, "%s is a list, where one tensor is needed", name);
    case TENSOR_OWNER:
    case TENSOR_VIEW:
        return tdm_fail(TDM_ERR_TENSOR, "%s %s freed%s", name,
                        t->kind == TENSOR_VIEW ? "is a view of a tensor that was" : "was",
                        find_context(t->owner) ? "" : ", and its context is closed");
    default: return tdm_fail(TDM_ERR_TENSOR, "%s is invalid: it was never created", name);
    }
}

storage *take_storage(request *r, const char *name, const tdm_tensor *t)
{
    if (r->owner == 0)
        r->owner = t->owner;
    if (r->status != TDM_OK)
        return NULL;

    storage *s = storage_of(t);
    if (!s)
        r->status = refuse_tensor(name, t);
    else if (!lies_within(t, s->bytes))
        r->status = tdm_fail(TDM_ERR_TENSOR, "%s does not fit its storage; was it edited?", name);
    else if (r->context && r->context != s->context)
        r->status = tdm_fail(TDM_ERR_TENSOR, "%s belongs to another context (%s, not %s)", name,
                             tdm_backend_name(s->context), tdm_backend_name(r->context));
    else
        join_context(r, s->context);
    if (r->status == TDM_OK && r->context->recorder)
        r->status = note_use(r->context, s);
    return r->status == TDM_OK ? s : NULL;
}

tdm_operand take_input(request *r, const char *name, const tdm_tensor *t)
{
    const storage *s = take_storage(r, name, t);
    return s ? operand_of(t, s->memory) : (tdm_operand){0};
}

tdm_operand take_output(request *r, const char *name, const tdm_tensor *t)
{
    tdm_operand out = take_input(r, name, t);
    if (r->status == TDM_OK && overlaps_itself(&out))
        r->status = tdm_fail(TDM_ERR_SHAPE, "%s overlaps itself: its shape is %s, with strides %s",
                             name, shape_of(&out).text, numbers_text(t->rank, t->strides).text);
    return out;
}

tdm_operand take_value(request *r, const char *name, const tdm_tensor *t)
{
    return t->kind == TENSOR_IMMEDIATE ? immediate(t->immediate) : take_input(r, name, t);
}

tdm_status issue(request *r, tdm_call *call)
{
    call->size = sizeof *call;
    call->function = r->function;
    call->number = ++r->context->call_count;
    return tdm_issue(r->context, call);
}

tdm_status issue_simple(request *r, tdm_primitive primitive, int operand_count,
                        const tdm_operand *operands, double attribute)
{
    return issue(r, &(tdm_call){.primitive = primitive,
                                .output_count = 1,
                                .operand_count = operand_count,
                                .operands = operands,
                                .attributes = {attribute}});
}

/* NULL if no argument named one that is open. */
static const tdm_context *context_of(const request *r)
{
    return r->context ? r->context : find_context(r->owner);
}

static void tell_of_failure(const request *r)
{
    const tdm_context *ctx = context_of(r);
    const char *label = ctx ? ctx->labels.text : "";
    tdm_fail(r->status, "%s%s%s: %s", r->function, *label ? " in " : "", label, tdm_last_error());
    for (tdm_layer *layer = ctx ? ctx->top : NULL; layer; layer = layer->next)
        if (layer->vtable->note_failure)
            layer->vtable->note_failure(layer, r->status);
}

static void leave_context(tdm_context *ctx, tdm_status status)
{
    release_scratch(ctx, NULL);
    limit_formulas(&ctx->formulas);
    if (ctx->recorder)
        settle_request(ctx, status == TDM_OK);
}

void finish_source(const request *source, const request *r)
{
    if (source->context && source->context != r->context)
        leave_context(source->context, r->status);
}

static void end_request(request *r)
{
    if (r->context)
        leave_context(r->context, r->status);
    if (r->status != TDM_OK)
        tell_of_failure(r);
}

/* Comes last, since the handler may close the context or never return. */
static void call_handler(const request *r)
{
    const tdm_context *ctx = context_of(r);
    if (ctx && ctx->handler && ctx->open_functions == 0)
        ctx->handler(r->status, tdm_last_error(), ctx->handler_data);
}

tdm_status finish(request *r)
{
    end_request(r);
    if (r->status != TDM_OK)
        call_handler(r);
    return r->status;
}

tdm_status refuse_early(const char *function, const tdm_tensor *out, tdm_status status)
{
    return finish(
        &(request){.function = function, .status = status, .owner = out ? out->owner : 0});
}

tdm_tensor finish_tensor(request *r, const tdm_tensor *t)
{
    end_request(r);
    if (r->status == TDM_OK)
        return *t;

    tdm_tensor failed = {
        .kind = TENSOR_FAILED,
        .slot = r->status,
        .generation = remember_cause(),
        .owner = r->owner,
    };
    call_handler(r);
    return failed;
}
