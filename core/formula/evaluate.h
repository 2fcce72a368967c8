/* The whole of a public function that is one formula. */
#ifndef CORE_FORMULA_EVALUATE_H
#define CORE_FORMULA_EVALUATE_H

#include "core/formula/map.h"

/* Takes the tensors, runs the job on them, and finishes the request. */
tdm_status evaluate(const char *function, map_job job, const tdm_tensor *outputs,
                    const tdm_tensor *inputs);

/* The same for operands named out and in, and out, a and b. */
tdm_status evaluate_unary(const char *function, const char *text, const tdm_tensor *out,
                          const tdm_tensor *in);
tdm_status evaluate_binary(const char *function, const char *text, const tdm_tensor *out,
                           const tdm_tensor *a, const tdm_tensor *b);

#endif
