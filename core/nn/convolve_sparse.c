/* Convolution of sparse signals, as the product of their sparse patches and the kernels. */
#include "core/nn/window.h"
#include "core/sparse/entries.h"
#include "core/sparse/gemm.h"

#include <inttypes.h>

/* The signals as an image that has no data, for checks. */
static tdm_status outline_signals(tdm_operand *image, const sparse *in, int64_t channels)
{
    int64_t cols = extent_of(in, 1);
    if (channels < 1 || cols % channels != 0)
        return tdm_fail(TDM_ERR_SHAPE,
                        "in has %" PRId64 " columns, which do not divide into %" PRId64 " channels",
                        cols, channels);
    *image = (tdm_operand){
        .type = in->values.type, .rank = 3, .shape = {extent_of(in, 0), channels, cols / channels}};
    return TDM_OK;
}

/* Pairs each entry with every position whose window may hold it, or with every tap if those are
 * fewer. Flags the pairs that do meet, and says at which position and tap. */
static tdm_status find_meetings(request *r, tdm_operand *meets, tdm_operand *positions,
                                tdm_operand *taps, const tdm_operand *elements, const sweep *s)
{
    const tdm_window_axis *w = &s->axes[SPATIAL_RANK - 1];
    int64_t count = s->positions[SPATIAL_RANK - 1];
    int64_t windows = (w->taps - 1) * w->dilation / w->stride + 1;
    bool by_taps = w->taps < windows && w->taps < count;
    int64_t tries = by_taps ? w->taps : windows < count ? windows : count;

    tdm_operand padded = laid_along(*elements, 2, 0), attempt, parts[2];
    TRY(DERIVE(r, &padded, TDM_I64, "a + b", padded, immediate((double)w->padding)));
    padded.shape[1] = tries;
    TRY(check_shape(2, padded.shape));
    TRY(check_entries(count_of(&padded)));
    TRY(make_counting(r, &attempt, tries));

    const tdm_operand stride = immediate((double)w->stride);
    const tdm_operand dilation = immediate((double)w->dilation);
    tdm_operand last_position, last_tap;
    TRY(make_integer(r, &last_position, count - 1));
    TRY(make_integer(r, &last_tap, w->taps - 1));
    if (by_taps) {
        TRY(DERIVE(r, taps, TDM_I64, "b", padded, attempt));
        TRY(DERIVE(r, positions, TDM_I64, "maximum(a - b * c, 0)", padded, attempt, dilation));
        TRY(split_keys(r, parts, positions, w->stride));
        *positions = parts[0];
    } else {
        TRY(split_keys(r, parts, &padded, w->stride));
        TRY(DERIVE(r, positions, TDM_I64, "minimum(a, c) - b", parts[0], attempt, last_position));
        TRY(DERIVE(r, taps, TDM_I64, "a - b * c", padded, *positions, stride));
        TRY(split_keys(r, parts, taps, w->dilation));
        *taps = parts[0];
    }
    return DERIVE(r, meets, TDM_U8, "a == b * d + c * e && b >= 0 && b <= f && c <= g", padded,
                  *positions, *taps, stride, dilation, last_position, last_tap);
}

/* The entries of the patches, in order. */
static tdm_status list_patches(request *r, entry_list *list, const sparse *in, int64_t channels,
                               const sweep *s)
{
    const int64_t shape[] = {extent_of(in, 0), s->positions[SPATIAL_RANK - 1], taps_of(s),
                             channels};
    TRY(check_shape(4, shape));
    *list = (entry_list){.rows = shape[0] * shape[1], .cols = shape[2] * shape[3]};

    tdm_operand at[2], place[2], meets, positions, taps, steps[3], order;
    TRY(find_coordinates(r, at, in));
    TRY(split_keys(r, place, &at[1], channels));
    TRY(find_meetings(r, &meets, &positions, &taps, &place[0], s));
    for (int i = 0; i < 3; i++)
        TRY(make_integer(r, &steps[i], shape[i + 1]));
    TRY(DERIVE(r, &list->keys, TDM_I64, "((c * e + a) * f + b) * g + d", positions, taps,
               laid_along(at[0], 2, 0), laid_along(place[1], 2, 0), steps[0], steps[1], steps[2]));
    TRY(make_temporary(r, &list->values, &meets, in->values.type));
    TRY(COMPUTE(r, "a", list->values, laid_along(in->values, 2, 0)));

    list->keys = as_vector(list->keys);
    list->values = as_vector(list->values);
    TRY(keep_flagged(r, list, &meets));
    TRY(sort_keys(r, &list->keys, &order, list->rows * list->cols));
    return pick(r, &list->values, &list->values, &order);
}

static tdm_status unfold_sparse(request *r, tdm_sparse *made, const sparse *in, int64_t channels,
                                const tdm_window *window)
{
    sweep s;
    tdm_operand image;
    entry_list list;
    TRY(outline_signals(&image, in, channels));
    TRY(plan_sweep(&s, window, "in", &image, NULL));
    TRY(check_one_group(&s));
    TRY(list_patches(r, &list, in, channels, &s));
    return store_entries(r, made, TDM_CSR, &list);
}

tdm_sparse tdm_sparse_unfold(tdm_sparse in, int64_t channels, const tdm_window *window)
{
    request r = {.function = __func__};
    tdm_sparse made = {0};
    const sparse signals = take_sparse(&r, "in", &in);
    if (r.status == TDM_OK)
        r.status = unfold_sparse(&r, &made, &signals, channels, window);
    return finish_sparse(&r, &made);
}

/* `kernels` and `out` have been turned to (taps, channels, kernels) and (batch, positions,
 * kernels), in which order they are matrices. */
static tdm_status multiply_patches(request *r, const tdm_operand *out, double alpha,
                                   const entry_list *list, tdm_operand kernels, double beta)
{
    compressed patches = {.values = list->values};
    tdm_operand at[2], results;
    TRY(count_offsets(r, &patches.offsets, &list->keys, list->rows, list->cols));
    TRY(split_keys(r, at, &list->keys, list->cols));
    patches.indices = at[1];

    int64_t count = kernels.shape[2];
    if (!is_packed(&kernels))
        TRY(replace_by_copy(r, &kernels, kernels.type));
    TRY(make_temporary(r, &results, out, out->type));
    const tdm_operand rows = split_axis(as_vector(results), 0, list->rows, count);
    TRY(multiply_compressed(r, &rows, 1, patches,
                            split_axis(as_vector(kernels), 0, list->cols, count), 0));
    return blend_operand(r, out, alpha, &results, beta);
}

static tdm_status convolve_sparse(request *r, const tdm_operand *out, double alpha,
                                  const sparse *in, const tdm_operand *kernels, double beta,
                                  const tdm_window *window)
{
    sweep s;
    tdm_operand image;
    TRY(check_rank("kernels", kernels, 3));
    TRY(outline_signals(&image, in, kernels->shape[CHANNEL]));
    TRY(check_same_type("kernels", kernels, "in", &image));
    TRY(plan_sweep(&s, window, "in", &image, kernels->shape + SPACE));
    TRY(check_one_group(&s));
    TRY(check_swept(&s, "out", out, kernels->shape[0], "in", &image));
    if (alpha == 0 || count_of(out) == 0 || entries_of(in) == 0)
        return scale_output(r, out, beta);

    entry_list list;
    const tdm_operand turned = transposed(*out);
    TRY(list_patches(r, &list, in, kernels->shape[CHANNEL], &s));
    return multiply_patches(r, &turned, alpha, &list, with_axes_swapped(*kernels, 0, 2), beta);
}

tdm_status tdm_convolve_sparse(tdm_tensor out, double alpha, tdm_sparse in, tdm_tensor kernels,
                               double beta, const tdm_window *window)
{
    request r = {.function = __func__};
    const tdm_operand result = take_output(&r, "out", &out);
    const sparse signals = take_sparse(&r, "in", &in);
    const tdm_operand weights = take_input(&r, "kernels", &kernels);
    if (r.status == TDM_OK)
        r.status = convolve_sparse(&r, &result, alpha, &signals, &weights, beta, window);
    return finish(&r);
}
