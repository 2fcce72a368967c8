/* The one description of each opcode. */
#include <tandem/backend.h>

static const tdm_opcode_info opcodes[] = {
    [TDM_OP_INPUT] = {"input", 0, TDM_CLASS_PLAIN, false},
    [TDM_OP_LITERAL] = {"literal", 0, TDM_CLASS_PLAIN, false},
    [TDM_OP_NEGATE] = {"-", 1, TDM_CLASS_PLAIN, false},
    [TDM_OP_NOT] = {"!", 1, TDM_CLASS_PLAIN, false},
    [TDM_OP_ABS] = {"abs", 1, TDM_CLASS_PLAIN, false},
    [TDM_OP_FLOOR] = {"floor", 1, TDM_CLASS_PLAIN, false},
    [TDM_OP_CEIL] = {"ceil", 1, TDM_CLASS_PLAIN, false},
    [TDM_OP_ADD] = {"+", 2, TDM_CLASS_PLAIN, false},
    [TDM_OP_SUBTRACT] = {"-", 2, TDM_CLASS_PLAIN, false},
    [TDM_OP_MULTIPLY] = {"*", 2, TDM_CLASS_PLAIN, false},
    [TDM_OP_REMAINDER] = {"%", 2, TDM_CLASS_PLAIN, false},
    [TDM_OP_MAXIMUM] = {"maximum", 2, TDM_CLASS_PLAIN, false},
    [TDM_OP_MINIMUM] = {"minimum", 2, TDM_CLASS_PLAIN, false},
    [TDM_OP_LESS] = {"<", 2, TDM_CLASS_PLAIN, false},
    [TDM_OP_LESS_EQUAL] = {"<=", 2, TDM_CLASS_PLAIN, false},
    [TDM_OP_GREATER] = {">", 2, TDM_CLASS_PLAIN, false},
    [TDM_OP_GREATER_EQUAL] = {">=", 2, TDM_CLASS_PLAIN, false},
    [TDM_OP_EQUAL] = {"==", 2, TDM_CLASS_PLAIN, false},
    [TDM_OP_NOT_EQUAL] = {"!=", 2, TDM_CLASS_PLAIN, false},
    [TDM_OP_AND] = {"&&", 2, TDM_CLASS_PLAIN, false},
    [TDM_OP_OR] = {"||", 2, TDM_CLASS_PLAIN, false},
    [TDM_OP_SELECT] = {"?:", 3, TDM_CLASS_PLAIN, false},
    [TDM_OP_BIT_NOT] = {"~", 1, TDM_CLASS_BITWISE, false},
    [TDM_OP_BIT_AND] = {"&", 2, TDM_CLASS_BITWISE, false},
    [TDM_OP_BIT_OR] = {"|", 2, TDM_CLASS_BITWISE, false},
    [TDM_OP_BIT_XOR] = {"^", 2, TDM_CLASS_BITWISE, false},
    [TDM_OP_SHIFT_LEFT] = {"<<", 2, TDM_CLASS_BITWISE, false},
    [TDM_OP_SHIFT_RIGHT] = {">>", 2, TDM_CLASS_BITWISE, false},
    [TDM_OP_DIVIDE] = {"/", 2, TDM_CLASS_FRACTIONAL, false},
    [TDM_OP_SQRT] = {"sqrt", 1, TDM_CLASS_FRACTIONAL, false},
    [TDM_OP_EXP] = {"exp", 1, TDM_CLASS_APPROXIMATE, false},
    [TDM_OP_EXPM1] = {"expm1", 1, TDM_CLASS_APPROXIMATE, false},
    [TDM_OP_LOG] = {"log", 1, TDM_CLASS_APPROXIMATE, false},
    [TDM_OP_LOG1P] = {"log1p", 1, TDM_CLASS_APPROXIMATE, false},
    [TDM_OP_SIN] = {"sin", 1, TDM_CLASS_APPROXIMATE, false},
    [TDM_OP_COS] = {"cos", 1, TDM_CLASS_APPROXIMATE, false},
    [TDM_OP_TANH] = {"tanh", 1, TDM_CLASS_APPROXIMATE, false},
    [TDM_OP_ERF] = {"erf", 1, TDM_CLASS_APPROXIMATE, false},
    [TDM_OP_SIGMOID] = {"sigmoid", 1, TDM_CLASS_APPROXIMATE, false},
    [TDM_OP_POW] = {"pow", 2, TDM_CLASS_APPROXIMATE, false},
    [TDM_OP_SUM] = {"sum", 1, TDM_CLASS_PLAIN, true},
    [TDM_OP_MAX] = {"max", 1, TDM_CLASS_PLAIN, true},
    [TDM_OP_MIN] = {"min", 1, TDM_CLASS_PLAIN, true},
    [TDM_OP_LOGSUMEXP] = {"logsumexp", 1, TDM_CLASS_APPROXIMATE, true},
};

const tdm_opcode_info *tdm_describe_opcode(tdm_opcode opcode)
{
    return (size_t)opcode < sizeof opcodes / sizeof *opcodes ? &opcodes[opcode] : NULL;
}
