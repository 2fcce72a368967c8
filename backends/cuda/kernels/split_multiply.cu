/* Multiplying slabs, a tile of results to each block. */
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
#include "backends/cuda/kernels/split_hopper.cuh"
#else
#include "backends/cuda/kernels/split_plain.cuh"
#endif

#include <cfloat>

namespace
{

/* Tiles go down bands of this many, so that those at work together share their factors. */
constexpr unsigned BAND_TILES = 16;

INLINE Tile find_tile(const split_product &job)
{
    unsigned tiles_down = (job.a.groups + TILE_SLABS - 1) / TILE_SLABS;
    unsigned band_size = min(tiles_down, BAND_TILES) * (gridDim.x / tiles_down);
    unsigned band_top = blockIdx.x / band_size * BAND_TILES, within = blockIdx.x % band_size;
    unsigned height = min(tiles_down - band_top, BAND_TILES);
    return {job, int64_t(band_top + within % height) * TILE_SLABS,
            int64_t(within / height) * TILE_SLABS};
}

/* By Cauchy and Schwarz, the norms bound both the error from faint terms and whatever a float
 * product would hold along the way. The scale may also underflow where the result would not. */
INLINE void deliver(const split_product &job, int64_t row, int64_t col, const float (&great)[QUAD],
                    const float (&small)[QUAD])
{
    if (row >= job.a.lines || col >= job.b.lines)
        return;
    line_note a = job.a.notes[row];
    bool is_sound = true;
    Quad sums;
#pragma unroll
    for (int j = 0; j < QUAD; j++) {
        line_note b = job.b.notes[col + j];
        float share = (great[j] + small[j] / LOW_GAIN) / (HIGH_GAIN * HIGH_GAIN);
        float scale = a.scale * b.scale;
        is_sound &= fabsf(share) >= a.doubt * b.norm + a.norm * b.doubt;
        is_sound &= a.norm * b.norm * scale < FLT_MAX / 2;
        is_sound &= scale > 0 || share == 0;
        sums[j] = share * scale;
    }
    job.doubtful[row * job.quads + col / QUAD] = !is_sound;
    if (is_sound)
        store_quad(job, row, col, sums);
}

__global__ void __launch_bounds__(BLOCK_THREADS, 1) multiply_slabs(PARAMETER split_product job)
{
    begin_kernel();
    const Tile tile = find_tile(job);
    Cores cores;
    cores.add_steps(tile);

    int64_t top = (tile.top + Cores::first_row()) * SLAB_LINES;
    int64_t left =
        (tile.left + Cores::first_col()) * SLAB_LINES + lane_number() % LANES_IN_LINE * QUAD;
#pragma unroll
    for (int at = 0; at < 2 * Cores::DOWN; at++) {
        int i = at / 2, half = at % 2;
#pragma unroll
        for (int j = 0; j < Cores::ACROSS; j++)
            deliver(job, top + i * SLAB_LINES + line_in_slab(half), left + j * SLAB_LINES,
                    cores.sums.great[i][j].rows[half], cores.sums.small[i][j].rows[half]);
    }
}

} // namespace

const void *cuda_multiply_slabs_kernel(void)
{
    return handle(multiply_slabs);
}
