/* Patches and pooling. Every element has one writer, so there are no atomic additions. */
#include "backends/cuda/kernels/arithmetic.cuh"
#include "backends/cuda/kernels/own.cuh"
#include "backends/cuda/kernels/window.h"

namespace
{

constexpr int IMAGES = IMAGES_OF_A_THREAD;

/* ---- Places. An Index is int32_t where that will do, which is far quicker. ---- */

INLINE int64_t quotient(int64_t dividend, const divisor &by)
{
    return dividend / by;
}

INLINE int32_t quotient(int32_t dividend, const divisor &by)
{
    uint32_t multiplier = uint32_t((by.multiplier - 1) >> 32) + 1;
    return int32_t((__umulhi(dividend, multiplier) + dividend) >> by.shift);
}

/* Removes the fastest coordinate from a number. */
template <class Index> INLINE Index take(Index &number, const divisor &extent)
{
    Index whole = number;
    number = quotient(whole, extent);
    return whole - number * Index(extent.value);
}

template <class Index> struct Point {
    Index at[SPATIAL_RANK];

    INLINE Index dot(const int64_t *strides) const
    {
        return at[0] * Index(strides[0]) + at[1] * Index(strides[1]) + at[2] * Index(strides[2]);
    }

    /* Of a tap, in row-major order. */
    INLINE int32_t number(const sliding &s) const
    {
        return int32_t((at[0] * Index(s.axes[1].taps) + at[1]) * Index(s.axes[2].taps) + at[2]);
    }
};

/* What a thread writes. */
template <class Index> struct Place {
    Point<Index> point;
    Index channel, first_image;
    int images; /* 0 or less in a spare thread */

    INLINE explicit Place(const sliding &s)
    {
        Index number = Index(thread_number());
        if (s.channels_last)
            channel = take(number, s.shape[CHANNEL]);
#pragma unroll
        for (int i = SPATIAL_RANK - 1; i >= 0; i--)
            point.at[i] = take(number, s.shape[SPACE + i]);
        if (!s.channels_last)
            channel = take(number, s.shape[CHANNEL]);
        first_image = number * IMAGES;
        images = int(min(Index(s.shape[BATCH].value) - first_image, Index(IMAGES)));
    }

    template <class Work> INLINE void for_images(Work work) const
    {
#pragma unroll
        for (int i = 0; i < IMAGES; i++)
            if (i < images)
                work(i);
    }
};

/* In a thread's channel of its image i. */
template <class Stored, class Index>
INLINE Stored &element_at(const Place<Index> &place, const sliding_view &x, int i, Point<Index> at,
                          Point<Index> tap = {})
{
    Index offset = (place.first_image + i) * Index(x.strides[BATCH]) +
                   place.channel * Index(x.strides[CHANNEL]) + at.dot(x.strides + SPACE) +
                   tap.dot(x.tap_strides);
    return static_cast<Stored *>(x.data)[offset];
}

/* ---- Taps. These list them along one axis, for visit(tap, what it leads to). ---- */

/* How many multiples of `step`, from 0 on, lie below `end`. */
template <class Index> INLINE Index multiples_below(Index end, const divisor &step)
{
    return end > 0 ? quotient(end - 1, step) + 1 : 0;
}

/* From a position to elements. */
template <bool ONLY_INSIDE> struct TapsOfWindow {
    template <class Index, class Visit>
    static INLINE void list(const sliding_axis &w, Index from, Visit visit)
    {
        Index step = Index(w.dilation.value);
        Index origin = from * Index(w.stride.value) - Index(w.padding);
        Index tap = ONLY_INSIDE ? multiples_below(-origin, w.dilation) : 0;
        Index element = origin + tap * step;
#pragma unroll 1
        for (; tap < Index(w.taps) && (!ONLY_INSIDE || element < Index(w.extent));
             tap++, element += step)
            visit(tap, element);
    }
};

using AllTaps = TapsOfWindow<false>;
using TapsInside = TapsOfWindow<true>;

/* From an element to positions. The walk takes the longer of the stride and the dilation, so that
 * no step is wasted if the shorter is 1. */
struct TapsOnElement {
    template <class Index, class Visit>
    static INLINE void list(const sliding_axis &w, Index from, Visit visit)
    {
        bool by_taps = Index(w.dilation.value) > Index(w.stride.value);
        const divisor long_step = by_taps ? w.dilation : w.stride;
        const divisor short_step = by_taps ? w.stride : w.dilation;
        Index long_count = Index(by_taps ? w.taps : w.positions);
        Index short_count = Index(by_taps ? w.positions : w.taps);

        Index goal = from + Index(w.padding);
        Index taken =
            multiples_below(goal - (short_count - 1) * Index(short_step.value), long_step);
        Index left = goal - taken * Index(long_step.value);
#pragma unroll 1
        for (; taken < long_count && left >= 0; taken++, left -= Index(long_step.value)) {
            Index rest = quotient(left, short_step);
            if (rest * Index(short_step.value) == left)
                visit(by_taps ? taken : rest, by_taps ? rest : taken);
        }
    }
};

template <class Taps, class Index, class Visit>
INLINE void for_taps(const sliding &s, const Place<Index> &place, Visit visit)
{
    if (place.images <= 0)
        return;
    Taps::list(s.axes[0], place.point.at[0], [&](Index t0, Index x0) {
        Taps::list(s.axes[1], place.point.at[1], [&](Index t1, Index x1) {
            Taps::list(s.axes[2], place.point.at[2], [&](Index t2, Index x2) {
                visit(Point<Index>{{t0, t1, t2}}, Point<Index>{{x0, x1, x2}});
            });
        });
    });
}

/* ---- Kernels ---- */

template <class Real, class Index>
INLINE void store_sums(const sliding &s, const Place<Index> &place, const Real (&sums)[IMAGES])
{
    Real alpha = Real(s.alpha), beta = Real(s.beta);
    place.for_images([&](int i) {
        Real &out = element_at<Real>(place, s.out, i, place.point);
        out = s.beta == 0 ? alpha * sums[i] : alpha * sums[i] + beta * out;
    });
}

template <class Real, class Index> __global__ void unfold(PARAMETER sliding s)
{
    begin_kernel();
    const Place<Index> place(s);
    for_taps<AllTaps>(s, place, [&](Point<Index> tap, Point<Index> element) {
        bool inside = true;
#pragma unroll
        for (int i = 0; i < SPATIAL_RANK; i++)
            inside &= element.at[i] >= 0 && element.at[i] < Index(s.axes[i].extent);

        Real values[IMAGES] = {};
        if (inside)
            place.for_images([&](int i) { values[i] = element_at<Real>(place, s.in, i, element); });
        place.for_images(
            [&](int i) { element_at<Real>(place, s.out, i, place.point, tap) = values[i]; });
    });
}

template <class Real, class Index> __global__ void sum_pool(PARAMETER sliding s)
{
    begin_kernel();
    const Place<Index> place(s);
    Real sums[IMAGES] = {};
    for_taps<TapsInside>(s, place, [&](Point<Index>, Point<Index> element) {
        place.for_images([&](int i) { sums[i] += element_at<Real>(place, s.in, i, element); });
    });
    store_sums(s, place, sums);
}

template <class Real, class Index, bool GIVES_LEADERS> __global__ void max_pool(PARAMETER sliding s)
{
    begin_kernel();
    const Place<Index> place(s);
    Real greatest[IMAGES];
    int32_t leaders[IMAGES];
    place.for_images([&](int i) {
        greatest[i] = least<Real>();
        leaders[i] = -1;
    });

    for_taps<TapsInside>(s, place, [&](Point<Index> tap, Point<Index> element) {
        Real values[IMAGES];
        place.for_images([&](int i) { values[i] = element_at<Real>(place, s.in, i, element); });
        place.for_images([&](int i) {
            if (beats(values[i], greatest[i]) || (GIVES_LEADERS && leaders[i] < 0)) {
                greatest[i] = values[i];
                leaders[i] = tap.number(s);
            }
        });
    });

    place.for_images([&](int i) {
        if (GIVES_LEADERS)
            element_at<int32_t>(place, s.out, i, place.point) = leaders[i];
        else
            element_at<Real>(place, s.out, i, place.point) = greatest[i];
    });
}

template <class Real, class Index, bool FOLLOWS_LEADERS> __global__ void fold(PARAMETER sliding s)
{
    begin_kernel();
    const Place<Index> place(s);
    Real sums[IMAGES] = {};
    for_taps<TapsOnElement>(s, place, [&](Point<Index> tap, Point<Index> position) {
        place.for_images([&](int i) {
            Real term =
                element_at<Real>(place, s.in, i, position, FOLLOWS_LEADERS ? Point<Index>{} : tap);
            bool counts = !FOLLOWS_LEADERS ||
                          element_at<int32_t>(place, s.leaders, i, position) == tap.number(s);
            sums[i] += counts ? term : 0;
        });
    });
    store_sums(s, place, sums);
}

template <class Real, class Index> const void *kernel_for(const tdm_call *call)
{
    switch (call->primitive) {
    case TDM_UNFOLD: return handle(unfold<Real, Index>);
    case TDM_FOLD: return handle(fold<Real, Index, false>);
    case TDM_UNPOOL: return handle(fold<Real, Index, true>);
    case TDM_SUM_POOL: return handle(sum_pool<Real, Index>);
    default:
        return handle(call->operands[0].type == TDM_I32 ? max_pool<Real, Index, true>
                                                        : max_pool<Real, Index, false>);
    }
}

} // namespace

const void *cuda_window_kernel(const tdm_call *call, bool is_narrow)
{
    if (call->operands[1].type == TDM_F32)
        return is_narrow ? kernel_for<float, int32_t>(call) : kernel_for<float, int64_t>(call);
    return is_narrow ? kernel_for<double, int32_t>(call) : kernel_for<double, int64_t>(call);
}
