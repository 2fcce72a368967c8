/* The lists that come with a user's formula. */
#ifndef CORE_DENSE_EVAL_H
#define CORE_DENSE_EVAL_H

#include <tandem/backend.h>

/* "input a", and so on. */
extern const char *const input_names[TDM_MAX_FORMULA_INPUTS];

tdm_status check_inputs(const char *expression, size_t count, const tdm_tensor *inputs,
                        size_t most);

#endif
