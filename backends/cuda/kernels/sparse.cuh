/* What the kernels of sparse.h share. */
#pragma once

#include "backends/common/cuts.h"
#include "backends/cuda/kernels/own.cuh"
#include "backends/cuda/kernels/reductions.cuh"
#include "backends/cuda/kernels/sparse.h"
#include "backends/cuda/kernels/team.cuh"

#include <type_traits>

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

/* The rows of b that entries meet. In a compact layout, an address takes one instruction. */
template <class Real, sparse_layout LAYOUT> struct Factor {
    using Index = std::conditional_t<LAYOUT == ANY_LAYOUT, int64_t, int32_t>;

    static INLINE Index index(const sparse_job &job, int64_t entry)
    {
        return LAYOUT == ANY_LAYOUT ? Index(integer_at(job.indices, entry))
                                    : __ldg(static_cast<const int32_t *>(job.indices.data) + entry);
    }

    static INLINE const Real *row(const sparse_job &job, Index index)
    {
        int64_t bytes = int64_t(index) * Index(job.b.pitch * sizeof(Real));
        return reinterpret_cast<const Real *>(static_cast<const char *>(job.b.data) + bytes);
    }
};

/* *out = alpha sum + beta *out. */
template <class Real> INLINE void store_scaled(Real *out, double alpha, Real sum, double beta)
{
    *out = beta == 0 ? Real(alpha) * sum : Real(alpha) * sum + Real(beta) * *out;
}

/* For launch bounds, which may not ask for more blocks than a multiprocessor holds. */
constexpr int resident_blocks(int wanted)
{
#if __CUDA_ARCH__ == 750
    return wanted < 4 ? wanted : 4;
#elif __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000
    return wanted;
#else
    return wanted < 6 ? wanted : 6;
#endif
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
