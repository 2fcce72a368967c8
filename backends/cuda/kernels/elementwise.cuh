/* The two ways to run a formula that does not reduce. A formula is a class with:
 *
 *     VIEWS, WIDTH, UNROLL    its operands, the elements in a pack and the packs in a slot
 *     Formula(views)          works out whatever is the same for all elements
 *     Inputs, load(in, from)  a pack of each other input, and a from.load(pack, k) for each
 *     apply(in, at)           computes and stores a pack of each output
 */
#pragma once

#include "backends/cuda/kernels/cursor.cuh"

template <class Formula> INLINE void map_packs(const Arguments<Formula::VIEWS> &arguments)
{
    if (thread_number() >= arguments.shape.slots)
        return;
    auto at = Cursor<Formula::VIEWS, Formula::WIDTH>(arguments).at_slot(thread_number());

    typename Formula::Inputs in[Formula::UNROLL];
#pragma unroll
    for (int pack = 0; pack < Formula::UNROLL; pack++)
        Formula::load(in[pack], at.at_pack(pack));

    Formula formula(arguments.views);
#pragma unroll
    for (int pack = 0; pack < Formula::UNROLL; pack++)
        formula.apply(in[pack], at.at_pack(pack));
}

/* A block's square of axes 0 and 1. The views in the bit set STAGED are dense along axis 1, so
 * they are read that way into shared memory. Each row starts early by its phase, because a store
 * that covers only part of a sector of memory costs far more than a whole one. */
template <int VIEWS, int SIDE, unsigned STAGED> struct Tile {
    static constexpr int ROWS_AT_ONCE = BLOCK_THREADS / SIDE;
    static constexpr int TURNS = (TILE_MARGIN + SIDE) / ROWS_AT_ONCE;

    Cursor<VIEWS, 1> corner;
    int first_column, columns, rows;
    char *shared;
    int square_bytes;

    static INLINE bool is_staged(int k)
    {
        return STAGED >> k & 1;
    }

    static INLINE int lane()
    {
        return threadIdx.x % SIDE;
    }

    static INLINE int first_line()
    {
        return threadIdx.x / SIDE;
    }

    INLINE bool has_column(int column) const
    {
        return column >= first_column && column < columns;
    }

    /* The padding keeps a column's elements in different banks. */
    template <class Stored> INLINE Stored &staged(int k, int column, int row) const
    {
        char *square = shared + __popc(STAGED & ((1U << k) - 1)) * square_bytes;
        return reinterpret_cast<Stored *>(square)[(TILE_MARGIN + column) * (SIDE + 1) + row];
    }

    /* As a source of loads, the tile itself stages the inputs. */
    template <class Stored> INLINE void load(Pack<Stored, 1> &, int k) const
    {
        if (!is_staged(k) || lane() >= rows)
            return;
        int first = first_line() - TILE_MARGIN;
        const int64_t *strides = corner.views[k].strides;
        const Stored *next = &corner.template element<Stored>(k, first) + lane() * strides[1];

        Stored held[TURNS];
#pragma unroll
        for (int turn = 0; turn < TURNS; turn++, next += ROWS_AT_ONCE * strides[0])
            held[turn] = has_column(first + turn * ROWS_AT_ONCE) ? *next : Stored{};
#pragma unroll
        for (int turn = 0; turn < TURNS; turn++)
            staged<Stored>(k, first + turn * ROWS_AT_ONCE, lane()) = held[turn];
    }

    /* The thread's, which is the same in rows that are TILE_MARGIN apart. */
    INLINE int column_in(int row) const
    {
        const geometry &shape = corner.shape;
        return lane() - int((corner.phase + row * shape.phase_strides[1]) & shape.alignment_mask);
    }

    /* The thread's element of one row. */
    struct Place {
        const Tile &tile;
        int row, column;
        bool exists = row < tile.rows && tile.has_column(column);

        template <class Stored> INLINE Stored &element(int k) const
        {
            const auto &corner = tile.corner;
            return (&corner.template element<Stored>(k, column))[row * corner.views[k].strides[1]];
        }

        template <class Stored> INLINE void load(Pack<Stored, 1> &pack, int k) const
        {
            pack[0] = Stored{};
            if (exists)
                pack[0] = is_staged(k) ? tile.template staged<Stored>(k, column, row)
                                       : element<Stored>(k);
        }

        template <class Stored> INLINE void store(const Pack<Stored, 1> &pack, int k) const
        {
            if (exists)
                element<Stored>(k) = pack[0];
        }
    };
};

/* For formulas of width 1. The extents of axes 0 and 1 count tiles, one to a block. */
template <class Formula, int SIDE, unsigned STAGED, int SQUARES, int ELEMENT_BYTES>
INLINE void map_tiles(const Arguments<Formula::VIEWS> &arguments)
{
    using Square = Tile<Formula::VIEWS, SIDE, STAGED>;
    constexpr int SQUARE_BYTES = (TILE_MARGIN + SIDE) * (SIDE + 1) * ELEMENT_BYTES;
    alignas(PACK_BYTES) __shared__ char shared[SQUARES * SQUARE_BYTES];

    const geometry &shape = arguments.shape;
    int64_t band = int64_t(blockIdx.x) / shape.extents[0];
    int64_t plane = band / shape.extents[1];
    int64_t left = (blockIdx.x - band * shape.extents[0].value) * SIDE;
    int64_t top = (band - plane * shape.extents[1].value) * SIDE;

    Cursor<Formula::VIEWS, 1> corner(arguments);
    corner.start = left;
    corner.advance(1, top);
    if (shape.rank > 2)
        corner.seek(2, shape.rank, plane);
    Square tile{corner,
                left > 0 ? -int(shape.alignment_mask) : 0,
                int(min(shape.lengths[0] - left, int64_t(SIDE))),
                int(min(shape.lengths[1] - top, int64_t(SIDE))),
                shared,
                SQUARE_BYTES};

    typename Formula::Inputs in[Formula::UNROLL];
    Formula::load(in[0], tile);
    __syncthreads();

    Formula formula(arguments.views);
#pragma unroll 1
    for (int first = tile.first_line(); first < TILE_MARGIN; first += Square::ROWS_AT_ONCE) {
        int column = tile.column_in(first);
#pragma unroll 1
        for (int row = first; row < tile.rows; row += Formula::UNROLL * TILE_MARGIN) {
#pragma unroll
            for (int i = 0; i < Formula::UNROLL; i++)
                Formula::load(in[i], typename Square::Place{tile, row + i * TILE_MARGIN, column});
#pragma unroll
            for (int i = 0; i < Formula::UNROLL; i++)
                formula.apply(in[i], typename Square::Place{tile, row + i * TILE_MARGIN, column});
        }
    }
}
