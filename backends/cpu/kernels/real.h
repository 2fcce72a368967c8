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
#include "backends/cpu/kernels/fold.h"
#include "backends/cpu/kernels/gemm.h"
#include "backends/cpu/kernels/operate.h"
#include "backends/cpu/kernels/random.h"
#include "backends/cpu/kernels/real_convert.h"
#include "backends/cpu/kernels/softmax.h"
#include "backends/cpu/kernels/sparse.h"
#include "backends/cpu/kernels/window.h"

INLINE void sweep_own(tdm_opcode opcode, sweep s)
{
    switch (opcode) {
    case TDM_OP_NEGATE: SWEEP(-x);
    case TDM_OP_ABS: SWEEP(vector_abs(x));
    case TDM_OP_FLOOR: SWEEP(vector_floor(x));
    case TDM_OP_CEIL: SWEEP(-vector_floor(-x));
    case TDM_OP_REMAINDER: SWEEP(vector_fmod(x, y));
    case TDM_OP_DIVIDE: SWEEP(x / y);
    case TDM_OP_SQRT: SWEEP(vector_sqrt(x));
    case TDM_OP_EXP: SWEEP(vector_exp(x));
    case TDM_OP_EXPM1: SWEEP(vector_expm1(x));
    case TDM_OP_LOG: SWEEP(vector_log(x));
    case TDM_OP_LOG1P: SWEEP(vector_log1p(x));
    case TDM_OP_SIN: SWEEP(vector_sin(x));
    case TDM_OP_COS: SWEEP(vector_cos(x));
    case TDM_OP_TANH: SWEEP(vector_tanh(x));
    case TDM_OP_ERF: SWEEP(vector_erf(x));
    case TDM_OP_SIGMOID: SWEEP(1 / (1 + vector_exp(-x)));
    case TDM_OP_POW: SWEEP(vector_pow(x, y));
    default: return;
    }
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
    .shift_rows = shift_rows,
    .scale_rows = scale_rows,
    .argmax_rows = argmax_rows,
    .argmax_columns = argmax_columns,
    .find_above = find_above,
    .multiply_panels = multiply_panels,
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
