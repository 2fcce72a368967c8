/* A layer that keeps each record for later, and refuses whatever could not be done again. */
#include "core/runtime/recording.h"

#include "core/runtime/context.h"

#include <stdlib.h>

struct recorder {
    tdm_layer layer;
    tape *tape;
    size_t settled_calls;
    size_t settled_use_bytes;
};

tdm_status check_not_recording(const tdm_context *ctx, const char *action)
{
    return ctx->recorder
               ? tdm_fail(TDM_ERR_ARGUMENT, "a context that is recording cannot %s", action)
               : TDM_OK;
}

/* Copies some bytes to *end, which moves past them. */
static void *stow(char **end, const void *from, size_t bytes)
{
    *end += bytes;
    return memcpy(*end - bytes, from, bytes);
}

/* The parts follow one another in falling order of alignment. */
static record *copy_call(const tdm_call *call, const char *label)
{
    const tdm_program *program = call->program;
    size_t operand_bytes = call->operand_count * sizeof *call->operands;
    size_t step_bytes = program ? program->step_count * sizeof *program->steps : 0;
    size_t result_bytes = program ? program->output_count * sizeof *program->results : 0;
    size_t label_bytes = strlen(label) + 1;
    record *copy = malloc(sizeof *copy + operand_bytes + step_bytes + result_bytes + label_bytes);
    if (!copy)
        return NULL;

    char *end = (char *)copy->operands;
    copy->call = *call;
    copy->call.operands = stow(&end, call->operands, operand_bytes);
    if (program) {
        copy->call.program = &copy->program;
        copy->program = *program;
        copy->program.steps = stow(&end, program->steps, step_bytes);
        copy->program.results = stow(&end, program->results, result_bytes);
    }
    copy->label = stow(&end, label, label_bytes);
    return copy;
}

static tdm_status keep_call(tdm_layer *self, const tdm_call *call)
{
    const recorder *r = self->state;
    self->context->call_count--; /* each replay numbers it, so that the layers below see no gap */
    record *copy = copy_call(call, self->origin->label);
    if (!copy)
        return tdm_fail(TDM_ERR_MEMORY, "out of host memory");
    copy->is_first = count_calls(r->tape) == r->settled_calls;

    tdm_status status = append(&r->tape->calls, &(tdm_call *){&copy->call}, sizeof(tdm_call *));
    if (status != TDM_OK)
        free(copy);
    return status;
}

static tdm_status refuse_transfer(tdm_layer *self, void *to, const void *from, size_t bytes)
{
    (void)to, (void)from, (void)bytes;
    return check_not_recording(self->context, "move data to or from the host, as this call does");
}

static tdm_status refuse_wait(tdm_layer *self, tdm_fault *fault)
{
    (void)fault;
    return check_not_recording(self->context, "wait");
}

static tdm_status refuse_stream(tdm_layer *self, void *stream)
{
    (void)stream;
    return check_not_recording(self->context, "change streams");
}

static tdm_status refuse_tensor(tdm_layer *self, uint64_t id, const tdm_operand *values)
{
    (void)id, (void)values;
    return check_not_recording(self->context, "make a tensor or a sparse matrix");
}

static const tdm_vtable vtable = {
    .size = sizeof vtable,
    .interface_version = TDM_MODULE_INTERFACE,
    .kind = TDM_MODULE_PLUGIN,
    .name = "recorder",
    .any = keep_call,
    .upload = refuse_transfer,
    .download = refuse_transfer,
    .sync = refuse_wait,
    .set_stream = refuse_stream,
    .map_list = keep_call,
    .note_tensor = refuse_tensor,
};

void resume_recording(tdm_context *ctx, recorder *paused)
{
    if (!paused)
        return;
    ctx->recorder = paused;
    ctx->top = &paused->layer;
    ctx->pool.reserve = &paused->tape->temporaries;
}

recorder *pause_recording(tdm_context *ctx)
{
    recorder *paused = ctx->recorder;
    if (paused) {
        ctx->recorder = NULL;
        ctx->top = paused->layer.next;
        ctx->pool.reserve = NULL;
    }
    return paused;
}

tdm_status start_recorder(tdm_context *ctx, tape *into)
{
    recorder *r = malloc(sizeof *r);
    if (!r)
        return tdm_fail(TDM_ERR_MEMORY, "out of host memory");
    *r = (recorder){{&vtable, ctx, ctx->top, r, &ctx->origin}, .tape = into};
    resume_recording(ctx, r);
    return TDM_OK;
}

static bool is_operand(const tape *t, const block *b)
{
    for (size_t i = 0; i < count_calls(t); i++) {
        const record *kept = record_at(t, i);
        for (int j = 0; j < kept->call.operand_count; j++)
            if ((uintptr_t)kept->operands[j].data - (uintptr_t)b->memory < b->bytes)
                return true;
    }
    return false;
}

/* Such as those of a call that was refused. */
static void drop_unused_temporaries(tape *t, pool *p)
{
    for (block **link = &t->temporaries; *link;) {
        block *b = *link;
        if (is_operand(t, b)) {
            link = &b->next;
        } else {
            *link = b->next;
            pool_give(p, b);
        }
    }
}

tape *stop_recorder(tdm_context *ctx)
{
    recorder *r = pause_recording(ctx);
    tape *made = r->tape;
    free(r);
    drop_unused_temporaries(made, &ctx->pool);
    return made;
}

tdm_status note_use(tdm_context *ctx, const storage *s)
{
    const use taken = {s->slot, s->generation, ctx->origin.function};
    return append(&ctx->recorder->tape->uses, &taken, sizeof taken);
}

void settle_request(tdm_context *ctx, bool succeeded)
{
    recorder *r = ctx->recorder;
    tape *made = r->tape;
    if (succeeded && count_calls(made) > r->settled_calls) {
        r->settled_calls = count_calls(made);
        r->settled_use_bytes = made->uses.bytes;
        return;
    }
    for (size_t i = r->settled_calls; i < count_calls(made); i++)
        free(record_at(made, i));
    made->calls.bytes = r->settled_calls * sizeof(tdm_call *);
    made->uses.bytes = r->settled_use_bytes;
}
