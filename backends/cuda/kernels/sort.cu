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
    begin_kernel();
    __shared__ uint32_t counts[DIGITS];
    counts[threadIdx.x] = 0;
    __syncthreads();
#pragma unroll 8
    for (int64_t i = blockIdx.x * pass.span + threadIdx.x; i < span_end(pass); i += BLOCK_THREADS)
        atomicAdd(&counts[digit_of(pass, pass.from[i].key)], 1);
    __syncthreads();
    pass.counts[blockIdx.x * DIGITS + threadIdx.x] = counts[threadIdx.x];
}

/* Of the numbers that the block's lower threads give. */
INLINE int64_t sum_before(int64_t mine)
{
    __shared__ int64_t of_warps[WARPS];
    int64_t through = mine;
#pragma unroll
    for (int distance = 1; distance < WARP_THREADS; distance *= 2) {
        int64_t lower = __shfl_up_sync(WHOLE_WARP, through, distance);
        through += lane_number() >= distance ? lower : 0;
    }
    if (lane_number() == WARP_THREADS - 1)
        of_warps[warp_number()] = through;
    __syncthreads();
    for (unsigned warp = 0; warp < warp_number(); warp++)
        through += of_warps[warp];
    return through - mine;
}

/* Where this block's first entry with the thread's digit goes. */
INLINE int64_t first_place(const sort_pass &pass)
{
    int64_t total = 0;
    int64_t place = 0;
#pragma unroll 32
    for (unsigned block = 0; block < gridDim.x; block++) {
        uint32_t count = pass.counts[block * DIGITS + threadIdx.x];
        total += count;
        place += block < blockIdx.x ? count : 0;
    }
    return sum_before(total) + place;
}

/* Where most digits differ, this is quicker than __match_any_sync(). */
INLINE unsigned lanes_with(unsigned digit)
{
    unsigned lanes = WHOLE_WARP;
#pragma unroll
    for (int bit = 0; bit < DIGIT_BITS; bit++) {
        bool is_set = digit >> bit & 1;
        unsigned set = __ballot_sync(WHOLE_WARP, is_set);
        lanes &= is_set ? set : ~set;
    }
    return lanes;
}

/* A warp's entries of one round. They are neighbours, and it takes them a turn at a time. */
struct Hand {
    static constexpr int TURNS = SORT_ROUND / BLOCK_THREADS;
    sort_entry entries[TURNS];
    uint32_t ranks[TURNS]; /* among the warp's entries with the same digit */
    int count;

    INLINE bool has(int turn) const
    {
        return turn * WARP_THREADS + lane_number() < count;
    }

    INLINE void load(const sort_pass &pass, int64_t first)
    {
        first += warp_number() * TURNS * WARP_THREADS;
        count = int(min(span_end(pass) - first, int64_t(TURNS) * WARP_THREADS));
#pragma unroll
        for (int turn = 0; turn < TURNS; turn++)
            entries[turn] =
                has(turn) ? pass.from[first + turn * WARP_THREADS + lane_number()] : sort_entry{};
    }

    INLINE void rank(const sort_pass &pass, uint32_t (&counts)[DIGITS])
    {
#pragma unroll
        for (int turn = 0; turn < TURNS; turn++) {
            unsigned digit = digit_of(pass, entries[turn].key);
            unsigned equals = __ballot_sync(WHOLE_WARP, has(turn)) & lanes_with(digit);
            int first_equal = __ffs(int(equals)) - 1;
            uint32_t earlier = 0;
            if (has(turn) && lane_number() == first_equal) {
                earlier = counts[digit];
                counts[digit] = earlier + __popc(equals);
            }
            __syncwarp();
            ranks[turn] = __shfl_sync(WHOLE_WARP, earlier, first_equal) +
                          __popc(equals & ((1U << lane_number()) - 1));
        }
    }
};

__global__ void __launch_bounds__(BLOCK_THREADS, 2) place_digits(PARAMETER sort_pass pass)
{
    begin_kernel();
    __shared__ uint32_t counts[WARPS][DIGITS];
    __shared__ int64_t places[WARPS][DIGITS];
    unsigned warp = warp_number();
    for (auto &of_warp : counts)
        of_warp[threadIdx.x] = 0;
    Hand hand;
    hand.load(pass, blockIdx.x * pass.span);
    int64_t next_place = first_place(pass);

    for (int64_t first = blockIdx.x * pass.span; first < span_end(pass); first += SORT_ROUND) {
        hand.rank(pass, counts[warp]);
        __syncthreads();
        for (int other = 0; other < WARPS; other++) {
            places[other][threadIdx.x] = next_place;
            next_place += counts[other][threadIdx.x];
            counts[other][threadIdx.x] = 0;
        }
        __syncthreads();
#pragma unroll
        for (int turn = 0; turn < Hand::TURNS; turn++) {
            const sort_entry &entry = hand.entries[turn];
            if (hand.has(turn))
                pass.to[places[warp][digit_of(pass, entry.key)] + hand.ranks[turn]] = entry;
        }
        hand.load(pass, first + SORT_ROUND);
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
