/* Elementwise work and formulas. Part of <tandem/tandem.h>.
 *
 * Inputs broadcast to the output by NumPy's rule, and may be immediates. Operands have any types.
 * The work is done in double if any tensor is TDM_F64, else in float if any is floating, and else
 * in wrapping int64, or in double once there is a division, a fraction or a transcendental. A
 * floating result is stored in an integer truncated and saturated, with NaN as 0.
 */
#ifndef TANDEM_ELEMENTWISE_H
#define TANDEM_ELEMENTWISE_H

#include <tandem/tensor.h>

#ifdef __cplusplus
extern "C" {
#endif

/* out = value. An integer output takes it truncated and saturated. */
tdm_status tdm_fill(tdm_tensor out, double value);

/* out = in, converted. `in` may belong to another context, and then the call waits for it. */
tdm_status tdm_copy(tdm_tensor out, tdm_tensor in);

/* Gives each element its position along `axis`: 0, 1, 2, ... */
tdm_status tdm_iota(tdm_tensor out, int axis);

/* out = a + b, a - b, a b and a / b; and the greater and the lesser, or NaN if either is. */
tdm_status tdm_add(tdm_tensor out, tdm_tensor a, tdm_tensor b);
tdm_status tdm_subtract(tdm_tensor out, tdm_tensor a, tdm_tensor b);
tdm_status tdm_multiply(tdm_tensor out, tdm_tensor a, tdm_tensor b);
tdm_status tdm_divide(tdm_tensor out, tdm_tensor a, tdm_tensor b);
tdm_status tdm_maximum(tdm_tensor out, tdm_tensor a, tdm_tensor b);
tdm_status tdm_minimum(tdm_tensor out, tdm_tensor a, tdm_tensor b);

/* out = e^in, the natural logarithm, 1 / (1 + e^-in) and the hyperbolic tangent. */
tdm_status tdm_exp(tdm_tensor out, tdm_tensor in);
tdm_status tdm_log(tdm_tensor out, tdm_tensor in);
tdm_status tdm_sigmoid(tdm_tensor out, tdm_tensor in);
tdm_status tdm_tanh(tdm_tensor out, tdm_tensor in);

/* out = alpha in + beta out. beta == 0 never reads `out`. */
tdm_status tdm_axpby(tdm_tensor out, double alpha, tdm_tensor in, double beta);

/* Runs a formula over inputs named a, b, c, ... in one pass: "sigmoid(a) * b + c". It may hold one
 * reduction to the shape of `out`: "b + sqrt(sum(a * a))".
 *
 * TDM_ERR_FORMULA if it does not parse, is past a limit below, reads more inputs than `count`, or
 * has other than one result for each output. TDM_ERR_TYPE for a bitwise operator in floating work.
 */
tdm_status tdm_eval(tdm_tensor out, const char *expression, size_t count, const tdm_tensor *inputs);

/* The same for several outputs of one shape, listed with commas: "s = a + b; s, s * s". */
tdm_status tdm_eval_many(size_t output_count, const tdm_tensor *outputs, const char *expression,
                         size_t count, const tdm_tensor *inputs);

/* out = alpha (the formula) + beta out, in the same one pass. beta == 0 never reads `out`. There is
 * room for three inputs fewer. */
tdm_status tdm_map(tdm_tensor out, double alpha, const char *expression, size_t count,
                   const tdm_tensor *inputs, double beta);

/* In C, a count and a list as two arguments: tdm_eval(y, "a * b", TDM_LIST(x, mask)). */
#define TDM_LIST(...)                                                                              \
    sizeof((tdm_tensor[]){__VA_ARGS__}) / sizeof(tdm_tensor), ((tdm_tensor[]){__VA_ARGS__})

#define TDM_MAX_FORMULA_LENGTH 4096 /* bytes */
#define TDM_MAX_FORMULA_DEPTH 64    /* nesting */
#define TDM_MAX_FORMULA_STEPS 256   /* distinct inputs, numbers and operations */
#define TDM_MAX_FORMULA_INPUTS 16
#define TDM_MAX_FORMULA_OUTPUTS 8

#ifdef __cplusplus
}
#endif

#endif
