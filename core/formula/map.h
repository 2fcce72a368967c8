/* Running formulas: the checks, the working type and the call record of TDM_MAP. */
#ifndef CORE_FORMULA_MAP_H
#define CORE_FORMULA_MAP_H

#include "core/formula/parser.h"
#include "core/request.h"

/* Changes to the working type that the operands would give. */
typedef enum map_width { AS_OPERANDS, NEVER_WRAPS /* double for int64 */, IN_DOUBLE } map_width;

typedef struct map_job {
    const char *formula;
    int output_count;
    int input_count;
    const tdm_operand *operands; /* the outputs, then a, b, c, ..., then those of a blend */
    const char *const *names;    /* of the operands, for messages; NULL if all has been checked */
    map_width width;
    blend_kind blend;
} map_job;

tdm_status run_map(request *r, const map_job *job);

/* For evaluate.c: where the job's operands have a letter of its formula, and the type in which they
 * work. `fractional` says whether the formula needs a floating one. */
static inline int place_of_letter(const map_job *job, int letter)
{
    return job->output_count + letter + (letter < 0 ? job->input_count : 0);
}

tdm_dtype working_type(const map_job *job, bool fractional);

/* A job with one output, as a list of operands: MAP("a + b", out, x, y). */
#define MAP(text, ...)                                                                             \
    .formula = (text), .output_count = 1, .operands = (tdm_operand[]){__VA_ARGS__},                \
    .input_count = (int)(sizeof((tdm_operand[]){__VA_ARGS__}) / sizeof(tdm_operand)) - 1

/* Runs one step of a function that has checked its operands. */
#define COMPUTE(r, text, ...) run_map(r, &(map_job){MAP(text, __VA_ARGS__)})

/* The same into a temporary like the first input: DERIVE(r, &sum, TDM_I64, "a + b", x, y). */
#define DERIVE(r, made, type, text, ...)                                                           \
    derive(r, made, type, (map_job){MAP(text, (tdm_operand){0}, __VA_ARGS__)})
tdm_status derive(request *r, tdm_operand *made, tdm_dtype type, map_job job);

tdm_status copy_operand(request *r, const tdm_operand *out, const tdm_operand *in);
tdm_status fill_operand(request *r, const tdm_operand *out, double value);

/* out = alpha in + beta out. beta == 0 never reads `out`. */
tdm_status blend_operand(request *r, const tdm_operand *out, double alpha, const tdm_operand *in,
                         double beta);

/* out = beta out, which is what a sum with no terms leaves. */
tdm_status scale_output(request *r, const tdm_operand *out, double beta);

#endif
