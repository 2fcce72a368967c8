/* The position of the greatest value, as a reduction. */
#include "backends/cuda/kernels/arithmetic.cuh"
#include "backends/cuda/kernels/own.cuh"
#include "backends/cuda/kernels/reduce.cuh"

namespace
{

enum { OUT, IN, VIEW_COUNT };

template <class Real> struct Leader {
    using Partial = Candidate<Real>;
    Partial best = none();

    /* Only a line of -inf keeps this position, and its answer is 0. */
    static INLINE Partial none()
    {
        return {least<Real>(), 0};
    }

    static INLINE Partial merge(Partial a, Partial b)
    {
        return b.ranks_above(a) ? b : a;
    }

    INLINE void add(Real term, int64_t position)
    {
        if (beats(term, best.value))
            best = {term, position};
    }

    INLINE Partial partial() const
    {
        return best;
    }
};

template <class Real> struct Argmax : PlainTerms<Real, VIEW_COUNT, IN> {
    using Reduction = Leader<Real>;
    searching job;

    INLINE Real term(const Pack<Real, full_width<Real>> &in, int i) const
    {
        return job.sign * in[i];
    }

    template <class At>
    INLINE void finish(typename Reduction::Partial best, const At &at, int i) const
    {
        if (job.position_type == TDM_I64)
            at.template element<int64_t>(OUT, i) = best.position;
        else
            at.template element<int32_t>(OUT, i) = int32_t(best.position);
    }
};

template <class Real>
__global__ void __launch_bounds__(BLOCK_THREADS, REDUCTION_BLOCKS)
    argmax_rows(PARAMETER Arguments<VIEW_COUNT> arguments, searching job)
{
    begin_kernel();
    reduce_rows(Argmax<Real>{{}, job}, arguments);
}

template <class Real>
__global__ void argmax_columns(PARAMETER Arguments<VIEW_COUNT> arguments, searching job)
{
    begin_kernel();
    reduce_columns(Argmax<Real>{{}, job}, arguments);
}

} // namespace

const void *cuda_argmax_kernel(tdm_dtype type, bool by_columns)
{
    return by_columns ? by_type(type, argmax_columns<float>, argmax_columns<double>)
                      : by_type(type, argmax_rows<float>, argmax_rows<double>);
}
