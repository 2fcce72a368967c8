#include "tools/input.h"

#include <inttypes.h>

tdm_context *open_for_files(void)
{
    if (*backend_of_environment())
        return open_or_exit(NULL, NULL);

    tdm_context *ctx = NULL;
    return tdm_open(&ctx, "cpu", NULL) == TDM_OK ? ctx : open_or_exit("reference", NULL);
}

bool succeeds(tdm_status status)
{
    if (status != TDM_OK)
        complain("%s", tdm_last_error());
    return status == TDM_OK;
}

bool open_input(input *in, tdm_context *ctx)
{
    if (!succeeds(tdm_reader_open(&in->reader, ctx, in->name, TDM_LOADING(.type = in->type))))
        return false;
    if (!tdm_reader_has_keys(in->reader))
        in->only_key = NULL;
    in->has_keys = tdm_reader_has_keys(in->reader) && !in->only_key;
    return true;
}

void close_input(input *in)
{
    tdm_reader_close(in->reader);
}

static bool find_only_key(input *in, tdm_object *object)
{
    in->ended = true;
    if (!succeeds(tdm_reader_find(object, in->reader, in->only_key)))
        return false;
    if (!object->kind)
        complain("%s has no key '%s'", in->name, in->only_key);
    return object->kind != 0;
}

bool read_next(input *in, tdm_object *object)
{
    *object = (tdm_object){0};
    if (in->ended)
        return true;

    const char *key = NULL;
    if (in->only_key ? !find_only_key(in, object)
                     : !succeeds(tdm_reader_next(object, &key, in->reader)))
        return false;
    if (!object->kind) {
        in->ended = true;
        if (in->has_keys || in->count > 0)
            return true;
        complain("%s is empty", in->name);
        return false;
    }

    in->count++;
    if (in->has_keys)
        snprintf(in->key, sizeof in->key, "%s", key);
    else
        snprintf(in->key, sizeof in->key, "#%" PRId64, in->count);
    return true;
}
