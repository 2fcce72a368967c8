/* From a formula's text to a graph of its steps. */
#ifndef CORE_PARSER_H
#define CORE_PARSER_H

#include <tandem/backend.h>

/* No two nodes are alike, and each comes after its arguments. An input's `integer` is its letter.
 */
typedef struct graph {
    tdm_step nodes[TDM_MAX_FORMULA_STEPS];
    int node_count;
    int results[TDM_MAX_FORMULA_OUTPUTS];
    int result_count;
    int reduction;     /* or -1 */
    bool has_fraction; /* a number that is not written as an int64 */
} graph;

tdm_status parse_formula(const char *text, graph *parsed);

#endif
