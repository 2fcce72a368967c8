/* Max and average pooling, and their gradients. */
#include "core/check.h"
#include "core/formula/map.h"
#include "core/nn/window.h"
#include "core/temporary.h"
#include "core/tensor/geometry.h"

#include <math.h>

/* Widens both. */
static tdm_status plan_pool(sweep *s, const tdm_window *window, const char *pooled_name,
                            tdm_operand *pooled, const char *name, tdm_operand *image)
{
    TRY(plan_sweep(s, window, name, image, NULL));
    TRY(check_one_group(s));
    const int64_t taps[] = {s->axes[0].taps, s->axes[1].taps, s->axes[2].taps};
    if (!countable(SPATIAL_RANK, taps) || taps_of(s) > TDM_MAX_WINDOW_STEP)
        return tdm_fail(TDM_ERR_SHAPE, "a window of %s taps has more than %d in all",
                        numbers_text(SPATIAL_RANK - s->lacking, taps + s->lacking).text,
                        TDM_MAX_WINDOW_STEP);
    TRY(check_swept(s, pooled_name, pooled, image->shape[CHANNEL], name, image));
    *pooled = widened(s, *pooled, SPACE);
    *image = widened(s, *image, SPACE);
    return TDM_OK;
}

/* An image as patches: with three more axes after the channels, along which it repeats. */
static tdm_operand over_taps(tdm_operand x, const int64_t taps[SPATIAL_RANK])
{
    for (int i = SPATIAL_RANK - 1; i >= 0; i--) {
        x = split_axis(x, SPACE, 1, x.shape[SPACE]);
        x.shape[SPACE] = taps[i];
    }
    return x;
}

/* The patches of an image that the window does not leave, as a view. */
static tdm_operand patches_in(const sweep *s, const tdm_operand *image)
{
    tdm_operand patches = *image;
    patches.rank = PATCHES_RANK;
    for (int i = 0; i < SPATIAL_RANK; i++) {
        const tdm_window_axis *w = &s->axes[i];
        int64_t step = image->strides[SPACE + i];
        patches.shape[SPACE + i] = w->taps;
        patches.strides[SPACE + i] = w->taps > 1 ? step * w->dilation : 0;
        patches.shape[IMAGE_RANK + i] = s->positions[i];
        patches.strides[IMAGE_RANK + i] = s->positions[i] > 1 ? step * w->stride : 0;
    }
    return patches;
}

/* The patches of an image that the window leaves, with zeros for padding. They are a view of a
 * padded copy, unless the taps lie so far apart that it would be larger than they are. */
static tdm_status pad_patches(request *r, const sweep *s, tdm_operand *patches,
                              const tdm_operand *image)
{
    tdm_operand padded = *image;
    double share = 1;
    for (int i = 0; i < SPATIAL_RANK; i++) {
        const tdm_window_axis *w = &s->axes[i];
        int64_t covered = (s->positions[i] - 1) * w->stride + (w->taps - 1) * w->dilation + 1;
        int64_t needed = w->padding + image->shape[SPACE + i];
        padded.shape[SPACE + i] = covered > needed ? covered : needed;
        share *= (double)padded.shape[SPACE + i] / (double)w->taps / (double)s->positions[i];
    }
    if (share > 1) {
        const tdm_operand outline = {.shape = {image->shape[BATCH], image->shape[CHANNEL]}};
        const tdm_operand unfolded = patches_in(s, &outline);
        TRY(check_shape(PATCHES_RANK, unfolded.shape));
        TRY(make_temporary(r, patches, &unfolded, image->type));
        return unfold(r, s, *patches, *image);
    }

    TRY(check_shape(IMAGE_RANK, padded.shape));
    TRY(make_temporary(r, &padded, &padded, image->type));
    TRY(fill_operand(r, &padded, 0));
    *patches = patches_in(s, &padded);
    for (int i = 0; i < SPATIAL_RANK; i++)
        padded = part_of(padded, SPACE + i, s->axes[i].padding, image->shape[SPACE + i]);
    return copy_operand(r, &padded, image);
}

/* The pooling primitives give each window to one thread. A large one is better off as a formula's
 * reduction, which is shared out and sums pairwise. */
static tdm_status reduce_windows(request *r, const sweep *s, const char *formula,
                                 const tdm_operand *out, tdm_operand in, double alpha)
{
    tdm_operand patches;
    if (leaves_image(s, &in)) {
        TRY(pad_patches(r, s, &patches, &in));
    } else {
        /* The formula would copy every window of an image that overlaps its output. */
        TRY(keep_apart(r, &in, out));
        patches = patches_in(s, &in);
    }
    return COMPUTE(r, formula, over_taps(*out, (int64_t[]){1, 1, 1}), patches, immediate(alpha));
}

static tdm_status issue_pool(request *r, const sweep *s, tdm_primitive primitive, int count,
                             tdm_operand *operands, double attribute)
{
    for (int i = 1; i < count; i++)
        TRY(keep_apart(r, &operands[i], &operands[0]));
    tdm_call call = windowed_call(s, primitive, count, operands);
    call.attributes[0] = attribute;
    return issue(r, &call);
}

/* ---- Maximum ---- */

static tdm_status max_pool(request *r, tdm_operand out, tdm_operand in, const tdm_window *window)
{
    sweep s;
    TRY(plan_pool(&s, window, "out", &out, "in", &in));
    if (count_of(&out) == 0 || count_of(&in) == 0)
        return fill_operand(r, &out, -INFINITY);
    if (taps_of(&s) > TDM_LONGEST_RUN && !leaves_image(&s, &in))
        return reduce_windows(r, &s, "max(a)", &out, in, 1);
    return issue_pool(r, &s, TDM_MAX_POOL, 2, (tdm_operand[]){out, in}, 0);
}

tdm_status tdm_max_pool(tdm_tensor out, tdm_tensor in, const tdm_window *window)
{
    request r = {.function = __func__};
    const tdm_operand pooled = take_output(&r, "out", &out);
    const tdm_operand image = take_input(&r, "in", &in);
    if (r.status == TDM_OK)
        r.status = max_pool(&r, pooled, image, window);
    return finish(&r);
}

static tdm_status max_pool_gradient(request *r, tdm_operand out, tdm_operand in,
                                    tdm_operand gradient, double beta, const tdm_window *window)
{
    sweep s;
    TRY(check_alike("out", &out, "in", &in));
    TRY(plan_pool(&s, window, "gradient", &gradient, "in", &in));
    out = widened(&s, out, SPACE);
    if (count_of(&out) == 0 || count_of(&gradient) == 0)
        return scale_output(r, &out, beta);

    tdm_operand leaders;
    TRY(make_temporary_like(r, &leaders, &gradient, TDM_I32));
    TRY(issue_pool(r, &s, TDM_MAX_POOL, 2, (tdm_operand[]){leaders, in}, 0));
    return issue_pool(r, &s, TDM_UNPOOL, 3, (tdm_operand[]){out, gradient, leaders}, beta);
}

tdm_status tdm_max_pool_gradient(tdm_tensor out, tdm_tensor in, tdm_tensor gradient, double beta,
                                 const tdm_window *window)
{
    request r = {.function = __func__};
    const tdm_operand result = take_output(&r, "out", &out);
    const tdm_operand image = take_input(&r, "in", &in);
    const tdm_operand slopes = take_input(&r, "gradient", &gradient);
    if (r.status == TDM_OK)
        r.status = max_pool_gradient(&r, result, image, slopes, beta, window);
    return finish(&r);
}

/* ---- Average ---- */

/* `out` has elements. */
static tdm_status sum_windows(request *r, const sweep *s, const tdm_operand *out, double alpha,
                              const tdm_operand *in)
{
    if (count_of(in) == 0)
        return fill_operand(r, out, 0);
    if (taps_of(s) > TDM_LONGEST_RUN)
        return reduce_windows(r, s, "sum(a) * b", out, *in, alpha);
    return issue_pool(r, s, TDM_SUM_POOL, 2, (tdm_operand[]){*out, *in}, alpha);
}

static bool has_one_divisor(const sweep *s, const tdm_operand *image)
{
    return s->counts_padding || !leaves_image(s, image);
}

/* How many taps lie inside at each position, for one channel. */
static tdm_status count_taps(request *r, const sweep *s, tdm_operand *counts,
                             const tdm_operand *image)
{
    tdm_operand ones;
    TRY(make_ones(r, &ones, image->type, 1));
    set_rank(&ones, IMAGE_RANK);
    *counts = ones;
    for (int i = 0; i < SPATIAL_RANK; i++) {
        ones.shape[SPACE + i] = image->shape[SPACE + i];
        counts->shape[SPACE + i] = s->positions[i];
    }
    TRY(make_temporary(r, counts, counts, image->type));
    return sum_windows(r, s, counts, 1, &ones);
}

static tdm_status average_pool(request *r, tdm_operand out, tdm_operand in,
                               const tdm_window *window)
{
    sweep s;
    TRY(plan_pool(&s, window, "out", &out, "in", &in));
    if (count_of(&out) == 0)
        return TDM_OK;
    if (has_one_divisor(&s, &in))
        return sum_windows(r, &s, &out, 1 / (double)taps_of(&s), &in);

    tdm_operand counts;
    TRY(count_taps(r, &s, &counts, &in));
    TRY(sum_windows(r, &s, &out, 1, &in));
    return COMPUTE(r, "a / b", out, out, counts);
}

tdm_status tdm_average_pool(tdm_tensor out, tdm_tensor in, const tdm_window *window)
{
    request r = {.function = __func__};
    const tdm_operand pooled = take_output(&r, "out", &out);
    const tdm_operand image = take_input(&r, "in", &in);
    if (r.status == TDM_OK)
        r.status = average_pool(&r, pooled, image, window);
    return finish(&r);
}

static tdm_status average_pool_gradient(request *r, tdm_operand out, tdm_operand gradient,
                                        double beta, const tdm_window *window)
{
    sweep s;
    TRY(plan_pool(&s, window, "gradient", &gradient, "out", &out));
    if (count_of(&out) == 0 || count_of(&gradient) == 0)
        return scale_output(r, &out, beta);

    double alpha = 1 / (double)taps_of(&s);
    if (!has_one_divisor(&s, &out)) {
        tdm_operand counts, shares;
        TRY(count_taps(r, &s, &counts, &out));
        TRY(make_temporary_like(r, &shares, &gradient, gradient.type));
        TRY(COMPUTE(r, "a / b", shares, gradient, counts));
        gradient = shares;
        alpha = 1;
    }
    const tdm_operand patches =
        over_taps(gradient, (int64_t[]){s.axes[0].taps, s.axes[1].taps, s.axes[2].taps});
    TRY(check_shape(patches.rank, patches.shape));
    return fold(r, &s, out, alpha, patches, beta);
}

tdm_status tdm_average_pool_gradient(tdm_tensor out, tdm_tensor gradient, double beta,
                                     const tdm_window *window)
{
    request r = {.function = __func__};
    const tdm_operand result = take_output(&r, "out", &out);
    const tdm_operand slopes = take_input(&r, "gradient", &gradient);
    if (r.status == TDM_OK)
        r.status = average_pool_gradient(&r, result, slopes, beta, window);
    return finish(&r);
}
