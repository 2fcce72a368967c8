/* The k greatest of each line: in a warp's registers where they fit, and else by sorting. */
#include "backends/cuda/kernels/arithmetic.cuh"
#include "backends/cuda/kernels/own.cuh"
#include "backends/cuda/kernels/team.cuh"

namespace
{

constexpr int LOADS_IN_FLIGHT = 8;

/* Lane i holds the best but i so far. */
template <class Real> struct Podium {
    using Entry = Candidate<Real>;
    int last_lane;
    Entry mine = {least<Real>(), INT64_MAX};
    Entry to_beat = mine;

    static INLINE Entry of_lane(Entry entry, int lane)
    {
        return {__shfl_sync(WHOLE_WARP, entry.value, lane),
                __shfl_sync(WHOLE_WARP, entry.position, lane)};
    }

    INLINE void insert(Entry entry)
    {
        int lane = lane_number();
        Entry above = of_lane(mine, lane - 1);
        if (entry.ranks_above(mine))
            mine = lane > 0 && entry.ranks_above(above) ? above : entry;
        to_beat = of_lane(mine, last_lane);
    }

    /* Each lane offers one entry. */
    INLINE void consider(Entry offer, bool exists)
    {
        while (unsigned lanes = __ballot_sync(WHOLE_WARP, exists && offer.ranks_above(to_beat))) {
            int first = __ffs(lanes) - 1;
            insert(of_lane(offer, first));
            exists &= lane_number() != first;
        }
    }
};

template <class Real> __global__ void top_segments(PARAMETER ranking job)
{
    begin_kernel();
    int64_t warp = thread_number() / WARP_THREADS;
    int lane = lane_number();
    int64_t line = job.segments > 1 ? warp / job.segments : warp;
    if (line >= job.lines)
        return;
    int64_t start = (warp - line * job.segments) * job.segment_length;
    int64_t end = min(start + job.segment_length, job.length);
    const Real *values = static_cast<const Real *>(job.values) + line * job.pitch;

    Podium<Real> podium{int(job.k) - 1};
    for (; start < end; start += LOADS_IN_FLIGHT * WARP_THREADS) {
        int left = int(min(end - start, int64_t(LOADS_IN_FLIGHT) * WARP_THREADS)) - lane;
        Real held[LOADS_IN_FLIGHT];
#pragma unroll
        for (int i = 0; i < LOADS_IN_FLIGHT; i++)
            held[i] =
                i * WARP_THREADS < left ? values[start + lane + i * WARP_THREADS] : least<Real>();
#pragma unroll
        for (int i = 0; i < LOADS_IN_FLIGHT; i++) {
            if (__all_sync(WHOLE_WARP, held[i] < podium.to_beat.value))
                continue;
            bool exists = i * WARP_THREADS < left;
            int64_t at = start + lane + i * WARP_THREADS;
            podium.consider(
                {held[i], job.positions && exists ? job.positions[line * job.pitch + at] : at},
                exists);
        }
    }

    if (lane < job.k) {
        job.best_positions[warp * job.k + lane] = podium.mine.position;
        if (job.best_values)
            static_cast<Real *>(job.best_values)[warp * job.k + lane] = podium.mine.value;
    }
}

/* Keys rise as values fall. NaN has the least, and the two zeros have the same. */
template <class Bits, class Real> INLINE uint64_t key_of(Real value)
{
    constexpr Bits SIGN = Bits(1) << (8 * sizeof(Bits) - 1);
    Bits bits;
    memcpy(&bits, &value, sizeof bits);
    if (value != value)
        return 0;
    return value < 0 ? bits : Bits(~(bits | SIGN));
}

/* An entry's value is its place in the lines, laid end to end. */
template <class Real, class Bits> __global__ void key_values(PARAMETER ranking job)
{
    begin_kernel();
    if (thread_number() >= job.count)
        return;
    int64_t place = job.first + thread_number();
    Real value =
        static_cast<const Real *>(job.values)[place / job.length * job.pitch + place % job.length];
    job.entries[thread_number()] = {key_of<Bits>(value), place};
}

__global__ void key_lines(PARAMETER ranking job)
{
    begin_kernel();
    if (thread_number() < job.count)
        job.entries[thread_number()].key = job.entries[thread_number()].value / job.length;
}

__global__ void take_best(PARAMETER ranking job)
{
    begin_kernel();
    if (thread_number() >= job.lines * job.k)
        return;
    int64_t line_start = thread_number() / job.k * job.length;
    job.best_positions[thread_number()] =
        job.entries[line_start + thread_number() % job.k].value - line_start;
}

} // namespace

const void *cuda_top_segments_kernel(tdm_dtype type)
{
    return by_type(type, top_segments<float>, top_segments<double>);
}

const void *cuda_key_values_kernel(tdm_dtype type)
{
    return by_type(type, key_values<float, uint32_t>, key_values<double, uint64_t>);
}

const void *cuda_key_lines_kernel(void)
{
    return handle(key_lines);
}

const void *cuda_take_best_kernel(void)
{
    return handle(take_best);
}
