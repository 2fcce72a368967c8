/* The reductions of programs. A reduction is a class with:
 *
 *     Partial, none(), merge(a, b)   what some terms come to, and how such results combine
 *     add(term, position), partial() one thread's running result
 */
#pragma once

#include "backends/cuda/kernels/arithmetic.cuh"

/* A thread may add any number of terms, so it keeps what each addition rounds away. */
template <class Real> struct Sum {
    using Partial = Real;
    Real total = 0;
    Real lost = 0;

    static INLINE Real none()
    {
        return 0;
    }

    static INLINE Real merge(Real a, Real b)
    {
        return a + b;
    }

    /* Knuth's two-sum. */
    INLINE void add(Real term, int64_t = 0)
    {
        Real sum = total + term;
        Real kept = sum - total;
        lost += (total - (sum - kept)) + (term - kept);
        total = sum;
    }

    /* An infinity leaves NaN in `lost`. */
    INLINE Real partial() const
    {
        return lost == lost ? total + lost : total;
    }
};

/* Exact reductions need no more than their merge. */
template <class Value, class Self> struct Exact {
    using Partial = Value;
    Value result = Self::none();

    INLINE void add(Value term, int64_t = 0)
    {
        result = Self::merge(result, term);
    }

    INLINE Value partial() const
    {
        return result;
    }
};

template <> struct Sum<int64_t> : Exact<int64_t, Sum<int64_t>> {
    static INLINE int64_t none()
    {
        return 0;
    }

    static INLINE int64_t merge(uint64_t a, uint64_t b)
    {
        return a + b;
    }
};

template <class Value> struct Max : Exact<Value, Max<Value>> {
    static INLINE Value none()
    {
        return least<Value>();
    }

    static INLINE Value merge(Value a, Value b)
    {
        return maximum(a, b);
    }
};

/* Skips NaN, which is quicker, for a kernel whose sums catch it. */
template <class Real> struct Peak : Max<Real> {
    static INLINE Real merge(Real a, Real b)
    {
        return fmax(a, b);
    }
};

template <class Value> struct Min : Exact<Value, Min<Value>> {
    static INLINE Value none()
    {
        return greatest<Value>();
    }

    static INLINE Value merge(Value a, Value b)
    {
        return minimum(a, b);
    }
};

/* The greatest term, and the sum of exp(term - greatest). A NaN shows in the sum. */
template <class Real> struct LogSumExp {
    struct Partial {
        Real peak;
        Real sum;

        INLINE explicit operator Real() const
        {
            return peak + log(sum);
        }
    };
    Real peak = least<Real>();
    Sum<Real> sum;

    /* exp(-|a - b|), which is 1 for equal infinities too. */
    static INLINE Real ratio(Real a, Real b)
    {
        return exp(a == b ? 0 : -fabs(a - b));
    }

    static INLINE Partial none()
    {
        return {least<Real>(), 0};
    }

    static INLINE Partial merge(Partial a, Partial b)
    {
        Partial high = a.peak < b.peak ? b : a;
        Partial low = a.peak < b.peak ? a : b;
        return {high.peak, high.sum + low.sum * ratio(a.peak, b.peak)};
    }

    INLINE void add(Real term, int64_t = 0)
    {
        Real smaller = ratio(term, peak);
        bool rises = term > peak;
        if (rises) {
            sum.total *= smaller;
            sum.lost *= smaller;
            peak = term;
        }
        sum.add(rises ? 1 : smaller);
    }

    INLINE Partial partial() const
    {
        return {peak, sum.partial()};
    }
};

/* The sum of the squares of scaled terms. The scale starts at STEP, and falls by that factor, at
 * most twice, when a term would pass LIMIT. So the squares that matter are always in range. */
template <class Real> struct Norm {
    static constexpr Real STEP = Real(sizeof(Real) == sizeof(float) ? 0x1p88 : 0x1p624);
    static constexpr Real LIMIT = Real(sizeof(Real) == sizeof(float) ? 0x1p40 : 0x1p400);
    static constexpr Real FALL = 1 / STEP;

    struct Partial {
        Real scale;
        Real sum;

        INLINE explicit operator Real() const
        {
            return sqrt(sum) * (scale > 1 ? FALL : scale < 1 ? STEP : 1);
        }

        INLINE Real sum_at(Real lower) const
        {
            Real ratio = lower == scale ? 1 : lower == scale * FALL ? FALL : 0;
            return sum * ratio * ratio;
        }
    };
    Real scale = STEP;
    Sum<Real> sum;

    static INLINE Partial none()
    {
        return {STEP, 0};
    }

    static INLINE Partial merge(Partial a, Partial b)
    {
        Real lower = fmin(a.scale, b.scale);
        return {lower, a.sum_at(lower) + b.sum_at(lower)};
    }

    INLINE void add(Real term, int64_t = 0)
    {
        Real scaled = term * scale;
#pragma unroll 1
        while (fabs(scaled) > LIMIT && scale > FALL) {
            scale *= FALL;
            sum.total = sum.total * FALL * FALL;
            sum.lost = sum.lost * FALL * FALL;
            scaled = term * scale;
        }

        /* No square is negative, so this shorter step than the two-sum finds what is lost. It is
         * inexact only where the total doubles. */
        Real before = sum.total;
        sum.total = fma(scaled, scaled, before);
        sum.lost += fma(scaled, scaled, before - sum.total);
    }

    INLINE Partial partial() const
    {
        return {scale, sum.partial()};
    }
};

/* ---- A batch of terms, at positions from `first` that lie `step` apart ---- */

template <class Reduction, class Value, int COUNT>
INLINE void add_batch(Reduction &running, const Value (&terms)[COUNT], int64_t first, int64_t step)
{
#pragma unroll
    for (int i = 0; i < COUNT; i++)
        running.add(terms[i], first + i * step);
}

/* The peak rises once for them all. */
template <class Real, int COUNT>
INLINE void add_batch(LogSumExp<Real> &running, const Real (&terms)[COUNT], int64_t, int64_t)
{
    Real peak = running.peak, sum = 0;
#pragma unroll
    for (Real term : terms)
        peak = fmax(peak, term);
#pragma unroll
    for (Real term : terms)
        sum += running.ratio(term, peak);

    Real fall = running.ratio(running.peak, peak);
    running.sum.total *= fall;
    running.sum.lost *= fall;
    running.sum.add(sum);
    running.peak = peak;
}

/* ---- A few dozen terms, which each(visit) passes to visit(term, position) ---- */

template <class Reduction, class Each> INLINE auto add_each(Reduction running, Each each)
{
    each([&](auto term, int position) { running.add(term, position); });
    return running.partial();
}

template <class Reduction, class Each> INLINE auto reduce_few(Reduction running, Each each)
{
    return add_each(running, each);
}

/* So few lose too little to be worth keeping. */
template <class Value, class Each> INLINE Value reduce_few(Sum<Value>, Each each)
{
    Value total = 0;
    each([&](Value term, int) { total = Sum<Value>::merge(total, term); });
    return total;
}

/* Most terms need no scale, as their sum shows. */
template <class Real, class Each> INLINE auto reduce_few(Norm<Real> scaled, Each each)
{
    constexpr Real MOST = Norm<Real>::LIMIT * Norm<Real>::LIMIT;
    Real sum = 0;
    each([&](Real term, int) { sum = fma(term, term, sum); });
    return sum > 1 / MOST && sum < MOST ? typename Norm<Real>::Partial{1, sum}
                                        : add_each(scaled, each);
}
