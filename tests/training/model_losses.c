/* Cross-entropy, training on lattices, and noise-contrastive estimation. */
#include <string.h>

#include "tests/training/subjects.h"

static double draw_probability(const problem *p, int64_t element)
{
    (void)element;
    return p->setup.flavour == INFINITIES && pick(4) == 0 ? 0 : between(0.1, 1);
}

/* ---- Cross-entropy ---- */

static tdm_status call_cross_entropy(problem *p, const tdm_tensor *x)
{
    return tdm_cross_entropy(x[LOSS], x[GRADIENT], x[SCORED], x[TARGETS], p->alpha);
}

static tdm_status call_cross_entropy_sparse(problem *p, const tdm_tensor *x)
{
    return tdm_cross_entropy_sparse(x[LOSS], x[GRADIENT], x[SCORED], p->matrix, p->alpha);
}

static tdm_status call_softmax_cross_entropy_sparse(problem *p, const tdm_tensor *x)
{
    return tdm_softmax_cross_entropy_sparse(x[LOSS], x[GRADIENT], x[SCORED], p->matrix, p->alpha);
}

static void prepare_weights(problem *p)
{
    prepare_matrix(p, TDM_CSR + p->setup.form, -0.25, 1);
    p->tolerance *= 1 + sqrt((double)p->setup.size.n);
}

static void clear_outputs(problem *p)
{
    clear_output(p, LOSS);
    clear_output(p, GRADIENT);
}

static void score_probability(problem *p, int64_t row, int64_t label, double weight)
{
    int64_t at = row * p->setup.size.n + label;
    after(p, LOSS)[row] -= weight * log(before(p, SCORED)[at]);
    after(p, GRADIENT)[at] -= p->alpha * weight / before(p, SCORED)[at];
}

static void score_logit(problem *p, int64_t row, int64_t label, double weight)
{
    int64_t n = p->setup.size.n;
    const double *logits = before(p, SCORED) + row * n;
    double total = 0;
    for (int64_t j = 0; j < n; j++)
        total += exp(logits[j]);

    after(p, LOSS)[row] -= weight * (logits[label] - log(total));
    for (int64_t j = 0; j < n; j++)
        after(p, GRADIENT)[row * n + j] +=
            p->alpha * weight * (exp(logits[j]) / total - (j == label));
}

static void model_cross_entropy(problem *p)
{
    clear_outputs(p);
    for (int64_t i = 0; i < p->setup.size.m; i++)
        if (label_at(p, TARGETS, i) >= 0)
            score_probability(p, i, label_at(p, TARGETS, i), 1);
}

static void model_weighted(problem *p)
{
    bool from_logits = p->subject == &softmax_cross_entropy_sparse;
    const model labels = pruned(p->entries);
    clear_outputs(p);
    for (const entry *e = labels.entries; e < labels.entries + labels.count; e++)
        (from_logits ? score_logit : score_probability)(p, e->at[0], e->at[1], e->value);
}

const subject cross_entropy = {
    "tdm_cross_entropy",
    {{"loss", "m", OUTPUT, draw_nan},
     {"gradient", "mn", OUTPUT, draw_nan},
     {"probabilities", "mn", INPUT, draw_probability},
     {"labels", "m", LABELS, draw_label}},
    .call = call_cross_entropy,
    .model = model_cross_entropy,
};

const subject cross_entropy_sparse = {
    "tdm_cross_entropy_sparse",
    {{"loss", "m", OUTPUT, draw_nan},
     {"gradient", "mn", OUTPUT, draw_nan},
     {"probabilities", "mn", INPUT, draw_probability}},
    .call = call_cross_entropy_sparse,
    .model = model_weighted,
    .prepare = prepare_weights,
    .forms = FORMATS,
};

const subject softmax_cross_entropy_sparse = {
    "tdm_softmax_cross_entropy_sparse",
    {{"loss", "m", OUTPUT, draw_nan},
     {"gradient", "mn", OUTPUT, draw_nan},
     {"logits", "mn", INPUT, draw_score}},
    .call = call_softmax_cross_entropy_sparse,
    .model = model_weighted,
    .prepare = prepare_weights,
    .forms = FORMATS,
};

/* ---- Lattices ---- */

enum { OUT, POSTERIORS, FRAME_LABELS, PROBABILITIES };

static const double smoothing = 0.3, threshold = 0.5;

static tdm_status call_sequence_error(problem *p, const tdm_tensor *x)
{
    return tdm_sequence_error(x[OUT], p->alpha, x[PROBABILITIES], x[POSTERIORS], x[FRAME_LABELS],
                              smoothing, p->beta);
}

static void model_sequence_error(problem *p)
{
    int64_t n = p->setup.size.n;
    for (int64_t e = 0; e < p->twins[OUT].after.count; e++) {
        int64_t label = label_at(p, FRAME_LABELS, e / n);
        double error = (1 - smoothing) * before(p, PROBABILITIES)[e] +
                       smoothing * before(p, POSTERIORS)[e] - (e % n == label);
        after(p, OUT)[e] = (label < 0 ? 0 : p->alpha * error) + kept_share(p, OUT, e);
    }
}

const subject sequence_error = {
    "tdm_sequence_error",
    {{"out", "mn", OUTPUT, draw_addend},
     {"posteriors", "mn", INPUT, draw_probability},
     {"labels", "m", LABELS, draw_label},
     {"probabilities", "mn", INPUT, draw_probability}},
    .call = call_sequence_error,
    .model = model_sequence_error,
};

static tdm_status call_drop_frames(problem *p, const tdm_tensor *x)
{
    (void)p;
    return tdm_drop_frames(x[OUT], x[POSTERIORS], x[FRAME_LABELS], threshold);
}

static void model_drop_frames(problem *p)
{
    int64_t n = p->setup.size.n;
    p->tolerance = 0;
    for (int64_t i = 0; i < p->setup.size.m; i++) {
        int64_t label = label_at(p, FRAME_LABELS, i);
        if (label >= 0 && before(p, POSTERIORS)[i * n + label] < threshold)
            memset(after(p, OUT) + i * n, 0, n * sizeof(double));
    }
}

const subject drop_frames = {
    "tdm_drop_frames",
    {{"out", "mn", OUTPUT, draw_score},
     {"posteriors", "mn", INPUT, draw_probability},
     {"labels", "m", LABELS, draw_label}},
    .call = call_drop_frames,
    .model = model_drop_frames,
};

/* ---- Noise-contrastive estimation ---- */

static int64_t word_at(const problem *p, int64_t element)
{
    int64_t first = element - element % p->setup.size.s;
    return label_at(p, NCE_WORDS, first) < 0 ? -1 : label_at(p, NCE_WORDS, element);
}

static tdm_status call_nce(problem *p, const tdm_tensor *x)
{
    return tdm_nce(x[LOSS], x[NCE_SLOPES], x[NCE_HIDDEN], x[NCE_TABLE], x[NCE_BIAS], x[NCE_WORDS],
                   x[NCE_LOG_NOISE], p->alpha);
}

static void model_nce(problem *p)
{
    const extents size = p->setup.size;
    p->tolerance *= 1 + sqrt((double)size.k);
    clear_outputs(p);
    for (int64_t e = 0; e < size.m * size.s; e++) {
        int64_t i = e / size.s, word = word_at(p, e);
        if (word < 0)
            continue;

        double score = before(p, NCE_BIAS)[word];
        for (int64_t d = 0; d < size.k; d++)
            score +=
                before(p, NCE_HIDDEN)[i * size.k + d] * before(p, NCE_TABLE)[word * size.k + d];
        double as_data = exp(score);
        double as_noise = (double)(size.s - 1) * exp(before(p, NCE_LOG_NOISE)[e]);
        bool is_true = e % size.s == 0;
        after(p, LOSS)[i] -= log((is_true ? as_data : as_noise) / (as_data + as_noise));
        after(p, NCE_SLOPES)[e] = p->alpha * (as_data / (as_data + as_noise) - is_true);
    }
}

const subject nce = {
    "tdm_nce",
    {{"loss", "m", OUTPUT, draw_nan},
     {"slopes", "ms", OUTPUT, draw_nan},
     {"hidden", "mk", INPUT, draw_real},
     {"table", "nk", INPUT, draw_real},
     {"words", "ms", LABELS, draw_label},
     {"bias", "n", INPUT, draw_score},
     {"log_noise", "ms", INPUT, draw_real}},
    .call = call_nce,
    .model = model_nce,
};

/* Sums of these are exact. */
static double draw_whole(const problem *p, int64_t element)
{
    (void)element;
    return pick_value(p->setup.type);
}

/* Bit i of the form leaves out sparse gradient i. */
static bool is_wanted(const problem *p, int gradient)
{
    return !(p->setup.form >> gradient & 1);
}

static tdm_status call_nce_gradient(problem *p, const tdm_tensor *x)
{
    return tdm_nce_gradient(x[OUT], is_wanted(p, 0) ? &p->made[0] : NULL,
                            is_wanted(p, 1) ? &p->made[1] : NULL, x[NCE_HIDDEN], x[NCE_TABLE],
                            x[NCE_WORDS], x[NCE_SLOPES]);
}

static void model_nce_gradient(problem *p)
{
    const extents size = p->setup.size;
    model gradients[] = {empty_model(size.n, size.k, size.m * size.s * size.k),
                         empty_model(size.n, 1, size.m * size.s)};
    clear_output(p, OUT);
    for (int64_t e = 0; e < size.m * size.s; e++) {
        int64_t i = e / size.s, word = word_at(p, e);
        if (word < 0)
            continue;

        double slope = before(p, NCE_SLOPES)[e];
        append(&gradients[1], word, 0, slope);
        for (int64_t d = 0; d < size.k; d++) {
            append(&gradients[0], word, d, slope * before(p, NCE_HIDDEN)[i * size.k + d]);
            after(p, OUT)[i * size.k + d] += slope * before(p, NCE_TABLE)[word * size.k + d];
        }
    }

    p->tolerance = 0;
    for (int i = 0; i < LENGTH_OF(gradients); i++)
        if (is_wanted(p, i))
            expect_new(p->made[i], TDM_STORED_ROWS, settled(gradients[i]));
}

const subject nce_gradient = {
    "tdm_nce_gradient",
    {{"hidden_gradient", "mk", OUTPUT, draw_nan},
     {"slopes", "ms", INPUT, draw_whole},
     {"hidden", "mk", INPUT, draw_whole},
     {"table", "nk", INPUT, draw_whole},
     {"words", "ms", LABELS, draw_label}},
    .call = call_nce_gradient,
    .model = model_nce_gradient,
    .forms = 4,
};
