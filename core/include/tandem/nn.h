/* The parts of neural networks. Part of <tandem/tandem.h>.
 *
 * Data is TDM_F32 or TDM_F64, the same throughout a call, unless stated. A `gradient` among a
 * function's inputs is the gradient at the result of the forward function, and has that shape. The
 * gradient at an input is shaped like the input. beta == 0 never reads the output, and alpha == 0
 * never reads the inputs.
 */
#ifndef TANDEM_NN_H
#define TANDEM_NN_H

#include <tandem/sparse.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Windows ----
 * Images have the shape (batch, channels, one to three spatial extents). Data that is stored with
 * its channels last is passed as a tdm_permute() of it, and is used as it lies. */

#define TDM_MAX_WINDOW_RANK 3

/* Along each spatial axis, tap t of the window at position p lies on element
 *
 *     p stride + t dilation - padding
 *
 * and there are as many positions as keep the window within the padded image. A field that is 0
 * takes its default, and those of axes that the image lacks must be 0. Only dense convolutions take
 * more than one group. TDM_ERR_SHAPE for `taps` that the kernels or patches do not have. */
typedef struct tdm_window {
    size_t size; /* of this struct */

    /* By default, as many as the kernels or patches have; without those, the image's extent. */
    int64_t taps[TDM_MAX_WINDOW_RANK];
    int64_t stride[TDM_MAX_WINDOW_RANK];   /* by default 1, in pooling too */
    int64_t dilation[TDM_MAX_WINDOW_RANK]; /* by default 1 */
    int64_t padding[TDM_MAX_WINDOW_RANK];  /* at both ends */
    int64_t overhang[TDM_MAX_WINDOW_RANK]; /* more at the far end; at least -padding */

    int64_t groups;      /* of channels, for a convolution; by default 1 */
    bool counts_padding; /* in the divisor of an average */
} tdm_window;

/* clang-format off */
#define TDM_WINDOW_DEFAULTS {sizeof(tdm_window), {0}, {0}, {0}, {0}, {0}, 0, false}
/* clang-format on */

/* In C, a pointer to a window: TDM_WINDOW(.taps = {2, 2}, .stride = {2, 2}). */
#define TDM_WINDOW(...) (&(const tdm_window){.size = sizeof(tdm_window), __VA_ARGS__})

/* Of a stride, a dilation and a padding, and of a pooling window's taps in all. */
#define TDM_MAX_WINDOW_STEP INT32_MAX

/* How many positions a window has on a spatial axis, counted from 0, where the image has `extent`.
 * Taps default as for pooling. -1 if an argument is refused. */
int64_t tdm_window_positions(const tdm_window *window, int axis, int64_t extent);

/* ---- Convolution ---- */

/* out[n, k, p..] = alpha sum(kernels[k, c, t..] in[n, first + c, the element of tap t.. at p..])
 *                  + beta out[n, k, p..]
 *
 * The kernels are not flipped, and padding is 0. Each group of kernels sees its own group of
 * channels, from `first` on, so `kernels` has the shape (kernels, channels / groups, taps..), and
 * `out` (batch, kernels, positions..). The groups divide both kernels and channels.
 *
 * Kernels that differ from place to place have the shape (kernels, positions.., channels / groups,
 * taps..), with extent 1 on any axis along which they are shared after all. */
tdm_status tdm_convolve(tdm_tensor out, double alpha, tdm_tensor in, tdm_tensor kernels,
                        double beta, const tdm_window *window);

/* out = alpha (the gradient at `in`, or at `kernels`) + beta out. The first is also known as a
 * transposed convolution. */
tdm_status tdm_convolve_input_gradient(tdm_tensor out, double alpha, tdm_tensor gradient,
                                       tdm_tensor kernels, double beta, const tdm_window *window);
tdm_status tdm_convolve_kernel_gradient(tdm_tensor out, double alpha, tdm_tensor in,
                                        tdm_tensor gradient, double beta, const tdm_window *window);

/* im2col: patches[n, c, t.., p..] is the element of tap t.. at p.., or 0 in the padding. Its
 * shape is (batch, channels, taps.., positions..). */
tdm_status tdm_unfold(tdm_tensor patches, tdm_tensor in, const tdm_window *window);

/* col2im, its gradient: out = alpha (the sum of the taps that lie on each element) + beta out. */
tdm_status tdm_fold(tdm_tensor out, double alpha, tdm_tensor patches, double beta,
                    const tdm_window *window);

/* tdm_convolve() along one axis, with one group and shared kernels. Each row of `in` is a signal,
 * whose column i channels + c holds channel c of element i. `kernels` and `out` have rank 3. Only
 * entries are multiplied. Waits. */
tdm_status tdm_convolve_sparse(tdm_tensor out, double alpha, tdm_sparse in, tdm_tensor kernels,
                               double beta, const tdm_window *window);

/* The patches of such signals, as CSR. `channels` divides the columns of `in`. Row n positions + p
 * has tap t of channel c in column t channels + c. Its transpose times the gradient is the kernels'
 * gradient. */
tdm_sparse tdm_sparse_unfold(tdm_sparse in, int64_t channels, const tdm_window *window);

/* ---- Pooling ----
 * Padding is left out, so a window that lies wholly in it has the maximum -inf and the average NaN.
 * With `counts_padding`, an average takes the padding as zeros. */

/* out[n, c, p..] = the maximum, or the mean, of in[n, c, ..] over the window at p... So `out` has
 * the shape (batch, channels, positions..). */
tdm_status tdm_max_pool(tdm_tensor out, tdm_tensor in, const tdm_window *window);
tdm_status tdm_average_pool(tdm_tensor out, tdm_tensor in, const tdm_window *window);

/* out = (the gradient at `in`) + beta out. A maximum's gradient goes to one element: the window's
 * first NaN, or else the first of its greatest, in row-major order. */
tdm_status tdm_max_pool_gradient(tdm_tensor out, tdm_tensor in, tdm_tensor gradient, double beta,
                                 const tdm_window *window);
tdm_status tdm_average_pool_gradient(tdm_tensor out, tdm_tensor gradient, double beta,
                                     const tdm_window *window);

/* ---- Normalisation ---- */

/* The mean and the biased variance, over the axes where both outputs have extent 1. They have the
 * rank of `in` or one element, and either real type. Digits are kept however far the mean is from
 * 0. Over nothing both are NaN. */
tdm_status tdm_moments(tdm_tensor mean, tdm_tensor variance, tdm_tensor in);

/* What a running spread averages. */
typedef enum tdm_spread {
    TDM_SPREAD_VARIANCE = 1,      /* the unbiased variance, as in PyTorch */
    TDM_SPREAD_INVERSE_DEVIATION, /* 1 / sqrt(the biased variance + epsilon), as in early CNTK */
} tdm_spread;

typedef struct tdm_batch_norm_options {
    size_t size;     /* of this struct */
    double epsilon;  /* finite, and not negative */
    double momentum; /* the batch's share of the new running statistics, from 0 to 1 */
    double blend;    /* the old running statistics' share of those applied, likewise */
    tdm_spread spread;
} tdm_batch_norm_options;

/* clang-format off */
#define TDM_BATCH_NORM_DEFAULTS {sizeof(tdm_batch_norm_options), 1e-5, 0.1, 0, TDM_SPREAD_VARIANCE}
/* clang-format on */

/* Batch normalisation in training: out = scale (in - mean) inverse_deviation + bias.
 *
 * The batch's inverse deviation is 1 / sqrt(its biased variance + epsilon). For each statistic,
 *
 *     applied = (1 - blend) (the batch's) + blend (what the running one gives)
 *     running = momentum (the batch's) + (1 - momentum) running
 *
 * All tensors but `out` and `in` have one shape, that of the first few axes of `in` after axis 0,
 * and statistics are taken over the rest. So a vector of channels normalises spatially, and the
 * shape of a whole sample normalises each activation.
 *
 * `mean` and `inverse_deviation` get the values that were applied, for the gradient. They and the
 * running statistics may have either real type. An empty batch leaves the running statistics, and
 * old ones whose share is 0 have no effect, even if NaN. */
tdm_status tdm_batch_norm(tdm_tensor out, tdm_tensor mean, tdm_tensor inverse_deviation,
                          tdm_tensor running_mean, tdm_tensor running_spread, tdm_tensor in,
                          tdm_tensor scale, tdm_tensor bias, const tdm_batch_norm_options *options);

/* The same by the running statistics alone. */
tdm_status tdm_batch_norm_inference(tdm_tensor out, tdm_tensor in, tdm_tensor scale,
                                    tdm_tensor bias, tdm_tensor running_mean,
                                    tdm_tensor running_spread,
                                    const tdm_batch_norm_options *options);

/* The gradients of tdm_batch_norm() under the same options, exact for any blend:
 * out = (the gradient at `in`) + beta out, and the other two are overwritten. */
tdm_status tdm_batch_norm_gradient(tdm_tensor out, tdm_tensor scale_gradient,
                                   tdm_tensor bias_gradient, tdm_tensor in, tdm_tensor scale,
                                   tdm_tensor mean, tdm_tensor inverse_deviation,
                                   tdm_tensor gradient, double beta,
                                   const tdm_batch_norm_options *options);

/* ---- Losses ----
 * Each row of a matrix is a sample, and `loss` is a vector with a value for each. `gradient` gets
 * `scale` times the gradient of their sum, and may be the matrix itself. Labels and words are
 * indices, with the types and faults of tdm_gather(), and a sample that has none gets zeros. */

/* `logits` and `gradient` have the shape (samples, classes), and `labels` is a vector. With
 * p = softmax(logits[i]):
 *
 *     loss[i] = -log p[labels[i]]        gradient[i] = scale (p - onehot(labels[i])) */
tdm_status tdm_softmax_cross_entropy(tdm_tensor loss, tdm_tensor gradient, tdm_tensor logits,
                                     tdm_tensor labels, double scale);

/* The same loss from p itself, so that gradient[i] = -scale onehot(labels[i]) / p. */
tdm_status tdm_cross_entropy(tdm_tensor loss, tdm_tensor gradient, tdm_tensor probabilities,
                             tdm_tensor labels, double scale);

/* Both for any number of weighted labels, which are the entries of a matrix of the same shape:
 * loss[i] = -sum(labels[i, j] log p[j]). A weight of 0 is no label. */
tdm_status tdm_softmax_cross_entropy_sparse(tdm_tensor loss, tdm_tensor gradient, tdm_tensor logits,
                                            tdm_sparse labels, double scale);
tdm_status tdm_cross_entropy_sparse(tdm_tensor loss, tdm_tensor gradient, tdm_tensor probabilities,
                                    tdm_sparse labels, double scale);

/* Noise-contrastive estimation. Row i of `words` has the true word of sample i, and then k words of
 * noise, where k is at least 1. `table` has a row for each word, as long as those of `hidden`, and
 * `bias` a value. `log_noise`, which broadcasts to `words` and may be an immediate, is the
 * logarithm of each one's probability as noise. For w = words[i, s],
 *
 *     u[i, s] = hidden[i] . table[w] + bias[w] - log(k) - log_noise[i, s]
 *     loss[i] = -log sigmoid(u[i, 0]) - the sum for s > 0 of log sigmoid(-u[i, s])
 *
 * `slopes`, shaped like `words`, gets `scale` times the gradient at u. */
tdm_status tdm_nce(tdm_tensor loss, tdm_tensor slopes, tdm_tensor hidden, tdm_tensor table,
                   tdm_tensor bias, tdm_tensor words, tdm_tensor log_noise, double scale);

/* Its three gradients, from those slopes. The last two are new matrices, for the caller to free,
 * that store the rows of the words that occur; the bias's has one column. Either pointer may be
 * NULL, but they are not the same one. The cost follows `words`, and not the size of the table.
 * Waits. */
tdm_status tdm_nce_gradient(tdm_tensor hidden_gradient, tdm_sparse *table_gradient,
                            tdm_sparse *bias_gradient, tdm_tensor hidden, tdm_tensor table,
                            tdm_tensor words, tdm_tensor slopes);

/* ---- Sequences ----
 * A linear-chain conditional random field scores a path of labels y by the sum of
 * emissions[t, y[t]] and transitions[y[t - 1], y[t]]. A score of -inf forbids a step, and scores
 * for starting and ending go into the first and last emissions.
 *
 * Emissions, `scores` and log posteriors have the shape (steps, labels), or (batch, steps, labels).
 * `labels` lacks the last of those axes, and `loss` and `lengths` have a value for each sequence.
 * Transitions have the shape (labels, labels). The work is done in double.
 */

/* The negative log-likelihood of each path in `labels`, which ends before its first label of none,
 * and `scale` times the gradients of their sum. Emissions beyond the end have no effect. */
tdm_status tdm_crf_loss(tdm_tensor loss, tdm_tensor emission_gradient,
                        tdm_tensor transition_gradient, tdm_tensor emissions,
                        tdm_tensor transitions, tdm_tensor labels, double scale);

/* Its parts. scores[t, j] is the logsumexp of the scores of all paths that reach label j at t. */
tdm_status tdm_crf_forward(tdm_tensor scores, tdm_tensor emissions, tdm_tensor transitions);

/* The logarithm of the probability of each label at each step, and -inf beyond the end. `lengths`
 * holds integers or is a whole immediate, and is clamped to the steps that there are. */
tdm_status tdm_crf_log_posteriors(tdm_tensor out, tdm_tensor scores, tdm_tensor transitions,
                                  tdm_tensor lengths);

/* out = alpha (how often each transition is expected, less how often `labels` makes it) + beta out.
 * Labels beyond the end of a sequence should be none. */
tdm_status tdm_crf_transition_gradient(tdm_tensor out, double alpha, tdm_tensor scores,
                                       tdm_tensor log_posteriors, tdm_tensor transitions,
                                       tdm_tensor labels, double beta);

/* For training on lattices, with a row for each frame. The gradient at the logits is
 *
 *     out = alpha ((1 - smoothing) probabilities + smoothing posteriors - onehot(labels))
 *           + beta out
 *
 * where a frame with no label adds nothing. The three matrices have one shape, `labels` is a
 * vector, and `smoothing` is from 0 to 1. */
tdm_status tdm_sequence_error(tdm_tensor out, double alpha, tdm_tensor probabilities,
                              tdm_tensor posteriors, tdm_tensor labels, double smoothing,
                              double beta);

/* Makes row i of `out` 0 where posteriors[i, labels[i]] < threshold. Shapes are as above. */
tdm_status tdm_drop_frames(tdm_tensor out, tdm_tensor posteriors, tdm_tensor labels,
                           double threshold);

#ifdef __cplusplus
}
#endif

#endif
