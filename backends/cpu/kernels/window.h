/* What one tap of a window does to a grid. */
#ifndef BACKENDS_CPU_KERNELS_WINDOW_H
#define BACKENDS_CPU_KERNELS_WINDOW_H

#include "backends/cpu/kernels/vector.h"

typedef enum tap_effect { ADD, ADD_IF_LEADING, CONTEST } tap_effect;

typedef struct column_steps {
    int64_t to, from, leaders;
} column_steps;

INLINE void apply_tap_by_steps(tap_effect effect, cpu_tap t, column_steps step)
{
    for (int64_t row = 0; row < t.rows; row++) {
        number *to = (number *)t.to.data + row * t.to.row_stride;
        const number *from = (const number *)t.from.data + row * t.from.row_stride;
        int32_t *leaders =
            effect == ADD ? NULL : (int32_t *)t.leaders.data + row * t.leaders.row_stride;
#pragma omp simd
        for (int64_t col = 0; col < t.cols; col++) {
            number held = to[col * step.to], x = from[col * step.from];
            int32_t leader = effect == ADD ? t.number : leaders[col * step.leaders];
            if (effect == CONTEST) {
                bool wins = (!(x <= held) & !isnan(held)) | (leader < 0);
                leaders[col * step.leaders] = wins ? t.number : leader;
                to[col * step.to] = wins ? x : held;
            } else {
                to[col * step.to] = held + (leader == t.number ? x : 0);
            }
        }
    }
}

/* The usual strides are spelt out, so that they become whole loads and shuffles. */
INLINE void apply_tap(tap_effect effect, const cpu_tap *t)
{
    const column_steps step = {t->to.col_stride, t->from.col_stride,
                               effect == ADD ? 1 : t->leaders.col_stride};
    if (step.to == 1 && step.from == 1 && step.leaders == 1)
        apply_tap_by_steps(effect, *t, (column_steps){1, 1, 1});
    else if (step.to == 1 && step.from == 2 && step.leaders == 1)
        apply_tap_by_steps(effect, *t, (column_steps){1, 2, 1});
    else if (step.from == 1 && step.leaders == 1)
        apply_tap_by_steps(effect, *t, (column_steps){step.to, 1, 1});
    else
        apply_tap_by_steps(effect, *t, step);
}

static void add_tap(const cpu_tap *tap)
{
    apply_tap(ADD, tap);
}

static void add_leading_tap(const cpu_tap *tap)
{
    apply_tap(ADD_IF_LEADING, tap);
}

static void contest_tap(const cpu_tap *tap)
{
    apply_tap(CONTEST, tap);
}

#endif
