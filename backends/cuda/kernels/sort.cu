/* A pass of a stable radix sort. Thread d of each block keeps the books for digit d. */
#include "backends/cuda/kernels/own.cuh"
#include "backends/cuda/kernels/team.cuh"

namespace
{

static_assert(int(DIGITS) == int(BLOCK_THREADS));
constexpr int WARPS = BLOCK_THREADS / WARP_THREADS;

INLINE unsigned digit_of(const sort_pass &pass, uint64_t key)
{
    return key >> pass.shift & (DIGITS - 1);
}

INLINE int64_t span_end(const sort_pass &pass)
{
    return min((blockIdx.x + 1) * pass.span, pass.count);
}

__global__ void count_digits(PARAMETER sort_pass pass)
{
    __shared__ uint32_t counts[DIGITS];
    counts[threadIdx.x] = 0;
    __syncthreads();
#pragma unroll 4
    for (int64_t i = blockIdx.x * pass.span + threadIdx.x; i < span_end(pass); i += BLOCK_THREADS)
        atomicAdd(&counts[digit_of(pass, pass.from[i].key)], 1);
    __syncthreads();
    pass.counts[blockIdx.x * DIGITS + threadIdx.x] = counts[threadIdx.x];
}

/* Where this block's first entry with the thread's digit goes. */
INLINE int64_t first_place(const sort_pass &pass)
{
    int64_t total = 0;
    int64_t place = 0;
#pragma unroll 16
    for (unsigned block = 0; block < gridDim.x; block++) {
        uint32_t count = pass.counts[block * DIGITS + threadIdx.x];
        total += count;
        place += block < blockIdx.x ? count : 0;
    }

    __shared__ int64_t totals[DIGITS];
    totals[threadIdx.x] = total;
    __syncthreads();
    for (unsigned digit = 0; digit < threadIdx.x; digit++)
        place += totals[digit];
    return place;
}

INLINE sort_entry entry_at(const sort_pass &pass, int64_t i)
{
    return i < span_end(pass) ? pass.from[i] : sort_entry{};
}

/* Each round's entries are loaded a round ahead. */
__global__ void place_digits(PARAMETER sort_pass pass)
{
    __shared__ uint32_t counts[WARPS][DIGITS];
    __shared__ int64_t places[WARPS][DIGITS];
    unsigned warp = threadIdx.x / WARP_THREADS;
    unsigned lower_lanes = (1U << threadIdx.x % WARP_THREADS) - 1;
    for (auto &of_warp : counts)
        of_warp[threadIdx.x] = 0;
    sort_entry next_entry = entry_at(pass, blockIdx.x * pass.span + threadIdx.x);
    int64_t next_place = first_place(pass);

    for (int64_t first = blockIdx.x * pass.span; first < span_end(pass); first += BLOCK_THREADS) {
        bool exists = first + threadIdx.x < span_end(pass);
        sort_entry entry = next_entry;
        next_entry = entry_at(pass, first + BLOCK_THREADS + threadIdx.x);
        unsigned digit = exists ? digit_of(pass, entry.key) : unsigned(DIGITS);
        unsigned equals = __match_any_sync(WHOLE_WARP, digit);
        int rank = __popc(equals & lower_lanes);
        if (exists && rank == 0)
            counts[warp][digit] = __popc(equals);
        __syncthreads();

        for (int other = 0; other < WARPS; other++) {
            places[other][threadIdx.x] = next_place;
            next_place += counts[other][threadIdx.x];
            counts[other][threadIdx.x] = 0;
        }
        __syncthreads();
        if (exists)
            pass.to[places[warp][digit] + rank] = entry;
    }
}

} // namespace

const void *cuda_count_digits_kernel(void)
{
    return handle(count_digits);
}

const void *cuda_place_digits_kernel(void)
{
    return handle(place_digits);
}
