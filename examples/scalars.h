/* Brings single numbers to the host. Each of these waits for the queued calls. */
#ifndef EXAMPLES_SCALARS_H
#define EXAMPLES_SCALARS_H

#include <tandem/tandem.h>

static inline double read_scalar(tdm_tensor t)
{
    double value = 0;
    tdm_read_scalar(&value, t);
    return value;
}

/* The formula reduces its inputs to one number. */
static inline double evaluate_scalar(const char *formula, size_t count, const tdm_tensor *inputs)
{
    tdm_tensor result = tdm_vector(tdm_context_of(inputs[0]), TDM_F64, 1);
    tdm_eval(result, formula, count, inputs);
    double value = read_scalar(result);
    tdm_free(result);
    return value;
}

static inline bool is_finite(tdm_tensor t)
{
    return evaluate_scalar("sum(!(abs(a) < inf))", 1, &t) == 0;
}

#endif
