/* The sums of each channel's deviations from a centre, and of their squares, as one reduction. */
#include "backends/cuda/kernels/own.cuh"
#include "backends/cuda/kernels/reduce.cuh"
#include "backends/cuda/kernels/reductions.cuh"

#include <type_traits>

namespace
{

enum { SUMS, SQUARES, IN, CENTRES, VIEW_COUNT };

struct Totals {
    double sum, squares;
};

/* Double is wide enough for float data as it is. */
struct WideSum : Exact<double, Sum<double>> {
};

template <class Accumulator> struct TwoSums {
    using Partial = Totals;
    Accumulator sum, squares;

    static INLINE Totals none()
    {
        return {0, 0};
    }

    static INLINE Totals merge(Totals a, Totals b)
    {
        return {a.sum + b.sum, a.squares + b.squares};
    }

    INLINE void add(double term, int64_t)
    {
        sum.add(term);
        squares.add(term * term);
    }

    INLINE Totals partial() const
    {
        return {sum.partial(), squares.partial()};
    }
};

template <class Real> struct Deviations : PlainTerms<Real, VIEW_COUNT, IN> {
    using Value = double;
    using Reduction = TwoSums<std::conditional_t<sizeof(Real) == 4, WideSum, Sum<double>>>;
    static constexpr int WIDTH = full_width<Real>;
    double centres[WIDTH]; /* for each element of this thread's packs */

    INLINE double term(const Pack<Real, WIDTH> &in, int i) const
    {
        return in[i] - centres[i];
    }

    template <class At> INLINE void finish(Totals totals, const At &at, int i) const
    {
        at.template element<double>(SUMS, i) = totals.sum;
        at.template element<double>(SQUARES, i) = totals.squares;
    }
};

template <class Real>
__global__ void __launch_bounds__(BLOCK_THREADS, REDUCTION_BLOCKS)
    deviation_rows(PARAMETER Arguments<VIEW_COUNT> arguments)
{
    begin_kernel();
    int64_t channel = min(RowTeam::number(), arguments.shape.positions - 1);
    Real centre = Cursor<VIEW_COUNT, 1>(arguments).at_position(channel).element<Real>(CENTRES);

    Deviations<Real> formula;
    for (double &each : formula.centres)
        each = centre;
    reduce_rows(formula, arguments);
}

template <class Real>
__global__ void __launch_bounds__(BLOCK_THREADS, REDUCTION_BLOCKS)
    deviation_columns(PARAMETER Arguments<VIEW_COUNT> arguments)
{
    begin_kernel();
    constexpr int WIDTH = full_width<Real>;
    int64_t slot = min(ColumnTeam::number(), arguments.shape.slots - 1);
    Pack<Real, WIDTH> centres;
    Cursor<VIEW_COUNT, WIDTH>(arguments).at_slot(slot).load(centres, CENTRES);

    Deviations<Real> formula;
    for (int i = 0; i < WIDTH; i++)
        formula.centres[i] = centres[i];
    reduce_columns(formula, arguments);
}

} // namespace

const void *cuda_deviations_kernel(tdm_dtype type, bool by_columns)
{
    return by_columns ? by_type(type, deviation_columns<float>, deviation_columns<double>)
                      : by_type(type, deviation_rows<float>, deviation_rows<double>);
}
