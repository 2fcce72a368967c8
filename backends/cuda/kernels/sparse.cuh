/* What the kernels of sparse.h share. */
#pragma once

#include "backends/common/cuts.h"
#include "backends/cuda/kernels/own.cuh"
#include "backends/cuda/kernels/reductions.cuh"
#include "backends/cuda/kernels/sparse.h"
#include "backends/cuda/kernels/team.cuh"

INLINE int64_t integer_at(const integers &list, int64_t i)
{
    return list.wide ? __ldg(static_cast<const int64_t *>(list.data) + i)
                     : __ldg(static_cast<const int32_t *>(list.data) + i);
}

INLINE void put_integer(const integers &list, int64_t i, int64_t value)
{
    if (list.wide)
        static_cast<int64_t *>(list.data)[i] = value;
    else
        static_cast<int32_t *>(list.data)[i] = int32_t(value);
}

template <class Real> INLINE Real *row_of(const dense_rows &matrix, int64_t row)
{
    return static_cast<Real *>(matrix.data) + row * matrix.pitch;
}

/* *out = alpha sum + beta *out. */
template <class Real> INLINE void store_scaled(Real *out, double alpha, Real sum, double beta)
{
    *out = beta == 0 ? Real(alpha) * sum : Real(alpha) * sum + Real(beta) * *out;
}

/* The segments that hold a row's first entry, and its end. */
INLINE int64_t first_segment(const sparse_walk &a, int64_t row)
{
    return (a.offsets[row] + row) / SEGMENT_STEPS;
}

INLINE int64_t last_segment(const sparse_walk &a, int64_t row)
{
    return step_at_end(a.offsets, row) / SEGMENT_STEPS;
}

INLINE bool splits_row(const sparse_walk &a, const segment_cut &cut)
{
    return cut.entry > a.offsets[cut.row];
}

INLINE int lane_number()
{
    return int(threadIdx.x % WARP_THREADS);
}
