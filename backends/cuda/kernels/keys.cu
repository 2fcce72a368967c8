/* Lists of integers: the ends of a sort, searching, and the positions of flags. */
#include "backends/cuda/kernels/sparse.cuh"

namespace
{

__global__ void list_keys(PARAMETER key_sorting job)
{
    begin_kernel();
    int64_t i = thread_number();
    if (i < job.keys.count)
        job.entries[i] = {uint64_t(integer_at(job.keys, i)), i};
}

__global__ void take_sorted(PARAMETER key_sorting job)
{
    begin_kernel();
    int64_t i = thread_number();
    if (i >= job.keys.count)
        return;
    sort_entry entry = job.entries[i];
    put_integer(job.sorted, i, int64_t(entry.key));
    put_integer(job.order, i, entry.value);
}

__global__ void search(PARAMETER key_search job)
{
    begin_kernel();
    int64_t i = thread_number();
    if (i >= job.keys.count)
        return;
    int64_t key = integer_at(job.keys, i);
    int64_t low = 0;
    for (int64_t high = job.sorted.count; low < high;) {
        int64_t middle = (low + high) >> 1;
        if (integer_at(job.sorted, middle) < key)
            low = middle + 1;
        else
            high = middle;
    }
    put_integer(job.out, i, low);
}

/* A warp's part of the flags. */
struct Span {
    int64_t number = thread_number() / WARP_THREADS;
    int64_t first, end;

    INLINE explicit Span(const flag_listing &job)
        : first(number * job.span), end(min(first + job.span, job.length))
    {
    }
};

__global__ void count_flags(PARAMETER flag_listing job)
{
    begin_kernel();
    Span span(job);
    int64_t count = 0;
#pragma unroll 8
    for (int64_t i = span.first + lane_number(); i < span.end; i += WARP_THREADS)
        count += job.flags[i] != 0;
    count = merge_lanes<Sum<int64_t>>(count, WARP_THREADS);
    if (span.first < span.end && lane_number() == 0)
        job.counts[span.number] = count;
}

__global__ void list_flags(PARAMETER flag_listing job)
{
    begin_kernel();
    Span span(job);
    if (span.first >= span.end)
        return;
    int64_t place = 0;
#pragma unroll 8
    for (int64_t earlier = lane_number(); earlier < span.number; earlier += WARP_THREADS)
        place += job.counts[earlier];
    place = merge_lanes<Sum<int64_t>>(place, WARP_THREADS);

    for (int64_t first = span.first; first < span.end; first += WARP_THREADS) {
        int64_t i = first + lane_number();
        bool is_set = i < span.end && job.flags[i] != 0;
        unsigned set = __ballot_sync(WHOLE_WARP, is_set);
        if (is_set)
            put_integer(job.out, place + __popc(set & ((1U << lane_number()) - 1)), i);
        place += __popc(set);
    }
}

} // namespace

const void *cuda_list_keys_kernel(void)
{
    return handle(list_keys);
}

const void *cuda_take_sorted_kernel(void)
{
    return handle(take_sorted);
}

const void *cuda_search_kernel(void)
{
    return handle(search);
}

const void *cuda_count_flags_kernel(void)
{
    return handle(count_flags);
}

const void *cuda_list_flags_kernel(void)
{
    return handle(list_flags);
}
