/* Trains a classifier on Fashion-MNIST, as a command line says.
 *
 * The data goes to the device once, as bytes. After that the host replays one recorded step, and
 * waits once an epoch for two numbers. Nothing is freed piece by piece: tdm_close() takes it all.
 */
#ifndef EXAMPLES_FASHION_TRAINING_H
#define EXAMPLES_FASHION_TRAINING_H

#include <getopt.h>
#include <limits.h>

#include <tandem/tandem.h>

#include "command.h"
#include "fashion_data.h"
#include "parameters.h"
#include "rows.h"

enum { MOST_BATCH = 1000 };

/* Its functions take a row of pixels from 0 to 1 for each image. */
struct classifier {
    void *network;
    const struct parameters *parameters;
    tdm_tensor (*classify)(void *network, tdm_tensor pixels); /* returns the logits */
    void (*find_gradients)(void *network, tdm_tensor pixels, tdm_tensor labels, double scale);
    double first_rate;  /* it falls evenly from step to step */
    int64_t test_batch; /* no smaller than a batch in training */
};

/* The processes that train together. Each takes a share of every batch. */
struct crew {
    int rank, size;
    void (*sum)(void *link, tdm_tensor t); /* over all of them, in place */
    void *link;
};

/* This process's share of `count` things. */
struct share {
    int64_t start, count;
};

static struct share share_of(struct crew crew, int64_t count)
{
    int64_t start = count * crew.rank / crew.size;
    return (struct share){start, count * (crew.rank + 1) / crew.size - start};
}

/* ---- The command line ---- */

struct settings {
    const char *dir;
    int epochs, batch;
    int64_t steps; /* at most */
};

static void print_usage(FILE *out, const char *name, int epochs, int batch)
{
    fprintf(out,
            "usage: %s [--epochs N] [--steps N] [--batch N] [--data DIR]\n"
            "Trains on Fashion-MNIST, and prints the test set's loss and accuracy after each "
            "epoch.\n"
            "  --epochs N  passes over the training set (%d)\n"
            "  --steps N   stop early, after this many batches\n"
            "  --batch N   images in a batch (%d)\n"
            "  --data DIR  where the four IDX files are, gzipped or not (" DEFAULT_DATA ")\n"
            "TANDEM_BACKEND=cuda, cpu or reference chooses where it runs.\n",
            name, epochs, batch);
}

/* `epochs` and `batch` are the defaults. */
static struct settings parse_settings(int argc, char **argv, const char *name, int epochs,
                                      int batch)
{
    static const struct option options[] = {
        {"epochs", required_argument, NULL, 'e'}, {"steps", required_argument, NULL, 's'},
        {"batch", required_argument, NULL, 'b'},  {"data", required_argument, NULL, 'd'},
        {"help", no_argument, NULL, 'h'},         {0}};
    struct settings settings = {DEFAULT_DATA, epochs, batch, INT64_MAX};
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        switch (option) {
        case 'e': settings.epochs = parse_count("--epochs", optarg, INT_MAX); break;
        case 's': settings.steps = parse_count("--steps", optarg, INT_MAX); break;
        case 'b': settings.batch = parse_count("--batch", optarg, MOST_BATCH); break;
        case 'd': settings.dir = optarg; break;
        case 'h': print_usage(stdout, name, epochs, batch); exit(0);
        default: print_usage(stderr, name, epochs, batch); exit(2);
        }
    }
    if (optind < argc)
        errx(2, "unexpected argument '%s'; see --help", argv[optind]);
    return settings;
}

/* ---- The data ---- */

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

struct fashion {
    struct dataset training, test;
};

static struct fashion load_fashion(tdm_context *ctx, const char *dir)
{
    struct dataset training = load(ctx, dir, "train-images-idx3-ubyte", "train-labels-idx1-ubyte");
    struct dataset test = load(ctx, dir, "t10k-images-idx3-ubyte", "t10k-labels-idx1-ubyte");
    return (struct fashion){training, test};
}

/* ---- Training ---- */

struct scratch {
    tdm_tensor order, picks, images, labels; /* the shuffle, and one batch of it */
    tdm_tensor rate, pixels, losses, guesses, totals;
};

static tdm_tensor to_pixels(const struct scratch *s, tdm_tensor images)
{
    tdm_tensor pixels = rows(s->pixels, 0, images.shape[0]);
    tdm_eval(pixels, "a / 255", 1, &images);
    return pixels;
}

/* In a crew the update is apart, since the sum of the gradients cannot be recorded. */
struct step {
    tdm_recording work, update;
};

/* One of `total` steps, on the first n picks. Its rate follows from the count on the device. */
static struct step record_step(const struct classifier *c, const struct dataset *set,
                               const struct scratch *s, struct crew crew, int64_t n, double total)
{
    tdm_context *ctx = tdm_context_of(s->picks);
    struct share own = share_of(crew, n);
    tdm_tensor picks = rows(s->picks, own.start, own.count);
    tdm_tensor images = rows(s->images, 0, own.count), labels = rows(s->labels, 0, own.count);
    struct step step = {0};
    tdm_begin_recording(ctx);
    tdm_gather(images, set->images, 0, picks);
    tdm_gather(labels, set->labels, 0, picks);
    c->find_gradients(c->network, to_pixels(s, images), labels, 1 / (double)n);
    if (crew.sum) {
        tdm_end_recording(&step.work, ctx);
        tdm_begin_recording(ctx);
    }
    tdm_eval(s->rate, "a * (1 - b / c)",
             TDM_LIST(tdm_scalar(c->first_rate), c->parameters->steps, tdm_scalar(total)));
    take_adam_step(c->parameters, s->rate);
    tdm_end_recording(crew.sum ? &step.update : &step.work, ctx);
    return step;
}

static void take_step(const struct step *step, const struct parameters *all, struct crew crew)
{
    tdm_replay(step->work);
    if (crew.sum) {
        crew.sum(crew.link, rows(all->gradients, 0, all->count));
        tdm_replay(step->update);
    }
}

/* A recording has fixed shapes, and the last batch of an epoch may be short. */
struct epoch {
    int64_t steps;
    struct step step, last_step;
};

static struct epoch record_epoch(const struct classifier *c, const struct dataset *set,
                                 const struct scratch *s, struct crew crew, int epochs)
{
    int64_t batch = s->picks.shape[0], steps = (set->count + batch - 1) / batch;
    double total = (double)steps * epochs;
    return (struct epoch){steps, record_step(c, set, s, crew, batch, total),
                          record_step(c, set, s, crew, set->count - (steps - 1) * batch, total)};
}

/* Returns how many steps it took. */
static int64_t train_epoch(const struct classifier *c, const struct epoch *epoch,
                           const struct scratch *s, struct crew crew, int64_t most_steps)
{
    int64_t steps = 0, batch = s->picks.shape[0];
    for (; steps < most_steps && steps < epoch->steps; steps++) {
        tdm_tensor picks = rows(s->order, steps * batch, batch);
        tdm_copy(rows(s->picks, 0, picks.shape[0]), picks);
        take_step(steps < epoch->steps - 1 ? &epoch->step : &epoch->last_step, c->parameters, crew);
    }
    return steps;
}

struct score {
    double loss, accuracy;
};

static struct score evaluate(const struct classifier *c, const struct dataset *set,
                             const struct scratch *s, struct crew crew)
{
    struct share own = share_of(crew, set->count);
    tdm_tensor own_images = rows(set->images, own.start, own.count);
    tdm_tensor own_labels = rows(set->labels, own.start, own.count);
    tdm_fill(s->totals, 0);
    tdm_tensor loss = rows(s->totals, 0, 1), right = rows(s->totals, 1, 1);
    for (int64_t start = 0; start < own.count; start += c->test_batch) {
        tdm_tensor pixels = to_pixels(s, rows(own_images, start, c->test_batch));
        tdm_tensor labels = rows(own_labels, start, c->test_batch);
        tdm_tensor logits = c->classify(c->network, pixels);
        int64_t n = labels.shape[0];
        tdm_tensor losses = rows(s->losses, 0, n), guesses = rows(s->guesses, 0, n);
        tdm_argmax(guesses, logits, 1);
        tdm_softmax_cross_entropy(losses, logits, logits, labels, 1);
        tdm_eval(loss, "a + sum(b)", TDM_LIST(loss, losses));
        tdm_eval(right, "a + sum(b == c)", TDM_LIST(right, tdm_transpose(guesses), labels));
    }
    if (crew.sum)
        crew.sum(crew.link, s->totals);
    double totals[2];
    tdm_read(totals, sizeof totals, s->totals);
    return (struct score){totals[0] / (double)set->count, totals[1] / (double)set->count};
}

static void train(const struct classifier *c, const struct fashion *data, tdm_tensor rng,
                  struct settings settings, struct crew crew)
{
    tdm_context *ctx = tdm_context_of(rng);
    struct scratch scratch = {
        .order = tdm_vector(ctx, TDM_I64, data->training.count),
        .picks = tdm_vector(ctx, TDM_I64, settings.batch),
        .images = tdm_matrix(ctx, TDM_U8, settings.batch, PIXELS),
        .labels = tdm_vector(ctx, TDM_U8, settings.batch),
        .rate = tdm_vector(ctx, TDM_F32, 1),
        .pixels = tdm_matrix(ctx, TDM_F32, c->test_batch, PIXELS),
        .losses = tdm_vector(ctx, TDM_F32, c->test_batch),
        .guesses = tdm_matrix(ctx, TDM_I32, c->test_batch, 1),
        .totals = tdm_vector(ctx, TDM_F64, 2),
    };
    const struct epoch epoch = record_epoch(c, &data->training, &scratch, crew, settings.epochs);

    printf("backend %s\n", tdm_backend_name(ctx));
    int64_t steps = 0;
    for (int done = 0; done < settings.epochs && steps < settings.steps; done++) {
        double start = now();
        tdm_permutation(scratch.order, rng);
        steps += train_epoch(c, &epoch, &scratch, crew, settings.steps - steps);
        if (steps == settings.steps)
            printf("stopped after step %jd\n", (intmax_t)steps);
        struct score score = evaluate(c, &data->test, &scratch, crew);
        printf("epoch %d loss %.6f accuracy %.4f seconds %.4f\n", done + 1, score.loss,
               score.accuracy, now() - start);
        flush_output();
    }
}

#endif
