/* Trains a convolutional network on Fashion-MNIST, on the back end that TANDEM_BACKEND names.
 *
 * Two blocks each convolve, normalise, pool and rectify. Dropout and two dense layers follow.
 * perceptron.h has those layers, and fashion_training.h the loop.
 */
#include <math.h>

#include <tandem/tandem.h>

#include "fashion_training.h"
#include "perceptron.h"

#define FIRST_RATE 2e-3
#define DROPOUT 0.3

enum { EPOCHS = 8, BATCH = 64 };

enum { BLOCKS = 2, TAPS = 3, HIDDEN = 128 };
static const int64_t channels[BLOCKS + 1] = {1, 16, 32};

static const tdm_window *const same_size = TDM_WINDOW(.padding = {TAPS / 2, TAPS / 2});
static const tdm_window *const halving = TDM_WINDOW(.taps = {2, 2}, .stride = {2, 2});

/* ---- A block ---- */

struct block {
    struct parameter kernels, scale, bias;
    tdm_tensor running_mean, running_variance;

    /* Of the latest batch. An error is the loss's gradient. */
    tdm_tensor mean, inverse_deviation;
    tdm_tensor in, convolved, normalized, out;
    tdm_tensor out_error, inner_error;
};

static struct block make_block(struct parameters *all, tdm_tensor rng, int64_t batch,
                               int64_t inputs, int64_t outputs, int64_t side)
{
    tdm_context *ctx = tdm_context_of(rng);
    const int64_t inner[] = {batch, outputs, side, side};
    const int64_t pooled[] = {batch, outputs, side / 2, side / 2};
    struct block b = {
        .running_mean = tdm_vector(ctx, TDM_F32, outputs),
        .running_variance = tdm_vector(ctx, TDM_F32, outputs),
        .mean = tdm_vector(ctx, TDM_F32, outputs),
        .inverse_deviation = tdm_vector(ctx, TDM_F32, outputs),
        .convolved = tdm_zeros(ctx, TDM_F32, 4, inner),
        .normalized = tdm_zeros(ctx, TDM_F32, 4, inner),
        .out = tdm_zeros(ctx, TDM_F32, 4, pooled),
        .out_error = tdm_zeros(ctx, TDM_F32, 4, pooled),
        .inner_error = tdm_zeros(ctx, TDM_F32, 4, inner),
    };
    b.kernels = add_parameter(all, 4, (int64_t[]){outputs, inputs, TAPS, TAPS});
    b.scale = add_parameter(all, 1, &outputs);
    b.bias = add_parameter(all, 1, &outputs);
    tdm_normal(b.kernels.value, rng, 0, sqrt(1 / (double)(inputs * TAPS * TAPS)));
    tdm_fill(b.scale.value, 1);
    tdm_fill(b.running_variance, 1);
    return b;
}

/* The ReLU commutes with the pooling, and after it has a quarter of the work. */
static tdm_tensor block_forward(struct block *b, tdm_tensor in, bool training)
{
    int64_t n = in.shape[0];
    tdm_tensor convolved = rows(b->convolved, 0, n), normalized = rows(b->normalized, 0, n);
    tdm_tensor out = rows(b->out, 0, n);
    b->in = in;
    tdm_convolve(convolved, 1, in, b->kernels.value, 0, same_size);
    if (training)
        tdm_batch_norm(normalized, b->mean, b->inverse_deviation, b->running_mean,
                       b->running_variance, convolved, b->scale.value, b->bias.value, NULL);
    else
        tdm_batch_norm_inference(normalized, convolved, b->scale.value, b->bias.value,
                                 b->running_mean, b->running_variance, NULL);
    tdm_max_pool(out, normalized, halving);
    tdm_maximum(out, out, tdm_scalar(0));
    return out;
}

/* From out_error, finds the block's gradients, and the out_error of the block below if any. */
static void block_backward(const struct block *b, const struct block *below)
{
    int64_t n = b->in.shape[0];
    tdm_tensor out_error = rows(b->out_error, 0, n), error = rows(b->inner_error, 0, n);
    tdm_eval(out_error, "b > 0 ? a : 0", TDM_LIST(out_error, rows(b->out, 0, n)));
    tdm_max_pool_gradient(error, rows(b->normalized, 0, n), out_error, 0, halving);
    tdm_batch_norm_gradient(error, b->scale.gradient, b->bias.gradient, rows(b->convolved, 0, n),
                            b->scale.value, b->mean, b->inverse_deviation, error, 0, NULL);
    tdm_convolve_kernel_gradient(b->kernels.gradient, 1, b->in, error, 0, same_size);
    if (below)
        tdm_convolve_input_gradient(rows(below->out_error, 0, n), 1, error, b->kernels.value, 0,
                                    same_size);
}

/* ---- The network ---- */

struct network {
    struct parameters parameters;
    struct block blocks[BLOCKS];
    struct perceptron perceptron;
    tdm_tensor rng, mask;
};

static struct network make_network(tdm_context *ctx, tdm_tensor rng, int64_t batch)
{
    struct network net = {.parameters = make_parameters(ctx), .rng = rng};
    int64_t side = SIDE;
    for (int i = 0; i < BLOCKS; i++, side /= 2)
        net.blocks[i] = make_block(&net.parameters, rng, batch, channels[i], channels[i + 1], side);

    const int64_t widths[] = {channels[BLOCKS] * side * side, HIDDEN, CLASSES};
    net.mask = tdm_matrix(ctx, TDM_F32, batch, widths[0]);
    net.perceptron = make_perceptron(&net.parameters, rng, batch, 2, widths);
    return net;
}

static tdm_tensor flattened(tdm_tensor images)
{
    return tdm_reshape(images, 2, (int64_t[]){images.shape[0], -1});
}

static tdm_tensor find_features(struct network *net, tdm_tensor pixels, bool training)
{
    tdm_tensor x = tdm_reshape(pixels, 4, (int64_t[]){-1, 1, SIDE, SIDE});
    for (int i = 0; i < BLOCKS; i++)
        x = block_forward(&net->blocks[i], x, training);
    return flattened(x);
}

static tdm_tensor classify(void *network, tdm_tensor pixels)
{
    struct network *net = network;
    return perceptron_forward(&net->perceptron, find_features(net, pixels, false));
}

static void find_gradients(void *network, tdm_tensor pixels, tdm_tensor labels, double scale)
{
    struct network *net = network;
    int64_t n = pixels.shape[0];
    tdm_tensor features = find_features(net, pixels, true), mask = rows(net->mask, 0, n);
    tdm_mask(mask, net->rng, DROPOUT, 1 / (1 - DROPOUT));
    tdm_multiply(features, features, mask);
    perceptron_forward(&net->perceptron, features);

    tdm_tensor error = flattened(rows(net->blocks[BLOCKS - 1].out_error, 0, n));
    perceptron_backward(&net->perceptron, labels, scale);
    pass_error_down(error, &net->perceptron.layers[0]);
    tdm_multiply(error, error, mask);
    for (int i = BLOCKS - 1; i >= 0; i--)
        block_backward(&net->blocks[i], i > 0 ? &net->blocks[i - 1] : NULL);
}

int main(int argc, char **argv)
{
    struct settings settings = parse_settings(argc, argv, "fashion_cnn", EPOCHS, BATCH);
    tdm_context *ctx = open_context();
    struct fashion data = load_fashion(ctx, settings.dir);
    tdm_tensor rng = tdm_rng(ctx, 1);
    struct network net = make_network(ctx, rng, settings.batch);
    train(&(struct classifier){&net, &net.parameters, classify, find_gradients, FIRST_RATE,
                               settings.batch},
          &data, rng, settings, (struct crew){.size = 1});
    tdm_close(ctx);
    return 0;
}
