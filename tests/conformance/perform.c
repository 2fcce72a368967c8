/* Puts a trial's operands on a back end, makes the call and fetches what it did. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "tests/conformance/trial.h"

/* An input's guards are NaN, which spoils any result that reads one. An output's are not, so that
 * such a result shows if it lands on them. */
enum { INPUT_GUARD_BYTE = 0xFF, OUTPUT_GUARD_BYTE = 0xA5 };

typedef struct storage {
    tdm_tensor vector;
    size_t bytes;
    char *image; /* its contents before the call; NULL if the operand has no storage of its own */
} storage;

typedef struct stage {
    storage storages[MAX_OPERANDS];
    tdm_tensor views[MAX_OPERANDS];
} stage;

static bool succeeded(tdm_status status, FILE *why)
{
    if (status != TDM_OK)
        fputs(tdm_last_error(), why);
    return status == TDM_OK;
}

static storage new_storage(tdm_context *ctx, const trial *t, int home)
{
    int64_t length = 0;
    for (int i = 0; i < t->operand_count; i++) {
        int64_t room = room_for(&t->operands[i].values, t->operands[i].layout);
        if (t->operands[i].home == home && room > length)
            length = room;
    }

    tdm_dtype type = t->operands[home].values.type;
    storage s = {tdm_vector(ctx, type, length), (size_t)length * tdm_dtype_size(type)};
    s.image = checked(malloc(s.bytes + 1));
    memset(s.image, home < t->output_count ? OUTPUT_GUARD_BYTE : INPUT_GUARD_BYTE, s.bytes);
    return s;
}

static bool set_stage(stage *s, tdm_context *ctx, const trial *t, FILE *why)
{
    for (int i = 0; i < t->operand_count; i++) {
        const operand *x = &t->operands[i];
        storage *home = &s->storages[x->home];
        if (x->values.immediate) {
            s->views[i] = tdm_scalar(*(const double *)x->values.data);
            continue;
        }
        if (!home->image)
            *home = new_storage(ctx, t, x->home);
        s->views[i] = view_in(home->vector, &x->values, x->layout);
        if (!tdm_valid(s->views[i]))
            return succeeded(TDM_ERR_TENSOR, why);
        write_through(home->image, &s->views[i], &x->values);
    }

    for (const storage *each = s->storages; each < s->storages + t->operand_count; each++)
        if (each->image && !succeeded(tdm_write(each->vector, each->image, each->bytes), why))
            return false;
    return true;
}

static void clear_stage(stage *s)
{
    for (storage *each = s->storages; each < s->storages + MAX_OPERANDS; each++) {
        if (each->image)
            tdm_free(each->vector);
        free(each->image);
    }
}

static bool is_unchanged(const stage *s, int home, const char *after, FILE *why)
{
    const storage *before = &s->storages[home];
    if (memcmp(after, before->image, before->bytes) == 0)
        return true;

    size_t byte = 0;
    while (after[byte] == before->image[byte])
        byte++;
    int64_t element = (int64_t)(byte / tdm_dtype_size(before->vector.type));
    fprintf(why, "an input or a guard changed, %" PRId64 " elements from the start of operand %d",
            element - s->views[home].offset, home);
    return false;
}

/* Takes the outputs from one storage and puts their old values back, after which all of it should
 * be as it was. */
static bool fetch(const stage *s, const trial *t, int home, outcome *seen, FILE *why)
{
    const storage *from = &s->storages[home];
    char *after = checked(malloc(from->bytes));
    bool ok = succeeded(tdm_read(after, from->bytes, from->vector), why);

    for (int i = 0; ok && i < t->output_count; i++) {
        if (t->operands[i].home == home) {
            seen->outputs[i] = array_like(&t->operands[i].values);
            read_through(&seen->outputs[i], after, &s->views[i]);
            write_through(after, &s->views[i], &t->operands[i].values);
        }
    }
    ok = ok && is_unchanged(s, home, after, why);
    free(after);
    return ok;
}

static bool wait_for(tdm_context *ctx, outcome *seen, FILE *why)
{
    tdm_status status = tdm_sync(ctx);
    if (status != TDM_ERR_DATA)
        return succeeded(status, why);
    snprintf(seen->fault, sizeof seen->fault, "%s", tdm_last_error());
    return true;
}

bool perform(tdm_context *ctx, const trial *t, outcome *seen, FILE *why)
{
    stage s = {0};
    int input_count = t->operand_count - t->output_count;
    bool ok = set_stage(&s, ctx, t, why) &&
              succeeded(make_call(&t->call, s.views, t->output_count, input_count), why) &&
              wait_for(ctx, seen, why);

    for (int i = 0; ok && i < t->operand_count; i++)
        ok = !s.storages[i].image || fetch(&s, t, i, seen, why);
    clear_stage(&s);
    return ok;
}

bool reconcile_values(tdm_context *ctx, trial *t, FILE *why)
{
    stage s = {0};
    bool ok = set_stage(&s, ctx, t, why);
    for (int i = 0; ok && i < t->operand_count; i++) {
        operand *x = &t->operands[i];
        if (!x->values.immediate)
            read_through(&x->values, s.storages[x->home].image, &s.views[i]);
    }
    clear_stage(&s);
    return ok;
}
