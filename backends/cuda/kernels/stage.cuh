/* Short lines that lie end to end are read as one long line, in whole packs. A block leaves a
 * formula's terms in shared memory, where a team can work on each line. */
#pragma once

#include "backends/cuda/kernels/cursor.cuh"

template <class Formula> struct Stage {
    using Value = typename Formula::Value;
    using At = Cursor<Formula::VIEWS, Formula::WIDTH>;
    static constexpr int WIDTH = Formula::WIDTH, STEP = BLOCK_THREADS * WIDTH;
    static constexpr int CAPACITY = STAGE_BYTES / sizeof(Value);
    static constexpr int UNROLL = CAPACITY / STEP % Formula::UNROLL == 0 ? Formula::UNROLL : 1;

    /* Lines that are made of whole cells are read in those, and padding after each line of cache
     * spreads them over the banks. Other lengths do that by themselves. */
    static constexpr int CELL = PACK_BYTES / sizeof(Value), PADDED_EVERY = 8 * CELL;
    using Cell = Pack<Value, CELL>;
    using Room = Cell[CAPACITY / CELL + CAPACITY / PADDED_EVERY];

    Room &cells;
    At first;
    int64_t first_line;
    int lines, length;
    int lead_in; /* the places before the first term */

    INLINE Stage(Room &room, const Arguments<Formula::VIEWS> &arguments)
        : cells(room), first(arguments)
    {
        const geometry &shape = arguments.shape;
        first_line = int64_t(blockIdx.x) * shape.staged_lines;
        lines = int(min(shape.positions - first_line, int64_t(shape.staged_lines)));
        length = int(shape.lengths[0]);

        first.advance(1, first_line);
        lead_in = int(first.phase & shape.alignment_mask);
        first.length = lines * length;
        first.whole_starts = max(lines * length - WIDTH + 1, 0);
    }

    INLINE bool has_whole_cells() const
    {
        return length % CELL == 0;
    }

    INLINE unsigned padded(unsigned place) const
    {
        return place + place / PADDED_EVERY * (has_whole_cells() ? CELL : 0);
    }

    INLINE Value *terms() const
    {
        return cells->elements;
    }

    static INLINE int first_place()
    {
        return int(threadIdx.y * blockDim.x + threadIdx.x) * WIDTH;
    }

    INLINE At at_place(int place) const
    {
        At at = first;
        at.start = place - lead_in;
        return at;
    }

    INLINE void put(const Formula &formula, const typename Formula::Inputs &in, unsigned place)
    {
        constexpr int AT_ONCE = WIDTH < CELL ? WIDTH : CELL;
#pragma unroll
        for (int done = 0; done < WIDTH; done += AT_ONCE) {
            Pack<Value, AT_ONCE> made;
#pragma unroll
            for (int i = 0; i < AT_ONCE; i++)
                made[i] = formula.term(in, done + i);
            *reinterpret_cast<decltype(made) *>(terms() + place + done) = made;
        }
    }

    INLINE void fill(const Formula &formula)
    {
#pragma unroll 1
        for (int place = first_place(); place < lead_in + lines * length; place += UNROLL * STEP) {
            typename Formula::Inputs in[UNROLL];
#pragma unroll
            for (int pack = 0; pack < UNROLL; pack++)
                Formula::load(in[pack], at_place(place + pack * STEP));
#pragma unroll
            for (int pack = 0; pack < UNROLL; pack++)
                put(formula, in[pack], padded(place) + pack * padded(STEP));
        }
    }

    /* Stores the terms in view k, which must lie end to end as well. */
    INLINE void drain(int k) const
    {
#pragma unroll 1
        for (int place = first_place(); place < lead_in + lines * length; place += STEP)
            at_place(place).store(cells[padded(place) / CELL], k);
    }

    /* Calls visit(term, position) for a member's share of a line, and for nothing past the last. */
    template <class Visit> INLINE void read(int line, int member, int team, Visit visit) const
    {
        if (!has_whole_cells())
            return edit(line, member, team, visit);
#pragma unroll 2
        for (int i = line < lines ? member * CELL : length; i < length; i += team * CELL) {
            Cell cell = cells[padded(lead_in + line * length + i) / CELL];
#pragma unroll
            for (int j = 0; j < CELL; j++)
                visit(cell[j], i + j);
        }
    }

    /* The same with the terms themselves, for lines that are not of whole cells. */
    template <class Visit> INLINE void edit(int line, int member, int team, Visit visit) const
    {
#pragma unroll 4
        for (int i = line < lines ? member : length; i < length; i += team)
            visit(terms()[lead_in + line * length + i], i);
    }
};
