#include "bench/training.h"

const struct layer layers[LAYERS] = {
    {BATCH, FIRST_HIDDEN, FIRST_ERROR, TDM_ACTIVATION_RELU},
    {FIRST_HIDDEN, SECOND_HIDDEN, SECOND_ERROR, TDM_ACTIVATION_RELU},
    {SECOND_HIDDEN, LOGITS, THIRD_ERROR, TDM_ACTIVATION_NONE},
};

void cut_parameters(tdm_tensor parts[PARAMETERS], tdm_tensor all, const tdm_tensor *operands)
{
    int64_t start = 0;
    for (int i = 0; i < PARAMETERS; i++) {
        const struct layer *layer = &layers[i / 2];
        const int64_t shape[] = {i % 2 ? 1 : operands[layer->in].shape[1],
                                 operands[layer->out].shape[1]};
        int64_t stop = start + shape[0] * shape[1];
        parts[i] = tdm_reshape(tdm_slice(all, 0, start, stop), 2, shape);
        start = stop;
    }
}

/* A failure on the way goes to the context's handler. */
tdm_status training_step(const tdm_tensor *operands)
{
    const tdm_tensor *t = operands;
    tdm_tensor weights[PARAMETERS], gradients[PARAMETERS], means[PARAMETERS], variances[PARAMETERS];
    cut_parameters(weights, t[WEIGHTS], t);
    cut_parameters(gradients, t[GRADIENTS], t);
    cut_parameters(means, t[MEANS], t);
    cut_parameters(variances, t[VARIANCES], t);

    for (size_t i = 0; i < LAYERS; i++)
        tdm_linear(t[layers[i].out], t[layers[i].in], weights[2 * i], weights[2 * i + 1],
                   layers[i].activation);
    tdm_softmax_cross_entropy(t[LOSSES], t[THIRD_ERROR], t[LOGITS], t[LABELS],
                              1 / (double)t[BATCH].shape[0]);

    for (size_t i = LAYERS; i-- > 0;) {
        tdm_tensor in = t[layers[i].in], error = t[layers[i].error];
        tdm_gemm(gradients[2 * i], 1, tdm_transpose(in), error, 0);
        tdm_sum(gradients[2 * i + 1], error);
        if (i > 0) {
            tdm_tensor below = t[layers[i - 1].error];
            tdm_gemm(below, 1, error, tdm_transpose(weights[2 * i]), 0);
            tdm_eval(below, "b > 0 ? a : 0", TDM_LIST(below, in));
        }
    }

    tdm_add(t[STEP_COUNT], t[STEP_COUNT], tdm_scalar(1));
    return tdm_adam(tdm_tensor_list(PARAMETERS, weights), tdm_tensor_list(PARAMETERS, means),
                    tdm_tensor_list(PARAMETERS, variances), tdm_tensor_list(PARAMETERS, gradients),
                    tdm_scalar(TRAINING_RATE), t[STEP_COUNT], NULL);
}
