/* A sparse matrix times a dense one, and a dense product at a pattern.
 *
 * In the first, a team walks through one segment, each thread with its own columns, and stores the
 * rows that end there. What it holds of the next row is a piece, which a second kernel adds.
 */
#include "backends/cuda/kernels/sparse.cuh"

namespace
{

/* A thread's elements of any row: a pack, or else as many that lie a team apart. */
template <class Real, bool ALIGNED> struct Columns {
    static constexpr int WIDTH = full_width<Real>;
    using Values = Pack<Real, WIDTH>;
    int member, team, width;

    INLINE Values load(const Real *row) const
    {
        Values values;
        if constexpr (ALIGNED) {
            values = reinterpret_cast<const Values *>(row)[member];
        } else {
#pragma unroll
            for (int i = 0; i < WIDTH; i++)
                values[i] = row[unsigned(min(member + i * team, width - 1))];
        }
        return values;
    }

    INLINE void store(Real *row, const Values &values) const
    {
        if constexpr (ALIGNED) {
            uint4 bits;
            memcpy(&bits, &values, sizeof bits);
            __stcs(reinterpret_cast<uint4 *>(row) + member, bits);
        } else {
#pragma unroll
            for (int i = 0; i < WIDTH; i++)
                if (member + i * team < width)
                    __stcs(row + unsigned(member + i * team), values[i]);
        }
    }
};

template <class Real, sparse_layout LAYOUT> struct Walker {
    using B = Factor<Real, LAYOUT>;
    using Mine = Columns<Real, LAYOUT == ALIGNED_LAYOUT>;
    using Values = typename Mine::Values;

    /* The entries whose rows of b are on their way together. */
    static constexpr int BATCH = LAYOUT == ALIGNED_LAYOUT ? 8 : 6;

    const sparse_job &job;
    Mine mine;
    int64_t row;
    Values sums = {};

    INLINE void end_row()
    {
        Real *out = row_of<Real>(job.out, row++);
        Values old = job.beta == 0 ? Values{} : mine.load(out);
#pragma unroll
        for (int i = 0; i < Mine::WIDTH; i++)
            store_scaled(&old[i], job.alpha, sums[i], job.beta);
        mine.store(out, old);
        sums = {};
    }

    /* A batch that hangs over the end repeats the last entry. */
    INLINE void add_entries(int first, int end)
    {
        int row_end = first < end ? job.a.offsets[row + 1] : 0;
        for (; first < end; first += BATCH) {
            Real weights[BATCH];
            Values terms[BATCH];
#pragma unroll
            for (int k = 0; k < BATCH; k++) {
                int entry = min(first + k, end - 1);
                weights[k] = __ldg(static_cast<const Real *>(job.a.values) + entry);
                terms[k] = mine.load(B::row(job, B::index(job, entry)));
            }
#pragma unroll
            for (int k = 0; k < BATCH; k++) {
                if (first + k >= end)
                    break;
                for (; first + k == row_end; row_end = __ldg(job.a.offsets + row + 1))
                    end_row();
#pragma unroll
                for (int i = 0; i < Mine::WIDTH; i++)
                    sums[i] += weights[k] * terms[k][i];
            }
        }
    }
};

template <class Real, sparse_layout LAYOUT>
__global__ void __launch_bounds__(BLOCK_THREADS, resident_blocks(4))
    multiply_segments(PARAMETER sparse_job job)
{
    begin_kernel();
    int64_t segment = thread_number() / job.team;
    if (segment >= job.a.segments)
        return;
    segment_cut from = job.a.cuts[segment];
    segment_cut to = job.a.cuts[segment + 1];
    int member = int(thread_number() - segment * job.team.value);

    Walker<Real, LAYOUT> walker{job, {member, int(job.team.value), int(job.width)}, from.row};
    walker.add_entries(from.entry, to.entry);
    while (walker.row < to.row)
        walker.end_row();
    if (splits_row(job.a, to))
        walker.mine.store(static_cast<Real *>(job.pieces) + segment * job.width, walker.sums);
}

template <sparse_layout LAYOUT> const void *segment_kernel(tdm_dtype type)
{
    return by_type(type, multiply_segments<float, LAYOUT>, multiply_segments<double, LAYOUT>);
}

/* ---- Joining the pieces ---- */

template <class Real> struct Joiner {
    const sparse_job &job;
    int64_t col = int64_t(blockIdx.y) * WARP_THREADS + threadIdx.x;

    INLINE Real sum(int64_t first, int64_t end, int step) const
    {
        const Real *column = static_cast<const Real *>(job.pieces) + min(col, job.width - 1);
        Sum<Real> total;
#pragma unroll 16
        for (int64_t segment = first; segment < end; segment += step)
            total.add(__ldg(column + segment * job.width));
        return total.partial();
    }

    INLINE void finish(int64_t row, Real total) const
    {
        if (col < job.width)
            row_of<Real>(job.out, row)[col] += Real(job.alpha) * total;
    }
};

/* A block serves the split rows that end in its segments. One may have begun before those, and can
 * have any number of pieces, so all warps share it. The others take a warp each. */
template <class Real> __global__ void join_pieces(PARAMETER sparse_job job)
{
    begin_kernel();
    const sparse_walk &a = job.a;
    const Joiner<Real> joiner{job};
    int64_t start = int64_t(blockIdx.x) * JOINED_SEGMENTS;
    int64_t end = min(start + JOINED_SEGMENTS, a.segments);
    int64_t oldest = splits_row(a, a.cuts[start]) ? a.cuts[start].row : -1;

    int64_t segment = start + threadIdx.x * blockDim.y + threadIdx.y;
    int64_t row = segment < end ? a.cuts[segment].row : oldest;
    bool ends_here =
        row != oldest && a.cuts[segment + 1].row > row && splits_row(a, a.cuts[segment]);
    for (unsigned found = __ballot_sync(WHOLE_WARP, ends_here); found != 0; found &= found - 1) {
        int64_t taken = __shfl_sync(WHOLE_WARP, row, __ffs(int(found)) - 1);
        joiner.finish(taken, joiner.sum(first_segment(a, taken), last_segment(a, taken), 1));
    }

    if (oldest < 0 || last_segment(a, oldest) >= end)
        return;
    Real total[] = {joiner.sum(first_segment(a, oldest) + threadIdx.y, last_segment(a, oldest),
                               int(blockDim.y))};
    merge_along_y<Sum<Real>>(total);
    if (threadIdx.y == 0)
        joiner.finish(oldest, total[0]);
}

/* ---- At a pattern ---- */

/* Teams past the last entry repeat it, to keep the block together. */
template <class Real, int WIDTH> __global__ void multiply_sampled(PARAMETER sampled_job job)
{
    begin_kernel();
    using Values = Pack<Real, WIDTH>;
    int64_t number = int64_t(blockIdx.x) * blockDim.y + threadIdx.y;
    int64_t entry = min(number, job.rows.count - 1);
    const auto *x =
        reinterpret_cast<const Values *>(row_of<Real>(job.a, integer_at(job.rows, entry)));
    const auto *y =
        reinterpret_cast<const Values *>(row_of<Real>(job.b, integer_at(job.cols, entry)));

    Real sum = 0;
#pragma unroll 4
    for (int64_t at = threadIdx.x; at < job.k / WIDTH; at += blockDim.x) {
        Values left = x[at], right = y[at];
#pragma unroll
        for (int i = 0; i < WIDTH; i++)
            sum += left[i] * right[i];
    }
    sum = merge_along_x<Sum<Real>>(sum);
    if (threadIdx.x == 0 && number == entry)
        store_scaled(static_cast<Real *>(job.out) + entry, job.alpha, sum, job.beta);
}

} // namespace

const void *cuda_sparse_gemm_kernel(tdm_dtype type, sparse_layout layout)
{
    switch (layout) {
    case ALIGNED_LAYOUT: return segment_kernel<ALIGNED_LAYOUT>(type);
    case COMPACT_LAYOUT: return segment_kernel<COMPACT_LAYOUT>(type);
    default: return segment_kernel<ANY_LAYOUT>(type);
    }
}

const void *cuda_join_pieces_kernel(tdm_dtype type)
{
    return by_type(type, join_pieces<float>, join_pieces<double>);
}

const void *cuda_sampled_gemm_kernel(tdm_dtype type, bool aligned)
{
    return aligned ? by_type(type, multiply_sampled<float, full_width<float>>,
                             multiply_sampled<double, full_width<double>>)
                   : by_type(type, multiply_sampled<float, 1>, multiply_sampled<double, 1>);
}
