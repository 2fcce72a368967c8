/* The kernels of a floating type: the body of f32.c and f64.c. */
#ifndef BACKENDS_CPU_KERNELS_REAL_H
#define BACKENDS_CPU_KERNELS_REAL_H

#include "backends/cpu/kernels/maths.h"

#define LEAST (-INFINITY)
#define GREATEST INFINITY

INLINE vector add(vector x, vector y)
{
    return x + y;
}

INLINE vector subtract(vector x, vector y)
{
    return x - y;
}

INLINE vector multiply(vector x, vector y)
{
    return x * y;
}

#include "backends/cpu/kernels/argmax.h"
#include "backends/cpu/kernels/exponential.h"
#include "backends/cpu/kernels/fold.h"
#include "backends/cpu/kernels/gemm.h"
#include "backends/cpu/kernels/operate.h"
#include "backends/cpu/kernels/random.h"
#include "backends/cpu/kernels/real_convert.h"
#include "backends/cpu/kernels/softmax.h"
#include "backends/cpu/kernels/sparse.h"
#include "backends/cpu/kernels/window.h"

static vector call_function(tdm_opcode opcode, vector x, vector y)
{
    switch (opcode) {
    case TDM_OP_REMAINDER: return vector_fmod(x, y);
    case TDM_OP_EXPM1: return vector_expm1(x);
    case TDM_OP_LOG: return vector_log(x);
    case TDM_OP_LOG1P: return vector_log1p(x);
    case TDM_OP_SIN: return vector_sin(x);
    case TDM_OP_COS: return vector_cos(x);
    case TDM_OP_ERF: return vector_erf(x);
    default: return vector_pow(x, y);
    }
}

static __attribute__((noinline)) void call_functions(const cpu_operation *step, vector *x,
                                                     stretch at)
{
    for (int64_t v = 0; v < at.vectors; v++)
        x[v] = call_function(step->opcode, x[v], step->y.data ? vector_of(step->y, at, v) : x[v]);
}

INLINE void apply_own(const cpu_operation *step, vector *held, stretch at)
{
    switch (step->opcode) {
    case TDM_OP_NEGATE: EACH(-x);
    case TDM_OP_ABS: EACH(vector_abs(x));
    case TDM_OP_FLOOR: EACH(vector_floor(x));
    case TDM_OP_CEIL: EACH(-vector_floor(-x));
    case TDM_OP_DIVIDE: EACH_COMMON_PAIR(x / y);
    case TDM_OP_SQRT: EACH(vector_sqrt(x));
    case TDM_OP_EXP: EACH(vector_exp(x));
    case TDM_OP_TANH: EACH(vector_tanh(x));
    case TDM_OP_SIGMOID: EACH(1 / (1 + vector_exp(-x)));
    default: break;
    }

    /* No vector register outlasts a call. Working on a copy lets all other steps keep theirs. */
    vector copy[CPU_STRIP_VECTORS];
    FOR_VECTORS (at)
        copy[v] = held[v];
    call_functions(step, copy, at);
    EACH(copy[v]);
}

const cpu_kernels KERNELS = {
    .isa = &ISA,
    .type = NUMBER_TYPE,
    .size = SIZE,
    .operate = operate,
    .convert_from = convert_from,
    .convert_to = convert_to,
    .spread = spread,
    .identity = identity,
    .fold_rows = fold_rows,
    .exponentiate_rows = exponentiate_rows,
    .shift_rows = shift_rows,
    .scale_rows = scale_rows,
    .argmax_rows = argmax_rows,
    .argmax_columns = argmax_columns,
    .find_above = find_above,
    .multiply_panels = multiply_panels,
    .add_bias = add_bias,
    .panel_width = PANEL_WIDTH,
    .multiply_sparse = multiply_sparse,
    .multiply_sampled = multiply_sampled,
    .add_tap = add_tap,
    .add_leading_tap = add_leading_tap,
    .contest_tap = contest_tap,
    .uniform = uniform,
    .normal = normal,
};

#endif
