/* Trains a 784-512-512-10 network on Fashion-MNIST, on the back end that TANDEM_BACKEND names.
 *
 * The data goes to the device once, as bytes. After that the host only queues calls, and waits
 * once an epoch for two numbers. Tensors are never freed one by one: tdm_close() takes them all.
 */
#include <err.h>
#include <getopt.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include <tandem/tandem.h>

#include "fashion_data.h"

#define FIRST_RATE 1e-3

enum { LAYERS = 3, BATCH = 128, TEST_BATCH = 1000 };
static const int64_t widths[LAYERS + 1] = {PIXELS, 512, 512, CLASSES};

struct dataset {
    int64_t count;
    tdm_tensor images, labels;
};

static struct dataset load(tdm_context *ctx, const char *dir, const char *images,
                           const char *labels)
{
    struct dataset set = {.images = load_idx(ctx, dir, images, 0)};
    set.count = set.images.shape[0];
    set.labels = load_idx(ctx, dir, labels, set.count);
    return set;
}

/* ---- The network ---- */

struct layer {
    tdm_tensor weights, bias;
};

/* The layers are views of one flat vector, and so are their gradients: Adam takes one call. */
struct network {
    tdm_tensor parameters, gradients, mean, variance;
    struct layer layer[LAYERS], gradient[LAYERS];
    tdm_tensor values[LAYERS + 1]; /* what enters each layer, and then the logits */
    tdm_tensor errors[LAYERS];     /* the loss's gradient at each layer's output */
    int64_t steps;
};

/* Rows start to start + most - 1, or as many of them as there are. */
static tdm_tensor rows(tdm_tensor t, int64_t start, int64_t most)
{
    return tdm_slice(t, 0, start, start + most < t.shape[0] ? start + most : t.shape[0]);
}

static struct layer layer_at(tdm_tensor flat, int64_t start, int64_t inputs, int64_t outputs)
{
    tdm_tensor block = rows(flat, start, (inputs + 1) * outputs);
    block = tdm_reshape(block, 2, (int64_t[]){inputs + 1, outputs});
    return (struct layer){.weights = rows(block, 0, inputs), .bias = rows(block, inputs, 1)};
}

static struct network make_network(tdm_context *ctx, tdm_tensor rng)
{
    int64_t starts[LAYERS + 1] = {0};
    for (int i = 0; i < LAYERS; i++)
        starts[i + 1] = starts[i] + (widths[i] + 1) * widths[i + 1];

    struct network net = {
        .parameters = tdm_vector(ctx, TDM_F32, starts[LAYERS]),
        .gradients = tdm_vector(ctx, TDM_F32, starts[LAYERS]),
        .mean = tdm_vector(ctx, TDM_F32, starts[LAYERS]),
        .variance = tdm_vector(ctx, TDM_F32, starts[LAYERS]),
        .values = {tdm_matrix(ctx, TDM_F32, TEST_BATCH, PIXELS)},
    };
    for (int i = 0; i < LAYERS; i++) {
        net.layer[i] = layer_at(net.parameters, starts[i], widths[i], widths[i + 1]);
        net.gradient[i] = layer_at(net.gradients, starts[i], widths[i], widths[i + 1]);
        net.values[i + 1] = tdm_matrix(ctx, TDM_F32, TEST_BATCH, widths[i + 1]);
        net.errors[i] = tdm_matrix(ctx, TDM_F32, BATCH, widths[i + 1]);
        tdm_normal(net.layer[i].weights, rng, 0, sqrt(2 / (double)widths[i]));
    }
    return net;
}

/* Returns the logits. */
static tdm_tensor forward(const struct network *net, tdm_tensor images)
{
    int64_t n = images.shape[0];
    tdm_tensor x = rows(net->values[0], 0, n);
    tdm_eval(x, "a / 255", 1, &images);
    for (int i = 0; i < LAYERS; i++) {
        tdm_tensor y = rows(net->values[i + 1], 0, n);
        tdm_gemm(y, 1, x, net->layer[i].weights, 0);
        tdm_eval(y, i < LAYERS - 1 ? "maximum(a + b, 0)" : "a + b",
                 TDM_LIST(y, net->layer[i].bias));
        x = y;
    }
    return x;
}

/* Fills the gradients from the last layer's errors for n images. */
static void backward(const struct network *net, int64_t n)
{
    for (int i = LAYERS - 1; i >= 0; i--) {
        tdm_tensor x = rows(net->values[i], 0, n), error = rows(net->errors[i], 0, n);
        tdm_gemm(net->gradient[i].weights, 1, tdm_transpose(x), error, 0);
        tdm_sum(net->gradient[i].bias, error);
        if (i > 0) {
            tdm_tensor below = rows(net->errors[i - 1], 0, n);
            tdm_gemm(below, 1, error, tdm_transpose(net->layer[i].weights), 0);
            tdm_eval(below, "b > 0 ? a : 0", TDM_LIST(below, x));
        }
    }
}

/* ---- Training ---- */

struct scratch {
    tdm_tensor order, images, labels; /* the shuffle, and one batch of it */
    tdm_tensor losses, guesses, totals;
};

static void train(struct network *net, const struct dataset *set, const struct scratch *s,
                  double rate)
{
    for (int64_t start = 0; start < set->count; start += BATCH) {
        tdm_tensor picks = rows(s->order, start, BATCH);
        int64_t n = picks.shape[0];
        tdm_tensor images = rows(s->images, 0, n), labels = rows(s->labels, 0, n);
        tdm_gather(images, set->images, 0, picks);
        tdm_gather(labels, set->labels, 0, picks);

        tdm_softmax_cross_entropy(rows(s->losses, 0, n), rows(net->errors[LAYERS - 1], 0, n),
                                  forward(net, images), labels, 1 / (double)n);
        backward(net, n);
        tdm_adam(net->parameters, net->mean, net->variance, net->gradients, tdm_scalar(rate),
                 tdm_scalar((double)++net->steps), NULL);
    }
}

struct score {
    double loss, accuracy;
};

static struct score evaluate(const struct network *net, const struct dataset *set,
                             const struct scratch *s)
{
    tdm_fill(s->totals, 0);
    tdm_tensor loss = rows(s->totals, 0, 1), right = rows(s->totals, 1, 1);
    for (int64_t start = 0; start < set->count; start += TEST_BATCH) {
        tdm_tensor logits = forward(net, rows(set->images, start, TEST_BATCH));
        tdm_tensor labels = rows(set->labels, start, TEST_BATCH);
        int64_t n = labels.shape[0];
        tdm_tensor losses = rows(s->losses, 0, n), guesses = rows(s->guesses, 0, n);
        tdm_argmax(guesses, logits, 1);
        tdm_softmax_cross_entropy(losses, logits, logits, labels, 1);
        tdm_eval(loss, "a + sum(b)", TDM_LIST(loss, losses));
        tdm_eval(right, "a + sum(b == c)", TDM_LIST(right, tdm_transpose(guesses), labels));
    }
    double totals[2];
    tdm_read(totals, sizeof totals, s->totals);
    return (struct score){totals[0] / (double)set->count, totals[1] / (double)set->count};
}

static double now(void)
{
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return (double)t.tv_sec + 1e-9 * (double)t.tv_nsec;
}

static void run(tdm_context *ctx, const char *dir, long epochs)
{
    struct dataset training = load(ctx, dir, "train-images-idx3-ubyte", "train-labels-idx1-ubyte");
    struct dataset test = load(ctx, dir, "t10k-images-idx3-ubyte", "t10k-labels-idx1-ubyte");
    tdm_tensor rng = tdm_rng(ctx, 1);
    struct network net = make_network(ctx, rng);
    struct scratch scratch = {
        .order = tdm_vector(ctx, TDM_I64, training.count),
        .images = tdm_matrix(ctx, TDM_U8, BATCH, PIXELS),
        .labels = tdm_vector(ctx, TDM_U8, BATCH),
        .losses = tdm_vector(ctx, TDM_F32, TEST_BATCH),
        .guesses = tdm_matrix(ctx, TDM_I32, TEST_BATCH, 1),
        .totals = tdm_vector(ctx, TDM_F64, 2),
    };

    printf("backend %s\n", tdm_backend_name(ctx));
    for (long done = 0; done < epochs; done++) {
        double start = now();
        tdm_permutation(scratch.order, rng);
        train(&net, &training, &scratch, FIRST_RATE * (1 - (double)done / (double)epochs));
        struct score score = evaluate(&net, &test, &scratch);
        printf("epoch %ld loss %.6f accuracy %.4f seconds %.4f\n", done + 1, score.loss,
               score.accuracy, now() - start);
        if (fflush(stdout) != 0)
            err(1, "standard output");
    }
}

/* ---- The command ---- */

static const char usage[] =
    "usage: fashion_mlp [--epochs N] [--data DIR]\n"
    "Trains on Fashion-MNIST, and prints the test set's loss and accuracy after each epoch.\n"
    "  --epochs N  passes over the training set (5)\n"
    "  --data DIR  where the four IDX files are, gzipped or not (" DEFAULT_DATA ")\n"
    "TANDEM_BACKEND=cuda, cpu or reference chooses where it runs.\n";

static long parse_epochs(const char *text)
{
    char *end;
    long epochs = strtol(text, &end, 10);
    if (*end || epochs < 1 || epochs > INT_MAX)
        errx(2, "--epochs takes a whole number from 1 to %d, not '%s'", INT_MAX, text);
    return epochs;
}

static void give_up(tdm_status status, const char *message, void *user)
{
    (void)status;
    (void)user;
    errx(1, "%s", message);
}

int main(int argc, char **argv)
{
    static const struct option options[] = {{"epochs", required_argument, NULL, 'e'},
                                            {"data", required_argument, NULL, 'd'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    const char *dir = DEFAULT_DATA;
    long epochs = 5;
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        switch (option) {
        case 'e': epochs = parse_epochs(optarg); break;
        case 'd': dir = optarg; break;
        case 'h': fputs(usage, stdout); return 0;
        default: fputs(usage, stderr); return 2;
        }
    }
    if (optind < argc)
        errx(2, "unexpected argument '%s'; see --help", argv[optind]);

    tdm_context *ctx;
    if (tdm_open(&ctx, NULL, NULL) != TDM_OK)
        errx(1, "%s", tdm_last_error());
    tdm_set_error_handler(ctx, give_up, NULL); /* so no other call needs a check */
    run(ctx, dir, epochs);
    tdm_close(ctx);
    return 0;
}
