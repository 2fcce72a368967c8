/* What the kernels of split.h share. */
#pragma once

#include "backends/cuda/kernels/own.cuh"
#include "backends/cuda/kernels/reductions.cuh"
#include "backends/cuda/kernels/split.h"
#include "backends/cuda/kernels/team.cuh"

/* A term over its line's scale is (high + low / LOW_GAIN) / HIGH_GAIN, for two halves. The gains
 * keep both far from underflow. */
constexpr float HIGH_GAIN = 0x1p14F, LOW_GAIN = 0x1p11F;

enum { HIGH, LOW, PIECES };

/* Tensor cores take blocks of 8 lines by 8 terms, two deep at a time. */
constexpr int DEPTHS = SLAB_TERMS / 16;
using Octet = Pack<F16, 8>;

struct Slab {
    Octet blocks[2][PIECES][2 * DEPTHS][SLAB_LINES / 2];
};
static_assert(sizeof(Slab) == SLAB_BYTES);

/* Four neighbouring lanes share one line from each half of a slab. The halves take two lines in
 * turn, so that a lane's results are a quad. */
constexpr int LANES_IN_LINE = 4;

INLINE int line_in_slab(int half)
{
    int within = lane_number() / LANES_IN_LINE;
    return within / 2 * QUAD + half * 2 + within % 2;
}

using Quad = Pack<float, QUAD>;

INLINE void store_quad(const split_product &job, int64_t row, int64_t col, Quad sums)
{
    float *out = job.out + row * job.out_stride + col;
    int64_t count = job.b.lines - col;
#pragma unroll
    for (int j = 0; j < QUAD; j++) {
        float x = job.alpha * sums[j];
        if (j < count && job.beta != 0)
            x += job.beta * out[j];
        if (j < count && job.bias)
            x += job.bias[col + j];
        sums[j] = job.rectifies && x < 0 ? 0 : x;
    }

    if (count >= QUAD && reinterpret_cast<uintptr_t>(out) % sizeof(Quad) == 0) {
        store_at_once(reinterpret_cast<Quad *>(out), sums);
        return;
    }
#pragma unroll
    for (int j = 0; j < QUAD; j++)
        if (j < count)
            out[j] = sums[j];
}
