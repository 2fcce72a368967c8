/* Sums of ranges along an axis, and counting along one. */
#include "backends/cuda/kernels/own.cuh"
#include "backends/cuda/kernels/reduce.cuh"
#include "backends/cuda/kernels/reductions.cuh"

namespace
{

enum { OUT, IN, STARTS, STOPS, VIEW_COUNT };

/* Teams past the last result repeat it, to keep the block together. */
template <class Real>
__global__ void sum_ranges(PARAMETER Arguments<VIEW_COUNT> arguments, PARAMETER indexing by)
{
    begin_kernel();
    int64_t results = arguments.shape.positions;
    auto at = Cursor<VIEW_COUNT, 1>(arguments).at_position(min(RowTeam::number(), results - 1));
    int64_t start = at.element<int64_t>(STARTS);
    int64_t stop = at.element<int64_t>(STOPS);
    bool is_bad = start < stop && (start < 0 || stop > by.indices.extent);
    if (is_bad)
        report_bad_index(by.indices, start < 0 ? start : stop - 1);
    int64_t length = is_bad || start >= stop ? 0 : stop - start;

    Sum<Real> sum;
    const Real *line = &at.element<Real>(IN);
#pragma unroll 4
    for (int64_t k = threadIdx.x; k < length; k += blockDim.x)
        sum.add(line[(start + k) * by.stride]);
    Real total = merge_along_x<Sum<Real>>(sum.partial());
    if (threadIdx.x == 0 && RowTeam::number() < results)
        at.element<Real>(OUT) = total;
}

template <class Index> __global__ void count_up(Index *out, int64_t length)
{
    begin_kernel();
    if (thread_number() < length)
        out[thread_number()] = Index(thread_number());
}

} // namespace

const void *cuda_sum_ranges_kernel(tdm_dtype type)
{
    return by_type(type, sum_ranges<float>, sum_ranges<double>);
}

const void *cuda_iota_kernel(tdm_dtype type)
{
    return type == TDM_I32 ? handle(count_up<int32_t>) : handle(count_up<int64_t>);
}
