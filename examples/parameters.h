/* A network's parameters are views of one flat vector, and so are their gradients: Adam takes one
 * call for them all. */
#ifndef EXAMPLES_PARAMETERS_H
#define EXAMPLES_PARAMETERS_H

#include <tandem/tandem.h>

enum { MOST_PARAMETERS = 1 << 20 };

struct parameter {
    tdm_tensor value, gradient;
};

struct parameters {
    tdm_tensor values, gradients, mean, variance;
    tdm_tensor steps; /* taken so far; a tensor, so that a recording can count them */
    int64_t count;
    double weight_decay;
};

static struct parameters make_parameters(tdm_context *ctx)
{
    tdm_tensor values = tdm_vector(ctx, TDM_F32, MOST_PARAMETERS);
    return (struct parameters){.values = values,
                               .gradients = tdm_zeros_like(values),
                               .mean = tdm_zeros_like(values),
                               .variance = tdm_zeros_like(values),
                               .steps = tdm_vector(ctx, TDM_I32, 1)};
}

/* It starts as zeros. */
static struct parameter add_parameter(struct parameters *all, int rank, const int64_t *shape)
{
    int64_t start = all->count, size = 1;
    for (int axis = 0; axis < rank; axis++)
        size *= shape[axis];
    all->count += size;
    return (struct parameter){
        .value = tdm_reshape(tdm_slice(all->values, 0, start, all->count), rank, shape),
        .gradient = tdm_reshape(tdm_slice(all->gradients, 0, start, all->count), rank, shape),
    };
}

static void take_adam_step(const struct parameters *all, tdm_tensor rate)
{
    tdm_adam_options options = TDM_ADAM_DEFAULTS;
    options.weight_decay = all->weight_decay;
    int64_t n = all->count;
    tdm_add(all->steps, all->steps, tdm_scalar(1));
    tdm_adam(tdm_slice(all->values, 0, 0, n), tdm_slice(all->mean, 0, 0, n),
             tdm_slice(all->variance, 0, 0, n), tdm_slice(all->gradients, 0, 0, n), rate,
             all->steps, &options);
}

#endif
