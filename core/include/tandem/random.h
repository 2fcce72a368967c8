/* Random values. Part of <tandem/tandem.h>. */
#ifndef TANDEM_RANDOM_H
#define TANDEM_RANDOM_H

#include <tandem/tensor.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Random values ----
 * A value depends on the seed, the number of earlier draws and its row-major position alone. */

/* A generator: two TDM_I64, the seed and the number of draws so far. Free it with tdm_free(). */
tdm_tensor tdm_rng(tdm_context *ctx, uint64_t seed);

/* Uniform in [low, high), which must be finite and not empty in the type of `out`. */
tdm_status tdm_uniform(tdm_tensor out, tdm_tensor rng, double low, double high);

tdm_status tdm_normal(tdm_tensor out, tdm_tensor rng, double mean, double stddev);

/* 0 with probability `drop`, and else `value`. `out` may have any type, and the same elements are
 * dropped in each. */
tdm_status tdm_mask(tdm_tensor out, tdm_tensor rng, double drop, double value);

/* 0 to n - 1 in random order. `out` is a vector of TDM_I32 or TDM_I64. */
tdm_status tdm_permutation(tdm_tensor out, tdm_tensor rng);

#ifdef __cplusplus
}
#endif

#endif
