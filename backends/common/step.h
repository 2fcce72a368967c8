/* What the steps of a program mean in double, where every back end gives the same bits. */
#ifndef BACKENDS_COMMON_STEP_H
#define BACKENDS_COMMON_STEP_H

#include <math.h>
#include <tandem/program.h>

/* Rounding this to float gives what float arithmetic does, as double has over twice the digits.
 * Any other opcode gives NaN. */
static inline double exact_step(tdm_opcode opcode, double x, double y, double z)
{
    switch (opcode) {
    case TDM_OP_NEGATE: return -x;
    case TDM_OP_NOT: return x == 0;
    case TDM_OP_ABS: return fabs(x);
    case TDM_OP_FLOOR: return floor(x);
    case TDM_OP_CEIL: return ceil(x);
    case TDM_OP_ADD: return x + y;
    case TDM_OP_SUBTRACT: return x - y;
    case TDM_OP_MULTIPLY: return x * y;
    case TDM_OP_REMAINDER: return fmod(x, y);
    case TDM_OP_MAXIMUM: return x > y || isnan(x) ? x : y;
    case TDM_OP_MINIMUM: return x < y || isnan(x) ? x : y;
    case TDM_OP_LESS: return x < y;
    case TDM_OP_LESS_EQUAL: return x <= y;
    case TDM_OP_GREATER: return x > y;
    case TDM_OP_GREATER_EQUAL: return x >= y;
    case TDM_OP_EQUAL: return x == y;
    case TDM_OP_NOT_EQUAL: return x != y;
    case TDM_OP_AND: return x != 0 && y != 0;
    case TDM_OP_OR: return x != 0 || y != 0;
    case TDM_OP_SELECT: return x != 0 ? y : z;
    case TDM_OP_DIVIDE: return x / y;
    case TDM_OP_SQRT: return sqrt(x);
    default: return NAN;
    }
}

#endif
