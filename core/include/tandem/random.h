/* Random values. Part of <tandem/tandem.h>.
 *
 * A value depends on the seed, the number of earlier draws and its row-major position alone. Each
 * call is one draw. `out` has any shape, and is TDM_F32 or TDM_F64, unless stated.
 */
#ifndef TANDEM_RANDOM_H
#define TANDEM_RANDOM_H

#include <tandem/tensor.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A generator: two TDM_I64, the seed and the number of draws so far. Free it with tdm_free().
 * An `rng` of another shape or type is TDM_ERR_ARGUMENT. */
tdm_tensor tdm_rng(tdm_context *ctx, uint64_t seed);

/* Uniform in [low, high), which must be finite and not empty in the type of `out`. */
tdm_status tdm_uniform(tdm_tensor out, tdm_tensor rng, double low, double high);

/* mean + stddev z, for a standard normal z. Both are finite in the type of `out`, and `stddev` is
 * not negative. */
tdm_status tdm_normal(tdm_tensor out, tdm_tensor rng, double mean, double stddev);

/* 0 with probability `drop`, from 0 to 1, and else `value`. `out` may have any type, and the same
 * elements are dropped in each. */
tdm_status tdm_mask(tdm_tensor out, tdm_tensor rng, double drop, double value);

/* 0 to n - 1 in random order. `out` is a vector of n TDM_I32 or TDM_I64. */
tdm_status tdm_permutation(tdm_tensor out, tdm_tensor rng);

#ifdef __cplusplus
}
#endif

#endif
