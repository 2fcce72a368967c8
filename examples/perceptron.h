/* Dense layers with ReLU between them, trained on the cross-entropy of their logits. */
#ifndef EXAMPLES_PERCEPTRON_H
#define EXAMPLES_PERCEPTRON_H

#include <math.h>

#include <tandem/tandem.h>

#include "parameters.h"
#include "rows.h"

enum { MOST_LAYERS = 3 };

struct layer {
    struct parameter weights, bias;
    tdm_tensor in;         /* of the latest batch */
    tdm_tensor out, error; /* the error is the loss's gradient, before the ReLU */
};

struct perceptron {
    int depth;
    struct layer layers[MOST_LAYERS];
    tdm_tensor losses;
};

/* `widths` has the input's, and then each layer's. */
static struct perceptron make_perceptron(struct parameters *all, tdm_tensor rng, int64_t most_rows,
                                         int depth, const int64_t *widths)
{
    tdm_context *ctx = tdm_context_of(rng);
    struct perceptron p = {.depth = depth, .losses = tdm_vector(ctx, TDM_F32, most_rows)};
    for (int i = 0; i < depth; i++) {
        struct layer *layer = &p.layers[i];
        layer->weights = add_parameter(all, 2, &widths[i]);
        layer->bias = add_parameter(all, 2, (int64_t[]){1, widths[i + 1]});
        layer->out = tdm_matrix(ctx, TDM_F32, most_rows, widths[i + 1]);
        layer->error = tdm_zeros_like(layer->out);
        tdm_normal(layer->weights.value, rng, 0, sqrt(2 / (double)widths[i]));
    }
    return p;
}

/* Returns the logits. */
static tdm_tensor perceptron_forward(struct perceptron *p, tdm_tensor x)
{
    for (int i = 0; i < p->depth; i++) {
        struct layer *layer = &p->layers[i];
        layer->in = x;
        x = rows(layer->out, 0, x.shape[0]);
        tdm_linear(x, layer->in, layer->weights.value, layer->bias.value,
                   i < p->depth - 1 ? TDM_ACTIVATION_RELU : TDM_ACTIVATION_NONE);
    }
    return x;
}

/* The gradient at a layer's input, with a row for each sample of the latest batch. */
static void pass_error_down(tdm_tensor out, const struct layer *layer)
{
    tdm_gemm(out, 1, rows(layer->error, 0, out.shape[0]), tdm_transpose(layer->weights.value), 0);
}

/* Finds the gradients of `scale` times the latest batch's total loss. */
static void perceptron_backward(const struct perceptron *p, tdm_tensor labels, double scale)
{
    int64_t n = labels.shape[0];
    const struct layer *top = &p->layers[p->depth - 1];
    tdm_softmax_cross_entropy(rows(p->losses, 0, n), rows(top->error, 0, n), rows(top->out, 0, n),
                              labels, scale);
    for (int i = p->depth - 1; i >= 0; i--) {
        const struct layer *layer = &p->layers[i];
        tdm_tensor error = rows(layer->error, 0, n);
        tdm_gemm(layer->weights.gradient, 1, tdm_transpose(layer->in), error, 0);
        tdm_sum(layer->bias.gradient, error);
        if (i > 0) {
            tdm_tensor below = rows(p->layers[i - 1].error, 0, n);
            pass_error_down(below, layer);
            tdm_eval(below, "b > 0 ? a : 0", TDM_LIST(below, layer->in));
        }
    }
}

#endif
