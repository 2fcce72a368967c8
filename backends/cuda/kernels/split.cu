/* Splitting a factor's floats into slabs of halves. */
#include "backends/cuda/kernels/split.cuh"

#include <cfloat>

namespace
{

constexpr int WARPS = SPLIT_THREADS / WARP_THREADS;

/* These are shares of a line's scale. Only a faint term loses precision in its pieces. */
constexpr float FAINT = 0x1p-28F, FAINT_ERROR = 0x1p-49F;

/* What faint terms may cost a result, as a share of it. */
constexpr float ALLOWED_ERROR = 0x1p-21F;

/* A thread's two lines of its block's group, and its two quads of each slab's terms. Any order of
 * terms will do, as both factors have it. */
struct Share {
    const split_product &job;
    const split_factor &factor;

    static INLINE int64_t line(int half)
    {
        return int64_t(blockIdx.x) * SLAB_LINES + line_in_slab(half);
    }

    /* With 0 for what the factor lacks. */
    INLINE Quad read_quad(int64_t line, int64_t term) const
    {
        const float *from = factor.data + line * factor.line_stride + term * factor.term_stride;
        int64_t present = line < factor.lines ? job.terms - term : 0;
        if (present >= QUAD && factor.term_stride == 1 && uintptr_t(from) % sizeof(Quad) == 0)
            return *reinterpret_cast<const Quad *>(from);
        Quad terms;
#pragma unroll
        for (int i = 0; i < QUAD; i++)
            terms[i] = i < present ? from[i * factor.term_stride] : 0;
        return terms;
    }

    INLINE void read(Quad (&terms)[2], int half, int64_t step) const
    {
        int64_t first = step * SLAB_TERMS + lane_number() % LANES_IN_LINE * QUAD;
        terms[0] = read_quad(line(half), first);
        terms[1] = read_quad(line(half), first + SLAB_TERMS / 2);
    }

    /* Over all the threads that have the line. */
    template <class Reduction> static INLINE float merge(float mine, int half)
    {
        __shared__ float of_warps[WARPS][SLAB_LINES];
        mine = merge_lanes<Reduction>(mine, LANES_IN_LINE);
        if (lane_number() % LANES_IN_LINE == 0)
            of_warps[warp_number()][line_in_slab(half)] = mine;
        __syncthreads();
        mine = Reduction::none();
        for (const auto &of_warp : of_warps)
            mine = Reduction::merge(mine, of_warp[line_in_slab(half)]);
        __syncthreads();
        return mine;
    }
};

/* This goes backwards, to leave in the cache what is split first. */
INLINE void find_scales(const Share &share, float (&scales)[2])
{
    constexpr uint32_t EXPONENT_BITS = 0x7F800000;
    float peaks[] = {FLT_MIN, FLT_MIN};
    for (int step = share.job.steps - 1 - int(threadIdx.x) / WARP_THREADS; step >= 0;
         step -= WARPS) {
        Quad terms[2][2];
        share.read(terms[0], 0, step);
        share.read(terms[1], 1, step);
#pragma unroll
        for (int at = 0; at < 2 * 2; at++)
#pragma unroll
            for (float x : terms[at / 2][at % 2].elements)
                peaks[at / 2] = fmaxf(peaks[at / 2], fabsf(x));
    }
#pragma unroll
    for (int half = 0; half < 2; half++) {
        float peak = Share::merge<Peak<float>>(peaks[half], half);
        scales[half] = __uint_as_float(__float_as_uint(peak) & EXPONENT_BITS);
    }
}

/* Splits one line's terms, and keeps the sums for its note. */
struct Splitter {
    float inverse; /* of the scale */
    float squares = 0, faint_terms = 0;

    INLINE void split(Slab &slab, int half, const Quad (&terms)[2])
    {
        Octet pieces[PIECES];
#pragma unroll
        for (int i = 0; i < 2 * QUAD; i++) {
            float term = terms[i / QUAD][i % QUAD], share = term * inverse;
            squares += share * share;
            faint_terms += term != 0 && fabsf(share) < FAINT ? 1.0F : 0.0F;
            assign(pieces[HIGH][i], share * HIGH_GAIN);
            assign(pieces[LOW][i], (share * HIGH_GAIN - widen(pieces[HIGH][i])) * LOW_GAIN);
        }
        int block = lane_number() % LANES_IN_LINE, line = lane_number() / LANES_IN_LINE;
        store_at_once(&slab.blocks[half][HIGH][block][line], pieces[HIGH]);
        store_at_once(&slab.blocks[half][LOW][block][line], pieces[LOW]);
    }
};

__global__ void __launch_bounds__(SPLIT_THREADS, 2)
    split(PARAMETER split_product job, PARAMETER split_factor factor)
{
    begin_kernel();
    const Share share{job, factor};
    float scales[2];
    find_scales(share, scales);

    Splitter lines[] = {{1 / scales[0]}, {1 / scales[1]}};
    for (int step = int(threadIdx.x) / WARP_THREADS; step < job.steps; step += WARPS) {
        Quad terms[2][2];
        share.read(terms[0], 0, step);
        share.read(terms[1], 1, step);
        Slab &slab = static_cast<Slab *>(factor.slabs)[step * factor.groups + blockIdx.x];
        lines[0].split(slab, 0, terms[0]);
        lines[1].split(slab, 1, terms[1]);
    }

#pragma unroll
    for (int half = 0; half < 2; half++) {
        float norm = sqrtf(Share::merge<Sum<float>>(lines[half].squares, half));
        float faint = sqrtf(Share::merge<Sum<float>>(lines[half].faint_terms, half));
        if (threadIdx.x < WARP_THREADS && threadIdx.x % LANES_IN_LINE == 0)
            factor.notes[Share::line(half)] = {norm, faint * (FAINT_ERROR / ALLOWED_ERROR),
                                               scales[half]};
    }
}

} // namespace

const void *cuda_split_kernel(void)
{
    return handle(split);
}
