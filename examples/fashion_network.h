/* A 784-512-512-10 network for Fashion-MNIST. perceptron.h has the layers. */
#ifndef EXAMPLES_FASHION_NETWORK_H
#define EXAMPLES_FASHION_NETWORK_H

#include <tandem/tandem.h>

#include "fashion_training.h"
#include "perceptron.h"

#define FIRST_RATE 1e-3

enum { EPOCHS = 5, BATCH = 128 };

enum { LAYERS = 3 };
static const int64_t widths[LAYERS + 1] = {PIXELS, 512, 512, CLASSES};

struct network {
    struct parameters parameters;
    struct perceptron perceptron;
};

static tdm_tensor classify(void *network, tdm_tensor pixels)
{
    struct network *net = network;
    return perceptron_forward(&net->perceptron, pixels);
}

static void find_gradients(void *network, tdm_tensor pixels, tdm_tensor labels, double scale)
{
    struct network *net = network;
    perceptron_forward(&net->perceptron, pixels);
    perceptron_backward(&net->perceptron, labels, scale);
}

static struct classifier make_classifier(struct network *net, tdm_tensor rng)
{
    net->parameters = make_parameters(tdm_context_of(rng));
    net->perceptron = make_perceptron(&net->parameters, rng, MOST_BATCH, LAYERS, widths);
    return (struct classifier){net,        &net->parameters, classify, find_gradients,
                               FIRST_RATE, MOST_BATCH};
}

#endif
