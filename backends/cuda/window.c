/* TDM_UNFOLD, TDM_FOLD, TDM_MAX_POOL, TDM_SUM_POOL and TDM_UNPOOL. */
#include "backends/cuda/kernels/window.h"

#include "backends/cuda/cuda.h"

#include <stdlib.h>

/* The last axes of patches and of images alike are the spatial ones. */
static int spatial_axis(const tdm_operand *x, int i)
{
    return x->rank - SPATIAL_RANK + i;
}

static sliding_view view_of(const tdm_operand *x)
{
    sliding_view v = {x->data, .strides = {x->strides[BATCH], x->strides[CHANNEL]}};
    for (int i = 0; i < SPATIAL_RANK; i++) {
        v.strides[SPACE + i] = x->strides[spatial_axis(x, i)];
        v.tap_strides[i] = x->rank == PATCHES_RANK ? x->strides[SPACE + i] : 0;
    }
    return v;
}

/* Whether every offset, and every sum of places along an axis, fits 32 bits with room to spare. */
static bool is_narrow(const tdm_call *call, const sliding *s, int64_t threads)
{
    int64_t most = larger(threads, s->shape[BATCH].value);
    for (const sliding_axis *w = s->axes; w < s->axes + SPATIAL_RANK; w++) {
        most = larger(most, w->extent + llabs(w->padding));
        most = larger(most, larger(w->positions * w->stride.value, w->taps * w->dilation.value));
    }
    for (const tdm_operand *x = call->operands; x < call->operands + call->operand_count; x++) {
        int64_t reach = 0;
        for (int axis = 0; axis < x->rank; axis++)
            reach += (x->shape[axis] - 1) * llabs(x->strides[axis]);
        most = larger(most, reach / 2);
    }
    return most < INT32_MAX / 2 - BLOCK_THREADS;
}

static tdm_status slide(cuda_device *device, const tdm_call *call, double alpha, double beta)
{
    const tdm_operand *out = &call->operands[0], *in = &call->operands[1];
    bool writes_image = call->primitive == TDM_FOLD || call->primitive == TDM_UNPOOL;
    const tdm_operand *image = writes_image ? out : in, *positions = writes_image ? in : out;
    sliding s = {view_of(out), view_of(in), .channels_last = fastest_axis(out) == CHANNEL,
                 .alpha = alpha, .beta = beta};
    if (call->primitive == TDM_UNPOOL)
        s.leaders = view_of(&call->operands[2]);

    s.shape[BATCH] = make_divisor(out->shape[BATCH]);
    s.shape[CHANNEL] = make_divisor(out->shape[CHANNEL]);
    int64_t threads = divide_up(out->shape[BATCH], IMAGES_OF_A_THREAD) * out->shape[CHANNEL];
    for (int i = 0; i < SPATIAL_RANK; i++) {
        const tdm_window_axis *w = &call->window[i];
        s.axes[i] = (sliding_axis){.taps = w->taps,
                                   .positions = positions->shape[spatial_axis(positions, i)],
                                   .extent = image->shape[SPACE + i],
                                   .padding = w->padding,
                                   .stride = make_divisor(w->stride),
                                   .dilation = make_divisor(w->dilation)};
        s.shape[SPACE + i] = make_divisor(out->shape[spatial_axis(out, i)]);
        threads *= s.shape[SPACE + i].value;
    }
    return cuda_launch_grid(device, cuda_window_kernel(call, is_narrow(call, &s, threads)),
                            linear_grid(threads), &s, NULL);
}

tdm_status cuda_unfold(cuda_device *device, const tdm_call *call)
{
    return slide(device, call, 1, 0);
}

tdm_status cuda_fold(cuda_device *device, const tdm_call *call)
{
    return slide(device, call, call->attributes[0], call->attributes[1]);
}

tdm_status cuda_max_pool(cuda_device *device, const tdm_call *call)
{
    return slide(device, call, 1, 0);
}

tdm_status cuda_sum_pool(cuda_device *device, const tdm_call *call)
{
    return slide(device, call, call->attributes[0], 0);
}

tdm_status cuda_unpool(cuda_device *device, const tdm_call *call)
{
    return slide(device, call, 1, call->attributes[0]);
}
