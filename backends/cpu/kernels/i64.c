/* The kernels that work in wrapping int64. */
#include <stdint.h>

typedef int64_t number;
typedef uint64_t number_bits;
#define LEAST INT64_MIN
#define GREATEST INT64_MAX

#include "backends/cpu/kernels/vector.h"

INLINE vector add(vector x, vector y)
{
    return (vector)((bitwise)x + (bitwise)y);
}

INLINE vector subtract(vector x, vector y)
{
    return (vector)((bitwise)x - (bitwise)y);
}

INLINE vector multiply(vector x, vector y)
{
    return (vector)((bitwise)x * (bitwise)y);
}

INLINE vector maximum(vector x, vector y)
{
    return choose((bitwise)(x > y), x, y);
}

INLINE vector minimum(vector x, vector y)
{
    return choose((bitwise)(x < y), x, y);
}

#include "backends/cpu/kernels/convert.h"
#include "backends/cpu/kernels/fold.h"
#include "backends/cpu/kernels/operate.h"

INLINE bitwise is_shift(vector count)
{
    return (bitwise)((bitwise)count < 64);
}

INLINE void apply_own(const cpu_operation *step, vector *held, stretch at)
{
    switch (step->opcode) {
    case TDM_OP_NEGATE: EACH(subtract(splat(0), x));
    case TDM_OP_ABS: EACH(maximum(x, subtract(splat(0), x)));
    case TDM_OP_REMAINDER: EACH_PAIR(x % choose((bitwise)((y == 0) | (y == -1)), splat(1), y));
    case TDM_OP_BIT_NOT: EACH(~x);
    case TDM_OP_BIT_AND: EACH_PAIR(x & y);
    case TDM_OP_BIT_OR: EACH_PAIR(x | y);
    case TDM_OP_BIT_XOR: EACH_PAIR(x ^ y);
    case TDM_OP_SHIFT_LEFT: EACH_PAIR((vector)((bitwise)x << (bitwise)(y & 63) & is_shift(y)));
    case TDM_OP_SHIFT_RIGHT: EACH_PAIR(x >> choose(is_shift(y), y, splat(63)));
    default: return; /* floor and ceil */
    }
}

/* NOLINTBEGIN(bugprone-branch-clone): it does not look inside an OpenMP loop. */
/* Only integers are ever worked on in int64. */
static void convert_from(void *out, const void *in, tdm_dtype in_type, int64_t count)
{
    switch (in_type) {
    case TDM_U8: CONVERT(number, uint8_t, x);
    case TDM_I32: CONVERT(number, int32_t, x);
    default: CONVERT(number, int64_t, x);
    }
}

static void convert_to(void *out, tdm_dtype out_type, const void *in, int64_t count)
{
    switch (out_type) {
    case TDM_U8: CONVERT(uint8_t, number, x);
    case TDM_I32: CONVERT(uint32_t, number, x);
    default: CONVERT(int64_t, number, x);
    }
}
/* NOLINTEND(bugprone-branch-clone) */

const cpu_kernels I64_KERNELS = {
    .isa = &ISA,
    .type = TDM_I64,
    .size = SIZE,
    .operate = operate,
    .convert_from = convert_from,
    .convert_to = convert_to,
    .spread = spread,
    .identity = identity,
    .fold_rows = fold_rows,
};
