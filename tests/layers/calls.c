#include "tests/layers/calls.h"

#include <string.h>

#include "backends/common/element.h"

const char *const role_names[] = {
    [IN] = "in",
    [KERNELS] = "kernels",
    [SCALE] = "scale",
    [BIAS] = "bias",
    [OUT] = "out",
    [IN_GRADIENT] = "in_gradient",
    [KERNEL_GRADIENT] = "kernel_gradient",
    [SCALE_GRADIENT] = "scale_gradient",
    [BIAS_GRADIENT] = "bias_gradient",
    [OUT_GRADIENT] = "out_gradient",
    [BATCH_MEAN] = "mean",
    [INVERSE_DEVIATION] = "inverse_deviation",
    [RUNNING_MEAN] = "running_mean",
    [RUNNING_SPREAD] = "running_spread",
    [BATCH_VARIANCE] = "variance",
};

const signature signatures[] = {
    {"convolve", CONVOLVE, {OUT}, {IN, KERNELS}},
    {"convolve_input_gradient", CONVOLVE, {IN_GRADIENT}, {OUT_GRADIENT, KERNELS}},
    {"convolve_kernel_gradient", CONVOLVE, {KERNEL_GRADIENT}, {IN, OUT_GRADIENT}},
    {"convolve_sparse", CONVOLVE_SPARSE, {OUT}, {IN, KERNELS}},
    {"unfold", UNFOLD, {OUT}, {IN}},
    {"fold", UNFOLD, {IN_GRADIENT}, {OUT_GRADIENT}},
    {"max_pool", MAX_POOL, {OUT}, {IN}},
    {"max_pool_gradient", MAX_POOL, {IN_GRADIENT}, {IN, OUT_GRADIENT}},
    {"average_pool", AVERAGE_POOL, {OUT}, {IN}},
    {"average_pool_gradient", AVERAGE_POOL, {IN_GRADIENT}, {OUT_GRADIENT}},
    {"moments", MOMENTS, {BATCH_MEAN, BATCH_VARIANCE}, {IN}},
    {"batch_norm",
     BATCH_NORM,
     {OUT, BATCH_MEAN, INVERSE_DEVIATION, RUNNING_MEAN, RUNNING_SPREAD},
     {IN, SCALE, BIAS}},
    {"batch_norm_inference",
     BATCH_NORM_INFERENCE,
     {OUT},
     {IN, SCALE, BIAS, RUNNING_MEAN, RUNNING_SPREAD}},
    {"batch_norm_gradient",
     BATCH_NORM,
     {IN_GRADIENT, SCALE_GRADIENT, BIAS_GRADIENT},
     {IN, SCALE, BATCH_MEAN, INVERSE_DEVIATION, OUT_GRADIENT}},
};

family family_of(operation op)
{
    return signatures[op].forward == CONVOLVE ? CONVOLUTIONS : OTHER_LAYERS;
}

/* ---- Operands ---- */

static shape forward_shape(operation forward, const geometry *g)
{
    switch (forward) {
    case CONVOLVE:
    case CONVOLVE_SPARSE: return result_shape(g, g->kernels);
    case UNFOLD: return patches_shape(g);
    case MAX_POOL:
    case AVERAGE_POOL: return result_shape(g, g->channels);
    default: return image_shape(g);
    }
}

static shape shape_for(role r, operation op, const geometry *g)
{
    if (r == IN || r == IN_GRADIENT)
        return image_shape(g);
    if (r == KERNELS || r == KERNEL_GRADIENT)
        return kernels_shape(g);
    if (r == OUT || r == OUT_GRADIENT)
        return forward_shape(signatures[op].forward, g);
    return op == MOMENTS ? (shape){2 + g->rank, {1, g->channels, 1, 1, 1}}
                         : (shape){1, {g->channels}};
}

static size_t bytes_of(tdm_tensor t)
{
    return (size_t)tdm_count(t) * tdm_dtype_size(t.type);
}

static tdm_tensor random_tensor(tdm_dtype type, shape s)
{
    tdm_tensor t = own(tdm_zeros(tested, type, s.rank, s.extents));
    int64_t count = tdm_count(t);
    void *values = borrow(count, tdm_dtype_size(type));
    use_every_digit();
    for (int64_t i = 0; i < count; i++)
        store_real(values, type, i, pick_value(type));
    require_ok(tdm_write(t, values, bytes_of(t)));
    return t;
}

void add_operands(operands *o, operation op, const geometry *g, tdm_dtype type)
{
    const role *lists[] = {signatures[op].outputs, signatures[op].inputs};
    for (int i = 0; i < LENGTH_OF(lists); i++)
        for (const role *r = lists[i]; *r; r++)
            if (!tdm_valid(o->t[*r]))
                o->t[*r] = random_tensor(type, shape_for(*r, op, g));
}

operands make_operands(operation op, const geometry *g, tdm_dtype type)
{
    operands o = {.alpha = 1, .window = g->window, .options = TDM_BATCH_NORM_DEFAULTS};
    add_operands(&o, op, g, type);
    return o;
}

/* ---- Calls ---- */

static tdm_status convolve_as_sparse(const operands *o)
{
    tdm_tensor in = o->t[IN], by_element = tdm_clone(tdm_transpose(in));
    tdm_sparse signals =
        tdm_sparse_from_dense(TDM_CSR, tdm_reshape(by_element, 2, (int64_t[]){in.shape[0], -1}));
    tdm_status status =
        tdm_convolve_sparse(o->t[OUT], o->alpha, signals, o->t[KERNELS], o->beta, &o->window);
    own(by_element);
    own_sparse(signals);
    return status;
}

tdm_status run_call(operation op, const operands *o)
{
    const tdm_tensor *t = o->t;
    const tdm_window *w = &o->window;
    switch (op) {
    case CONVOLVE: return tdm_convolve(t[OUT], o->alpha, t[IN], t[KERNELS], o->beta, w);
    case CONVOLVE_INPUT_GRADIENT:
        return tdm_convolve_input_gradient(t[IN_GRADIENT], o->alpha, t[OUT_GRADIENT], t[KERNELS],
                                           o->beta, w);
    case CONVOLVE_KERNEL_GRADIENT:
        return tdm_convolve_kernel_gradient(t[KERNEL_GRADIENT], o->alpha, t[IN], t[OUT_GRADIENT],
                                            o->beta, w);
    case CONVOLVE_SPARSE: return convolve_as_sparse(o);
    case UNFOLD: return tdm_unfold(t[OUT], t[IN], w);
    case FOLD: return tdm_fold(t[IN_GRADIENT], o->alpha, t[OUT_GRADIENT], o->beta, w);
    case MAX_POOL: return tdm_max_pool(t[OUT], t[IN], w);
    case MAX_POOL_GRADIENT:
        return tdm_max_pool_gradient(t[IN_GRADIENT], t[IN], t[OUT_GRADIENT], o->beta, w);
    case AVERAGE_POOL: return tdm_average_pool(t[OUT], t[IN], w);
    case AVERAGE_POOL_GRADIENT:
        return tdm_average_pool_gradient(t[IN_GRADIENT], t[OUT_GRADIENT], o->beta, w);
    case MOMENTS: return tdm_moments(t[BATCH_MEAN], t[BATCH_VARIANCE], t[IN]);
    case BATCH_NORM:
        return tdm_batch_norm(t[OUT], t[BATCH_MEAN], t[INVERSE_DEVIATION], t[RUNNING_MEAN],
                              t[RUNNING_SPREAD], t[IN], t[SCALE], t[BIAS], &o->options);
    case BATCH_NORM_INFERENCE:
        return tdm_batch_norm_inference(t[OUT], t[IN], t[SCALE], t[BIAS], t[RUNNING_MEAN],
                                        t[RUNNING_SPREAD], &o->options);
    default:
        return tdm_batch_norm_gradient(t[IN_GRADIENT], t[SCALE_GRADIENT], t[BIAS_GRADIENT], t[IN],
                                       t[SCALE], t[BATCH_MEAN], t[INVERSE_DEVIATION],
                                       t[OUT_GRADIENT], o->beta, &o->options);
    }
}

/* ---- Snapshots ---- */

snapshot take_snapshot(const operands *o)
{
    snapshot s = {0};
    for (role r = IN; r < ROLES; r++) {
        if (tdm_valid(o->t[r])) {
            s.bytes[r] = borrow(1, bytes_of(o->t[r]));
            require_ok(tdm_read(s.bytes[r], bytes_of(o->t[r]), o->t[r]));
        }
    }
    return s;
}

bool still_holds(const operands *o, snapshot before)
{
    snapshot now = take_snapshot(o);
    for (role r = IN; r < ROLES; r++)
        if (now.bytes[r] && memcmp(now.bytes[r], before.bytes[r], bytes_of(o->t[r])) != 0)
            return false;
    return true;
}

void restore(const operands *o, snapshot before)
{
    for (role r = IN; r < ROLES; r++)
        if (before.bytes[r])
            require_ok(tdm_write(o->t[r], before.bytes[r], bytes_of(o->t[r])));
}
