/* Trains a 784-512-512-10 network on Fashion-MNIST, on the back end that TANDEM_BACKEND names.
 * perceptron.h has the layers, and fashion_training.h the loop. */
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

static void find_gradients(void *network, tdm_tensor pixels, tdm_tensor labels)
{
    struct network *net = network;
    perceptron_forward(&net->perceptron, pixels);
    perceptron_backward(&net->perceptron, labels);
}

int main(int argc, char **argv)
{
    struct settings settings = parse_settings(argc, argv, "fashion_mlp", EPOCHS, BATCH);
    tdm_context *ctx = open_context();
    struct fashion data = load_fashion(ctx, settings.dir);
    tdm_tensor rng = tdm_rng(ctx, 1);
    struct network net = {.parameters = make_parameters(ctx)};
    net.perceptron = make_perceptron(&net.parameters, rng, MOST_BATCH, LAYERS, widths);
    train(&(struct classifier){&net, &net.parameters, classify, find_gradients, FIRST_RATE,
                               MOST_BATCH},
          &data, rng, settings);
    tdm_close(ctx);
    return 0;
}
