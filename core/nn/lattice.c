/* Sequence training on the posteriors that a lattice gives. */
#include "core/check.h"
#include "core/formula/map.h"
#include "core/nn/labels.h"
#include "core/tensor/geometry.h"

static tdm_status check_frames(const tdm_operand *out, const tdm_operand *posteriors,
                               const tdm_operand *labels)
{
    TRY(check_real("posteriors", posteriors));
    TRY(check_rank("posteriors", posteriors, 2));
    TRY(check_alike("out", out, "posteriors", posteriors));
    return check_labels(labels, "posteriors", posteriors);
}

static tdm_status sequence_error(request *r, const tdm_operand *out, double alpha,
                                 const tdm_operand *probabilities, const tdm_operand *posteriors,
                                 tdm_operand labels, double smoothing, double beta)
{
    TRY(check_share("smoothing", smoothing));
    TRY(check_frames(out, posteriors, &labels));
    TRY(check_alike("probabilities", probabilities, "posteriors", posteriors));
    if (alpha == 0)
        return scale_output(r, out, beta);

    tdm_operand marks;
    TRY(vet_labels(r, &labels, cols_of(posteriors)));
    TRY(mark_labels(r, &marks, &labels, out));
    return run_map(r, &(map_job){MAP("d < 0 ? 0 : e * a + f * b - c", *out, *probabilities,
                                     *posteriors, marks, labels, immediate(1 - smoothing),
                                     immediate(smoothing), immediate(alpha), immediate(beta), *out),
                                 .blend = beta == 0 ? BLEND_ALPHA : BLEND_ALPHA_BETA});
}

tdm_status tdm_sequence_error(tdm_tensor out, double alpha, tdm_tensor probabilities,
                              tdm_tensor posteriors, tdm_tensor labels, double smoothing,
                              double beta)
{
    request r = {.function = __func__};
    const tdm_operand result = take_output(&r, "out", &out);
    const tdm_operand network = take_input(&r, "probabilities", &probabilities);
    const tdm_operand lattice = take_input(&r, "posteriors", &posteriors);
    const tdm_operand targets = take_input(&r, "labels", &labels);
    if (r.status == TDM_OK)
        r.status = sequence_error(&r, &result, alpha, &network, &lattice, targets, smoothing, beta);
    return finish(&r);
}

static tdm_status drop_frames(request *r, const tdm_operand *out, const tdm_operand *posteriors,
                              tdm_operand labels, double threshold)
{
    TRY(check_frames(out, posteriors, &labels));

    tdm_operand picked;
    TRY(vet_labels(r, &labels, cols_of(posteriors)));
    TRY(pick_labelled(r, &picked, posteriors, &labels));
    return COMPUTE(r, "c >= 0 && b < d ? 0 : a", *out, *out, picked, labels, immediate(threshold));
}

tdm_status tdm_drop_frames(tdm_tensor out, tdm_tensor posteriors, tdm_tensor labels,
                           double threshold)
{
    request r = {.function = __func__};
    const tdm_operand result = take_output(&r, "out", &out);
    const tdm_operand lattice = take_input(&r, "posteriors", &posteriors);
    const tdm_operand targets = take_input(&r, "labels", &labels);
    if (r.status == TDM_OK)
        r.status = drop_frames(&r, &result, &lattice, targets, threshold);
    return finish(&r);
}
