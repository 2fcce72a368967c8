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

#include "backends/cuda/kernels/reductions.cuh"
#include "backends/cuda/kernels/stage.cuh"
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

/* Each line of a stage has a team along x. */
template <class Formula>
INLINE void reduce_short_rows(const Formula &formula, const Arguments<Formula::VIEWS> &arguments)
{
    using Reduction = typename Formula::Reduction;
    __shared__ typename Stage<Formula>::Room room;
    Stage<Formula> stage(room, arguments);
    stage.fill(formula);
    __syncthreads();

    auto reduce_lines = [&](int member, int team) {
#pragma unroll 1
        for (int done = 0; done < stage.lines; done += blockDim.y) {
            int line = done + threadIdx.y;
            auto total =
                reduce_few(Reduction(), [&](auto visit) { stage.read(line, member, team, visit); });
            total = merge_lanes<Reduction>(total, team);

            typename Stage<Formula>::At result(arguments);
            result.advance(1, stage.first_line + line);
            if (member == 0 && line < stage.lines)
                formula.finish(total, result, 0);
        }
    };

    /* The shortest lines are bound by their bookkeeping, most of which a team of one sheds. */
    if (blockDim.x == 1)
        reduce_lines(0, 1);
    else
        reduce_lines(threadIdx.x, blockDim.x);
}

template <class Formula, class At>
INLINE void add_pack(typename Formula::Reduction &running, const Formula &formula,
                     const typename Formula::Inputs &in, const At &at)
{
    typename Formula::Value terms[Formula::WIDTH];
#pragma unroll
    for (int i = 0; i < Formula::WIDTH; i++)
        terms[i] = formula.term(in, i);
    if (at.is_whole())
        return add_batch(running, terms, at.start, 1);
#pragma unroll
    for (int i = 0; i < Formula::WIDTH; i++)
        if (at.has(i))
            running.add(terms[i], at.start + i);
}

/* The slots hold the terms, and each position has a result. */
template <class Formula>
INLINE void reduce_long_rows(const Formula &formula, const Arguments<Formula::VIEWS> &arguments)
{
    using Reduction = typename Formula::Reduction;
    const geometry &shape = arguments.shape;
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
        for (int pack = 0; pack < Formula::UNROLL; pack++)
            add_pack(running[pack], formula, in[pack], first.at_pack(pack));
    }

    typename Reduction::Partial total[1] = {running[0].partial()};
#pragma unroll
    for (int pack = 1; pack < Formula::UNROLL; pack++)
        total[0] = Reduction::merge(total[0], running[pack].partial());
    if (gather_totals<Reduction, RowTeam>(total, shape) && has_result)
        formula.finish(total[0], result, 0);
}

template <class Formula>
INLINE void reduce_rows(const Formula &formula, const Arguments<Formula::VIEWS> &arguments)
{
    if (arguments.shape.staged_lines > 0)
        reduce_short_rows(formula, arguments);
    else
        reduce_long_rows(formula, arguments);
}

template <int ROWS, class Formula, class At>
INLINE void add_rows(typename Formula::Reduction (&running)[Formula::WIDTH], const Formula &formula,
                     const At &results, int64_t first, int64_t step)
{
    typename Formula::Inputs in[ROWS];
#pragma unroll
    for (int row = 0; row < ROWS; row++)
        Formula::load(in[row], results.at_position(first + row * step));
#pragma unroll
    for (int i = 0; i < Formula::WIDTH; i++) {
        typename Formula::Value terms[ROWS];
#pragma unroll
        for (int row = 0; row < ROWS; row++)
            terms[row] = formula.term(in[row], i);
        add_batch(running[i], terms, first, step);
    }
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
    for (; first + (Formula::UNROLL - 1) * step < shape.positions; first += Formula::UNROLL * step)
        add_rows<Formula::UNROLL>(running, formula, results, first, step);
#pragma unroll 1
    for (; first < shape.positions; first += step)
        add_rows<1>(running, formula, results, first, step);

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
