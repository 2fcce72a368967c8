/* Reducing each row of a sparse matrix to one result: the product with a vector, and the argmax.
 *
 * A block loads a tile's terms into shared memory, whatever rows they are in, and then teams reduce
 * the rows from there. Of the tiles that share a row, the last to finish puts its pieces together,
 * always in the same order.
 */
#include "backends/cuda/kernels/sparse.cuh"

#include <cuda_pipeline_primitives.h>

namespace
{

constexpr int TERMS_PER_THREAD = TILE_CAPACITY / BLOCK_THREADS;
constexpr int LONGEST_SHARE = 16; /* of a row, for each thread of a team; beyond it a warp helps */

__global__ void cut_walk(PARAMETER sparse_walk a)
{
    begin_kernel();
    int64_t segment = thread_number();
    if (segment > a.segments)
        return;
    row_cut cut = cut_after(a.offsets, a.rows, segment * SEGMENT_STEPS, SEGMENT_STEPS);
    a.cuts[segment] = {cut.row, cut.entry, 0};
}

template <class Real, sparse_layout LAYOUT> struct Product {
    using Value = Real;
    using Reduction = Sum<Real>;
    using B = Factor<Real, LAYOUT>;

    /* A thread's share of a tile is short enough to be added in turn. */
    static_assert(TILE_CAPACITY / WARP_THREADS <= TDM_LONGEST_RUN);
    struct Share {
        Real total = 0;

        INLINE void add(Real term, int64_t)
        {
            total += term;
        }

        INLINE Real partial() const
        {
            return total;
        }
    };

    /* Past the end a thread takes row 0 of b, which is there because the matrix has an entry. */
    static INLINE void load(const sparse_job &job, Real *terms, int first, int count)
    {
        int64_t mine = first + threadIdx.x;
        int left = count - int(threadIdx.x);
        typename B::Index indices[TERMS_PER_THREAD];
        Real values[TERMS_PER_THREAD];
#pragma unroll
        for (int i = 0, at = 0; i < TERMS_PER_THREAD; i++, at += BLOCK_THREADS) {
            indices[i] = at < left ? B::index(job, mine + at) : 0;
            values[i] = at < left ? __ldcs(static_cast<const Real *>(job.a.values) + mine + at) : 0;
        }
#pragma unroll
        for (int i = 0; i < TERMS_PER_THREAD; i++)
            values[i] *= __ldg(B::row(job, indices[i]));
#pragma unroll
        for (int i = 0, at = 0; i < TERMS_PER_THREAD; i++, at += BLOCK_THREADS)
            if (at < left)
                terms[threadIdx.x + at] = values[i];
    }

    static INLINE void finish(const sparse_job &job, int64_t row, Real sum)
    {
        store_scaled(row_of<Real>(job.out, row), job.alpha, sum, job.beta);
    }
};

template <class Real> struct Argmax {
    using Value = Real;
    static constexpr int64_t NOWHERE = INT64_MAX;

    struct Reduction {
        using Partial = Candidate<Real>;
        Partial best = {least<Real>(), NOWHERE};

        static INLINE Partial merge(Partial a, Partial b)
        {
            return b.ranks_above(a) ? b : a;
        }

        INLINE void add(Partial other)
        {
            best = merge(best, other);
        }

        INLINE void add(Real term, int64_t entry)
        {
            add(Partial{term, entry});
        }

        INLINE Partial partial() const
        {
            return best;
        }
    };
    using Share = Reduction;

    static INLINE void load(const sparse_job &job, Real *terms, int first, int count)
    {
#pragma unroll 4
        for (int at = int(threadIdx.x); at < count; at += BLOCK_THREADS)
            terms[at] = static_cast<const Real *>(job.a.values)[first + at];
    }

    static INLINE void finish(const sparse_job &job, int64_t row, Candidate<Real> best)
    {
        *row_of<int32_t>(job.out, row) = best.position == NOWHERE ? -1 : int32_t(best.position);
    }
};

/* Counts round from 0 to `last`, and publishes what the thread has written. */
/* NOLINTNEXTLINE(readability-non-const-parameter): it does not look inside assembly. */
INLINE unsigned take_ticket(unsigned *tickets, unsigned last)
{
    unsigned ticket = 0;
    asm volatile("atom.release.gpu.global.inc.u32 %0, [%1], %2;"
                 : "=r"(ticket)
                 : "l"(tickets), "r"(last)
                 : "memory");
    return ticket;
}

template <class Work> struct Tile {
    using Value = typename Work::Value;
    using Reduction = typename Work::Reduction;
    using Partial = typename Reduction::Partial;
    static_assert(sizeof(Partial) <= PIECE_BYTES);

    const sparse_job &job;
    int64_t first_row;
    int first_entry, end_entry;
    int rows; /* that end here; one more may have a piece here */
    const Value *terms;
    const int32_t *offsets; /* of all those rows */

    INLINE bool is_piece(int row) const
    {
        return offsets[row] < first_entry || row == rows;
    }

    /* The calling thread's share of a row. */
    INLINE Partial reduce(int row, int member, int team) const
    {
        typename Work::Share share;
        int end = min(offsets[row + 1], end_entry);
#pragma unroll 1
        for (int entry = max(offsets[row], first_entry) + member; entry < end; entry += team)
            share.add(terms[entry - first_entry], entry);
        return share.partial();
    }

    /* A tile has one place for the row that it ends, and one for the row that it leaves open. */
    INLINE void offer_piece(int64_t row, Partial piece) const
    {
        int64_t first = first_segment(job.a, row) / TILE_SEGMENTS;
        int64_t last = last_segment(job.a, row) / TILE_SEGMENTS;
        auto *pieces = static_cast<Partial *>(job.pieces);
        unsigned ticket = 0;
        if (lane_number() == 0) {
            pieces[2 * int64_t(blockIdx.x) + (blockIdx.x == last)] = piece;
            ticket = take_ticket(&job.a.cuts[last * TILE_SEGMENTS].ticket, unsigned(last - first));
        }
        if (__shfl_sync(WHOLE_WARP, ticket, 0) != last - first)
            return;

        __threadfence();
        Reduction whole;
        for (int64_t tile = first + lane_number(); tile <= last; tile += WARP_THREADS)
            whole.add(pieces[2 * tile + (tile == last)]);
        Partial total = merge_lanes<Reduction>(whole.partial(), WARP_THREADS);
        if (lane_number() == 0)
            Work::finish(job, row, total);
    }

    INLINE void reduce_by_warp(int row) const
    {
        Partial total =
            merge_lanes<Reduction>(reduce(row, lane_number(), WARP_THREADS), WARP_THREADS);
        if (is_piece(row))
            offer_piece(first_row + row, total);
        else if (lane_number() == 0)
            Work::finish(job, first_row + row, total);
    }

    /* Teams are as large as lets them take every row at once. */
    INLINE void reduce_rows() const
    {
        int count = rows + (offsets[rows] < end_entry);
        int team_bits = min(5, max(0, __clz(count - 1) - __clz(BLOCK_THREADS - 1)));
        int team = 1 << team_bits;
        int member = int(threadIdx.x) & (team - 1);

        for (int first = (int(threadIdx.x) - lane_number()) >> team_bits; first < count;
             first += BLOCK_THREADS >> team_bits) {
            int row = first + (lane_number() >> team_bits);
            bool is_hard = row < count && (is_piece(row) ||
                                           offsets[row + 1] - offsets[row] > LONGEST_SHARE * team);
            bool is_easy = row < count && !is_hard;
            Partial total = merge_lanes<Reduction>(
                is_easy ? reduce(row, member, team) : Reduction().partial(), team);
            if (is_easy && member == 0)
                Work::finish(job, first_row + row, total);

            for (unsigned hard = __ballot_sync(WHOLE_WARP, is_hard && member == 0); hard != 0;
                 hard &= hard - 1)
                reduce_by_warp(__shfl_sync(WHOLE_WARP, row, __ffs(int(hard)) - 1));
        }
    }
};

/* Entries and rows share the room, as they share the steps. */
template <class Work>
__global__ void __launch_bounds__(BLOCK_THREADS, resident_blocks(8))
    reduce_tiles(PARAMETER sparse_job job)
{
    begin_kernel();
    __shared__ typename Work::Value terms[TILE_CAPACITY + 2];
    int64_t segment = int64_t(blockIdx.x) * TILE_SEGMENTS;
    const segment_cut &from = job.a.cuts[segment];
    const segment_cut &to = job.a.cuts[min(segment + TILE_SEGMENTS, job.a.segments)];
    int64_t first_row = from.row;
    int first_entry = from.entry;
    int entries = to.entry - first_entry;
    int rows = int(to.row - first_row);

    auto *offsets = reinterpret_cast<int32_t *>(terms + entries);
    int last = rows + (to.row < job.a.rows);
#pragma unroll 1
    for (int row = int(threadIdx.x); row <= last; row += BLOCK_THREADS)
        __pipeline_memcpy_async(offsets + row, job.a.offsets + first_row + row, sizeof *offsets);
    __pipeline_commit();
    Work::load(job, terms, first_entry, entries);
    __pipeline_wait_prior(0);
    __syncthreads();
    Tile<Work>{job, first_row, first_entry, first_entry + entries, rows, terms, offsets}
        .reduce_rows();
}

template <sparse_layout LAYOUT> const void *product_kernel(tdm_dtype type)
{
    return by_type(type, reduce_tiles<Product<float, LAYOUT>>,
                   reduce_tiles<Product<double, LAYOUT>>);
}

} // namespace

const void *cuda_cut_kernel(void)
{
    return handle(cut_walk);
}

const void *cuda_sparse_gemv_kernel(tdm_dtype type, sparse_layout layout)
{
    return layout == ANY_LAYOUT ? product_kernel<ANY_LAYOUT>(type)
                                : product_kernel<COMPACT_LAYOUT>(type);
}

const void *cuda_sparse_argmax_kernel(tdm_dtype type)
{
    return by_type(type, reduce_tiles<Argmax<float>>, reduce_tiles<Argmax<double>>);
}
