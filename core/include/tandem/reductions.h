/* Reductions, ranking and softmax. Part of <tandem/tandem.h>. */
#ifndef TANDEM_REDUCTIONS_H
#define TANDEM_REDUCTIONS_H

#include <tandem/tensor.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Reductions ----
 * These reduce the axes where `out` has extent 1. `out` has the rank of the inputs, or one element.
 * Types are as in elementwise work. To reduce groups, pass tdm_groups() of both sides. */

/* sum(in), sum(in) / n, max(in), min(in) and log(sum(exp(in))), which does not overflow on the way.
 * NaN spreads. Over nothing these give 0, NaN, -inf, +inf and -inf. */
tdm_status tdm_sum(tdm_tensor out, tdm_tensor in);
tdm_status tdm_mean(tdm_tensor out, tdm_tensor in);
tdm_status tdm_max(tdm_tensor out, tdm_tensor in);
tdm_status tdm_min(tdm_tensor out, tdm_tensor in);
tdm_status tdm_logsumexp(tdm_tensor out, tdm_tensor in);

/* sum(a b), where the two broadcast together. The trace of a product is the dot of its left factor
 * and its transposed right one. */
tdm_status tdm_dot(tdm_tensor out, tdm_tensor a, tdm_tensor b);

/* sum(|in|^p)^(1/p), whose powers neither overflow nor underflow. p == 0 counts the elements that
 * are not 0, and p == INFINITY takes the greatest magnitude. p is not negative. */
tdm_status tdm_norm(tdm_tensor out, tdm_tensor in, double p);

/* 1 where every pair is equal or has |a - b| <= absolute + relative |b| with both finite; else 0.
 * NaN is close to nothing. It works in double, but compares two TDM_I64 exactly if both
 * tolerances are 0. Neither is negative, and `a` and `b` broadcast together. */
tdm_status tdm_all_close(tdm_tensor out, tdm_tensor a, tdm_tensor b, double relative,
                         double absolute);

/* The gradients at `in`, from the reduction's `result` y and the `gradient` g there, all of which
 * broadcast to `out`: in == y ? g : 0, and g sign(in) (|in| / y)^(p - 1).
 *
 * So every element that ties for a maximum gets the whole gradient, and the first serves tdm_min()
 * too. A maximum of NaN gives NaN, a norm of 0 gives 0, and p must be positive. */
tdm_status tdm_max_gradient(tdm_tensor out, tdm_tensor in, tdm_tensor result, tdm_tensor gradient);
tdm_status tdm_norm_gradient(tdm_tensor out, tdm_tensor in, tdm_tensor result, tdm_tensor gradient,
                             double p);

/* ---- Along an axis ----
 * Data has one floating type throughout a call, and positions are TDM_I32 or TDM_I64, wide
 * enough for the axis. Operands have one shape, unless stated. */

/* The position of the greatest or least value: the first NaN, else the first of equals, and -1 over
 * nothing. `out` is shaped like `in` with extent 1 on `axis`. */
tdm_status tdm_argmax(tdm_tensor out, tdm_tensor in, int axis);
tdm_status tdm_argmin(tdm_tensor out, tdm_tensor in, int axis);

/* The k greatest values and their positions, in falling order: NaN first, and equals by position.
 * Both outputs are shaped like `in` with extent k on `axis`, which may be all of it. */
tdm_status tdm_top_k(tdm_tensor values, tdm_tensor positions, tdm_tensor in, int axis);

/* out = exp(in - max) / sum(exp(in - max)), and its logarithm. */
tdm_status tdm_softmax(tdm_tensor out, tdm_tensor in, int axis);
tdm_status tdm_log_softmax(tdm_tensor out, tdm_tensor in, int axis);

/* 1 at the argmax, and 0 elsewhere. Its gradient is 0. */
tdm_status tdm_hardmax(tdm_tensor out, tdm_tensor in, int axis);

/* The gradients at the input, from the function's `result` y and the `gradient` g there:
 * y (g - sum(y g)), and g - exp(y) sum(g). */
tdm_status tdm_softmax_gradient(tdm_tensor out, tdm_tensor result, tdm_tensor gradient, int axis);
tdm_status tdm_log_softmax_gradient(tdm_tensor out, tdm_tensor result, tdm_tensor gradient,
                                    int axis);

#ifdef __cplusplus
}
#endif

#endif
