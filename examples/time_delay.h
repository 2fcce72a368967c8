/* A time-delay network: each layer sees a few evenly spaced frames of the one below.
 *
 * A tap's input is a slice of rows, so frames are never spliced. A layer is shorter than its input
 * by the frames that its taps span. Hidden layers have ReLU and dropout.
 */
#ifndef EXAMPLES_TIME_DELAY_H
#define EXAMPLES_TIME_DELAY_H

#include <math.h>

#include <tandem/tandem.h>

#include "parameters.h"
#include "rows.h"

#define DROPOUT 0.3

enum { LAYERS = 3, HIDDEN = 32 };

struct layer {
    int64_t taps, spacing;
    struct parameter weights, bias; /* the weights are the taps' matrices, one above another */
    tdm_tensor in;                  /* of the latest frames */
    tdm_tensor out, error;          /* the error is the loss's gradient, before the ReLU */
};

struct network {
    struct layer layers[LAYERS];
    int64_t context; /* how many more frames go in than come out */
    tdm_tensor rng, mask;
};

static int64_t span_of(const struct layer *layer)
{
    return (layer->taps - 1) * layer->spacing;
}

/* The last layer starts as zeros, and so does the output. */
static struct network make_network(struct parameters *all, tdm_tensor rng, int64_t in_width,
                                   int64_t out_width, int64_t most_outputs)
{
    struct network net = {
        .layers = {{.taps = 3, .spacing = 1}, {.taps = 3, .spacing = 3}, {.taps = 1, .spacing = 1}},
        .rng = rng};
    for (int i = 0; i < LAYERS; i++)
        net.context += span_of(&net.layers[i]);

    tdm_context *ctx = tdm_context_of(rng);
    net.mask = tdm_matrix(ctx, TDM_F32, most_outputs + net.context, HIDDEN);
    for (int i = 0; i < LAYERS; i++) {
        struct layer *layer = &net.layers[i];
        int64_t inputs = layer->taps * (i > 0 ? HIDDEN : in_width);
        int64_t outputs = i < LAYERS - 1 ? HIDDEN : out_width;
        layer->weights = add_parameter(all, 2, (int64_t[]){inputs, outputs});
        layer->bias = add_parameter(all, 2, (int64_t[]){1, outputs});
        layer->out = tdm_matrix(ctx, TDM_F32, most_outputs + net.context, outputs);
        layer->error = tdm_zeros_like(layer->out);
        if (i < LAYERS - 1)
            tdm_normal(layer->weights.value, rng, 0, sqrt(1 / (double)inputs));
    }
    return net;
}

/* How many frames the latest input gave. */
static int64_t length_of(const struct layer *layer)
{
    return layer->in.shape[0] - span_of(layer);
}

/* A tap's share of the layer's input, or of the gradient there. */
static tdm_tensor frames_at(const struct layer *layer, int64_t tap, tdm_tensor frames)
{
    return rows(frames, tap * layer->spacing, length_of(layer));
}

/* A tap's share of the weights, or of their gradient. */
static tdm_tensor weights_at(const struct layer *layer, int64_t tap, tdm_tensor weights)
{
    return rows(weights, tap * layer->in.shape[1], layer->in.shape[1]);
}

static tdm_tensor network_forward(struct network *net, tdm_tensor x, bool training)
{
    for (int i = 0; i < LAYERS; i++) {
        struct layer *layer = &net->layers[i];
        layer->in = x;
        x = rows(layer->out, 0, length_of(layer));
        tdm_copy(x, layer->bias.value);
        for (int64_t tap = 0; tap < layer->taps; tap++)
            tdm_gemm(x, 1, frames_at(layer, tap, layer->in),
                     weights_at(layer, tap, layer->weights.value), 1);
        if (i == LAYERS - 1)
            break;

        tdm_tensor mask = training ? rows(net->mask, 0, x.shape[0]) : tdm_scalar(1);
        if (training)
            tdm_mask(mask, net->rng, DROPOUT, 1 / (1 - DROPOUT));
        tdm_eval(x, "maximum(a, 0) * b", TDM_LIST(x, mask));
    }
    return x;
}

/* Finds the gradients of the latest output's squared distance from `target`, times scale / 2. */
static void network_backward(const struct network *net, tdm_tensor target, double scale)
{
    const struct layer *top = &net->layers[LAYERS - 1];
    tdm_tensor error = rows(top->error, 0, length_of(top));
    tdm_eval(error, "(a - b) * c",
             TDM_LIST(rows(top->out, 0, length_of(top)), target, tdm_scalar(scale)));

    for (int i = LAYERS - 1;; i--) {
        const struct layer *layer = &net->layers[i];
        tdm_sum(layer->bias.gradient, error);
        for (int64_t tap = 0; tap < layer->taps; tap++)
            tdm_gemm(weights_at(layer, tap, layer->weights.gradient), 1,
                     tdm_transpose(frames_at(layer, tap, layer->in)), error, 0);
        if (i == 0)
            return;

        tdm_tensor below = rows(net->layers[i - 1].error, 0, layer->in.shape[0]);
        tdm_fill(below, 0);
        for (int64_t tap = 0; tap < layer->taps; tap++)
            tdm_gemm(frames_at(layer, tap, below), 1 / (1 - DROPOUT), error,
                     tdm_transpose(weights_at(layer, tap, layer->weights.value)), 1);
        tdm_eval(below, "b > 0 ? a : 0", TDM_LIST(below, layer->in));
        error = below;
    }
}

#endif
