/* The conditional random field, by the textbook's forward and backward variables. */
#include <float.h>
#include <string.h>

#include "tests/training/subjects.h"

/* One sequence. Its tables have a row for each step. */
typedef struct chain {
    int64_t steps, labels;
    const double *emissions, *transitions;
} chain;

/* The logsumexp of a[i] + b[i stride]. */
static double log_dot(const double *a, const double *b, int64_t stride, int64_t count)
{
    double peak = -INFINITY, sum = 0;
    for (int64_t i = 0; i < count; i++)
        peak = fmax(peak, a[i] + b[i * stride]);
    for (int64_t i = 0; i < count && peak > -INFINITY; i++)
        sum += exp(a[i] + b[i * stride] - peak);
    return peak + log(sum);
}

/* Over the ways from one step's scores to a label of the next. */
static double arrivals(const chain *c, const double *scores, int64_t label)
{
    return log_dot(scores, c->transitions + label, c->labels, c->labels);
}

static double *run_forward(const chain *c)
{
    int64_t n = c->labels;
    double *scores = borrow(c->steps * n, sizeof *scores);
    for (int64_t e = 0; e < c->steps * n; e++)
        scores[e] = c->emissions[e] + (e < n ? 0 : arrivals(c, scores + (e / n - 1) * n, e % n));
    return scores;
}

/* The logsumexp of the scores of all ways on from each label, without its own emission. */
static double *run_backward(const chain *c)
{
    int64_t n = c->labels;
    double *rests = borrow(c->steps * n, sizeof *rests), *ahead = borrow(n, sizeof *ahead);
    for (int64_t t = c->steps - 1; t > 0; t--) {
        for (int64_t j = 0; j < n; j++)
            ahead[j] = c->emissions[t * n + j] + rests[t * n + j];
        for (int64_t i = 0; i < n; i++)
            rests[(t - 1) * n + i] = log_dot(ahead, c->transitions + i * n, 1, n);
    }
    return rests;
}

/* Each step rounds a score in double, and the scores grow by up to 4 + log n a step. */
static void allow_for_scores(problem *p)
{
    double steps = (double)p->setup.size.k + 4;
    double greatest = steps * (4 + log1p((double)p->setup.size.n));
    p->tolerance = epsilon_of(p->setup.type) + steps * greatest * DBL_EPSILON;
}

static double *sequence_in(double *table, const problem *p, int64_t sequence)
{
    return table + sequence * p->setup.size.k * p->setup.size.n;
}

/* ---- The whole ---- */

/* Paths that last, in sequences of any length. */
static double draw_path(const problem *p, int64_t element)
{
    double label = draw_label(p, element);
    const extents size = p->setup.size;
    return label < 0 && size.n > 0 && pick(size.k) > 3 ? (double)pick(size.n) : label;
}

static tdm_status call_loss(problem *p, const tdm_tensor *x)
{
    return tdm_crf_loss(x[CRF_LOSS], x[CRF_EMISSION_GRADIENT], x[CRF_TRANSITION_GRADIENT],
                        x[CRF_EMISSIONS], x[CRF_TRANSITIONS], x[CRF_LABELS], p->alpha);
}

static void model_sequence(problem *p, int64_t sequence, double *counts)
{
    int64_t n = p->setup.size.n, first = sequence * p->setup.size.k;
    chain c = {0, n, sequence_in(before(p, CRF_EMISSIONS), p, sequence),
               before(p, CRF_TRANSITIONS)};
    while (c.steps < p->setup.size.k && label_at(p, CRF_LABELS, first + c.steps) >= 0)
        c.steps++;
    if (c.steps == 0)
        return;

    const double *scores = run_forward(&c), *rests = run_backward(&c);
    double *gradient = sequence_in(after(p, CRF_EMISSION_GRADIENT), p, sequence);
    double *loss = &after(p, CRF_LOSS)[sequence];
    *loss = log_dot(scores, rests, 1, n);
    for (int64_t t = 0; t < c.steps; t++) {
        double total = log_dot(scores + t * n, rests + t * n, 1, n);
        int64_t label = label_at(p, CRF_LABELS, first + t);
        *loss -= c.emissions[t * n + label];
        for (int64_t j = 0; j < n; j++)
            gradient[t * n + j] =
                p->alpha * (exp(scores[t * n + j] + rests[t * n + j] - total) - (j == label));
        if (t == 0)
            continue;

        int64_t taken = label_at(p, CRF_LABELS, first + t - 1) * n + label;
        *loss -= c.transitions[taken];
        for (int64_t e = 0; e < n * n; e++)
            counts[e] += exp(scores[(t - 1) * n + e / n] + c.transitions[e] +
                             c.emissions[t * n + e % n] + rests[t * n + e % n] - total) -
                         (e == taken);
    }
}

static void model_loss(problem *p)
{
    double *counts = after(p, CRF_TRANSITION_GRADIENT);
    for (int i = CRF_LOSS; i <= CRF_TRANSITION_GRADIENT; i++)
        clear_output(p, i);
    for (int64_t i = 0; i < p->setup.size.m; i++)
        model_sequence(p, i, counts);
    for (int64_t e = 0; e < p->twins[CRF_TRANSITIONS].after.count; e++)
        counts[e] *= p->alpha;
}

const subject crf_loss = {
    "tdm_crf_loss",
    {{"loss", "M", OUTPUT, draw_nan},
     {"emission_gradient", "Mkn", OUTPUT, draw_nan},
     {"transition_gradient", "nn", OUTPUT, draw_nan},
     {"emissions", "Mkn", INPUT, draw_score},
     {"transitions", "nn", INPUT, draw_score},
     {"labels", "Mk", LABELS, draw_path}},
    .call = call_loss,
    .model = model_loss,
    .prepare = allow_for_scores,
};

/* ---- The parts ---- */

enum { OUT, SCORES, TRANSITIONS, LENGTHS, PATHS = LENGTHS, LOG_POSTERIORS };

static chain chain_of(const problem *p, int64_t sequence)
{
    return (chain){p->setup.size.k, p->setup.size.n, sequence_in(before(p, SCORES), p, sequence),
                   before(p, TRANSITIONS)};
}

static tdm_status call_forward(problem *p, const tdm_tensor *x)
{
    (void)p;
    return tdm_crf_forward(x[OUT], x[SCORES], x[TRANSITIONS]);
}

static void model_forward(problem *p)
{
    for (int64_t i = 0; i < p->setup.size.m; i++) {
        const chain c = chain_of(p, i);
        memcpy(sequence_in(after(p, OUT), p, i), run_forward(&c),
               c.steps * c.labels * sizeof(double));
    }
}

const subject crf_forward = {
    "tdm_crf_forward",
    {{"scores", "Mkn", OUTPUT, draw_nan},
     {"emissions", "Mkn", INPUT, draw_score},
     {"transitions", "nn", INPUT, draw_score}},
    .call = call_forward,
    .model = model_forward,
    .prepare = allow_for_scores,
};

/* Forbids each label that nothing reaches, so that some emissions give these scores. */
static void prepare_scores(problem *p)
{
    int64_t n = p->setup.size.n;
    allow_for_scores(p);
    for (int64_t i = 0; i < p->setup.size.m && p->setup.flavour == INFINITIES; i++) {
        const chain c = chain_of(p, i);
        double *scores = sequence_in(before(p, SCORES), p, i);
        for (int64_t e = n; e < c.steps * n; e++)
            if (arrivals(&c, scores + (e / n - 1) * n, e % n) == -INFINITY)
                scores[e] = -INFINITY;
    }
}

/* Replaces a chain's emissions, which hold its forward scores, by those that give them. */
static void recover_emissions(chain *c)
{
    int64_t n = c->labels;
    const double *scores = c->emissions;
    double *emissions = borrow(c->steps * n, sizeof *emissions);
    for (int64_t e = 0; e < c->steps * n; e++)
        emissions[e] = e < n || scores[e] == -INFINITY
                           ? scores[e]
                           : scores[e] - arrivals(c, scores + (e / n - 1) * n, e % n);
    c->emissions = emissions;
}

static double draw_length(const problem *p, int64_t element)
{
    (void)element;
    return (double)(pick(p->setup.size.k + 3) - 1);
}

static tdm_status call_log_posteriors(problem *p, const tdm_tensor *x)
{
    (void)p;
    return tdm_crf_log_posteriors(x[OUT], x[SCORES], x[TRANSITIONS], x[LENGTHS]);
}

static void model_log_posteriors(problem *p)
{
    int64_t n = p->setup.size.n;
    for (int64_t i = 0; i < p->setup.size.m; i++) {
        chain c = chain_of(p, i);
        const double *scores = c.emissions;
        c.steps = (int64_t)fmax(0, fmin(before(p, LENGTHS)[i], (double)c.steps));
        recover_emissions(&c);

        const double *rests = run_backward(&c);
        double total = c.steps > 0 ? log_dot(scores, rests, 1, n) : 0;
        for (int64_t e = 0; e < p->setup.size.k * n; e++)
            sequence_in(after(p, OUT), p, i)[e] =
                e < c.steps * n ? scores[e] + rests[e] - total : -INFINITY;
    }
}

const subject crf_log_posteriors = {
    "tdm_crf_log_posteriors",
    {{"out", "Mkn", OUTPUT, draw_nan},
     {"scores", "Mkn", INPUT, draw_score},
     {"transitions", "nn", INPUT, draw_score},
     {"lengths", "M", INTEGERS, draw_length}},
    .call = call_log_posteriors,
    .model = model_log_posteriors,
    .prepare = prepare_scores,
};

static void prepare_posteriors(problem *p)
{
    prepare_scores(p);
    for (int64_t e = 0; e < p->twins[SCORES].before.count; e++)
        if (before(p, SCORES)[e] == -INFINITY)
            before(p, LOG_POSTERIORS)[e] = -INFINITY;
}

static tdm_status call_transition_gradient(problem *p, const tdm_tensor *x)
{
    return tdm_crf_transition_gradient(x[OUT], p->alpha, x[SCORES], x[LOG_POSTERIORS],
                                       x[TRANSITIONS], x[PATHS], p->beta);
}

/* A label's posterior is shared among the ways into it. */
static void count_step(problem *p, int64_t step)
{
    int64_t n = p->setup.size.n;
    const chain c = chain_of(p, 0);
    const double *sources = before(p, SCORES) + (step - 1) * n;
    for (int64_t j = 0; j < n; j++) {
        double posterior = exp(before(p, LOG_POSTERIORS)[step * n + j]);
        double total = arrivals(&c, sources, j);
        for (int64_t i = 0; i < n && posterior > 0; i++)
            after(p, OUT)[i * n + j] +=
                p->alpha * posterior * exp(sources[i] + c.transitions[i * n + j] - total);
    }

    int64_t from = label_at(p, PATHS, step - 1), to = label_at(p, PATHS, step);
    if (from >= 0 && to >= 0)
        after(p, OUT)[from * n + to] -= p->alpha;
}

static void model_transition_gradient(problem *p)
{
    for (int64_t e = 0; e < p->twins[OUT].after.count; e++)
        after(p, OUT)[e] = kept_share(p, OUT, e);
    for (int64_t step = 0; step < p->setup.size.m * p->setup.size.k; step++)
        if (step % p->setup.size.k > 0)
            count_step(p, step);
}

const subject crf_transition_gradient = {
    "tdm_crf_transition_gradient",
    {{"out", "nn", OUTPUT, draw_addend},
     {"scores", "Mkn", INPUT, draw_score},
     {"transitions", "nn", INPUT, draw_score},
     {"labels", "Mk", LABELS, draw_path},
     {"log_posteriors", "Mkn", INPUT, draw_score}},
    .call = call_transition_gradient,
    .model = model_transition_gradient,
    .prepare = prepare_posteriors,
};
