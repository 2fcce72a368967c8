/* Random values. The plan lines each pack up with a block of the generator. */
#include "backends/common/random.h"
#include "backends/cuda/kernels/own.cuh"

#include <curand_philox4x32_x.h>

namespace
{

enum { OUT, POSITIONS, VIEW_COUNT };

INLINE uint4 random_words(const drawing &from, uint64_t block)
{
    uint64_t seed = *from.seed;
    uint64_t draw = *from.draw;
    return curand_Philox4x32_10(make_uint4(block, block >> 32, draw, draw >> 32),
                                make_uint2(seed, seed >> 32));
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

struct Normal {
    template <class Real> static INLINE void make_pair(Real *pair, Real radial, Real turn)
    {
        Real radius = sqrt(-2 * log(radial));
        Real sine, cosine;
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
    constexpr int WIDTH = full_width<Real>;
    if (thread_number() >= arguments.shape.slots)
        return;
    auto at = Cursor<VIEW_COUNT, WIDTH>(arguments).at_slot(thread_number());

    Pack<Real, WIDTH> values;
    Distribution::draw(values, random_words(from, uint64_t(at.offset(POSITIONS)) / WIDTH));
#pragma unroll
    for (Real &x : values.elements) {
        x = fma(Real(from.scale), x, Real(from.offset));
        x = x > Real(from.ceiling) ? Real(from.ceiling) : x;
    }
    at.store(values, OUT);
}

template <class Stored>
__global__ void mask(PARAMETER Arguments<VIEW_COUNT> arguments, PARAMETER drawing from)
{
    constexpr int WIDTH = full_width<float>;
    if (thread_number() >= arguments.shape.slots)
        return;
    auto at = Cursor<VIEW_COUNT, WIDTH>(arguments).at_slot(thread_number());

    Pack<float, WIDTH> uniforms;
    Pack<Stored, WIDTH> values;
    Uniform::draw(uniforms, random_words(from, uint64_t(at.offset(POSITIONS)) / WIDTH));
#pragma unroll
    for (int i = 0; i < WIDTH; i++)
        values[i] = uniforms[i] < float(from.offset) ? 0 : Stored(from.scale);
    at.store(values, OUT);
}

template <class Index>
__global__ void permute(PARAMETER Arguments<VIEW_COUNT> arguments, PARAMETER drawing from)
{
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
