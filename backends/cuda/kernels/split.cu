/* Splitting floats into halves, and joining the products of those.
 *
 * A scaled term x is its nearest half, high(x), plus a small low(x). The pieces of a chunk are laid
 * out so that one product of halves adds up low(a) b, then a low(b), then high(a) high(b). Tensor
 * cores cut each term off at the last place of the sum so far, so the small ones have to come
 * first.
 */
#include "backends/cuda/kernels/split.h"

#include "backends/cuda/kernels/own.cuh"
#include "backends/cuda/kernels/reductions.cuh"
#include "backends/cuda/kernels/team.cuh"

#include <cfloat>

namespace
{

/* A low piece is raised by this and its partner lowered, so that neither underflows early. */
constexpr float BALANCE = 32;

/* These are shares of a term's scale. Only a faint term loses precision in its pieces. */
constexpr float FAINT = 0x1p-21F, FAINT_ERROR = 0x1p-43F;

/* What faint terms may cost a result, as a share of the size of its terms. */
constexpr float ALLOWED_ERROR = 0x1p-21F;

/* Visits a block's share of LINES lines and `length` terms, with 0 for what the factor lacks.
 * Neighbouring threads read neighbours in memory, whichever way it lies. */
template <int LINES, class Visit>
INLINE void read_terms(const split_factor &factor, int64_t first_line, int64_t first_term,
                       int length, int64_t terms, Visit visit)
{
    constexpr int STEP = BLOCK_THREADS / LINES;
    bool by_terms = factor.term_stride == 1;
    int line = by_terms ? threadIdx.x / STEP : threadIdx.x % LINES;
    int term = by_terms ? threadIdx.x % STEP : threadIdx.x / LINES;
    int present = first_line + line < factor.lines ? min(terms - first_term, int64_t(length)) : 0;
    const float *from = factor.data + (first_line + line) * factor.line_stride +
                        (first_term + term) * factor.term_stride;

    /* Loads that follow one another are in flight together. */
    constexpr int AT_ONCE = 8;
    for (; term < length; term += AT_ONCE * STEP, from += AT_ONCE * STEP * factor.term_stride) {
        float x[AT_ONCE];
#pragma unroll
        for (int i = 0; i < AT_ONCE; i++)
            x[i] = term + i * STEP < present ? from[i * STEP * factor.term_stride] : 0;
#pragma unroll
        for (int i = 0; i < AT_ONCE; i++)
            if (term + i * STEP < length)
                visit(line, term + i * STEP, x[i]);
    }
}

/* ---- Splitting ---- */

using Pair = Pack<float, 2>;
using HalfPair = Pack<F16, 2>;

INLINE float scale_of(const Pair *terms, int pairs)
{
    constexpr uint32_t EXPONENT_BITS = 0x7F800000;
    float peak = FLT_MIN;
    for (int i = threadIdx.x % WARP_THREADS; i < pairs; i += WARP_THREADS) {
        Pair x = terms[i];
        peak = fmaxf(peak, fmaxf(fabsf(x[0]), fabsf(x[1])));
    }
    peak = merge_lanes<Peak<float>>(peak, WARP_THREADS);
    return __uint_as_float(__float_as_uint(peak) & EXPONENT_BITS);
}

/* A warp splits one chunk of one line. A term that is not finite makes the norm NaN. */
INLINE void split_chunk(const split_factor &factor, int64_t place, const Pair *terms, int pairs)
{
    HalfPair *pieces = reinterpret_cast<HalfPair *>(factor.pieces) + place * PIECES * pairs;
    float scale = scale_of(terms, pairs), inverse = 1 / scale;
    float squares = 0, faint_terms = 0;

    for (int i = threadIdx.x % WARP_THREADS; i < pairs; i += WARP_THREADS) {
        Pair x = terms[i];
        HalfPair high, low, partner;
#pragma unroll
        for (int j = 0; j < 2; j++) {
            float share = x[j] * inverse, scaled = share * (1 << PIECE_POWER);
            squares += share * share;
            faint_terms += x[j] != 0 && fabsf(share) < FAINT ? 1.0F : 0.0F;
            assign(high[j], scaled);
            assign(low[j], (scaled - widen(high[j])) * BALANCE);
            assign(partner[j], scaled / BALANCE);
        }
        pieces[factor.is_left ? i : pairs + i] = low;
        pieces[factor.is_left ? pairs + i : i] = partner;
        pieces[2 * pairs + i] = high;
    }

    squares = merge_lanes<Sum<float>>(squares, WARP_THREADS);
    faint_terms = merge_lanes<Sum<float>>(faint_terms, WARP_THREADS);
    if (threadIdx.x % WARP_THREADS == 0) {
        factor.scales[place] = scale;
        factor.norms[place] = sqrtf(squares);
        factor.doubts[place] = sqrtf(faint_terms) * (FAINT_ERROR / ALLOWED_ERROR);
    }
}

__global__ void __launch_bounds__(BLOCK_THREADS)
    split(PARAMETER split_product job, PARAMETER split_factor factor)
{
    /* The spare pair puts each line in other banks. */
    __shared__ Pair chunks[SPLIT_LINES][LONGEST_CHUNK / 2 + 1];
    int64_t first_line = int64_t(blockIdx.x) * SPLIT_LINES, chunk = blockIdx.y;
    read_terms<SPLIT_LINES>(
        factor, first_line, chunk * job.chunk_length, job.chunk_length, job.terms,
        [&](int line, int term, float x) { chunks[line][term / 2][term % 2] = x; });
    __syncthreads();

    for (int line = threadIdx.x / WARP_THREADS; line < SPLIT_LINES;
         line += BLOCK_THREADS / WARP_THREADS)
        split_chunk(factor, chunk * factor.padded_lines + first_line + line, chunks[line],
                    job.chunk_length / 2);
}

/* ---- Joining ---- */

/* A thread has a patch of results with this side. */
constexpr int PATCH = 4, PATCHES_ACROSS = JOIN_SIDE / PATCH;
static_assert(PATCHES_ACROSS * PATCHES_ACROSS == BLOCK_THREADS);

using Quad = Pack<float, PATCH>;

struct Patch {
    int64_t row, col;
    Quad sums[PATCH];
};

INLINE Quad quad_at(const float *place)
{
    return *reinterpret_cast<const Quad *>(place);
}

/* Returns whether the sums can be trusted. By Cauchy and Schwarz, the norms bound both the error
 * from faint terms and whatever a float product would hold along the way. */
INLINE bool add_partials(const split_product &job, Patch &patch)
{
    const split_factor &a = job.a, &b = job.b;
    Quad margins[PATCH] = {};
    float ceiling = 0;

    for (int64_t chunk = 0; chunk < job.chunks; chunk++) {
        int64_t row = chunk * a.padded_lines + patch.row, col = chunk * b.padded_lines + patch.col;
        Quad partials[PATCH];
#pragma unroll
        for (int i = 0; i < PATCH; i++)
            partials[i] = quad_at(job.partials + (row + i) * b.padded_lines + patch.col);
        Quad a_scales = quad_at(a.scales + row), b_scales = quad_at(b.scales + col);
        Quad a_norms = quad_at(a.norms + row), b_norms = quad_at(b.norms + col);
        Quad a_doubts = quad_at(a.doubts + row), b_doubts = quad_at(b.doubts + col);

#pragma unroll
        for (int at = 0; at < PATCH * PATCH; at++) {
            int i = at / PATCH, j = at % PATCH;
            float scale = a_scales[i] * b_scales[j];
            float doubt = a_doubts[i] * b_norms[j] + a_norms[i] * b_doubts[j];
            patch.sums[i][j] += partials[i][j] * scale;
            margins[i][j] += (fabsf(partials[i][j]) - doubt) * scale;
            ceiling += a_norms[i] * b_norms[j] * scale;
        }
    }

    bool is_sound = ceiling < FLT_MAX / 2;
#pragma unroll
    for (int at = 0; at < PATCH * PATCH; at++)
        is_sound &= margins[at / PATCH][at % PATCH] >= 0;
    return is_sound;
}

/* The whole block makes its square again from the floats themselves. */
INLINE void multiply_plainly(const split_product &job, Patch &patch)
{
    constexpr int DEPTH = 32;
    __shared__ Quad a[DEPTH][PATCHES_ACROSS + 1], b[DEPTH][PATCHES_ACROSS + 1];
    int down = patch.row % JOIN_SIDE / PATCH, across = patch.col % JOIN_SIDE / PATCH;
#pragma unroll
    for (Quad &sums : patch.sums)
        sums = {};

    for (int64_t first = 0; first < job.terms; first += DEPTH) {
        read_terms<JOIN_SIDE>(
            job.a, patch.row - down * PATCH, first, DEPTH, job.terms,
            [&](int line, int term, float x) { a[term][line / PATCH][line % PATCH] = x; });
        read_terms<JOIN_SIDE>(
            job.b, patch.col - across * PATCH, first, DEPTH, job.terms,
            [&](int line, int term, float x) { b[term][line / PATCH][line % PATCH] = x; });
        __syncthreads();
#pragma unroll 4
        for (int term = 0; term < DEPTH; term++) {
            Quad left = a[term][down], right = b[term][across];
#pragma unroll
            for (int at = 0; at < PATCH * PATCH; at++)
                patch.sums[at / PATCH][at % PATCH] += left[at / PATCH] * right[at % PATCH];
        }
        __syncthreads();
    }
}

INLINE void store_row(const split_product &job, int64_t row, int64_t col, Quad sums)
{
    float *out = job.out + row * job.out_stride + col;
    int64_t count = job.b.lines - col;
#pragma unroll
    for (int j = 0; j < PATCH; j++) {
        float x = job.alpha * sums[j];
        if (j < count && job.beta != 0)
            x += job.beta * out[j];
        if (j < count && job.bias)
            x += job.bias[col + j];
        sums[j] = job.rectifies && x < 0 ? 0 : x;
    }

    if (count >= PATCH && reinterpret_cast<uintptr_t>(out) % sizeof(Quad) == 0) {
        *reinterpret_cast<Quad *>(out) = sums;
        return;
    }
#pragma unroll
    for (int j = 0; j < PATCH; j++)
        if (j < count)
            out[j] = sums[j];
}

__global__ void __launch_bounds__(BLOCK_THREADS, 3) join(PARAMETER split_product job)
{
    unsigned squares_across = job.b.padded_lines / JOIN_SIDE;
    Patch patch = {};
    patch.row =
        int64_t(blockIdx.x / squares_across) * JOIN_SIDE + threadIdx.x / PATCHES_ACROSS * PATCH;
    patch.col =
        int64_t(blockIdx.x % squares_across) * JOIN_SIDE + threadIdx.x % PATCHES_ACROSS * PATCH;

    if (!__syncthreads_and(add_partials(job, patch)))
        multiply_plainly(job, patch);
#pragma unroll
    for (int i = 0; i < PATCH; i++)
        if (patch.row + i < job.a.lines)
            store_row(job, patch.row + i, patch.col, patch.sums[i]);
}

} // namespace

const void *cuda_split_kernel(void)
{
    return handle(split);
}

const void *cuda_join_kernel(void)
{
    return handle(join);
}
