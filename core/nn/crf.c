/* The linear-chain conditional random field. Each step of the chain is one formula, for all the
 * sequences together. Results are made in double and then copied out, since the scores of a long
 * sequence are large beside the differences between them. */
#include "core/check.h"
#include "core/dense/index.h"
#include "core/formula/map.h"
#include "core/nn/labels.h"
#include "core/temporary.h"
#include "core/tensor/geometry.h"

#include <math.h>

/* Formulas run over these axes. A tensor of scores has extent 1 on one of the last two. */
enum { SEQUENCE, STEP, FROM, TO, CHAIN_RANK };

static tdm_operand as_sources(tdm_operand scores)
{
    return with_last_axis(scores);
}

static tdm_operand as_targets(tdm_operand scores)
{
    return transposed(with_last_axis(scores));
}

static tdm_operand at_step(const tdm_operand *scores, int64_t step)
{
    return part_of(*scores, STEP, step, 1);
}

/* What comes before each step of the chain, and what comes after it. */
static tdm_operand befores(const tdm_operand *scores)
{
    return part_of(*scores, STEP, 0, scores->shape[STEP] - 1);
}

static tdm_operand afters(const tdm_operand *scores)
{
    return part_of(*scores, STEP, 1, scores->shape[STEP] - 1);
}

/* ---- The algorithms, for scores of rank 3 that have elements ---- */

static tdm_status run_forward(request *r, tdm_operand *scores, const tdm_operand *emissions,
                              const tdm_operand *transitions)
{
    *scores = *emissions;
    TRY(replace_by_copy(r, scores, TDM_F64));
    for (int64_t t = 1; t < scores->shape[STEP]; t++) {
        const tdm_operand next = as_targets(at_step(scores, t));
        TRY(COMPUTE(r, "c + logsumexp(a + b)", next, as_sources(at_step(scores, t - 1)),
                    *transitions, next));
    }
    return TDM_OK;
}

/* The logsumexp over the ways into each label, before its emission counts. */
static tdm_status sum_arrivals(request *r, tdm_operand *arrivals, const tdm_operand *scores,
                               const tdm_operand *transitions)
{
    const tdm_operand sources = befores(scores);
    TRY(make_temporary(r, arrivals, &sources, TDM_F64));
    return COMPUTE(r, "logsumexp(a + b)", as_targets(*arrivals), as_sources(sources), *transitions);
}

/* The logsumexp over the labels of each step. */
static tdm_status sum_labels(request *r, tdm_operand *totals, const tdm_operand *scores)
{
    *totals = part_of(*scores, FROM, 0, 1);
    TRY(make_temporary(r, totals, totals, TDM_F64));
    return COMPUTE(r, "logsumexp(a)", *totals, *scores);
}

/* A label's posterior passes back to each of its sources, by their shares of its arrivals.
 * `lengths` has extent 1 on all axes but the first. */
static tdm_status run_backward(request *r, tdm_operand *posteriors, const tdm_operand *scores,
                               const tdm_operand *arrivals, const tdm_operand *totals,
                               const tdm_operand *transitions, const tdm_operand *lengths)
{
    int64_t steps = scores->shape[STEP];
    tdm_operand positions;
    TRY(make_positions(r, &positions, scores, STEP));
    TRY(DERIVE(r, posteriors, TDM_F64, "c + 1 == minimum(d, e) ? a - b : -inf", *scores, *totals,
               positions, *lengths, immediate((double)steps)));

    for (int64_t t = steps - 2; t >= 0; t--) {
        const tdm_operand here = as_sources(at_step(posteriors, t));
        TRY(COMPUTE(r, "onward = logsumexp(a == -inf ? -inf : a - b + c); f < g ? d + onward : e",
                    here, as_targets(at_step(posteriors, t + 1)), as_targets(at_step(arrivals, t)),
                    *transitions, as_sources(at_step(scores, t)), here, immediate((double)t + 1),
                    as_sources(*lengths)));
    }
    return TDM_OK;
}

/* The place of each transition that vetted labels make in a packed matrix, or -1. */
static tdm_status list_transitions(request *r, tdm_operand *places, const tdm_operand *labels,
                                   int64_t count)
{
    TRY(DERIVE(r, places, TDM_I64, "a < 0 || b < 0 ? -1 : a * c + b", befores(labels),
               afters(labels), immediate((double)count)));
    *places = as_vector(*places);
    return TDM_OK;
}

/* A new matrix: how often each transition is expected, less how often it is among `places`. */
static tdm_status count_transitions(request *r, tdm_operand *excess, const tdm_operand *scores,
                                    const tdm_operand *arrivals, const tdm_operand *posteriors,
                                    const tdm_operand *transitions, const tdm_operand *places)
{
    TRY(make_temporary(r, excess, transitions, TDM_F64));
    tdm_operand expected = *excess, ones;
    set_rank(&expected, CHAIN_RANK);
    TRY(COMPUTE(r, "sum(a == -inf ? 0 : exp(a - b + c + d))", expected,
                as_targets(afters(posteriors)), as_targets(*arrivals), as_sources(befores(scores)),
                *transitions));

    const tdm_operand all = as_vector(*excess);
    TRY(make_ones(r, &ones, TDM_F64, places->shape[0]));
    return scatter_add_operand(r, &all, -1, &ones, 0, places);
}

/* ---- Checks ---- */

static tdm_status check_chain(const char *name, const tdm_operand *scores,
                              const tdm_operand *transitions)
{
    TRY(check_real(name, scores));
    if (scores->rank != 2 && scores->rank != 3)
        return tdm_fail(TDM_ERR_SHAPE, "%s has shape %s; it must have rank 2 or 3", name,
                        shape_of(scores).text);
    TRY(check_same_type("transitions", transitions, name, scores));
    const tdm_operand wanted = {.rank = 2, .shape = {cols_of(scores), cols_of(scores)}};
    if (!same_shape(transitions, &wanted))
        return tdm_fail(TDM_ERR_SHAPE, "transitions has shape %s, but %s of shape %s need %s",
                        shape_of(transitions).text, name, shape_of(scores).text,
                        shape_of(&wanted).text);
    return TDM_OK;
}

/* Gives x the rank of the scores, once they have a batch. */
static tdm_status check_one_per_sequence(const char *name, tdm_operand *x,
                                         const tdm_operand *scores)
{
    int64_t sequences = scores->rank == 3 ? scores->shape[SEQUENCE] : 1;
    if (x->rank > 1 || count_of(x) != sequences)
        return tdm_fail(TDM_ERR_SHAPE, "%s has shape %s; with a value for each sequence it has %s",
                        name, shape_of(x).text, numbers_text(1, &sequences).text);
    set_rank(x, 1);
    *x = laid_along(*x, 3, SEQUENCE);
    return TDM_OK;
}

static tdm_status vet_paths(request *r, tdm_operand *labels, const tdm_operand *scores)
{
    set_rank(labels, 2);
    return vet_labels(r, labels, cols_of(scores));
}

/* ---- The parts ---- */

static tdm_status forward(request *r, const tdm_operand *out, tdm_operand emissions,
                          const tdm_operand *transitions)
{
    TRY(check_chain("emissions", &emissions, transitions));
    TRY(check_alike("scores", out, "emissions", &emissions));
    if (count_of(out) == 0)
        return TDM_OK;

    tdm_operand scores;
    set_rank(&emissions, 3);
    TRY(run_forward(r, &scores, &emissions, transitions));
    return copy_operand(r, out, &scores);
}

tdm_status tdm_crf_forward(tdm_tensor scores, tdm_tensor emissions, tdm_tensor transitions)
{
    request r = {.function = __func__};
    const tdm_operand out = take_output(&r, "scores", &scores);
    const tdm_operand in = take_input(&r, "emissions", &emissions);
    const tdm_operand pairs = take_input(&r, "transitions", &transitions);
    if (r.status == TDM_OK)
        r.status = forward(&r, &out, in, &pairs);
    return finish(&r);
}

static tdm_status log_posteriors(request *r, const tdm_operand *out, tdm_operand scores,
                                 const tdm_operand *transitions, tdm_operand lengths)
{
    TRY(check_chain("scores", &scores, transitions));
    TRY(check_alike("out", out, "scores", &scores));
    if (lengths.immediate && lengths.value != trunc(lengths.value))
        return tdm_fail(TDM_ERR_ARGUMENT, "lengths is %g, which is not whole", lengths.value);
    if (!lengths.immediate) {
        TRY(check_integer("lengths", &lengths));
        TRY(check_one_per_sequence("lengths", &lengths, &scores));
    }
    if (count_of(out) == 0)
        return TDM_OK;

    tdm_operand arrivals, totals, posteriors;
    set_rank(&scores, 3);
    TRY(sum_arrivals(r, &arrivals, &scores, transitions));
    TRY(sum_labels(r, &totals, &scores));
    TRY(run_backward(r, &posteriors, &scores, &arrivals, &totals, transitions, &lengths));
    return copy_operand(r, out, &posteriors);
}

tdm_status tdm_crf_log_posteriors(tdm_tensor out, tdm_tensor scores, tdm_tensor transitions,
                                  tdm_tensor lengths)
{
    request r = {.function = __func__};
    const tdm_operand result = take_output(&r, "out", &out);
    const tdm_operand in = take_input(&r, "scores", &scores);
    const tdm_operand pairs = take_input(&r, "transitions", &transitions);
    const tdm_operand ends = take_value(&r, "lengths", &lengths);
    if (r.status == TDM_OK)
        r.status = log_posteriors(&r, &result, in, &pairs, ends);
    return finish(&r);
}

static tdm_status transition_gradient(request *r, const tdm_operand *out, double alpha,
                                      tdm_operand scores, tdm_operand posteriors,
                                      const tdm_operand *transitions, tdm_operand labels,
                                      double beta)
{
    TRY(check_chain("scores", &scores, transitions));
    TRY(check_alike("log_posteriors", &posteriors, "scores", &scores));
    TRY(check_alike("out", out, "transitions", transitions));
    TRY(check_labels(&labels, "scores", &scores));
    if (alpha != 0)
        TRY(vet_paths(r, &labels, &scores));
    if (alpha == 0 || count_of(&scores) == 0)
        return scale_output(r, out, beta);

    tdm_operand arrivals, places, excess;
    set_rank(&scores, 3);
    set_rank(&posteriors, 3);
    TRY(sum_arrivals(r, &arrivals, &scores, transitions));
    TRY(list_transitions(r, &places, &labels, cols_of(&scores)));
    TRY(count_transitions(r, &excess, &scores, &arrivals, &posteriors, transitions, &places));
    return blend_operand(r, out, alpha, &excess, beta);
}

tdm_status tdm_crf_transition_gradient(tdm_tensor out, double alpha, tdm_tensor scores,
                                       tdm_tensor log_posteriors, tdm_tensor transitions,
                                       tdm_tensor labels, double beta)
{
    request r = {.function = __func__};
    const tdm_operand result = take_output(&r, "out", &out);
    const tdm_operand in = take_input(&r, "scores", &scores);
    const tdm_operand posteriors = take_input(&r, "log_posteriors", &log_posteriors);
    const tdm_operand pairs = take_input(&r, "transitions", &transitions);
    const tdm_operand targets = take_input(&r, "labels", &labels);
    if (r.status == TDM_OK)
        r.status = transition_gradient(&r, &result, alpha, in, posteriors, &pairs, targets, beta);
    return finish(&r);
}

/* ---- The whole ---- */

typedef struct training {
    tdm_operand loss, emission_gradient, transition_gradient, emissions, transitions, labels;
} training;

static tdm_status check_training(training *t)
{
    TRY(check_chain("emissions", &t->emissions, &t->transitions));
    TRY(check_same_type("loss", &t->loss, "emissions", &t->emissions));
    TRY(check_one_per_sequence("loss", &t->loss, &t->emissions));
    TRY(check_alike("emission_gradient", &t->emission_gradient, "emissions", &t->emissions));
    TRY(check_alike("transition_gradient", &t->transition_gradient, "transitions",
                    &t->transitions));
    TRY(check_disjoint("loss", &t->loss, "emission_gradient", &t->emission_gradient));
    TRY(check_disjoint("loss", &t->loss, "transition_gradient", &t->transition_gradient));
    TRY(check_disjoint("emission_gradient", &t->emission_gradient, "transition_gradient",
                       &t->transition_gradient));
    return check_labels(&t->labels, "emissions", &t->emissions);
}

/* Finds each path's length, and makes its labels none from there on. */
static tdm_status end_paths(request *r, tdm_operand *lengths, const tdm_operand *positions,
                            const training *t)
{
    TRY(make_temporary(r, lengths, &t->loss, TDM_I64));
    TRY(COMPUTE(r, "min(a < 0 ? b : c)", *lengths, t->labels, *positions,
                immediate((double)t->labels.shape[STEP])));
    return COMPUTE(r, "b < c ? a : -1", t->labels, t->labels, *positions, *lengths);
}

/* What each step of the labelled paths adds to their scores. */
static tdm_status score_paths(request *r, tdm_operand *gains, const training *t,
                              const tdm_operand *places)
{
    tdm_operand pairs = t->transitions, taken;
    TRY(pick_labelled(r, gains, &t->emissions, &t->labels));
    TRY(replace_by_copy(r, gains, TDM_F64));
    TRY(replace_by_copy(r, &pairs, pairs.type));
    pairs = as_vector(pairs);
    TRY(pick(r, &taken, &pairs, places));

    const tdm_operand later = afters(gains);
    taken = with_last_axis(split_axis(taken, 0, later.shape[SEQUENCE], later.shape[STEP]));
    return COMPUTE(r, "a + b", later, later, taken);
}

static tdm_status train(request *r, training *t, double scale)
{
    TRY(check_training(t));
    TRY(vet_paths(r, &t->labels, &t->emissions));
    if (count_of(&t->emissions) == 0) {
        TRY(fill_operand(r, &t->loss, 0));
        return fill_operand(r, &t->transition_gradient, 0);
    }

    tdm_operand positions, lengths, places, gains, marks;
    set_rank(&t->emissions, 3);
    TRY(make_positions(r, &positions, &t->emissions, STEP));
    TRY(end_paths(r, &lengths, &positions, t));
    TRY(list_transitions(r, &places, &t->labels, cols_of(&t->emissions)));
    TRY(score_paths(r, &gains, t, &places));
    TRY(mark_labels(r, &marks, &t->labels, &t->emissions));

    tdm_operand scores, arrivals, totals, posteriors, excess;
    TRY(run_forward(r, &scores, &t->emissions, &t->transitions));
    TRY(sum_arrivals(r, &arrivals, &scores, &t->transitions));
    TRY(sum_labels(r, &totals, &scores));
    TRY(run_backward(r, &posteriors, &scores, &arrivals, &totals, &t->transitions, &lengths));
    TRY(count_transitions(r, &excess, &scores, &arrivals, &posteriors, &t->transitions, &places));

    TRY(COMPUTE(r, "sum((c + 1 == d ? a : 0) - b)", t->loss, totals, gains, positions, lengths));
    TRY(COMPUTE(r, "c * (exp(a) - b)", t->emission_gradient, posteriors, marks, immediate(scale)));
    return blend_operand(r, &t->transition_gradient, scale, &excess, 0);
}

tdm_status tdm_crf_loss(tdm_tensor loss, tdm_tensor emission_gradient,
                        tdm_tensor transition_gradient, tdm_tensor emissions,
                        tdm_tensor transitions, tdm_tensor labels, double scale)
{
    request r = {.function = __func__};
    training t;
    t.loss = take_output(&r, "loss", &loss);
    t.emission_gradient = take_output(&r, "emission_gradient", &emission_gradient);
    t.transition_gradient = take_output(&r, "transition_gradient", &transition_gradient);
    t.emissions = take_input(&r, "emissions", &emissions);
    t.transitions = take_input(&r, "transitions", &transitions);
    t.labels = take_input(&r, "labels", &labels);
    if (r.status == TDM_OK)
        r.status = train(&r, &t, scale);
    return finish(&r);
}
