/* Finding, loading and storing a thread's elements. */
#pragma once

#include "backends/cuda/kernels/geometry.h"

#define INLINE __device__ __forceinline__

/* Every kernel's first statement. A kernel may be started before the last has ended, which hides
 * the gap between them. This waits for that one, and lets the next start in turn. */
INLINE void begin_kernel()
{
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" : : : "memory");
    asm volatile("griddepcontrol.launch_dependents;");
#endif
}

/* Every kernel's first parameter. */
template <int VIEWS> struct Arguments {
    geometry shape;
    view views[VIEWS];
};

template <class Stored, int WIDTH> struct alignas(sizeof(Stored) * WIDTH) Pack {
    Stored elements[WIDTH];

    INLINE Stored &operator[](int i)
    {
        return elements[i];
    }

    INLINE Stored operator[](int i) const
    {
        return elements[i];
    }
};

/* As an assignment, the compiler would split this up to share code with the stores of elements. */
template <class Whole> INLINE void store_at_once(Whole *to, const Whole &pack)
{
    static_assert(sizeof pack <= PACK_BYTES);
    uint32_t words[4];
    memcpy(words, &pack, sizeof pack);
    if (sizeof pack == 16)
        __stwb(reinterpret_cast<uint4 *>(to), uint4{words[0], words[1], words[2], words[3]});
    else if (sizeof pack == 8)
        __stwb(reinterpret_cast<uint2 *>(to), uint2{words[0], words[1]});
    else if (sizeof pack == 4)
        __stwb(reinterpret_cast<uint32_t *>(to), words[0]);
    else
        *to = pack;
}

template <class Stored>
constexpr int full_width = sizeof(Stored) == 1 ? int(MAX_PACK_WIDTH) : PACK_BYTES / sizeof(Stored);

INLINE int64_t operator/(int64_t dividend, const divisor &by)
{
    return (__umul64hi(dividend, by.multiplier) + dividend) >> by.shift;
}

INLINE int64_t thread_number()
{
    return int64_t(blockIdx.x) * blockDim.x + threadIdx.x;
}

/* One pack's place in every view. Its elements may hang over either end of their line. */
template <int VIEWS, int WIDTH> struct Cursor {
    const geometry &shape;
    const view *views;
    int64_t offsets[VIEWS] = {}; /* of the line */
    int64_t start = 0;           /* of the pack, in the line */
    uint32_t phase = shape.phase;
    int64_t length = shape.lengths[0];
    int64_t whole_starts = shape.whole_starts;

    INLINE explicit Cursor(const Arguments<VIEWS> &arguments)
        : shape(arguments.shape), views(arguments.views)
    {
    }

    INLINE void advance(int axis, int64_t steps)
    {
#pragma unroll
        for (int k = 0; k < VIEWS; k++)
            offsets[k] += steps * views[k].strides[axis];
        phase += uint32_t(steps) * shape.phase_strides[axis];
    }

    /* Moves to place `number` of the axes from `axis` to `end` - 1. */
    INLINE void seek(int axis, int end, int64_t number)
    {
#pragma unroll 1
        for (; axis < end - 1; axis++) {
            int64_t rest = number / shape.extents[axis];
            advance(axis, number - rest * shape.extents[axis].value);
            number = rest;
        }
        advance(end - 1, number);
    }

    INLINE Cursor at_position(int64_t position) const
    {
        Cursor moved = *this;
        moved.seek(shape.packed_rank, shape.rank, position);
        return moved;
    }

    /* At the slot's first pack. */
    INLINE Cursor at_slot(int64_t slot) const
    {
        Cursor moved = *this;
        if (shape.packed_rank > 1) {
            int64_t line = slot / shape.extents[0];
            moved.seek(1, shape.packed_rank, line);
            slot -= line * shape.extents[0].value;
        }
        moved.start = slot * WIDTH - (moved.phase & shape.alignment_mask);
        return moved;
    }

    /* A slot's packs lie far apart, so that those of neighbouring threads are neighbours. */
    INLINE Cursor at_pack(int pack) const
    {
        Cursor moved = *this;
        moved.start += pack * WIDTH * shape.extents[0].value;
        return moved;
    }

    INLINE bool has(int i) const
    {
        return uint64_t(start + i) < uint64_t(length);
    }

    INLINE bool is_whole() const
    {
        return uint64_t(start) < uint64_t(whole_starts);
    }

    INLINE int64_t offset(int k, int i = 0) const
    {
        return offsets[k] + (start + i) * views[k].strides[0];
    }

    template <class Stored> INLINE Stored &element(int k, int i = 0) const
    {
        return static_cast<Stored *>(views[k].data)[offset(k, i)];
    }

    /* The pack's address, if view k is dense here. */
    template <class Stored> INLINE Pack<Stored, WIDTH> *address(int k) const
    {
        Stored *first = static_cast<Stored *>(views[k].data) + offsets[k] + start;
        return reinterpret_cast<Pack<Stored, WIDTH> *>(first);
    }

    template <class Stored> INLINE bool takes_one_access(int k) const
    {
        bool aligned = uint64_t(address<Stored>(k)) % sizeof(Pack<Stored, WIDTH>) == 0;
        return WIDTH > 1 && is_whole() & (views[k].strides[0] == 1) & aligned;
    }

    template <class Stored>
    INLINE void load(Pack<Stored, WIDTH> &pack, int k, Stored padding = {}) const
    {
        if (takes_one_access<Stored>(k)) {
            pack = *address<Stored>(k);
            return;
        }
        if (WIDTH > 1 && is_whole() & (views[k].strides[0] == 1)) {
#pragma unroll
            for (int i = 0; i < WIDTH; i++)
                pack[i] = (static_cast<const Stored *>(views[k].data) + offsets[k] + start)[i];
            return;
        }
        const Stored *next = &element<Stored>(k);
#pragma unroll
        for (int i = 0; i < WIDTH; i++, next += views[k].strides[0])
            pack[i] = has(i) ? *next : padding;
    }

    /* For a view that is the same all along a line. The packs of a slot share one load. */
    template <class Stored> INLINE void load_repeated(Pack<Stored, WIDTH> &pack, int k) const
    {
#pragma unroll
        for (int i = 0; i < WIDTH; i++)
            pack[i] = static_cast<const Stored *>(views[k].data)[offsets[k]];
    }

    template <class Stored> INLINE void store(const Pack<Stored, WIDTH> &pack, int k) const
    {
        if (takes_one_access<Stored>(k)) {
            store_at_once(address<Stored>(k), pack);
            return;
        }
        Stored *next = &element<Stored>(k);
#pragma unroll
        for (int i = 0; i < WIDTH; i++, next += views[k].strides[0])
            if (has(i))
                *next = pack[i];
    }
};
