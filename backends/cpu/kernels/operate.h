/* One step of a program over an array: the loop, and the opcodes that all working types share.
 * The including file defines the arithmetic that they use first, and sweep_own() after. */
#ifndef BACKENDS_CPU_KERNELS_OPERATE_H
#define BACKENDS_CPU_KERNELS_OPERATE_H

#include "backends/cpu/kernels/vector.h"

/* An argument as the loop sees it: position i is at data[i & mask]. */
typedef struct argument {
    const number *data;
    int64_t mask;
} argument;

typedef struct sweep {
    number *out;
    argument x, y, z;
    const number *ahead;
    int64_t count; /* a multiple of LANES */
} sweep;

/* Stores `formula` of the vectors x, y and z throughout the sweep `s`. */
#define SWEEP(formula)                                                                             \
    for (int64_t i = 0; i < s.count; i += LANES) {                                                 \
        __attribute__((unused)) vector x = load(s.x.data + (i & s.x.mask));                        \
        __attribute__((unused)) vector y = load(s.y.data + (i & s.y.mask));                        \
        __attribute__((unused)) vector z = load(s.z.data + (i & s.z.mask));                        \
        __builtin_prefetch(s.ahead + i);                                                           \
        store(s.out + i, formula);                                                                 \
    }                                                                                              \
    return

#define TRUTH(comparison) ((vector)((bitwise)(comparison) & (bitwise)splat(1)))

INLINE void sweep_own(tdm_opcode opcode, sweep s);

INLINE void sweep_any(tdm_opcode opcode, sweep s)
{
    switch (opcode) {
    case TDM_OP_NOT: SWEEP(TRUTH(x == 0));
    case TDM_OP_ADD: SWEEP(add(x, y));
    case TDM_OP_SUBTRACT: SWEEP(subtract(x, y));
    case TDM_OP_MULTIPLY: SWEEP(multiply(x, y));
    case TDM_OP_MAXIMUM: SWEEP(maximum(x, y));
    case TDM_OP_MINIMUM: SWEEP(minimum(x, y));
    case TDM_OP_LESS: SWEEP(TRUTH(x < y));
    case TDM_OP_LESS_EQUAL: SWEEP(TRUTH(x <= y));
    case TDM_OP_GREATER: SWEEP(TRUTH(x > y));
    case TDM_OP_GREATER_EQUAL: SWEEP(TRUTH(x >= y));
    case TDM_OP_EQUAL: SWEEP(TRUTH(x == y));
    case TDM_OP_NOT_EQUAL: SWEEP(TRUTH(x != y));
    case TDM_OP_AND: SWEEP(TRUTH((x != 0) & (y != 0)));
    case TDM_OP_OR: SWEEP(TRUTH((x != 0) | (y != 0)));
    case TDM_OP_SELECT: SWEEP(choose((bitwise)(x != 0), y, z));
    default: sweep_own(opcode, s);
    }
}

INLINE argument argument_of(cpu_values values)
{
    static const number unused[LANES];
    if (!values.data)
        return (argument){unused, 0};
    return (argument){values.data, values.uniform ? 0 : -1};
}

static void operate_on_vectors(const cpu_operation *operation)
{
    sweep s = {
        .out = operation->out,
        .x = argument_of(operation->x),
        .y = argument_of(operation->y),
        .z = argument_of(operation->z),
        .ahead = operation->ahead ? operation->ahead : operation->out,
        .count = operation->count & -LANES,
    };
    sweep_any(operation->opcode, s);
}

INLINE cpu_values padded(cpu_values values, int64_t start, int64_t count, number *room)
{
    if (!values.data || values.uniform)
        return values;
    store(room, load_first((const number *)values.data + start, count, splat(1)));
    return (cpu_values){room, false};
}

/* The last few values go through the same code as the rest, so that position changes no result. */
static void operate_on_tail(const cpu_operation *operation)
{
    int64_t start = operation->count & -LANES;
    int64_t count = operation->count - start;
    number room[4][LANES];
    cpu_operation tail = {
        .opcode = operation->opcode,
        .count = LANES,
        .out = room[0],
        .x = padded(operation->x, start, count, room[1]),
        .y = padded(operation->y, start, count, room[2]),
        .z = padded(operation->z, start, count, room[3]),
    };
    operate_on_vectors(&tail);
    store_first((number *)operation->out + start, count, load(room[0]));
}

static void operate(const cpu_operation *operation)
{
    if (operation->count >= LANES)
        operate_on_vectors(operation);
    if (operation->count % LANES != 0)
        operate_on_tail(operation);
}

#endif
