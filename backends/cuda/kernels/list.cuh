/* Running a formula over the members of a list. Each block serves one member. */
#pragma once

#include "backends/cuda/kernels/cursor.cuh"
#include "backends/cuda/kernels/list.h"

template <int CELLS> struct ListArguments {
    list_table table;
    cell cells[CELLS];
};

/* One pack's place in the vectors of a member, which are the operands in the bit set VECTORS. It
 * may hang over either end. */
template <int WIDTH, unsigned VECTORS> struct MemberPlace {
    const cell *vectors;
    int64_t start, length;

    INLINE bool has(int i) const
    {
        return uint64_t(start + i) < uint64_t(length);
    }

    template <class Stored> INLINE Stored *address(int k) const
    {
        return static_cast<Stored *>(vectors[__popc(VECTORS & ((1U << k) - 1))].data) + start;
    }

    template <class Stored> INLINE bool takes_one_access(const Stored *first) const
    {
        return has(0) & has(WIDTH - 1) & (uint64_t(first) % sizeof(Pack<Stored, WIDTH>) == 0);
    }

    template <class Stored> INLINE void load(Pack<Stored, WIDTH> &pack, int k) const
    {
        const Stored *first = address<Stored>(k);
        if (takes_one_access(first)) {
            pack = *reinterpret_cast<const Pack<Stored, WIDTH> *>(first);
            return;
        }
#pragma unroll
        for (int i = 0; i < WIDTH; i++)
            pack[i] = has(i) ? first[i] : Stored{};
    }

    template <class Stored> INLINE void store(const Pack<Stored, WIDTH> &pack, int k) const
    {
        Stored *first = address<Stored>(k);
        if (takes_one_access(first)) {
            store_at_once(reinterpret_cast<Pack<Stored, WIDTH> *>(first), pack);
            return;
        }
#pragma unroll
        for (int i = 0; i < WIDTH; i++)
            if (has(i))
                first[i] = pack[i];
    }
};

INLINE int member_of_block(const list_table &table)
{
    int first = 0;
    for (int end = table.count; end - first > 1;) {
        int middle = (first + end) / 2;
        if (blockIdx.x < table.first_blocks[middle])
            end = middle;
        else
            first = middle;
    }
    return first;
}

/* A thread takes one pack. */
template <class Formula, unsigned VECTORS, int CELLS>
INLINE void map_list(const ListArguments<CELLS> &arguments)
{
    static_assert(sizeof arguments <= PARAMETER_BYTES);
    const list_table &table = arguments.table;
    int member = member_of_block(table);
    int64_t pack = int64_t(blockIdx.x - table.first_blocks[member]) * BLOCK_THREADS + threadIdx.x;
    const MemberPlace<Formula::WIDTH, VECTORS> at{
        &arguments.cells[Formula::VIEWS + member * __popc(VECTORS)],
        pack * Formula::WIDTH - table.phases[member], table.lengths[member]};
    if (at.start >= at.length)
        return;

    typename Formula::Inputs in;
    Formula::load(in, at);
    Formula(arguments.cells).apply(in, at);
}
