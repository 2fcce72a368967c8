/* Running formulas: the checks, the working type and the call record of TDM_MAP. */
#ifndef CORE_MAP_H
#define CORE_MAP_H

#include "core/request.h"

typedef struct map_job {
    const char *formula;
    int output_count;
    int input_count;
    const tdm_operand *operands; /* the outputs, then a, b, c, ... */
    const char *const *names;    /* of the operands, for messages */
    bool never_wraps;            /* work in double where the types would have it int64 */
} map_job;

tdm_status run_map(request *r, const map_job *job);

tdm_status copy_operand(request *r, const tdm_operand *out, const tdm_operand *in);
tdm_status fill_operand(request *r, const tdm_operand *out, double value);

#endif
