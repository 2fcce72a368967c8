/* The labels of a program's regions, which messages and plug-ins show. */
#include "core/request.h"
#include "core/runtime/context.h"

#include <string.h>

static tdm_status push_label(label_stack *labels, const char *label)
{
    if (!label || !*label)
        return tdm_fail(TDM_ERR_ARGUMENT, "label is %s", label ? "empty" : "NULL");

    size_t outer = strlen(labels->text);
    size_t start = outer + (outer > 0);
    size_t length = strnlen(label, sizeof labels->text);
    if (start + length > TDM_MAX_LABEL_LENGTH)
        return tdm_fail(TDM_ERR_ARGUMENT, "label and those around it have more than %d bytes",
                        TDM_MAX_LABEL_LENGTH);
    for (size_t i = 0; i < length; i++)
        if ((unsigned char)label[i] < ' ' || label[i] == '\x7f')
            return tdm_fail(TDM_ERR_ARGUMENT, "label has the control character %d at byte %zu",
                            label[i], i);

    labels->outer_lengths[labels->depth++] = (uint8_t)outer;
    labels->text[outer] = '/';
    memcpy(labels->text + start, label, length + 1);
    return TDM_OK;
}

static tdm_status pop_label(label_stack *labels)
{
    if (labels->depth == 0)
        return tdm_fail(TDM_ERR_ARGUMENT, "there is no label to end");
    labels->text[labels->outer_lengths[--labels->depth]] = '\0';
    return TDM_OK;
}

tdm_status tdm_push_label(tdm_context *ctx, const char *label)
{
    request r = {.function = __func__};
    if (take_context(&r, ctx))
        r.status = push_label(&ctx->labels, label);
    return finish(&r);
}

tdm_status tdm_pop_label(tdm_context *ctx)
{
    request r = {.function = __func__};
    if (take_context(&r, ctx))
        r.status = pop_label(&ctx->labels);
    return finish(&r);
}
