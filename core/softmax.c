/* Softmax, alone and fused with its cross-entropy. */
#include "core/arrangement.h"
#include "core/check.h"
#include "core/geometry.h"
#include "core/temporary.h"

static tdm_status softmax(request *r, tdm_operand out, tdm_operand in, int axis)
{
    TRY(check_real("in", &in));
    TRY(check_same_type("out", &out, "in", &in));
    TRY(check_same_shape("out", &out, "in", &in));
    TRY(check_axis(&axis, in.rank));
    if (count_of(&out) == 0)
        return TDM_OK;

    if (!same_view(&in, &out))
        TRY(keep_apart(r, &in, &out));
    tdm_operand operands[] = {out, in};
    put_axis_last(operands, 2, &out, axis);
    return issue(r, &(tdm_call){.primitive = TDM_SOFTMAX,
                                .output_count = 1,
                                .operand_count = 2,
                                .operands = operands});
}

tdm_status tdm_softmax(tdm_tensor out, tdm_tensor in, int axis)
{
    request r = {.function = __func__};
    tdm_operand result = take_output(&r, "out", &out);
    tdm_operand source = take_input(&r, "in", &in);
    if (r.status == TDM_OK)
        r.status = softmax(&r, result, source, axis);
    return finish(&r);
}

static tdm_status check_one_per_row(const char *name, const tdm_operand *x,
                                    const tdm_operand *logits)
{
    if (x->rank != 1 || x->shape[0] != logits->shape[0])
        return tdm_fail(TDM_ERR_SHAPE, "%s has shape %s, but logits of shape %s need %s", name,
                        shape_of(x).text, shape_of(logits).text,
                        numbers_text(1, logits->shape).text);
    return TDM_OK;
}

static tdm_status cross_entropy(request *r, tdm_operand loss, tdm_operand gradient,
                                tdm_operand logits, tdm_operand labels, double scale)
{
    TRY(check_real("logits", &logits));
    TRY(check_rank("logits", &logits, 2));
    TRY(check_same_type("loss", &loss, "logits", &logits));
    TRY(check_same_type("gradient", &gradient, "logits", &logits));
    TRY(check_same_shape("gradient", &gradient, "logits", &logits));
    TRY(check_one_per_row("loss", &loss, &logits));
    TRY(check_one_per_row("labels", &labels, &logits));
    TRY(check_disjoint("loss", &loss, "gradient", &gradient));
    TRY(prepare_indices(r, "labels", &labels));
    if (count_of(&loss) == 0)
        return TDM_OK;

    if (!same_view(&logits, &gradient))
        TRY(keep_apart(r, &logits, &gradient));
    TRY(keep_apart(r, &logits, &loss));
    TRY(keep_apart(r, &labels, &gradient));
    TRY(keep_apart(r, &labels, &loss));
    return issue(r, &(tdm_call){
                        .primitive = TDM_SOFTMAX_CROSS_ENTROPY,
                        .output_count = 2,
                        .operand_count = 4,
                        .operands = (tdm_operand[]){loss, gradient, logits, labels},
                        .attributes = {scale},
                    });
}

tdm_status tdm_softmax_cross_entropy(tdm_tensor loss, tdm_tensor gradient, tdm_tensor logits,
                                     tdm_tensor labels, double scale)
{
    request r = {.function = __func__};
    tdm_operand losses = take_output(&r, "loss", &loss);
    tdm_operand slopes = take_output(&r, "gradient", &gradient);
    tdm_operand scores = take_input(&r, "logits", &logits);
    tdm_operand targets = take_input(&r, "labels", &labels);
    if (r.status == TDM_OK)
        r.status = cross_entropy(&r, losses, slopes, scores, targets, scale);
    return finish(&r);
}
