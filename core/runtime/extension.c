/* For libraries that make functions of their own out of Tandem's. */
#include "core/request.h"
#include "core/runtime/context.h"
#include "core/runtime/recording.h"

tdm_status tdm_begin_function(tdm_context *ctx)
{
    ctx->open_functions++;
    return check_not_recording(ctx, "record this function");
}

tdm_status tdm_end_function(tdm_context *ctx, const char *function, tdm_status status)
{
    request r = {.function = function, .status = status};
    take_context(&r, ctx);
    ctx->open_functions--;
    return finish(&r);
}

tdm_status tdm_check_tensor(tdm_context *ctx, const char *name, tdm_tensor t, bool is_output)
{
    request r = {.context = ctx, .owner = ctx->serial};
    if (is_output)
        take_output(&r, name, &t);
    else
        take_input(&r, name, &t);
    return r.status;
}
