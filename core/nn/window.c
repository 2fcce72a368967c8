#include "core/nn/window.h"

#include "core/check.h"
#include "core/tensor/geometry.h"

#include <inttypes.h>
#include <string.h>

static tdm_status check_field(const char *name, int axis, int64_t value, int64_t least,
                              int64_t most)
{
    if (value < least || value > most)
        return tdm_fail(TDM_ERR_ARGUMENT,
                        "window->%s[%d] is %" PRId64 "; it must be %" PRId64 " to %" PRId64, name,
                        axis, value, least, most);
    return TDM_OK;
}

static tdm_status check_fields(const tdm_window *w, int axis)
{
    TRY(check_field("taps", axis, w->taps[axis], 0, INT64_MAX));
    TRY(check_field("stride", axis, w->stride[axis], 0, TDM_MAX_WINDOW_STEP));
    TRY(check_field("dilation", axis, w->dilation[axis], 0, TDM_MAX_WINDOW_STEP));
    TRY(check_field("padding", axis, w->padding[axis], 0, TDM_MAX_WINDOW_STEP));
    return check_field("overhang", axis, w->overhang[axis], -w->padding[axis],
                       TDM_MAX_WINDOW_STEP - w->padding[axis]);
}

static tdm_status check_unused(const tdm_window *w, int axis, const char *name,
                               const tdm_operand *image)
{
    if (w->taps[axis] || w->stride[axis] || w->dilation[axis] || w->padding[axis] ||
        w->overhang[axis])
        return tdm_fail(TDM_ERR_ARGUMENT,
                        "the window has a value for spatial axis %d, which %s of shape %s lacks",
                        axis, name, shape_of(image).text);
    return TDM_OK;
}

/* `taps` may be NULL. */
static tdm_status plan_axis(tdm_window_axis *planned, int64_t *positions, const tdm_window *w,
                            int axis, int64_t extent, const int64_t *taps)
{
    TRY(check_fields(w, axis));
    if (taps && w->taps[axis] != 0 && w->taps[axis] != *taps)
        return tdm_fail(TDM_ERR_SHAPE,
                        "window->taps[%d] is %" PRId64 ", but the tensors have %" PRId64, axis,
                        w->taps[axis], *taps);

    int64_t asked = w->taps[axis] != 0 ? w->taps[axis] : extent;
    *planned = (tdm_window_axis){taps ? *taps : asked, w->stride[axis] ? w->stride[axis] : 1,
                                 w->dilation[axis] ? w->dilation[axis] : 1, w->padding[axis]};
    if (planned->taps == 0)
        return tdm_fail(TDM_ERR_SHAPE, "the window has no taps on spatial axis %d", axis);

    int64_t reach = 0, padded = 0;
    if (__builtin_mul_overflow(planned->taps - 1, planned->dilation, &reach) ||
        __builtin_add_overflow(extent, 2 * planned->padding + w->overhang[axis], &padded))
        return tdm_fail(TDM_ERR_SHAPE, "the window overflows 64 bits on spatial axis %d", axis);
    *positions = padded > reach ? (padded - reach - 1) / planned->stride + 1 : 0;
    return TDM_OK;
}

static tdm_status count_positions(int64_t *positions, const tdm_window *window, int axis,
                                  int64_t extent)
{
    tdm_window w = TDM_WINDOW_DEFAULTS;
    TRY(take_options(&w, "window", window));
    if (axis < 0 || axis >= SPATIAL_RANK)
        return tdm_fail(TDM_ERR_ARGUMENT, "axis is %d; it must be 0 to %d", axis, SPATIAL_RANK - 1);
    TRY(check_shape(1, &extent));
    return plan_axis(&(tdm_window_axis){0}, positions, &w, axis, extent, NULL);
}

int64_t tdm_window_positions(const tdm_window *window, int axis, int64_t extent)
{
    request r = {.function = __func__};
    int64_t positions = 0;
    r.status = count_positions(&positions, window, axis, extent);
    return finish(&r) == TDM_OK ? positions : -1;
}

tdm_status check_image(const char *name, const tdm_operand *image)
{
    if (image->rank <= SPACE || image->rank > IMAGE_RANK)
        return tdm_fail(TDM_ERR_SHAPE,
                        "%s has shape %s; it must have a batch, channels and 1 to %d spatial axes",
                        name, shape_of(image).text, SPATIAL_RANK);
    return check_real(name, image);
}

tdm_status plan_sweep(sweep *s, const tdm_window *window, const char *name,
                      const tdm_operand *image, const int64_t *taps)
{
    tdm_window w = TDM_WINDOW_DEFAULTS;
    TRY(take_options(&w, "window", window));
    TRY(check_image(name, image));
    if (w.groups < 0)
        return tdm_fail(TDM_ERR_ARGUMENT, "window->groups is %" PRId64 "; it must not be negative",
                        w.groups);

    *s = (sweep){.groups = w.groups ? w.groups : 1,
                 .counts_padding = w.counts_padding,
                 .lacking = IMAGE_RANK - image->rank};
    for (int i = 0; i < s->lacking; i++) {
        TRY(check_unused(&w, SPATIAL_RANK - 1 - i, name, image));
        s->axes[i] = (tdm_window_axis){1, 1, 1, 0};
        s->positions[i] = 1;
    }
    for (int axis = 0, i = s->lacking; i < SPATIAL_RANK; axis++, i++)
        TRY(plan_axis(&s->axes[i], &s->positions[i], &w, axis, image->shape[SPACE + axis],
                      taps ? &taps[axis] : NULL));
    return TDM_OK;
}

tdm_status check_one_group(const sweep *s)
{
    if (s->groups != 1)
        return tdm_fail(TDM_ERR_ARGUMENT,
                        "window->groups is %" PRId64 ", but only dense convolutions have groups",
                        s->groups);
    return TDM_OK;
}

tdm_status check_swept(const sweep *s, const char *name, const tdm_operand *x, int64_t channels,
                       const char *image_name, const tdm_operand *image)
{
    tdm_operand wanted = *image;
    wanted.shape[CHANNEL] = channels;
    for (int i = s->lacking; i < SPATIAL_RANK; i++)
        wanted.shape[SPACE + i - s->lacking] = s->positions[i];

    TRY(check_same_type(name, x, image_name, image));
    if (!same_shape(x, &wanted))
        return tdm_fail(TDM_ERR_SHAPE, "%s has shape %s, but this window on %s's %s gives %s", name,
                        shape_of(x).text, image_name, shape_of(image).text, shape_of(&wanted).text);
    return TDM_OK;
}

tdm_operand widened(const sweep *s, tdm_operand x, int axis)
{
    for (int i = 0; i < s->lacking; i++)
        x = split_axis(x, axis, 1, x.shape[axis]);
    return x;
}

int64_t taps_of(const sweep *s)
{
    return s->axes[0].taps * s->axes[1].taps * s->axes[2].taps;
}

bool leaves_image(const sweep *s, const tdm_operand *image)
{
    for (int i = 0; i < SPATIAL_RANK; i++) {
        const tdm_window_axis *w = &s->axes[i];
        if (w->padding > 0 || (s->positions[i] - 1) * w->stride + (w->taps - 1) * w->dilation >=
                                  image->shape[SPACE + i])
            return true;
    }
    return false;
}

tdm_call windowed_call(const sweep *s, tdm_primitive primitive, int count,
                       const tdm_operand *operands)
{
    tdm_call call = {.primitive = primitive,
                     .output_count = 1,
                     .operand_count = count,
                     .operands = operands,
                     .groups = s->groups};
    memcpy(call.window, s->axes, sizeof call.window);
    return call;
}
