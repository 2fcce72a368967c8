/* Convolution and its gradients: the checks, and the way to a back end's own primitives. */
#include "core/nn/convolve.h"

#include "core/check.h"
#include "core/formula/map.h"
#include "core/runtime/context.h"
#include "core/temporary.h"
#include "core/tensor/geometry.h"
#include "core/tensor/overlap.h"

#include <inttypes.h>

/* The function that seeks a part. */
typedef struct direction {
    tdm_primitive primitive;
    convolution_part operands[CONVOLUTION_PARTS]; /* in the order of the call */
    const char *names[CONVOLUTION_PARTS];         /* by part */
} direction;

static const direction directions[] = {
    [RESULT] = {TDM_CONVOLVE, {RESULT, IMAGE, KERNELS}, {"out", "in", "kernels"}},
    [IMAGE] = {TDM_CONVOLVE_INPUT_GRADIENT,
               {IMAGE, RESULT, KERNELS},
               {"gradient", "out", "kernels"}},
    [KERNELS] = {TDM_CONVOLVE_KERNEL_GRADIENT, {KERNELS, IMAGE, RESULT}, {"gradient", "in", "out"}},
};

/* ---- Checks ---- */

static tdm_status check_groups(const convolution *c, int channel_axis)
{
    const char *const *names = directions[c->sought].names;
    const tdm_operand *image = &c->parts[IMAGE], *kernels = &c->parts[KERNELS];
    int64_t groups = c->sweep.groups;
    int64_t channels = image->shape[CHANNEL];

    if (channels % groups != 0 || kernels->shape[0] % groups != 0)
        return tdm_fail(TDM_ERR_SHAPE,
                        "%" PRId64 " groups do not divide both %" PRId64 " channels and %" PRId64
                        " kernels",
                        groups, channels, kernels->shape[0]);
    if (kernels->shape[channel_axis] != channels / groups)
        return tdm_fail(TDM_ERR_SHAPE,
                        "%s has shape %s, but %s's %s in %" PRId64 " group(s) needs %" PRId64
                        " on axis %d",
                        names[KERNELS], shape_of(kernels).text, names[IMAGE], shape_of(image).text,
                        groups, channels / groups, channel_axis);
    return TDM_OK;
}

static tdm_status check_unshared(const convolution *c, int channel_axis)
{
    const char *const *names = directions[c->sought].names;
    const tdm_operand *result = &c->parts[RESULT], *kernels = &c->parts[KERNELS];
    for (int axis = KERNEL_POSITIONS; axis < channel_axis; axis++)
        if (kernels->shape[axis] != 1 && kernels->shape[axis] != result->shape[axis + 1])
            return tdm_fail(
                TDM_ERR_SHAPE, "%s has shape %s, whose positions do not broadcast to %s's %s",
                names[KERNELS], shape_of(kernels).text, names[RESULT], shape_of(result).text);
    return TDM_OK;
}

/* Widens the parts. */
static tdm_status plan_convolution(convolution *c, const tdm_window *window)
{
    const char *const *names = directions[c->sought].names;
    tdm_operand *image = &c->parts[IMAGE], *kernels = &c->parts[KERNELS];
    TRY(check_image(names[IMAGE], image));
    TRY(check_same_type(names[KERNELS], kernels, names[IMAGE], image));

    int spatial = image->rank - SPACE;
    if (kernels->rank != image->rank && kernels->rank != image->rank + spatial)
        return tdm_fail(TDM_ERR_SHAPE,
                        "%s has shape %s; for %s's %s it must have rank %d, or %d if unshared",
                        names[KERNELS], shape_of(kernels).text, names[IMAGE], shape_of(image).text,
                        image->rank, image->rank + spatial);

    int channel_axis = kernels->rank - spatial - 1;
    sweep s;
    TRY(plan_sweep(&s, window, names[IMAGE], image, kernels->shape + channel_axis + 1));
    c->sweep = s;
    TRY(check_groups(c, channel_axis));
    TRY(check_swept(&s, names[RESULT], &c->parts[RESULT], kernels->shape[0], names[IMAGE], image));
    TRY(check_unshared(c, channel_axis));

    *image = widened(&s, *image, SPACE);
    c->parts[RESULT] = widened(&s, c->parts[RESULT], SPACE);
    *kernels = widened(&s, *kernels, channel_axis + 1);
    while (kernels->rank < KERNELS_RANK)
        *kernels = split_axis(*kernels, KERNEL_POSITIONS, 1, kernels->shape[KERNEL_POSITIONS]);
    return TDM_OK;
}

/* ---- The back end's own ---- */

static bool is_shared(const tdm_operand *kernels)
{
    return product(SPATIAL_RANK, kernels->shape + KERNEL_POSITIONS) == 1;
}

static tdm_operand without_positions(tdm_operand kernels)
{
    kernels = with_axes_swapped(kernels, 0, KERNEL_CHANNELS - 1);
    set_rank(&kernels, IMAGE_RANK);
    return kernels;
}

/* Where one channel or one position leaves the image's layout open, the result's decides. */
static bool has_channels_last(const convolution *c)
{
    for (int part = IMAGE; part >= RESULT; part--) {
        const tdm_operand *x = &c->parts[part];
        if (x->shape[CHANNEL] > 1 && product(SPATIAL_RANK, x->shape + SPACE) > 1)
            return x->strides[CHANNEL] == 1;
    }
    return false;
}

static bool lies_as(const tdm_operand *x, tdm_operand wanted)
{
    wanted.data = x->data;
    return same_view(x, &wanted) && (uintptr_t)x->data % TDM_CONVOLUTION_ALIGNMENT == 0;
}

/* Gives each of the call's operands the data of the one given, or of a temporary. */
static tdm_status issue_packed(request *r, const convolution *c, tdm_call *call,
                               tdm_operand *packed, const tdm_operand *given)
{
    for (int i = 0; i < CONVOLUTION_PARTS; i++) {
        if (lies_as(&given[i], packed[i]) && (i > 0 || c->beta == 0)) {
            packed[i].data = given[i].data;
        } else {
            TRY(allocate_temporary(r, &packed[i]));
            TRY(i > 0 ? copy_operand(r, &packed[i], &given[i]) : TDM_OK);
        }
    }
    TRY(issue(r, call));
    return blend_operand(r, &given[0], c->alpha, &packed[0], c->beta);
}

static tdm_status convolve_shared(request *r, const convolution *c)
{
    static const int orders[][IMAGE_RANK] = {{0, 1, 2, 3, 4}, {0, 2, 3, 4, 1}};
    const direction *d = &directions[c->sought];
    tdm_operand given[CONVOLUTION_PARTS], packed[CONVOLUTION_PARTS] = {0};
    tdm_call call = windowed_call(&c->sweep, d->primitive, CONVOLUTION_PARTS, packed);
    call.size = sizeof call;
    call.function = r->function;
    call.channels_last = has_channels_last(c);

    for (int i = 0; i < CONVOLUTION_PARTS; i++) {
        const tdm_operand *part = &c->parts[d->operands[i]];
        given[i] = d->operands[i] == KERNELS ? without_positions(*part) : *part;
        packed[i] = packed_in_order(given[i], orders[call.channels_last]);
    }

    bool declined = false;
    TRY(tdm_layer_declines(r->context->top, &call, &declined));
    return declined ? convolve_by_products(r, c) : issue_packed(r, c, &call, packed, given);
}

static tdm_status convolve(request *r, convolution *c, const tdm_window *window)
{
    TRY(plan_convolution(c, window));
    const tdm_operand *out = &c->parts[c->sought];
    for (int part = 0; part < CONVOLUTION_PARTS; part++)
        if (c->alpha == 0 || count_of(&c->parts[part]) == 0)
            return scale_output(r, out, c->beta);

    for (tdm_operand *part = c->parts; part < c->parts + CONVOLUTION_PARTS; part++)
        if (part != out)
            TRY(keep_apart(r, part, out));
    return is_shared(&c->parts[KERNELS]) ? convolve_shared(r, c) : convolve_by_products(r, c);
}

/* The tensors are in the order of the call. */
static tdm_status seek(const char *function, convolution c, const tdm_tensor *tensors,
                       const tdm_window *window)
{
    const direction *d = &directions[c.sought];
    request r = {.function = function};
    for (int i = 0; i < CONVOLUTION_PARTS; i++)
        c.parts[d->operands[i]] =
            (i == 0 ? take_output : take_input)(&r, d->names[d->operands[i]], &tensors[i]);
    if (r.status == TDM_OK)
        r.status = convolve(&r, &c, window);
    return finish(&r);
}

tdm_status tdm_convolve(tdm_tensor out, double alpha, tdm_tensor in, tdm_tensor kernels,
                        double beta, const tdm_window *window)
{
    return seek(__func__, (convolution){.sought = RESULT, alpha, beta},
                (tdm_tensor[]){out, in, kernels}, window);
}

tdm_status tdm_convolve_input_gradient(tdm_tensor out, double alpha, tdm_tensor gradient,
                                       tdm_tensor kernels, double beta, const tdm_window *window)
{
    return seek(__func__, (convolution){.sought = IMAGE, alpha, beta},
                (tdm_tensor[]){out, gradient, kernels}, window);
}

tdm_status tdm_convolve_kernel_gradient(tdm_tensor out, double alpha, tdm_tensor in,
                                        tdm_tensor gradient, double beta, const tdm_window *window)
{
    return seek(__func__, (convolution){.sought = KERNELS, alpha, beta},
                (tdm_tensor[]){out, in, gradient}, window);
}
