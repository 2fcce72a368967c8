/* Programs: what the core makes of a formula, and what TDM_MAP runs. Part of <tandem/backend.h>. */
#ifndef TANDEM_PROGRAM_H
#define TANDEM_PROGRAM_H

#include <tandem/tandem.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Every step of a call works in one type: float, double or wrapping int64. Truth is 1 or 0, and
 * anything but zero is true, NaN too. x, y and z are the step's arguments. */
typedef enum tdm_opcode {
    TDM_OP_INPUT,   /* input number `integer`, converted to the working type */
    TDM_OP_LITERAL, /* `real` converted to the working type; in int64, `integer` */

    /* In every working type, and the same bits everywhere but for a NaN's sign and payload. */
    TDM_OP_NEGATE,
    TDM_OP_NOT,
    TDM_OP_ABS,
    TDM_OP_FLOOR,
    TDM_OP_CEIL,
    TDM_OP_ADD,
    TDM_OP_SUBTRACT,
    TDM_OP_MULTIPLY,
    TDM_OP_REMAINDER, /* fmod; in int64 C's %, and 0 where y is 0 or -1 */
    TDM_OP_MAXIMUM,   /* x > y || x != x ? x : y */
    TDM_OP_MINIMUM,   /* x < y || x != x ? x : y */
    TDM_OP_LESS,
    TDM_OP_LESS_EQUAL,
    TDM_OP_GREATER,
    TDM_OP_GREATER_EQUAL,
    TDM_OP_EQUAL,
    TDM_OP_NOT_EQUAL,
    TDM_OP_AND,
    TDM_OP_OR,
    TDM_OP_SELECT, /* x ? y : z */

    /* In int64 only. A shift by less than 0 or more than 63 shifts every bit out. */
    TDM_OP_BIT_NOT,
    TDM_OP_BIT_AND,
    TDM_OP_BIT_OR,
    TDM_OP_BIT_XOR,
    TDM_OP_SHIFT_LEFT,
    TDM_OP_SHIFT_RIGHT, /* keeps the sign */

    /* In float and double only, correctly rounded. */
    TDM_OP_DIVIDE,
    TDM_OP_SQRT,

    /* In float and double only, within 4 ulp. */
    TDM_OP_EXP,
    TDM_OP_EXPM1,
    TDM_OP_LOG,
    TDM_OP_LOG1P,
    TDM_OP_SIN,
    TDM_OP_COS,
    TDM_OP_TANH,
    TDM_OP_ERF,
    TDM_OP_SIGMOID, /* 1 / (1 + exp(-x)); may give 0 for a subnormal result */
    TDM_OP_POW,

    /* Reductions of x. NaN spreads. Over nothing they give 0, the least value, the greatest value,
     * -inf and 0. */
    TDM_OP_SUM,
    TDM_OP_MAX,
    TDM_OP_MIN,
    TDM_OP_LOGSUMEXP, /* in float and double only; +inf if a term is, and none is NaN */
    TDM_OP_NORM,      /* likewise; sqrt(sum(x x)), whose squares neither overflow nor underflow */
} tdm_opcode;

typedef struct tdm_step {
    tdm_opcode opcode;
    int32_t arguments[3]; /* earlier steps; -1 where unused */
    int64_t integer;
    double real;
} tdm_step;

/* Steps before the reduction feed it alone, and run for every element of the call's domain. Steps
 * after it refer to nothing before it, and run once for each element of the outputs. Every step and
 * every input is used.
 *
 * A result is stored by conversion: to a floating type, rounded once to nearest even; from a
 * floating type to an integer, truncated and saturated, with NaN as 0; from int64, wrapped. */
typedef struct tdm_program {
    size_t size; /* of this struct */
    uint64_t id; /* a hash of all the rest, never 0, to key caches by */
    const tdm_step *steps;
    const int32_t *results; /* the step that each output stores */
    int32_t step_count;     /* at most TDM_MAX_FORMULA_STEPS */
    int32_t input_count;
    int32_t output_count;
    int32_t reduction; /* the step that reduces, or -1 */
} tdm_program;

typedef enum tdm_opcode_class {
    TDM_CLASS_PLAIN,       /* exact in every working type */
    TDM_CLASS_BITWISE,     /* needs int64 */
    TDM_CLASS_FRACTIONAL,  /* needs a floating type, and is correctly rounded */
    TDM_CLASS_APPROXIMATE, /* needs a floating type, and differs between back ends */
} tdm_opcode_class;

typedef struct tdm_opcode_info {
    const char *name; /* as a formula spells it */
    int32_t arity;
    tdm_opcode_class opcode_class;
    bool reduces;
} tdm_opcode_info;

/* NULL for an opcode that this core does not know. A module that meets an opcode that it does not
 * know itself returns TDM_ERR_UNSUPPORTED. */
const tdm_opcode_info *tdm_describe_opcode(tdm_opcode opcode);

#ifdef __cplusplus
}
#endif

#endif
