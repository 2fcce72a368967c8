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

typedef tdm_status unary_function(tdm_tensor out, tdm_tensor in);
typedef tdm_status binary_function(tdm_tensor out, tdm_tensor a, tdm_tensor b);
typedef tdm_status axis_function(tdm_tensor out, tdm_tensor in, int axis);

static unary_function *const unary[FUNCTIONS] = {
    [COPY] = tdm_copy,
    [EXP] = tdm_exp,
    [LOG] = tdm_log,
    [SIGMOID] = tdm_sigmoid,
    [TANH] = tdm_tanh,
    [SUM] = tdm_sum,
    [MEAN] = tdm_mean,
    [MAX] = tdm_max,
    [MIN] = tdm_min,
    [LOGSUMEXP] = tdm_logsumexp,
    [CHOLESKY] = tdm_cholesky,
    [INVERSE_CHOLESKY] = tdm_inverse_cholesky,
    [INVERT_POSITIVE_DEFINITE] = tdm_invert_positive_definite,
    [PACK] = tdm_pack,
    [UNPACK_SYMMETRIC] = tdm_unpack_symmetric,
    [UNPACK_TRIANGULAR] = tdm_unpack_triangular,
    [TILE] = tdm_tile,
};

static binary_function *const binary[FUNCTIONS] = {
    [ADD] = tdm_add,       [SUBTRACT] = tdm_subtract,     [MULTIPLY] = tdm_multiply,
    [DIVIDE] = tdm_divide, [MAXIMUM] = tdm_maximum,       [MINIMUM] = tdm_minimum,
    [DOT] = tdm_dot,       [KHATRI_RAO] = tdm_khatri_rao, [LOOKUP] = tdm_lookup,
};

static axis_function *const along_axis[FUNCTIONS] = {
    [ARGMAX] = tdm_argmax,           [ARGMIN] = tdm_argmin,   [SOFTMAX] = tdm_softmax,
    [LOG_SOFTMAX] = tdm_log_softmax, [HARDMAX] = tdm_hardmax,
};

tdm_status make_call(const call *c, const tdm_tensor *tensors, int output_count, int input_count)
{
    const tdm_tensor *out = tensors;
    const tdm_tensor *in = tensors + output_count;
    const double *x = c->numbers;

    if (unary[c->function])
        return unary[c->function](out[0], in[0]);
    if (binary[c->function])
        return binary[c->function](out[0], in[0], in[1]);
    if (along_axis[c->function])
        return along_axis[c->function](out[0], in[0], c->axis);

    switch (c->function) {
    case FILL: return tdm_fill(out[0], x[0]);
    case AXPBY: return tdm_axpby(out[0], x[0], in[0], x[1]);
    case IOTA: return tdm_iota(out[0], c->axis);
    case NORM: return tdm_norm(out[0], in[0], x[0]);
    case ALL_CLOSE: return tdm_all_close(out[0], in[0], in[1], x[0], x[1]);
    case MAX_GRADIENT: return tdm_max_gradient(out[0], in[0], in[1], in[2]);
    case NORM_GRADIENT: return tdm_norm_gradient(out[0], in[0], in[1], in[2], x[0]);
    case MAP: return tdm_map(out[0], x[0], c->formula, input_count, in, x[1]);
    case EVAL:
        return output_count == 1 ? tdm_eval(out[0], c->formula, input_count, in)
                                 : tdm_eval_many(output_count, out, c->formula, input_count, in);
    case TOP_K: return tdm_top_k(out[0], out[1], in[0], c->axis);
    case SOFTMAX_GRADIENT: return tdm_softmax_gradient(out[0], in[0], in[1], c->axis);
    case LOG_SOFTMAX_GRADIENT: return tdm_log_softmax_gradient(out[0], in[0], in[1], c->axis);
    case GEMM: return tdm_gemm(out[0], x[0], in[0], in[1], x[1]);
    case GEMM_LIST: return tdm_gemm_list(output_count, out, x[0], in, in + output_count, x[1]);
    case LINEAR: return tdm_linear(out[0], in[0], in[1], in[2], c->choice);
    case GEMV: return tdm_gemv(out[0], x[0], in[0], in[1], x[1]);
    case GER: return tdm_ger(out[0], x[0], in[0], in[1], x[1]);
    case SYRK: return tdm_syrk(out[0], c->choice, x[0], in[0], x[1]);
    case KHATRI_RAO_GRADIENT: return tdm_khatri_rao_gradient(out[0], out[1], in[0], in[1], in[2]);
    case INVERT_TRIANGULAR: return tdm_invert_triangular(out[0], in[0], c->choice);
    case SOLVE_TRIANGULAR: return tdm_solve_triangular(out[0], in[0], c->choice, in[1]);
    case TRIANGULAR: return tdm_triangular(out[0], in[0], c->choice);
    case SYMMETRIZE: return tdm_symmetrize(out[0], in[0], c->choice);
    case BLOCK_DIAGONAL: return tdm_block_diagonal(out[0], input_count, in);
    case GEMM_BLOCK_DIAGONAL:
        return tdm_gemm_block_diagonal(out[0], x[0], in[0], input_count - 1, in + 1, x[1]);
    case GATHER: return tdm_gather(out[0], in[0], c->axis, in[1]);
    case GATHER_ADD: return tdm_gather_add(out[0], x[0], in[0], c->axis, in[1]);
    case SCATTER: return tdm_scatter(out[0], in[0], c->axis, in[1]);
    case SCATTER_ADD: return tdm_scatter_add(out[0], x[0], in[0], c->axis, in[1]);
    case ADD_AT: return tdm_add_at(out[0], x[0], in[0], in[1]);
    case SUM_RANGES: return tdm_sum_ranges(out[0], in[0], c->axis, in[1], in[2]);
    case SHIFT: return tdm_shift(out[0], in[0], c->axis, (int64_t)x[0], c->choice);
    case UNIFORM: return tdm_uniform(out[0], out[1], x[0], x[1]);
    case MASK: return tdm_mask(out[0], out[1], x[0], x[1]);
    case NORMAL: return tdm_normal(out[0], out[1], x[0], x[1]);
    case PERMUTATION: return tdm_permutation(out[0], out[1]);
    case CROSS_ENTROPY: return tdm_softmax_cross_entropy(out[0], out[1], in[0], in[1], x[0]);
    case ADAM: return adam(out, in, x);
    default: return TDM_ERR_ARGUMENT;
    }
}
