/* A block's tile of a split product. There are two ways to drive the tensor cores over it, each a
 * class Cores, for one warp, with:
 *
 *     DOWN, ACROSS, first_row(), first_col()   its slabs of a and of b, and the first of each
 *     add_steps(tile)                          leaves their products in `sums`
 *
 * Tensor cores round toward zero, so a long sum of theirs would drift. They add up high times high
 * for one step only, and the float units take over from there. Low times low is too small to count.
 */
#pragma once

#include "backends/cuda/kernels/split.cuh"

constexpr int TILE_SLABS = TILE_SIDE / SLAB_LINES;

struct Step {
    Slab a[TILE_SLABS], b[TILE_SLABS];
};
static_assert(sizeof(Step) == STEP_BYTES);

/* It may hang over the last group of lines. What comes of those slabs is dropped. */
struct Tile {
    const split_product &job;
    int64_t top, left; /* in slabs */

    INLINE const Slab *a(int step) const
    {
        return static_cast<const Slab *>(job.a.slabs) + step * job.a.groups + top;
    }

    INLINE const Slab *b(int step) const
    {
        return static_cast<const Slab *>(job.b.slabs) + step * job.b.groups + left;
    }
};

/* A lane's share of one slab's lines times another's: a quad in each of its two rows. */
struct Corner {
    float rows[2][QUAD] = {};

    INLINE void operator+=(const Corner &other)
    {
#pragma unroll
        for (int at = 0; at < 2 * QUAD; at++)
            rows[at / QUAD][at % QUAD] += other.rows[at / QUAD][at % QUAD];
    }
};

/* Of high times high, and of high times low both ways. */
template <int DOWN, int ACROSS> struct Sums {
    Corner great[DOWN][ACROSS], small[DOWN][ACROSS];
};

INLINE uint32_t shared_address(const void *place)
{
    return uint32_t(__cvta_generic_to_shared(place));
}

/* The four operands that hold 8 columns of a corner, from column j of its quads. */
#define EIGHT_COLUMNS(corner, j)                                                                   \
    "+f"((corner).rows[0][j]), "+f"((corner).rows[0][(j) + 1]), "+f"((corner).rows[1][j]),         \
        "+f"((corner).rows[1][(j) + 1])
