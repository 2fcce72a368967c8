/* Gathering slices or single elements. Only the size of an element matters. */
#include "backends/cuda/kernels/own.cuh"

namespace
{

enum { OUT, IN, INDICES, VIEW_COUNT };

/* One index serves the whole line. */
template <class Bits, class At>
INLINE void load_slice(Pack<Bits, full_width<Bits>> (&packs)[GATHER_UNROLL], At first,
                       const indexing &by)
{
    int64_t index = vetted(by.indices, load_index(by.indices, first, INDICES, 0));
    if (index < 0)
        return;
    first.offsets[IN] += index * by.stride;
#pragma unroll
    for (int pack = 0; pack < GATHER_UNROLL; pack++)
        first.at_pack(pack).load(packs[pack], IN);
}

template <class Bits, class At>
INLINE void load_elements(Pack<Bits, full_width<Bits>> &pack, const At &at, const indexing &by)
{
    int64_t indices[full_width<Bits>];
#pragma unroll
    for (int i = 0; i < full_width<Bits>; i++)
        indices[i] = at.has(i) ? load_index(by.indices, at, INDICES, i) : -1;
#pragma unroll
    for (int i = 0; i < full_width<Bits>; i++)
        if (vetted(by.indices, indices[i]) >= 0)
            pack[i] = (&at.template element<Bits>(IN, i))[indices[i] * by.stride];
}

template <class Bits>
__global__ void gather(PARAMETER Arguments<VIEW_COUNT> arguments, PARAMETER indexing by)
{
    begin_kernel();
    if (thread_number() >= arguments.shape.slots)
        return;
    auto first = Cursor<VIEW_COUNT, full_width<Bits>>(arguments).at_slot(thread_number());

    Pack<Bits, full_width<Bits>> packs[GATHER_UNROLL] = {};
    if (arguments.views[INDICES].strides[0] == 0) {
        load_slice<Bits>(packs, first, by);
    } else {
#pragma unroll
        for (int pack = 0; pack < GATHER_UNROLL; pack++)
            load_elements<Bits>(packs[pack], first.at_pack(pack), by);
    }
#pragma unroll
    for (int pack = 0; pack < GATHER_UNROLL; pack++)
        first.at_pack(pack).store(packs[pack], OUT);
}

} // namespace

const void *cuda_gather_kernel(size_t element_size)
{
    return by_size(element_size, gather<uint8_t>, gather<uint16_t>, gather<uint32_t>,
                   gather<uint64_t>);
}
