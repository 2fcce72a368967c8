/* Puts the axes of a checked formula into the form that TDM_MAP promises, and issues it. */
#ifndef CORE_FORMULA_MAP_LAYOUT_H
#define CORE_FORMULA_MAP_LAYOUT_H

#include "core/request.h"

typedef struct map_layout {
    const tdm_program *program;
    tdm_dtype working_type;
    tdm_operand domain; /* only its shape counts */

    /* The program's outputs, which have elements, then its inputs; all of the domain's rank. */
    tdm_operand operands[TDM_MAX_FORMULA_OUTPUTS + TDM_MAX_FORMULA_INPUTS];
} map_layout;

tdm_status issue_map(request *r, map_layout *layout);

#endif
