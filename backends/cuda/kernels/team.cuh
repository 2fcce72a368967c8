/* Merging partial results within a block, pairwise and in a fixed order. Every thread must call. */
#pragma once

#include "backends/cuda/kernels/cursor.cuh"

constexpr unsigned WHOLE_WARP = 0xFFFFFFFF;

INLINE unsigned warp_number()
{
    return threadIdx.x / WARP_THREADS;
}

INLINE int lane_number()
{
    return int(threadIdx.x % WARP_THREADS);
}

template <class Partial> INLINE Partial exchange(Partial mine, int lane_mask)
{
    constexpr int WORDS = sizeof(Partial) / sizeof(uint32_t);
    uint32_t words[WORDS];
    memcpy(words, &mine, sizeof mine);
#pragma unroll
    for (int i = 0; i < WORDS; i++)
        words[i] = __shfl_xor_sync(WHOLE_WARP, words[i], lane_mask);
    memcpy(&mine, words, sizeof mine);
    return mine;
}

template <class Reduction, class Partial> INLINE Partial merge_lanes(Partial mine, int lanes)
{
#pragma unroll 1
    for (int distance = 1; distance < lanes; distance *= 2)
        mine = Reduction::merge(mine, exchange(mine, distance));
    return mine;
}

/* Gives the result to the whole team. blockDim.x divides a warp, or is a multiple of one. */
template <class Reduction, class Partial> INLINE Partial merge_along_x(Partial mine)
{
    mine = merge_lanes<Reduction>(mine, min(blockDim.x, unsigned(WARP_THREADS)));
    if (blockDim.x <= WARP_THREADS)
        return mine;

    __shared__ Partial of_warps[WARP_THREADS];
    unsigned warps = blockDim.x / WARP_THREADS;
    unsigned lane = lane_number();
    Partial *ours = of_warps + threadIdx.y * warps;
    if (lane == 0)
        ours[warp_number()] = mine;
    __syncthreads();
    mine = lane < warps ? ours[lane] : Reduction::none();
    __syncthreads();
    return merge_lanes<Reduction>(mine, WARP_THREADS);
}

/* Gives the results to the threads whose y is 0. blockDim.y is a power of two. */
template <class Reduction, class Partial, int COUNT>
INLINE void merge_along_y(Partial (&mine)[COUNT])
{
    __shared__ Partial offered[COUNT][BLOCK_THREADS];
    unsigned thread = threadIdx.y * blockDim.x + threadIdx.x;

    /* A thread offers once, in the round that it drops out, so no place is written twice. */
#pragma unroll 1
    for (unsigned half = blockDim.y / 2; half > 0; half /= 2) {
#pragma unroll
        for (int i = 0; i < COUNT; i++)
            if (threadIdx.y >= half && threadIdx.y < 2 * half)
                offered[i][thread] = mine[i];
        __syncthreads();
#pragma unroll
        for (int i = 0; i < COUNT; i++)
            if (threadIdx.y < half)
                mine[i] = Reduction::merge(mine[i], offered[i][thread + half * blockDim.x]);
    }
}
