/* Between an image and the patches that a window sees of it. */
#include "core/check.h"
#include "core/formula/map.h"
#include "core/nn/window.h"
#include "core/temporary.h"
#include "core/tensor/geometry.h"

tdm_status unfold(request *r, const sweep *s, tdm_operand patches, tdm_operand in)
{
    if (count_of(&patches) == 0 || count_of(&in) == 0)
        return fill_operand(r, &patches, 0);

    TRY(keep_apart(r, &in, &patches));
    const tdm_operand operands[] = {patches, in};
    tdm_call call = windowed_call(s, TDM_UNFOLD, 2, operands);
    return issue(r, &call);
}

tdm_status fold(request *r, const sweep *s, tdm_operand out, double alpha, tdm_operand patches,
                double beta)
{
    if (alpha == 0 || count_of(&patches) == 0 || count_of(&out) == 0)
        return scale_output(r, &out, beta);

    TRY(keep_apart(r, &patches, &out));
    const tdm_operand operands[] = {out, patches};
    tdm_call call = windowed_call(s, TDM_FOLD, 2, operands);
    call.attributes[0] = alpha;
    call.attributes[1] = beta;
    return issue(r, &call);
}

/* Widens both. */
static tdm_status plan_patches(sweep *s, const tdm_window *window, tdm_operand *patches,
                               const char *name, tdm_operand *image)
{
    TRY(check_image(name, image));
    TRY(check_same_type("patches", patches, name, image));
    TRY(check_rank("patches", patches, 2 * image->rank - SPACE));
    TRY(plan_sweep(s, window, name, image, patches->shape + SPACE));
    TRY(check_one_group(s));

    tdm_operand wanted = *patches;
    wanted.shape[BATCH] = image->shape[BATCH];
    wanted.shape[CHANNEL] = image->shape[CHANNEL];
    for (int i = s->lacking; i < SPATIAL_RANK; i++)
        wanted.shape[image->rank + i - s->lacking] = s->positions[i];
    if (!same_shape(patches, &wanted))
        return tdm_fail(TDM_ERR_SHAPE, "patches has shape %s, but this window on %s's %s gives %s",
                        shape_of(patches).text, name, shape_of(image).text, shape_of(&wanted).text);

    *image = widened(s, *image, SPACE);
    *patches = widened(s, widened(s, *patches, SPACE), IMAGE_RANK);
    return TDM_OK;
}

tdm_status tdm_unfold(tdm_tensor patches, tdm_tensor in, const tdm_window *window)
{
    request r = {.function = __func__};
    sweep s;
    tdm_operand result = take_output(&r, "patches", &patches);
    tdm_operand image = take_input(&r, "in", &in);
    if (r.status == TDM_OK)
        r.status = plan_patches(&s, window, &result, "in", &image);
    if (r.status == TDM_OK)
        r.status = unfold(&r, &s, result, image);
    return finish(&r);
}

tdm_status tdm_fold(tdm_tensor out, double alpha, tdm_tensor patches, double beta,
                    const tdm_window *window)
{
    request r = {.function = __func__};
    sweep s;
    tdm_operand image = take_output(&r, "out", &out);
    tdm_operand source = take_input(&r, "patches", &patches);
    if (r.status == TDM_OK)
        r.status = plan_patches(&s, window, &source, "out", &image);
    if (r.status == TDM_OK)
        r.status = fold(&r, &s, image, alpha, source, beta);
    return finish(&r);
}
