/* The two ways to run a formula that reduces. In place of apply(), such a formula has:
 *
 *     Reduction             see reductions.cuh
 *     term(in, i)           the term for element i of the packs
 *     finish(total, at, i)  computes and stores the outputs at element i
 *
 * A team of threads shares each result. Where results are few, the blocks along the grid's y share
 * them too.
 */
#pragma once

#include "backends/cuda/kernels/team.cuh"

/* Whether all other blocks of this x have left their partial results. Tickets return to 0. */
INLINE bool is_last_to_arrive(uint32_t *tickets)
{
    __threadfence();
    __syncthreads();
    bool last = threadIdx.x == 0 && threadIdx.y == 0 &&
                atomicInc(&tickets[blockIdx.x], gridDim.y - 1) == gridDim.y - 1;
    last = __syncthreads_or(last);
    __threadfence();
    return last;
}

/* A team along the block's x, with one result. */
struct RowTeam {
    static INLINE unsigned member()
    {
        return threadIdx.x;
    }

    static INLINE unsigned size()
    {
        return blockDim.x;
    }

    static INLINE int64_t number()
    {
        return int64_t(blockIdx.x) * blockDim.y + threadIdx.y;
    }

    template <class Reduction, class Partial> static INLINE void merge(Partial (&totals)[1])
    {
        totals[0] = merge_along_x<Reduction>(totals[0]);
    }
};

/* A team along the block's y, with a pack of results. */
struct ColumnTeam {
    static INLINE unsigned member()
    {
        return threadIdx.y;
    }

    static INLINE unsigned size()
    {
        return blockDim.y;
    }

    static INLINE int64_t number()
    {
        return thread_number();
    }

    template <class Reduction, class Partial, int COUNT>
    static INLINE void merge(Partial (&totals)[COUNT])
    {
        merge_along_y<Reduction>(totals);
    }
};

/* Merges over the team and the blocks that share its work, and returns true in the one thread that
 * then has the totals. The order of merging does not depend on which block comes last. */
template <class Reduction, class Team, class Partial, int COUNT>
INLINE bool gather_totals(Partial (&totals)[COUNT], const geometry &shape)
{
    Team::template merge<Reduction>(totals);
    if (gridDim.y == 1)
        return Team::member() == 0;

    auto *of_blocks = static_cast<Partial(*)[COUNT]>(shape.partials) + Team::number() * gridDim.y;
#pragma unroll
    for (int i = 0; i < COUNT; i++) {
        if (Team::member() == 0)
            of_blocks[blockIdx.y][i] = totals[i];
        totals[i] = Reduction::none();
    }
    if (!is_last_to_arrive(shape.tickets))
        return false;

#pragma unroll 1
    for (unsigned block = Team::member(); block < gridDim.y; block += Team::size())
#pragma unroll
        for (int i = 0; i < COUNT; i++)
            totals[i] = Reduction::merge(totals[i], of_blocks[block][i]);
    Team::template merge<Reduction>(totals);
    return Team::member() == 0;
}

/* Short lines that lie end to end are read as one long line, in whole packs. A block leaves its
 * terms in shared memory, where a team reduces each line. */
template <class Formula> struct Stage {
    using Value = typename Formula::Value;
    using At = Cursor<Formula::VIEWS, Formula::WIDTH>;
    static constexpr int WIDTH = Formula::WIDTH;
    static constexpr int CAPACITY = STAGE_BYTES / sizeof(Value);
    static constexpr int TURNS = CAPACITY / WIDTH / BLOCK_THREADS;
    static constexpr int UNROLL = TURNS % Formula::UNROLL == 0 ? Formula::UNROLL : 1;

    /* Padding after each line of cache spreads neighbouring lines over the banks. */
    static constexpr int PADDED_EVERY = 8 * PACK_BYTES / sizeof(Value);
    static constexpr int PADDING = PACK_BYTES / sizeof(Value);
    alignas(PACK_BYTES) Value terms[CAPACITY + CAPACITY / PADDED_EVERY * PADDING];

    INLINE Value &operator[](unsigned place)
    {
        return terms[place + place / PADDED_EVERY * PADDING];
    }

    /* With the terms from `first` on. */
    INLINE void fill(const Formula &formula, At first)
    {
        unsigned place = (threadIdx.y * blockDim.x + threadIdx.x) * WIDTH;
        constexpr int STEP = BLOCK_THREADS * WIDTH;
#pragma unroll 1
        for (int turn = 0; turn < TURNS; turn += UNROLL, place += UNROLL * STEP) {
            typename Formula::Inputs in[UNROLL];
#pragma unroll
            for (int pack = 0; pack < UNROLL; pack++) {
                At at = first;
                at.start += place + pack * STEP;
                Formula::load(in[pack], at);
            }
#pragma unroll
            for (int pack = 0; pack < UNROLL; pack++) {
                Value *to = &(*this)[place + pack * STEP];
#pragma unroll
                for (int i = 0; i < WIDTH; i++)
                    to[i] = formula.term(in[pack], i);
            }
        }
    }
};

template <class Formula>
INLINE void reduce_short_rows(const Formula &formula, const Arguments<Formula::VIEWS> &arguments)
{
    using Reduction = typename Formula::Reduction;
    __shared__ Stage<Formula> stage;
    const geometry &shape = arguments.shape;
    int length = int(shape.lengths[0]);
    int64_t first_line = int64_t(blockIdx.x) * shape.staged_lines;
    int lines = int(min(shape.positions - first_line, int64_t(shape.staged_lines)));

    typename Stage<Formula>::At first(arguments);
    first.length = shape.positions * length;
    first.whole_starts = max(first.length - Formula::WIDTH + 1, int64_t(0));
    int lead_in = int((shape.phase + first_line * length) & shape.alignment_mask);
    first.start = first_line * length - lead_in;
    stage.fill(formula, first);
    __syncthreads();

    auto reduce_lines = [&](int member, int team) {
#pragma unroll 1
        for (int done = 0; done < lines; done += blockDim.y) {
            int line = done + threadIdx.y;
            Reduction running;
#pragma unroll 4
            for (int i = line < lines ? member : length; i < length; i += team)
                running.add(stage[lead_in + line * length + i], i);
            auto total = merge_lanes<Reduction>(running.partial(), team);

            typename Stage<Formula>::At result(arguments);
            result.advance(1, first_line + line);
            if (member == 0 && line < lines)
                formula.finish(total, result, 0);
        }
    };

    /* The shortest lines are bound by their bookkeeping, most of which a team of one sheds. */
    if (blockDim.x == 1)
        reduce_lines(0, 1);
    else
        reduce_lines(threadIdx.x, blockDim.x);
}

/* The slots hold the terms, and each position has a result. */
template <class Formula>
INLINE void reduce_rows(const Formula &formula, const Arguments<Formula::VIEWS> &arguments)
{
    using Reduction = typename Formula::Reduction;
    const geometry &shape = arguments.shape;
    if (shape.staged_lines > 0)
        return reduce_short_rows(formula, arguments);

    bool has_result = RowTeam::number() < shape.positions;
    auto result = Cursor<Formula::VIEWS, Formula::WIDTH>(arguments).at_position(RowTeam::number());

    /* One for each pack of a slot, so that each meets its terms in order. */
    Reduction running[Formula::UNROLL];
    int64_t slot = has_result ? blockIdx.y * blockDim.x + threadIdx.x : shape.slots;
#pragma unroll 1
    for (; slot < shape.slots; slot += gridDim.y * blockDim.x) {
        auto first = result.at_slot(slot);
        typename Formula::Inputs in[Formula::UNROLL];
#pragma unroll
        for (int pack = 0; pack < Formula::UNROLL; pack++)
            Formula::load(in[pack], first.at_pack(pack));
#pragma unroll
        for (int pack = 0; pack < Formula::UNROLL; pack++) {
            auto at = first.at_pack(pack);
#pragma unroll
            for (int i = 0; i < Formula::WIDTH; i++)
                if (at.has(i))
                    running[pack].add(formula.term(in[pack], i), at.start + i);
        }
    }

    typename Reduction::Partial total[1] = {running[0].partial()};
#pragma unroll
    for (int pack = 1; pack < Formula::UNROLL; pack++)
        total[0] = Reduction::merge(total[0], running[pack].partial());
    if (gather_totals<Reduction, RowTeam>(total, shape) && has_result)
        formula.finish(total[0], result, 0);
}

/* Each slot is one pack of results, and the positions hold the terms. */
template <class Formula>
INLINE void reduce_columns(const Formula &formula, const Arguments<Formula::VIEWS> &arguments)
{
    using Reduction = typename Formula::Reduction;
    const geometry &shape = arguments.shape;
    bool has_results = ColumnTeam::number() < shape.slots;
    auto results = Cursor<Formula::VIEWS, Formula::WIDTH>(arguments).at_slot(ColumnTeam::number());

    Reduction running[Formula::WIDTH];
    int64_t step = gridDim.y * blockDim.y;
    int64_t first = has_results ? blockIdx.y * blockDim.y + threadIdx.y : shape.positions;
#pragma unroll 1
    for (; first < shape.positions; first += Formula::UNROLL * step) {
        typename Formula::Inputs in[Formula::UNROLL];
#pragma unroll
        for (int row = 0; row < Formula::UNROLL; row++)
            Formula::load(in[row],
                          results.at_position(min(first + row * step, shape.positions - 1)));
#pragma unroll
        for (int row = 0; row < Formula::UNROLL; row++)
#pragma unroll
            for (int i = 0; i < Formula::WIDTH; i++)
                if (first + row * step < shape.positions)
                    running[i].add(formula.term(in[row], i), first + row * step);
    }

    typename Reduction::Partial totals[Formula::WIDTH];
#pragma unroll
    for (int i = 0; i < Formula::WIDTH; i++)
        totals[i] = running[i].partial();
    if (!gather_totals<Reduction, ColumnTeam>(totals, shape) || !has_results)
        return;
#pragma unroll
    for (int i = 0; i < Formula::WIDTH; i++)
        if (results.has(i))
            formula.finish(totals[i], results, i);
}
