/* The work that a call stands for, whatever a back end does to get its result. */
#ifndef PLUGINS_PROFILE_COST_H
#define PLUGINS_PROFILE_COST_H

#include <tandem/backend.h>

typedef struct cost {
    double bytes; /* if each element is read or written once */
    double flops; /* of products, factors and solves; else 0 */
} cost;

cost cost_of(const tdm_call *call);

#endif
