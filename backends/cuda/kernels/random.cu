/* Random values. The plan lines each pack up with a block of the generator. */
#include "backends/common/random.h"
#include "backends/cuda/kernels/own.cuh"

#include <curand_philox4x32_x.h>

namespace
{

enum { OUT, POSITIONS, VIEW_COUNT };

/* Gives each pack of the thread's slot what `make` makes of its block of the generator. */
template <class Values, int WIDTH, class Function>
INLINE void draw_slot(const Arguments<VIEW_COUNT> &arguments, const drawing &from, Function make)
{
    if (thread_number() >= arguments.shape.slots)
        return;
    auto first = Cursor<VIEW_COUNT, WIDTH>(arguments).at_slot(thread_number());
    uint64_t seed = *from.seed;
    uint64_t draw = *from.draw;

#pragma unroll
    for (int pack = 0; pack < RANDOM_UNROLL; pack++) {
        auto at = first.at_pack(pack);
        if (at.start >= at.length)
            return;
        uint64_t block = uint64_t(at.offset(POSITIONS)) / WIDTH;
        Pack<Values, WIDTH> values;
        make(values, curand_Philox4x32_10(make_uint4(block, block >> 32, draw, draw >> 32),
                                          make_uint2(seed, seed >> 32)));
        at.store(values, OUT);
    }
}

struct Uniform {
    static INLINE void draw(Pack<float, 4> &out, uint4 words)
    {
        out = {unit_float(words.x), unit_float(words.y), unit_float(words.z), unit_float(words.w)};
    }

    static INLINE void draw(Pack<double, 2> &out, uint4 words)
    {
        out = {unit_double(words.x, words.y), unit_double(words.z, words.w)};
    }
};

/* sqrt(-2 log r) for a radial_float(), which is never special, in a third of the usual steps. The
 * hardware's logarithm is within 2^-22 near 1, where that is too much, so there a series serves. */
INLINE float radius_of(float radial)
{
    float gap = 1 - radial;
    float series = 0;
#pragma unroll
    for (int power = 7; power > 0; power--)
        series = fmaf(series, gap, 2.0F / float(power));

    float binary, radius;
    asm("lg2.approx.ftz.f32 %0, %1;" : "=f"(binary) : "f"(radial));
    float square = gap < 0.125F ? series * gap : float(-2 * M_LN2) * binary;
    asm("sqrt.approx.ftz.f32 %0, %1;" : "=f"(radius) : "f"(square));
    return radius;
}

struct Normal {
    /* The hardware's sine is within 2^-21 between -pi and pi, so this turns from the far side. */
    static INLINE void make_pair(float *pair, float radial, float turn)
    {
        float radius = -radius_of(radial);
        float angle = float(2 * M_PI) * (turn - 0.5F);
        pair[0] = radius * __cosf(angle);
        pair[1] = radius * __sinf(angle);
    }

    static INLINE void make_pair(double *pair, double radial, double turn)
    {
        double radius = sqrt(-2 * log(radial));
        double sine, cosine;
        sincospi(2 * turn, &sine, &cosine);
        pair[0] = radius * cosine;
        pair[1] = radius * sine;
    }

    static INLINE void draw(Pack<float, 4> &out, uint4 words)
    {
        make_pair(&out[0], radial_float(words.x), unit_float(words.y));
        make_pair(&out[2], radial_float(words.z), unit_float(words.w));
    }

    static INLINE void draw(Pack<double, 2> &out, uint4 words)
    {
        make_pair(&out[0], radial_double(words.x, words.y), unit_double(words.z, words.w));
    }
};

template <class Real, class Distribution>
__global__ void fill(PARAMETER Arguments<VIEW_COUNT> arguments, PARAMETER drawing from)
{
    begin_kernel();
    Real scale = Real(from.scale), offset = Real(from.offset), ceiling = Real(from.ceiling);
    draw_slot<Real, full_width<Real>>(arguments, from, [=](auto &values, uint4 words) {
        Distribution::draw(values, words);
#pragma unroll
        for (Real &x : values.elements) {
            x = fma(scale, x, offset);
            x = x > ceiling ? ceiling : x;
        }
    });
}

template <class Stored>
__global__ void mask(PARAMETER Arguments<VIEW_COUNT> arguments, PARAMETER drawing from)
{
    begin_kernel();
    constexpr int WIDTH = full_width<float>;
    float drop = float(from.offset);
    Stored kept = Stored(from.scale);
    draw_slot<Stored, WIDTH>(arguments, from, [=](auto &values, uint4 words) {
        Pack<float, WIDTH> uniforms;
        Uniform::draw(uniforms, words);
#pragma unroll
        for (int i = 0; i < WIDTH; i++)
            values[i] = uniforms[i] < drop ? 0 : kept;
    });
}

template <class Index>
__global__ void permute(PARAMETER Arguments<VIEW_COUNT> arguments, PARAMETER drawing from)
{
    begin_kernel();
    int64_t length = arguments.shape.lengths[0];
    int64_t position = thread_number();
    if (position < length)
        static_cast<Index *>(
            arguments.views[OUT].data)[position * arguments.views[OUT].strides[0]] =
            Index(permuted(*from.seed, *from.draw, length, position));
}

} // namespace

const void *cuda_uniform_kernel(tdm_dtype type)
{
    return by_type(type, fill<float, Uniform>, fill<double, Uniform>);
}

const void *cuda_normal_kernel(tdm_dtype type)
{
    return by_type(type, fill<float, Normal>, fill<double, Normal>);
}

const void *cuda_mask_kernel(tdm_dtype type)
{
    return by_type(type, mask<float>, mask<uint8_t>);
}

const void *cuda_permutation_kernel(tdm_dtype type)
{
    return handle(type == TDM_I32 ? permute<int32_t> : permute<int64_t>);
}
