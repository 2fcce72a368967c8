/* Cross-entropy, from logits or probabilities, against one label a row or several. */
#include "core/dense/softmax.h"
#include "core/nn/labels.h"
#include "core/sparse/dense.h"
#include "core/sparse/gemm.h"

typedef struct scoring {
    tdm_operand loss, gradient, scores;
    const char *name; /* of the scores */
    double scale;
} scoring;

static scoring take_scoring(request *r, const tdm_tensor *loss, const tdm_tensor *gradient,
                            const char *name, const tdm_tensor *scores, double scale)
{
    scoring s = {.name = name, .scale = scale};
    s.loss = take_output(r, "loss", loss);
    s.gradient = take_output(r, "gradient", gradient);
    s.scores = take_input(r, name, scores);
    return s;
}

static tdm_status check_scoring(const scoring *s)
{
    TRY(check_real(s->name, &s->scores));
    TRY(check_rank(s->name, &s->scores, 2));
    TRY(check_same_type("loss", &s->loss, s->name, &s->scores));
    TRY(check_alike("gradient", &s->gradient, s->name, &s->scores));
    TRY(check_one_per_line("loss", &s->loss, s->name, &s->scores));
    return check_disjoint("loss", &s->loss, "gradient", &s->gradient);
}

/* ---- One label a row ---- */

static tdm_status score_logits(request *r, scoring s, tdm_operand labels)
{
    TRY(check_scoring(&s));
    TRY(check_one_per_line("labels", &labels, s.name, &s.scores));
    TRY(prepare_indices(r, "labels", &labels));
    if (count_of(&s.loss) == 0)
        return TDM_OK;

    if (!same_view(&s.scores, &s.gradient))
        TRY(keep_apart(r, &s.scores, &s.gradient));
    TRY(keep_apart(r, &s.scores, &s.loss));
    TRY(keep_apart(r, &labels, &s.gradient));
    TRY(keep_apart(r, &labels, &s.loss));
    return issue(r, &(tdm_call){
                        .primitive = TDM_SOFTMAX_CROSS_ENTROPY,
                        .output_count = 2,
                        .operand_count = 4,
                        .operands = (tdm_operand[]){s.loss, s.gradient, s.scores, labels},
                        .attributes = {s.scale},
                    });
}

tdm_status tdm_softmax_cross_entropy(tdm_tensor loss, tdm_tensor gradient, tdm_tensor logits,
                                     tdm_tensor labels, double scale)
{
    request r = {.function = __func__};
    const scoring s = take_scoring(&r, &loss, &gradient, "logits", &logits, scale);
    const tdm_operand targets = take_input(&r, "labels", &labels);
    if (r.status == TDM_OK)
        r.status = score_logits(&r, s, targets);
    return finish(&r);
}

static tdm_status score_probabilities(request *r, const scoring *s, tdm_operand labels)
{
    TRY(check_scoring(s));
    TRY(check_labels(&labels, s->name, &s->scores));

    tdm_operand marks, picked;
    TRY(vet_labels(r, &labels, s->scores.shape[1]));
    TRY(mark_labels(r, &marks, &labels, &s->scores));
    TRY(pick_labelled(r, &picked, &s->scores, &labels));
    TRY(COMPUTE(r, "b < 0 ? 0 : 0 - log(a)", with_last_axis(s->loss), picked, labels));
    return COMPUTE(r, "a ? c / b : 0", s->gradient, marks, picked, immediate(-s->scale));
}

tdm_status tdm_cross_entropy(tdm_tensor loss, tdm_tensor gradient, tdm_tensor probabilities,
                             tdm_tensor labels, double scale)
{
    request r = {.function = __func__};
    const scoring s = take_scoring(&r, &loss, &gradient, "probabilities", &probabilities, scale);
    const tdm_operand targets = take_input(&r, "labels", &labels);
    if (r.status == TDM_OK)
        r.status = score_probabilities(&r, &s, targets);
    return finish(&r);
}

/* ---- Weighted labels ---- */

static tdm_status check_weighted(const scoring *s, const sparse *labels)
{
    const tdm_operand outline = outline_of(labels);
    TRY(check_scoring(s));
    return check_alike("labels", &outline, s->name, &s->scores);
}

/* A new column with the sum over each row's entries of a formula. In that, a is the weight, and b
 * is what `dense` has there. */
static tdm_status sum_over_labels(request *r, tdm_operand *made, const char *term, sparse labels,
                                  tdm_operand dense)
{
    compressed rows;
    TRY(take_at_entries(r, &dense, &labels));
    TRY(DERIVE(r, &labels.values, labels.values.type, term, labels.values, dense));
    TRY(compress(r, &rows, &labels));
    return sum_rows(r, made, &rows, extent_of(&labels, 1));
}

static tdm_status score_weighted_logits(request *r, const scoring *s, sparse labels)
{
    TRY(check_weighted(s, &labels));
    tdm_operand slopes, losses, weights;
    TRY(make_temporary_like(r, &slopes, &s->scores, s->scores.type));
    TRY(softmax(r, TDM_LOG_SOFTMAX, slopes, s->scores, 1));
    TRY(sum_over_labels(r, &losses, "a == 0 ? 0 : -a * b", labels, slopes));
    TRY(sum_over_labels(r, &weights, "a", labels, immediate(0)));

    TRY(COMPUTE(r, "b == 0 ? 0 : c * b * exp(a)", slopes, slopes, weights, immediate(s->scale)));
    TRY(write_entries(r, TDM_SCATTER_ADD, &slopes, -s->scale, labels, 1));
    TRY(copy_operand(r, &s->gradient, &slopes));
    return COMPUTE(r, "a", with_last_axis(s->loss), losses);
}

tdm_status tdm_softmax_cross_entropy_sparse(tdm_tensor loss, tdm_tensor gradient, tdm_tensor logits,
                                            tdm_sparse labels, double scale)
{
    request r = {.function = __func__};
    const scoring s = take_scoring(&r, &loss, &gradient, "logits", &logits, scale);
    const sparse targets = take_sparse(&r, "labels", &labels);
    if (r.status == TDM_OK)
        r.status = score_weighted_logits(&r, &s, targets);
    return finish(&r);
}

static tdm_status score_weighted_probabilities(request *r, const scoring *s, sparse labels)
{
    TRY(check_weighted(s, &labels));
    tdm_operand losses, picked = s->scores;
    TRY(sum_over_labels(r, &losses, "a == 0 ? 0 : -a * log(b)", labels, s->scores));
    TRY(take_at_entries(r, &picked, &labels));
    TRY(DERIVE(r, &labels.values, s->scores.type, "a == 0 ? 0 : c * a / b", labels.values, picked,
               immediate(-s->scale)));
    TRY(write_entries(r, TDM_SCATTER, &s->gradient, 0, labels, 0));
    return COMPUTE(r, "a", with_last_axis(s->loss), losses);
}

tdm_status tdm_cross_entropy_sparse(tdm_tensor loss, tdm_tensor gradient, tdm_tensor probabilities,
                                    tdm_sparse labels, double scale)
{
    request r = {.function = __func__};
    const scoring s = take_scoring(&r, &loss, &gradient, "probabilities", &probabilities, scale);
    const sparse targets = take_sparse(&r, "labels", &labels);
    if (r.status == TDM_OK)
        r.status = score_weighted_probabilities(&r, &s, targets);
    return finish(&r);
}
