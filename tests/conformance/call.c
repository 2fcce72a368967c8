/* From a row's call to the public function. */
#include "tests/conformance/call.h"

static tdm_status adam(const tdm_tensor *out, const tdm_tensor *in, const double *numbers)
{
    tdm_adam_options options = TDM_ADAM_DEFAULTS;
    options.beta1 = numbers[0];
    options.beta2 = numbers[1];
    options.epsilon = numbers[2];
    return tdm_adam(out[0], out[1], out[2], in[0], in[1], in[2], numbers[0] != 0 ? &options : NULL);
}

tdm_status make_call(const call *c, const tdm_tensor *tensors, int output_count, int input_count)
{
    const tdm_tensor *out = tensors;
    const tdm_tensor *in = tensors + output_count;
    const double *numbers = c->numbers;

    switch (c->function) {
    case FILL: return tdm_fill(out[0], numbers[0]);
    case COPY: return tdm_copy(out[0], in[0]);
    case ADD: return tdm_add(out[0], in[0], in[1]);
    case SUM: return tdm_sum(out[0], in[0]);
    case MAX: return tdm_max(out[0], in[0]);
    case MIN: return tdm_min(out[0], in[0]);
    case EVAL:
        return output_count == 1 ? tdm_eval(out[0], c->formula, input_count, in)
                                 : tdm_eval_many(output_count, out, c->formula, input_count, in);
    case ARGMAX: return tdm_argmax(out[0], in[0], c->axis);
    case SOFTMAX: return tdm_softmax(out[0], in[0], c->axis);
    case GEMM: return tdm_gemm(out[0], numbers[0], in[0], in[1], numbers[1]);
    case GATHER: return tdm_gather(out[0], in[0], c->axis, in[1]);
    case SCATTER_ADD: return tdm_scatter_add(out[0], numbers[0], in[0], c->axis, in[1]);
    case UNIFORM: return tdm_uniform(out[0], out[1], numbers[0], numbers[1]);
    case NORMAL: return tdm_normal(out[0], out[1], numbers[0], numbers[1]);
    case PERMUTATION: return tdm_permutation(out[0], out[1]);
    case CROSS_ENTROPY: return tdm_softmax_cross_entropy(out[0], out[1], in[0], in[1], numbers[0]);
    case ADAM: return adam(out, in, numbers);
    }
    return TDM_ERR_ARGUMENT;
}
