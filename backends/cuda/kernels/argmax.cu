/* The position of the greatest value, as a reduction. */
#include "backends/cuda/kernels/arithmetic.cuh"
#include "backends/cuda/kernels/own.cuh"
#include "backends/cuda/kernels/reduce.cuh"

namespace
{

enum { OUT, IN, VIEW_COUNT };

template <class Real> struct Leader {
    struct Partial {
        Real value;
        int64_t position;
    };
    Partial best = none();

    /* Only a line of -inf keeps this position, and its answer is 0. */
    static INLINE Partial none()
    {
        return {least<Real>(), 0};
    }

    static INLINE bool beats(Real challenger, Real holder)
    {
        return !(challenger <= holder) && holder == holder;
    }

    static INLINE Partial merge(Partial a, Partial b)
    {
        bool second =
            beats(b.value, a.value) || (!beats(a.value, b.value) && b.position < a.position);
        return second ? b : a;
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
    tdm_dtype index_type;

    template <class At>
    INLINE void finish(typename Reduction::Partial best, const At &at, int i) const
    {
        if (index_type == TDM_I64)
            at.template element<int64_t>(OUT, i) = best.position;
        else
            at.template element<int32_t>(OUT, i) = int32_t(best.position);
    }
};

template <class Real>
__global__ void argmax_rows(PARAMETER Arguments<VIEW_COUNT> arguments, tdm_dtype index_type)
{
    reduce_rows(Argmax<Real>{{}, index_type}, arguments);
}

template <class Real>
__global__ void argmax_columns(PARAMETER Arguments<VIEW_COUNT> arguments, tdm_dtype index_type)
{
    reduce_columns(Argmax<Real>{{}, index_type}, arguments);
}

} // namespace

const void *cuda_argmax_kernel(tdm_dtype type, bool by_columns)
{
    return by_columns ? by_type(type, argmax_columns<float>, argmax_columns<double>)
                      : by_type(type, argmax_rows<float>, argmax_rows<double>);
}
