/* Patches and pooling. Every element has one writer, so there are no atomic additions. */
#include "backends/cuda/kernels/arithmetic.cuh"
#include "backends/cuda/kernels/own.cuh"
#include "backends/cuda/kernels/window.h"

namespace
{

constexpr int IMAGES = IMAGES_OF_A_THREAD;

struct Point {
    int64_t at[SPATIAL_RANK];

    INLINE int64_t dot(const int64_t *strides) const
    {
        return at[0] * strides[0] + at[1] * strides[1] + at[2] * strides[2];
    }
};

/* Removes the fastest coordinate from a number. */
INLINE int64_t take(int64_t &number, const divisor &extent)
{
    int64_t whole = number;
    number = whole / extent;
    return whole - number * extent.value;
}

/* What a thread writes. */
struct Place {
    Point point;
    int64_t channel, first_image;
    int images; /* 0 or less in a spare thread */

    INLINE explicit Place(const sliding &s)
    {
        int64_t number = thread_number();
        if (s.channels_last)
            channel = take(number, s.shape[CHANNEL]);
#pragma unroll
        for (int i = SPATIAL_RANK - 1; i >= 0; i--)
            point.at[i] = take(number, s.shape[SPACE + i]);
        if (!s.channels_last)
            channel = take(number, s.shape[CHANNEL]);
        first_image = number * IMAGES;
        images = int(min(s.shape[BATCH].value - first_image, int64_t(IMAGES)));
    }

    /* In this thread's channel of its image i. */
    template <class Stored>
    INLINE Stored &in(const sliding_view &x, int i, const Point &at, const Point &tap = {}) const
    {
        int64_t offset = (first_image + i) * x.strides[BATCH] + channel * x.strides[CHANNEL];
        return static_cast<Stored *>(
            x.data)[offset + at.dot(x.strides + SPACE) + tap.dot(x.tap_strides)];
    }

    template <class Work> INLINE void for_images(Work work) const
    {
#pragma unroll
        for (int i = 0; i < IMAGES; i++)
            if (i < images)
                work(i);
    }
};

/* How many multiples of `step`, from 0 on, lie below `end`. */
INLINE int64_t multiples_below(int64_t end, const divisor &step)
{
    return end > 0 ? (end - 1) / step + 1 : 0;
}

/* These three list pairs along one axis for visit(tap, other). The first two start from a position
 * and give elements: of every tap, and of those that lie inside. */
struct AllTaps {
    template <class Visit> static INLINE void list(const sliding_axis &w, int64_t from, Visit visit)
    {
#pragma unroll 1
        for (int64_t tap = 0; tap < w.taps; tap++)
            visit(tap, from * w.stride.value + tap * w.dilation.value - w.padding);
    }
};

struct TapsInside {
    template <class Visit> static INLINE void list(const sliding_axis &w, int64_t from, Visit visit)
    {
        int64_t origin = from * w.stride.value - w.padding;
        int64_t tap = multiples_below(-origin, w.dilation);
        int64_t element = origin + tap * w.dilation.value;
#pragma unroll 1
        for (; tap < w.taps && element < w.extent; tap++, element += w.dilation.value)
            visit(tap, element);
    }
};

/* From an element to the positions whose taps lie on it. The walk takes the longer of the two
 * steps, so that none is wasted if the shorter is 1. */
struct TapsOnElement {
    template <class Visit> static INLINE void list(const sliding_axis &w, int64_t from, Visit visit)
    {
        bool by_taps = w.dilation.value > w.stride.value;
        const divisor &long_step = by_taps ? w.dilation : w.stride;
        const divisor &short_step = by_taps ? w.stride : w.dilation;
        int64_t long_count = by_taps ? w.taps : w.positions;
        int64_t short_count = by_taps ? w.positions : w.taps;

        int64_t goal = from + w.padding;
        int64_t taken = multiples_below(goal - (short_count - 1) * short_step.value, long_step);
        int64_t left = goal - taken * long_step.value;
#pragma unroll 1
        for (; taken < long_count && left >= 0; taken++, left -= long_step.value) {
            int64_t rest = left / short_step;
            if (rest * short_step.value == left)
                visit(by_taps ? taken : rest, by_taps ? rest : taken);
        }
    }
};

template <class Taps, class Visit>
INLINE void for_taps(const sliding &s, const Place &place, Visit visit)
{
    if (place.images <= 0)
        return;
    Taps::list(s.axes[0], place.point.at[0], [&](int64_t t0, int64_t x0) {
        Taps::list(s.axes[1], place.point.at[1], [&](int64_t t1, int64_t x1) {
            Taps::list(s.axes[2], place.point.at[2], [&](int64_t t2, int64_t x2) {
                visit(Point{{t0, t1, t2}}, Point{{x0, x1, x2}});
            });
        });
    });
}

INLINE int32_t number_of(const Point &tap, const sliding &s)
{
    return (int32_t(tap.at[0]) * int32_t(s.axes[1].taps) + int32_t(tap.at[1])) *
               int32_t(s.axes[2].taps) +
           int32_t(tap.at[2]);
}

template <class Real>
INLINE void store_sums(const sliding &s, const Place &place, const Real (&sums)[IMAGES])
{
    place.for_images([&](int i) {
        Real &out = place.in<Real>(s.out, i, place.point);
        Real scaled = Real(s.alpha) * sums[i];
        out = s.beta == 0 ? scaled : scaled + Real(s.beta) * out;
    });
}

template <class Real> __global__ void unfold(PARAMETER sliding s)
{
    const Place place(s);
    for_taps<AllTaps>(s, place, [&](Point tap, Point element) {
        bool inside = true;
#pragma unroll
        for (int i = 0; i < SPATIAL_RANK; i++)
            inside &= uint64_t(element.at[i]) < uint64_t(s.axes[i].extent);

        Real values[IMAGES] = {};
        if (inside)
            place.for_images([&](int i) { values[i] = place.in<Real>(s.in, i, element); });
        place.for_images([&](int i) { place.in<Real>(s.out, i, place.point, tap) = values[i]; });
    });
}

template <class Real> __global__ void sum_pool(PARAMETER sliding s)
{
    const Place place(s);
    Real sums[IMAGES] = {};
    for_taps<TapsInside>(s, place, [&](Point, Point element) {
        place.for_images([&](int i) { sums[i] += place.in<Real>(s.in, i, element); });
    });
    store_sums(s, place, sums);
}

template <class Real, bool GIVES_LEADERS> __global__ void max_pool(PARAMETER sliding s)
{
    const Place place(s);
    Real greatest[IMAGES];
    int32_t leaders[IMAGES];
    place.for_images([&](int i) {
        greatest[i] = least<Real>();
        leaders[i] = -1;
    });

    for_taps<TapsInside>(s, place, [&](Point tap, Point element) {
        Real values[IMAGES];
        place.for_images([&](int i) { values[i] = place.in<Real>(s.in, i, element); });
        place.for_images([&](int i) {
            if (beats(values[i], greatest[i]) || (GIVES_LEADERS && leaders[i] < 0)) {
                greatest[i] = values[i];
                leaders[i] = number_of(tap, s);
            }
        });
    });

    place.for_images([&](int i) {
        if (GIVES_LEADERS)
            place.in<int32_t>(s.out, i, place.point) = leaders[i];
        else
            place.in<Real>(s.out, i, place.point) = greatest[i];
    });
}

template <class Real, bool FOLLOWS_LEADERS> __global__ void fold(PARAMETER sliding s)
{
    const Place place(s);
    Real sums[IMAGES] = {};
    for_taps<TapsOnElement>(s, place, [&](Point tap, Point position) {
        place.for_images([&](int i) {
            Real term = place.in<Real>(s.in, i, position, FOLLOWS_LEADERS ? Point{} : tap);
            bool counts =
                !FOLLOWS_LEADERS || place.in<int32_t>(s.leaders, i, position) == number_of(tap, s);
            sums[i] += counts ? term : 0;
        });
    });
    store_sums(s, place, sums);
}

} // namespace

const void *cuda_unfold_kernel(tdm_dtype type)
{
    return by_type(type, unfold<float>, unfold<double>);
}

const void *cuda_sum_pool_kernel(tdm_dtype type)
{
    return by_type(type, sum_pool<float>, sum_pool<double>);
}

const void *cuda_max_pool_kernel(tdm_dtype type, bool gives_leaders)
{
    return gives_leaders ? by_type(type, max_pool<float, true>, max_pool<double, true>)
                         : by_type(type, max_pool<float, false>, max_pool<double, false>);
}

const void *cuda_fold_kernel(tdm_dtype type, bool follows_leaders)
{
    return follows_leaders ? by_type(type, fold<float, true>, fold<double, true>)
                           : by_type(type, fold<float, false>, fold<double, false>);
}
