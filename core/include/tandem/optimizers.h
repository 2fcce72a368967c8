/* Optimizers. Part of <tandem/tandem.h>.
 *
 * Each takes one step, in one pass over the weights, their state and the gradient g. These have one
 * shape and one type, TDM_F32 or TDM_F64, and the state starts as zeros. `rate`, `step` and
 * `multiplier` are immediates or tensors of one element.
 */
#ifndef TANDEM_OPTIMIZERS_H
#define TANDEM_OPTIMIZERS_H

#include <tandem/sparse.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- All of a model's parameters ---- */

/* Makes an array pass as an optimizer's weights, state or gradient, and as nothing else. If one of
 * those is a list, all are, of one length, and each place in them is a parameter. Parameters may
 * have any shapes, but share a type and have dense gradients. A list only points to the array.
 * TDM_ERR_TENSOR for a list beside a tensor, and TDM_ERR_SHAPE for lists of two lengths. */
tdm_tensor tdm_tensor_list(size_t count, const tdm_tensor *tensors);

#define TDM_MAX_TENSOR_LIST 4096

/* ---- Sparse gradients ----
 * These make a sparse matrix of any format pass as an optimizer's `gradient`, and as nothing else.
 * They own nothing. Weights that are a vector take a matrix of one column. */

/* The step is that of the dense matrix: what has no entry has the gradient 0, so its state decays,
 * and momentum and weight decay go on moving its weights. */
tdm_tensor tdm_sparse_gradient(tdm_sparse s);

/* What has no entry is left alone, weights and state, so the cost follows the entries. */
tdm_tensor tdm_lazy_gradient(tdm_sparse s);

/* ---- Steps ----
 * In these formulas, `gain` is 1 - momentum under the option `unit_gain`, and else 1. A
 * `momentum`, `decay` or beta is from 0 to 1. A `weight_decay` or an epsilon is finite and not
 * negative. */

typedef struct tdm_sgd_options {
    size_t size; /* of this struct */
    double momentum;
    double weight_decay;
    bool nesterov;
    bool unit_gain;
} tdm_sgd_options;

/*     g        += weight_decay weights
 *     velocity  = momentum velocity + gain g
 *     weights  -= rate (nesterov ? momentum velocity + gain g : velocity) */
tdm_status tdm_sgd(tdm_tensor weights, tdm_tensor velocity, tdm_tensor gradient, tdm_tensor rate,
                   const tdm_sgd_options *options);

typedef struct tdm_adagrad_options {
    size_t size; /* of this struct */
    double epsilon;
    double inner_epsilon;
} tdm_adagrad_options;

/*     squares += g^2
 *     weights -= g == 0 ? 0 : rate g / (sqrt(squares + inner_epsilon) + epsilon) */
tdm_status tdm_adagrad(tdm_tensor weights, tdm_tensor squares, tdm_tensor gradient, tdm_tensor rate,
                       const tdm_adagrad_options *options);

typedef struct tdm_fsadagrad_options {
    size_t size; /* of this struct */
    double decay;
    double momentum;
    bool unit_gain;
} tdm_fsadagrad_options;

/* CNTK's FSAdagrad. Without momentum, `velocity` stays as it is and the step is rate d.
 *
 *     squares   = decay squares + (1 - decay) g^2
 *     d         = squares == 0 ? g : g min(multiplier / sqrt(squares), 10)
 *     velocity  = momentum velocity + gain d
 *     weights  -= rate velocity */
tdm_status tdm_fsadagrad(tdm_tensor weights, tdm_tensor squares, tdm_tensor velocity,
                         tdm_tensor gradient, tdm_tensor rate, tdm_tensor multiplier,
                         const tdm_fsadagrad_options *options);

typedef struct tdm_rmsprop_options {
    size_t size; /* of this struct */
    double decay;
    double epsilon;
} tdm_rmsprop_options;

/*     squares  = decay squares + (1 - decay) g^2
 *     weights -= rate g / (sqrt(squares) + epsilon) */
tdm_status tdm_rmsprop(tdm_tensor weights, tdm_tensor squares, tdm_tensor gradient, tdm_tensor rate,
                       const tdm_rmsprop_options *options);

typedef struct tdm_adaptive_rmsprop_options {
    size_t size; /* of this struct */
    double decay;
    double increase; /* finite, and above 0 */
    double most;
    double decrease; /* finite, and not negative */
    double least;    /* above 0, and at most `most` */
    double inner_epsilon;
} tdm_adaptive_rmsprop_options;

/* CNTK's RmsProp, whose strides grow while the gradient keeps its sign. An element whose stride is
 * 0 is new, and starts from squares = g^2, signs = 0 and strides = 0.02.
 *
 *     squares  = decay squares + (1 - decay) g^2
 *     strides  = signs g > 0 ? min(strides increase, most) : max(strides decrease, least)
 *     signs    = the sign of g
 *     weights -= rate strides g / sqrt(squares + inner_epsilon) */
tdm_status tdm_adaptive_rmsprop(tdm_tensor weights, tdm_tensor squares, tdm_tensor signs,
                                tdm_tensor strides, tdm_tensor gradient, tdm_tensor rate,
                                const tdm_adaptive_rmsprop_options *options);

typedef struct tdm_adam_options {
    size_t size;  /* of this struct */
    double beta1; /* the momentum */
    double beta2;
    double epsilon;
    double weight_decay; /* decoupled, as in AdamW */
    bool adamax;
    bool unit_gain;
} tdm_adam_options;

/*     mean     = beta1 mean     + gain g
 *     variance = beta2 variance + (1 - beta2) g^2
 *     spread   = sqrt(variance / (1 - beta2^step))
 *     weights -= rate (weight_decay weights + mean / (1 - beta1^step) / (spread + epsilon))
 *
 * Adamax has spread = variance = max(beta2 variance, |g|). `step` counts from 1, and the caller
 * advances it. A step of INFINITY leaves out the corrections. A beta may be 1 only where it has no
 * correction: at that step, as an immediate, or as Adamax's beta2. */
tdm_status tdm_adam(tdm_tensor weights, tdm_tensor mean, tdm_tensor variance, tdm_tensor gradient,
                    tdm_tensor rate, tdm_tensor step, const tdm_adam_options *options);

typedef struct tdm_adadelta_options {
    size_t size; /* of this struct */
    double decay;
    double inner_epsilon;
} tdm_adadelta_options;

/*     squares  = decay squares + (1 - decay) g^2
 *     d        = g sqrt(updates + inner_epsilon) / sqrt(squares + inner_epsilon)
 *     updates  = decay updates + (1 - decay) d^2
 *     weights -= rate d */
tdm_status tdm_adadelta(tdm_tensor weights, tdm_tensor squares, tdm_tensor updates,
                        tdm_tensor gradient, tdm_tensor rate, const tdm_adadelta_options *options);

/* clang-format off */
#define TDM_SGD_DEFAULTS {sizeof(tdm_sgd_options), 0.9, 0, false, false}
#define TDM_ADAGRAD_DEFAULTS {sizeof(tdm_adagrad_options), 1e-10, 0}
#define TDM_FSADAGRAD_DEFAULTS {sizeof(tdm_fsadagrad_options), 0.999, 0.9, true}
#define TDM_RMSPROP_DEFAULTS {sizeof(tdm_rmsprop_options), 0.99, 1e-8}
#define TDM_ADAPTIVE_RMSPROP_DEFAULTS \
    {sizeof(tdm_adaptive_rmsprop_options), 0.99, 1.2, 10, 0.75, 0.1, 1e-6}
#define TDM_ADAM_DEFAULTS {sizeof(tdm_adam_options), 0.9, 0.999, 1e-8, 0, false, true}
#define TDM_ADADELTA_DEFAULTS {sizeof(tdm_adadelta_options), 0.9, 1e-6}
/* clang-format on */

#ifdef __cplusplus
}
#endif

#endif
