/* A chain of a program's steps over arrays. A strip of values stays in registers from step to step,
 * and the whole chain runs on it before the next, so memory is read as evenly as by a plain loop.
 *
 * The including file defines the arithmetic that all working types share first, and apply_own()
 * after.
 */
#ifndef BACKENDS_CPU_KERNELS_OPERATE_H
#define BACKENDS_CPU_KERNELS_OPERATE_H

#include "backends/cpu/kernels/vector.h"

enum { STRIP_LENGTH = CPU_STRIP_VECTORS * LANES };

/* Some vectors of the arrays, from position `start`. Only a single one may have fewer lanes. */
typedef struct stretch {
    int64_t start;
    int64_t vectors, lanes;
} stretch;

#define FOR_VECTORS(at) _Pragma("GCC unroll 8") for (int64_t v = 0; v < (at).vectors; v++)

/* By a mask, since a step is only a few cycles long, and has too many branches as it is. */
INLINE int64_t offset_of(stretch at, bool fleeting)
{
    return at.start & ((int64_t)fleeting - 1);
}

/* Spare lanes hold 1, which no function is slow on. */
INLINE vector load_lanes(const number *from, stretch at)
{
    return at.lanes == LANES ? load(from) : load_first(from, at.lanes, splat(1));
}

INLINE vector array_vector(cpu_values values, stretch at, int64_t v)
{
    const number *first = (const number *)values.data + offset_of(at, values.fleeting);
    return load_lanes(first + v * LANES, at);
}

INLINE vector vector_of(cpu_values values, stretch at, int64_t v)
{
    const number *first =
        (const number *)values.data + offset_of(at, values.fleeting | values.uniform);
    return load_lanes(first + v * LANES * !values.uniform, at);
}

/* Replaces each vector x that is `held` by a formula of it; and in the next three, of y too. */
#define EACH(formula)                                                                              \
    FOR_VECTORS (at) {                                                                             \
        __attribute__((unused)) vector x = held[v];                                                \
        held[v] = (formula);                                                                       \
    }                                                                                              \
    return

#define EACH_WITH(second, formula)                                                                 \
    FOR_VECTORS (at) {                                                                             \
        vector x = held[v], y = (second);                                                          \
        held[v] = (formula);                                                                       \
    }                                                                                              \
    return

#define EACH_PAIR(formula) EACH_WITH(vector_of(step->y, at, v), formula)

/* The commonest steps have a loop for each way in which y may come, and they alone scale it. */
#define EACH_COMMON_PAIR(formula)                                                                  \
    if (step->y_factor) {                                                                          \
        EACH_WITH(multiply(vector_of(step->y, at, v), load(step->y_factor)), formula);             \
    }                                                                                              \
    if (step->y.uniform) {                                                                         \
        EACH_WITH(load(step->y.data), formula);                                                    \
    }                                                                                              \
    EACH_WITH(array_vector(step->y, at, v), formula)

#define TRUTH(comparison) ((vector)((bitwise)(comparison) & (bitwise)splat(1)))

INLINE void apply_own(const cpu_operation *step, vector *held, stretch at);

INLINE void apply(const cpu_operation *step, vector *held, stretch at)
{
    switch (step->opcode) {
    case TDM_OP_NOT: EACH(TRUTH(x == 0));
    case TDM_OP_ADD: EACH_COMMON_PAIR(add(x, y));
    case TDM_OP_SUBTRACT: EACH_COMMON_PAIR(subtract(x, y));
    case TDM_OP_MULTIPLY: EACH_COMMON_PAIR(multiply(x, y));
    case TDM_OP_MAXIMUM: EACH_PAIR(maximum(x, y));
    case TDM_OP_MINIMUM: EACH_PAIR(minimum(x, y));
    case TDM_OP_LESS: EACH_PAIR(TRUTH(x < y));
    case TDM_OP_LESS_EQUAL: EACH_PAIR(TRUTH(x <= y));
    case TDM_OP_GREATER: EACH_PAIR(TRUTH(x > y));
    case TDM_OP_GREATER_EQUAL: EACH_PAIR(TRUTH(x >= y));
    case TDM_OP_EQUAL: EACH_PAIR(TRUTH(x == y));
    case TDM_OP_NOT_EQUAL: EACH_PAIR(TRUTH(x != y));
    case TDM_OP_AND: EACH_PAIR(TRUTH((x != 0) & (y != 0)));
    case TDM_OP_OR: EACH_PAIR(TRUTH((x != 0) | (y != 0)));
    case TDM_OP_SELECT:
        EACH(choose((bitwise)(x != 0), vector_of(step->y, at, v), vector_of(step->z, at, v)));
    default: apply_own(step, held, at);
    }
}

INLINE void take_strip(vector *held, const cpu_operation *step, stretch at)
{
    const cpu_values x = step->x;
    if (__builtin_expect(x.uniform, false))
        FOR_VECTORS (at)
            held[v] = load(x.data);
    else
        FOR_VECTORS (at)
            held[v] = array_vector(x, at, v);
    if (step->x_factor)
        FOR_VECTORS (at)
            held[v] = multiply(held[v], load(step->x_factor));
}

INLINE void put_strip(const cpu_operation *step, const vector *held, stretch at)
{
    number *out = (number *)step->out + offset_of(at, step->fleeting);
    if (at.lanes < LANES)
        store_first(out, at.lanes, held[0]);
    else if (at.vectors > 1 && step->streams && (uintptr_t)out % CPU_LINE == 0)
        FOR_VECTORS (at)
            stream_chunk(out + v * LANES, (chunk)held[v]);
    else
        FOR_VECTORS (at)
            store(out + v * LANES, held[v]);
}

INLINE void fetch_strip(const cpu_operation *step, stretch at)
{
    if (step->ahead)
        FOR_VECTORS (at)
            if (v * CHUNK % CPU_LINE == 0)
                __builtin_prefetch((const number *)step->ahead + at.start + v * LANES);
}

INLINE void run_chain(const cpu_operation *step, const cpu_operation *end, stretch at)
{
    vector held[CPU_STRIP_VECTORS];
    take_strip(held, step, at);
    for (;;) {
        fetch_strip(step, at);
        apply(step, held, at);
        if (step->out)
            put_strip(step, held, at);
        if (++step == end)
            return;
        if (step->x.data)
            take_strip(held, step, at);
    }
}

INLINE void run_strips(const cpu_operation *chain, int length, int64_t start, int64_t end)
{
    for (; start < end; start += STRIP_LENGTH)
        run_chain(chain, chain + length, (stretch){start, CPU_STRIP_VECTORS, LANES});
}

/* With constants in place of its fields, a step compiles to the plain loop. */
INLINE void run_alone(tdm_opcode opcode, const cpu_operation *step, int64_t start, int64_t end)
{
    const cpu_operation plain = {opcode,
                                 .streams = step->streams,
                                 .out = step->out,
                                 .x = {step->x.data, .uniform = step->x.uniform},
                                 .y = {step->y.data, .uniform = step->y.uniform},
                                 .ahead = step->ahead};
    run_strips(&plain, 1, start, end);
}

static void operate_on_strips(const cpu_operation *chain, int length, int64_t start, int64_t end)
{
    bool alone = length == 1 && !chain->x_factor && !chain->y_factor;
    if (alone && chain->opcode == TDM_OP_ADD)
        run_alone(TDM_OP_ADD, chain, start, end);
    else if (alone && chain->opcode == TDM_OP_MULTIPLY)
        run_alone(TDM_OP_MULTIPLY, chain, start, end);
    else
        run_strips(chain, length, start, end);
}

/* Values at the ends go through the same arithmetic as the rest, so position changes no result. */
static __attribute__((noinline)) void operate_on_vectors(const cpu_operation *chain, int length,
                                                         int64_t start, int64_t end)
{
    for (; start < end; start += LANES)
        run_chain(chain, chain + length,
                  (stretch){start, 1, end - start < LANES ? end - start : LANES});
}

/* Only whole lines can be streamed, so the strips start where the last step's lines do. */
static void operate(const cpu_operation *chain, int length, int64_t count)
{
    const cpu_operation *last = &chain[length - 1];
    int64_t start = 0;
    if (last->streams && count >= STRIP_LENGTH) {
        start = (int64_t)(-(uintptr_t)last->out % CPU_LINE) / SIZE;
        operate_on_vectors(chain, length, 0, start);
    }
    int64_t end = start + ((count - start) & -STRIP_LENGTH);
    if (start < end)
        operate_on_strips(chain, length, start, end);
    if (end < count)
        operate_on_vectors(chain, length, end, count);
}

#endif
