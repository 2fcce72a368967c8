/* Trains a time-delay network to predict the next frame of speech features, on the back end that
 * TANDEM_BACKEND names. time_delay.h has the layers, and utterances.h reads the features.
 *
 * The network sees each past frame beside its change from the one before. It predicts the next
 * change, so it starts level with the baseline of repeating the last frame.
 *
 * A step depends on nothing but the features and what the checkpoint holds, so a run that resumes
 * gives the bits of one that never stopped.
 */
#include <err.h>
#include <getopt.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include <tandem/tandem.h>

#include "checkpoint.h"
#include "command.h"
#include "time_delay.h"
#include "utterances.h"

#define RATE 2e-3
#define WEIGHT_DECAY 4 /* strong, since a table may have only a few hundred frames */

enum { EPOCHS = 20 };
enum { MOST_WIDTH = 2048 }; /* keeps the network within MOST_PARAMETERS */

struct settings {
    const char *features, *checkpoint;
    int64_t epochs, steps; /* at most, with those of earlier runs */
};

struct trainer {
    struct table table;
    int64_t steps_per_epoch;
    tdm_tensor mean, scale;  /* give each feature the mean 0 and the variance 1 */
    tdm_tensor change_scale; /* gives its changes a mean square of 1 */
    struct parameters parameters;
    struct network network;
    int64_t steps;             /* the host's copy of the parameters' count */
    tdm_tensor frames, inputs; /* of the latest chunk, and those before it */
    tdm_recording whole_step;  /* on a chunk of the greatest length */
};

static void add_squared_distance(tdm_tensor total, tdm_tensor a, tdm_tensor b)
{
    tdm_eval(total, "a + sum((b - c) * (b - c))", TDM_LIST(total, a, b));
}

/* ---- Setting up ---- */

/* Leaves in `mean` and the scales the sums over the chunks, and returns their number of frames. */
static double add_up(struct trainer *t, struct pass *pass)
{
    double count = 0;
    do {
        tdm_tensor frames = tdm_slice(pass->utterance.tensor, 0, pass->start, pass->stop);
        tdm_tensor before = tdm_slice(pass->utterance.tensor, 0, pass->start - 1, pass->stop - 1);
        tdm_eval(t->mean, "a + sum(b)", TDM_LIST(t->mean, frames));
        tdm_eval(t->scale, "a + sum(b * b)", TDM_LIST(t->scale, frames));
        add_squared_distance(t->change_scale, frames, before);
        count += (double)frames.shape[0];
        t->steps_per_epoch++;
    } while (next_chunk(pass));
    return count;
}

/* A first pass, which meets any fault in the features before training does. */
static void survey(struct trainer *t)
{
    struct pass pass = begin_pass(&t->table, TRAINING);
    if (!next_chunk(&pass))
        errx(1, "%s has no utterance%s", t->table.specifier,
             pass.skipped ? " that is long enough" : "s");
    if (t->table.width > MOST_WIDTH)
        errx(1, "%s has %jd features in a frame, and the network takes up to %d",
             t->table.specifier, (intmax_t)t->table.width, MOST_WIDTH);

    t->mean = tdm_matrix(t->table.ctx, TDM_F64, 1, t->table.width);
    t->scale = tdm_zeros_like(t->mean);
    t->change_scale = tdm_zeros_like(t->mean);
    tdm_tensor count = tdm_scalar(add_up(t, &pass));
    end_pass(&pass);

    /* Rounding leaves a constant feature a trace of variance. */
    tdm_eval_many(TDM_LIST(t->mean, t->scale),
                  "mean = a / c; variance = b / c - mean * mean;"
                  "mean, variance > 1e-13 * mean * mean ? 1 / sqrt(variance) : 1",
                  TDM_LIST(t->mean, t->scale, count));
    tdm_eval(t->change_scale, "a > 0 ? sqrt(b / a) : 1", TDM_LIST(t->change_scale, count));
    printf("backend %s\nutterances %jd, and %jd skipped for having under %d frames\n",
           tdm_backend_name(t->table.ctx), (intmax_t)pass.used, (intmax_t)pass.skipped,
           LEAST_FRAMES);
}

static struct trainer make_trainer(tdm_context *ctx, const char *features)
{
    struct trainer t = {.table = {ctx, .specifier = features}, .parameters = make_parameters(ctx)};
    survey(&t);
    t.parameters.weight_decay = WEIGHT_DECAY;
    t.network =
        make_network(&t.parameters, tdm_rng(ctx, 1), 2 * t.table.width, t.table.width, CHUNK);
    t.inputs = tdm_matrix(ctx, TDM_F32, t.network.context + 1 + CHUNK, 2 * t.table.width);
    t.frames = tdm_matrix(ctx, TDM_F32, t.inputs.shape[0] + 1, t.table.width);
    return t;
}

/* ---- The checkpoint ---- */

static struct checkpoint checkpoint_of(const struct trainer *t, const char *path)
{
    struct checkpoint c = {.ctx = t->table.ctx, .path = path};
    add_entry(&c, "feature-mean", t->mean);
    add_entry(&c, "feature-scale", t->scale);
    add_entry(&c, "change-scale", t->change_scale);
    for (int i = 0; i < LAYERS; i++) {
        char key[sizeof c.entries->key];
        snprintf(key, sizeof key, "weights-%d", i + 1);
        add_entry(&c, key, t->network.layers[i].weights.value);
        snprintf(key, sizeof key, "bias-%d", i + 1);
        add_entry(&c, key, t->network.layers[i].bias.value);
    }
    add_entry(&c, "adam-mean", rows(t->parameters.mean, 0, t->parameters.count));
    add_entry(&c, "adam-variance", rows(t->parameters.variance, 0, t->parameters.count));
    add_entry(&c, "step", t->parameters.steps);
    add_entry(&c, "generator", t->network.rng);
    return c;
}

static void save(const struct trainer *t, const char *path)
{
    struct checkpoint c = checkpoint_of(t, path);
    save_checkpoint(&c);
}

static void resume(struct trainer *t, const char *path)
{
    struct checkpoint c = checkpoint_of(t, path);
    restore_checkpoint(&c);
    t->steps = (int64_t)read_scalar(t->parameters.steps);
    if (t->steps < 0)
        errx(1, "%s has a negative step", path);
    printf("resumed after step %jd\n", (intmax_t)t->steps);
}

/* ---- Training ---- */

struct prediction {
    tdm_tensor predicted, actual; /* each frame's change from the one before */
};

/* The first frame stands in for those before it. Returns the chunk's length. */
static int64_t take_chunk(const struct trainer *t, const struct pass *pass)
{
    int64_t before = t->network.context + 2, length = pass->stop - pass->start;
    tdm_shift(rows(t->frames, 0, before + length), pass->utterance.tensor, 0, pass->start - before,
              TDM_EDGE_CLAMP);
    return length;
}

static struct prediction predict(struct trainer *t, int64_t length, bool training)
{
    int64_t history = t->network.context + 1, n = history + length;
    tdm_tensor halves = tdm_groups(rows(t->inputs, 0, n), 1, t->table.width);
    tdm_tensor levels = tdm_select(halves, 1, 0), changes = tdm_select(halves, 1, 1);
    tdm_eval_many(
        TDM_LIST(levels, changes), "(a - c) * d, (a - b) * e",
        TDM_LIST(rows(t->frames, 1, n), rows(t->frames, 0, n), t->mean, t->scale, t->change_scale));
    return (struct prediction){
        .predicted = network_forward(&t->network, rows(t->inputs, 0, n - 1), training),
        .actual = tdm_slice(changes, 0, history, n),
    };
}

/* The same scale for every chunk, so that a frame of a short one counts no more. */
static void learn(struct trainer *t, int64_t length)
{
    network_backward(&t->network, predict(t, length, true).actual, 1.0 / CHUNK);
    take_adam_step(&t->parameters, tdm_scalar(RATE));
}

/* Goes on to the end of the epoch, or to the last step if that comes first. */
static void train_epoch(struct trainer *t, int64_t last_step)
{
    int64_t done = t->steps % t->steps_per_epoch;
    struct pass pass = begin_pass(&t->table, TRAINING);
    for (int64_t i = 0; i < t->steps_per_epoch && t->steps < last_step; i++) {
        if (!next_chunk(&pass))
            errx(1, "%s ended early: it is read many times, so it cannot be a pipe or change",
                 t->table.specifier);
        if (i < done)
            continue;
        int64_t length = take_chunk(t, &pass);
        if (length == CHUNK)
            tdm_replay(t->whole_step);
        else
            learn(t, length);
        t->steps++;
    }
    end_pass(&pass);
}

static void report(struct trainer *t)
{
    tdm_tensor error = tdm_vector(t->table.ctx, TDM_F64, 1), baseline = tdm_zeros_like(error);
    double count = 0;
    struct pass pass = begin_pass(&t->table, HELD_OUT);
    while (next_chunk(&pass)) {
        struct prediction p = predict(t, take_chunk(t, &pass), false);
        add_squared_distance(error, p.predicted, p.actual);
        add_squared_distance(baseline, tdm_scalar(0), p.actual);
        count += (double)tdm_count(p.actual);
    }
    end_pass(&pass);

    printf("epoch %.4g step %jd error %.6f baseline %.6f\n",
           (double)t->steps / (double)t->steps_per_epoch, (intmax_t)t->steps,
           read_scalar(error) / count, read_scalar(baseline) / count);
    flush_output();
    tdm_free(baseline);
    tdm_free(error);
}

static void train(struct trainer *t, const struct settings *settings)
{
    const char *path = settings->checkpoint;
    if (path && access(path, F_OK) == 0)
        resume(t, path);
    else if (path)
        save(t, path); /* if it cannot be written, this is the time to learn that */

    tdm_begin_recording(t->table.ctx);
    learn(t, CHUNK);
    tdm_end_recording(&t->whole_step, t->table.ctx);

    int64_t last_step = settings->epochs * t->steps_per_epoch;
    last_step = last_step < settings->steps ? last_step : settings->steps;
    do {
        train_epoch(t, last_step);
        if (path)
            save(t, path);
        report(t);
    } while (t->steps < last_step);
}

/* ---- The command ---- */

static const char usage[] =
    "usage: tdnn [--epochs N] [--steps N] [--checkpoint FILE] FEATURES\n"
    "Trains a time-delay network to predict the next frame. After each epoch it prints the mean\n"
    "squared error, and that of repeating the last frame. Both are on the last fifth of each\n"
    "utterance, which training never sees, in units of each feature's usual change.\n"
    "  FEATURES           a Kaldi table of matrices, such as feats.ark or scp:feats.scp\n"
    "  --epochs N         passes over the features, with those of earlier runs (20)\n"
    "  --steps N          stop early, after step N; a step takes up to 64 frames\n"
    "  --checkpoint FILE  resume from this archive if it exists, and save to it after each epoch\n"
    "TANDEM_BACKEND=cuda, cpu or reference chooses where it runs.\n";

static struct settings parse_settings(int argc, char **argv)
{
    static const struct option options[] = {{"epochs", required_argument, NULL, 'e'},
                                            {"steps", required_argument, NULL, 's'},
                                            {"checkpoint", required_argument, NULL, 'c'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    struct settings settings = {.epochs = EPOCHS, .steps = INT_MAX};
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        switch (option) {
        case 'e': settings.epochs = parse_count("--epochs", optarg, INT_MAX); break;
        case 's': settings.steps = parse_count("--steps", optarg, INT_MAX); break;
        case 'c': settings.checkpoint = optarg; break;
        case 'h': fputs(usage, stdout); exit(0);
        default: fputs(usage, stderr); exit(2);
        }
    }
    if (optind == argc)
        errx(2, "name a table of features; see --help");
    settings.features = argv[optind++];
    if (optind < argc)
        errx(2, "unexpected argument '%s'; see --help", argv[optind]);
    return settings;
}

int main(int argc, char **argv)
{
    struct settings settings = parse_settings(argc, argv);
    tdm_context *ctx = open_context();
    struct trainer trainer = make_trainer(ctx, settings.features);
    train(&trainer, &settings);
    tdm_close(ctx);
    return 0;
}
