/* Making a split product's doubtful results from the floats themselves. */
#include "backends/cuda/kernels/split.cuh"

namespace
{

/* A thread has a patch of results, with a quad in each row. */
constexpr int PATCHES_ACROSS = SQUARE_SIDE / QUAD;
static_assert(PATCHES_ACROSS * PATCHES_ACROSS == BLOCK_THREADS);

/* With doubts in more patches than this, it is quicker to make the whole square. */
constexpr int FEW_PATCHES = 16;

constexpr int DEPTH = 32;
using Panel = Quad[DEPTH][PATCHES_ACROSS + 1];

/* With 0 for what the factor lacks. */
INLINE float term_at(const split_product &job, const split_factor &factor, int64_t line,
                     int64_t term)
{
    return line < factor.lines && term < job.terms
               ? factor.data[line * factor.line_stride + term * factor.term_stride]
               : 0;
}

/* By a whole warp. */
INLINE Quad make_quad(const split_product &job, int64_t row, int64_t col)
{
    Quad sums = {};
#pragma unroll 4
    for (int64_t term = lane_number(); term < job.terms; term += WARP_THREADS) {
        float left = term_at(job, job.a, row, term);
#pragma unroll
        for (int j = 0; j < QUAD; j++)
            sums[j] += left * term_at(job, job.b, col + j, term);
    }
#pragma unroll
    for (float &sum : sums.elements)
        sum = merge_lanes<Sum<float>>(sum, WARP_THREADS);
    return sums;
}

/* Neighbouring threads read neighbours in memory, whichever way it lies. */
INLINE void fill(Panel &panel, const split_product &job, const split_factor &factor,
                 int64_t first_line, int64_t first_term)
{
    constexpr int STEP = BLOCK_THREADS / SQUARE_SIDE;
    bool by_terms = factor.term_stride == 1;
    int line = by_terms ? threadIdx.x / STEP : threadIdx.x % SQUARE_SIDE;
    int term = by_terms ? threadIdx.x % STEP : threadIdx.x / SQUARE_SIDE;

    float held[DEPTH / STEP];
#pragma unroll
    for (int i = 0; i < DEPTH / STEP; i++)
        held[i] = term_at(job, factor, first_line + line, first_term + term + i * STEP);
#pragma unroll
    for (int i = 0; i < DEPTH / STEP; i++)
        panel[term + i * STEP][line / QUAD][line % QUAD] = held[i];
}

struct Patch {
    const split_product &job;
    int64_t top, left; /* of the square */
    int down = threadIdx.x / PATCHES_ACROSS, across = threadIdx.x % PATCHES_ACROSS;
    int64_t row = top + down * QUAD, col = left + across * QUAD;

    INLINE bool is_doubtful(int i) const
    {
        return row + i < job.a.lines && col < job.b.lines &&
               job.doubtful[(row + i) * job.quads + col / QUAD];
    }

    INLINE void mend_by_warp() const
    {
#pragma unroll 1
        for (int i = 0; i < QUAD; i++) {
            for (unsigned due = __ballot_sync(WHOLE_WARP, is_doubtful(i)); due; due &= due - 1) {
                int owner = __ffs(int(due)) - 1;
                Quad sums = make_quad(job, __shfl_sync(WHOLE_WARP, row + i, owner),
                                      __shfl_sync(WHOLE_WARP, col, owner));
                if (lane_number() == owner)
                    store_quad(job, row + i, col, sums);
            }
        }
    }

    INLINE void mend_by_block() const
    {
        __shared__ Panel a, b;
        Quad sums[QUAD] = {};
        for (int64_t first = 0; first < job.terms; first += DEPTH) {
            fill(a, job, job.a, top, first);
            fill(b, job, job.b, left, first);
            __syncthreads();
#pragma unroll 4
            for (int term = 0; term < DEPTH; term++) {
                Quad of_rows = a[term][down], of_cols = b[term][across];
#pragma unroll
                for (int at = 0; at < QUAD * QUAD; at++)
                    sums[at / QUAD][at % QUAD] += of_rows[at / QUAD] * of_cols[at % QUAD];
            }
            __syncthreads();
        }
#pragma unroll
        for (int i = 0; i < QUAD; i++)
            if (is_doubtful(i))
                store_quad(job, row + i, col, sums[i]);
    }
};

__global__ void __launch_bounds__(BLOCK_THREADS, 3) mend(PARAMETER split_product job)
{
    begin_kernel();
    unsigned squares_across = (job.b.lines + SQUARE_SIDE - 1) / SQUARE_SIDE;
    const Patch patch{job, int64_t(blockIdx.x / squares_across) * SQUARE_SIDE,
                      int64_t(blockIdx.x % squares_across) * SQUARE_SIDE};
    bool has_doubts = false;
#pragma unroll
    for (int i = 0; i < QUAD; i++)
        has_doubts |= patch.is_doubtful(i);

    int patches = __syncthreads_count(has_doubts);
    if (patches > FEW_PATCHES)
        patch.mend_by_block();
    else if (patches > 0)
        patch.mend_by_warp();
}

} // namespace

const void *cuda_mend_kernel(void)
{
    return handle(mend);
}
