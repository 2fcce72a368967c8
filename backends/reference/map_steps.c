/* What each step of a program means, in double and in wrapping int64. */
#include "backends/common/step.h"
#include "backends/reference/reference.h"

double reference_real_step(tdm_opcode opcode, double x, double y, double z)
{
    switch (opcode) {
    case TDM_OP_EXP: return exp(x);
    case TDM_OP_EXPM1: return expm1(x);
    case TDM_OP_LOG: return log(x);
    case TDM_OP_LOG1P: return log1p(x);
    case TDM_OP_SIN: return sin(x);
    case TDM_OP_COS: return cos(x);
    case TDM_OP_TANH: return tanh(x);
    case TDM_OP_ERF: return erf(x);
    case TDM_OP_SIGMOID: return 1 / (1 + exp(-x));
    case TDM_OP_POW: return pow(x, y);
    default: return exact_step(opcode, x, y, z);
    }
}

int64_t reference_integer_step(tdm_opcode opcode, int64_t x, int64_t y, int64_t z)
{
    /* Signed overflow is undefined, and unsigned overflow wraps. */
    uint64_t x_bits = (uint64_t)x;
    uint64_t y_bits = (uint64_t)y;

    switch (opcode) {
    case TDM_OP_NEGATE: return (int64_t)-x_bits;
    case TDM_OP_NOT: return !x;
    case TDM_OP_ABS: return x < 0 ? (int64_t)-x_bits : x;
    case TDM_OP_FLOOR:
    case TDM_OP_CEIL: return x;
    case TDM_OP_ADD: return (int64_t)(x_bits + y_bits);
    case TDM_OP_SUBTRACT: return (int64_t)(x_bits - y_bits);
    case TDM_OP_MULTIPLY: return (int64_t)(x_bits * y_bits);
    case TDM_OP_REMAINDER: return y == 0 || y == -1 ? 0 : x % y;
    case TDM_OP_MAXIMUM: return x > y ? x : y;
    case TDM_OP_MINIMUM: return x < y ? x : y;
    case TDM_OP_LESS: return x < y;
    case TDM_OP_LESS_EQUAL: return x <= y;
    case TDM_OP_GREATER: return x > y;
    case TDM_OP_GREATER_EQUAL: return x >= y;
    case TDM_OP_EQUAL: return x == y;
    case TDM_OP_NOT_EQUAL: return x != y;
    case TDM_OP_AND: return x && y;
    case TDM_OP_OR: return x || y;
    case TDM_OP_SELECT: return x ? y : z;
    case TDM_OP_BIT_NOT: return ~x;
    case TDM_OP_BIT_AND: return x & y;
    case TDM_OP_BIT_OR: return x | y;
    case TDM_OP_BIT_XOR: return x ^ y;
    case TDM_OP_SHIFT_LEFT: return y_bits > 63 ? 0 : (int64_t)(x_bits << y);
    case TDM_OP_SHIFT_RIGHT: return x >> (y_bits > 63 ? 63 : y);
    default: return 0; /* the core sends no other in int64 */
    }
}
