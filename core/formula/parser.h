/* From a formula's text to a graph of its steps. */
#ifndef CORE_FORMULA_PARSER_H
#define CORE_FORMULA_PARSER_H

#include <tandem/backend.h>

/* What is made of the formula's one result: alpha result, or alpha result + beta old. */
typedef enum blend_kind { BLEND_NONE, BLEND_ALPHA, BLEND_ALPHA_BETA } blend_kind;

/* A blend's own inputs follow the user's, so their letters count back from the end. */
enum { BLEND_INPUTS = 3, ALPHA_LETTER = -3, BETA_LETTER = -2, OLD_LETTER = -1 };

/* No two nodes are alike, and each follows its arguments. An input's `integer` is its letter. */
typedef struct graph {
    tdm_step nodes[TDM_MAX_FORMULA_STEPS];
    int node_count;
    int results[TDM_MAX_FORMULA_OUTPUTS];
    int result_count;
    int reduction;     /* or -1 */
    bool has_fraction; /* a number that is not written as an int64 */
} graph;

tdm_status parse_formula(const char *text, blend_kind blend, graph *parsed);

#endif
