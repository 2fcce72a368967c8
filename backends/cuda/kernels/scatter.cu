/* Scattering without atomics: once the indices are sorted, one thread serves each target. */
#include "backends/cuda/kernels/own.cuh"
#include "backends/cuda/kernels/reductions.cuh"

namespace
{

enum { OUT, IN, INDICES, VIEW_COUNT };

/* "None" sorts as the index past the last. */
__global__ void make_keys(PARAMETER Arguments<VIEW_COUNT> arguments, PARAMETER scattering job)
{
    begin_kernel();
    int64_t position = thread_number();
    if (position >= arguments.shape.positions)
        return;
    auto at = Cursor<VIEW_COUNT, 1>(arguments).at_position(position);
    const index_check &check = job.target.indices;
    int64_t index = vetted(check, load_index(check, at, INDICES, 0));
    uint64_t line = position / job.line_length;
    job.entries[position] = {line << job.index_bits | (index < 0 ? check.extent : index),
                             at.offsets[IN]};
}

/* One thread's slot of any slice or run. */
template <class Real, int PACKS> struct Slot {
    static constexpr int WIDTH = full_width<Real>;
    using Terms = Pack<Real, WIDTH>;

    const scattering &job;
    int64_t slot;
    Cursor<VIEW_COUNT, WIDTH> at;

    INLINE Slot(const Arguments<VIEW_COUNT> &arguments, const scattering &job, int64_t slot)
        : job(job), slot(slot), at(Cursor<VIEW_COUNT, WIDTH>(arguments).at_slot(slot))
    {
    }

    INLINE Terms &run(int level, int64_t entry, int pack) const
    {
        int64_t number = (entry >> level * RUN_BITS) * PACKS + pack;
        return static_cast<Terms *>(job.runs[level])[number * at.shape.slots + slot];
    }

    /* The run that starts at an entry. A run of level 0 is the entry's own slice, at `offset`. */
    INLINE void load(Terms (&terms)[PACKS], int level, int64_t entry, int64_t offset) const
    {
        auto slice = at;
        slice.offsets[IN] += offset;
#pragma unroll
        for (int pack = 0; pack < PACKS; pack++) {
            if (level > 0)
                terms[pack] = run(level, entry, pack);
            else
                slice.at_pack(pack).load(terms[pack], IN);
        }
    }
};

INLINE int64_t run_length(int level)
{
    return int64_t(1) << level * RUN_BITS;
}

INLINE bool starts_run(const scattering &job, int64_t count, int level, int64_t entry, uint64_t key)
{
    int64_t last = entry + run_length(level) - 1;
    return (entry & (run_length(level) - 1)) == 0 && last < count && job.entries[last].key == key;
}

INLINE int64_t index_in(const scattering &job, uint64_t key)
{
    return key & ((uint64_t(1) << job.index_bits) - 1);
}

template <class Real, int PACKS>
__global__ void sum_runs(PARAMETER Arguments<VIEW_COUNT> arguments, PARAMETER scattering job)
{
    begin_kernel();
    const geometry &shape = arguments.shape;
    int64_t number = thread_number() / shape.slots;
    if (number >= shape.positions >> job.level * RUN_BITS)
        return;
    int64_t first = number * run_length(job.level);
    if (!starts_run(job, shape.positions, job.level, first, job.entries[first].key))
        return;

    constexpr int WIDTH = full_width<Real>;
    const Slot<Real, PACKS> mine(arguments, job, thread_number() - number * shape.slots);
    Sum<Real> sums[PACKS * WIDTH];
#pragma unroll 4
    for (int part = 0; part < 1 << RUN_BITS; part++) {
        int64_t entry = first + part * run_length(job.level - 1);
        Pack<Real, WIDTH> terms[PACKS];
        mine.load(terms, job.level - 1, entry, job.entries[entry].value);
#pragma unroll
        for (int i = 0; i < PACKS * WIDTH; i++)
            sums[i].add(terms[i / WIDTH][i % WIDTH]);
    }
#pragma unroll
    for (int i = 0; i < PACKS * WIDTH; i++)
        mine.run(job.level, first, i / WIDTH)[i % WIDTH] = sums[i].partial();
}

/* A thread's entry, or group of them, and its slot in the last kernel. */
struct Share {
    int64_t entry, slot;

    INLINE explicit Share(const scattering &job)
    {
        int64_t slow = thread_number() / job.fast_extent;
        int64_t fast = thread_number() - slow * job.fast_extent.value;
        entry = job.entries_are_fast ? fast : slow;
        slot = job.entries_are_fast ? slow : fast;
    }
};

template <class At> INLINE At target_of(const At &slot, const scattering &job, uint64_t key)
{
    At target = slot.at_position(int64_t(key >> job.index_bits) * job.line_length.value);
    target.offsets[OUT] += index_in(job, key) * job.target.stride;
    return target;
}

INLINE bool is_none(const scattering &job, uint64_t key)
{
    return index_in(job, key) == job.target.indices.extent;
}

/* The thread at a key's last entry copies its slice. */
template <class Bits>
__global__ void assign_last(PARAMETER Arguments<VIEW_COUNT> arguments, PARAMETER scattering job)
{
    begin_kernel();
    const geometry &shape = arguments.shape;
    if (thread_number() >= shape.positions * shape.slots)
        return;
    auto [entry, slot] = Share(job);
    uint64_t key = job.entries[entry].key;
    if (is_none(job, key) || (entry + 1 < shape.positions && job.entries[entry + 1].key == key))
        return;

    auto source = Cursor<VIEW_COUNT, full_width<Bits>>(arguments).at_slot(slot);
    auto target = target_of(source, job, key);
    source.offsets[IN] += job.entries[entry].value;
    Pack<Bits, full_width<Bits>> pack;
    source.load(pack, IN);
    target.store(pack, OUT);
}

/* A key that no entry has lies beyond either end. */
INLINE sort_entry entry_at(const scattering &job, int64_t count, int64_t entry)
{
    return uint64_t(entry) < uint64_t(count) ? job.entries[entry] : sort_entry{UINT64_MAX, 0};
}

/* Adds all the slices of the key that starts at an entry, by the longest runs that it can. It adds
 * them in short batches, as there are no registers to keep what rounding loses. */
template <class Real, int PACKS>
INLINE void add_key(const Slot<Real, PACKS> &mine, int64_t count, int64_t entry, sort_entry next)
{
    constexpr int WIDTH = full_width<Real>, BATCH = 16;
    const scattering &job = mine.job;
    uint64_t key = next.key;
    auto target = target_of(mine.at, job, key);
    Pack<Real, WIDTH> out[PACKS];
#pragma unroll
    for (int pack = 0; pack < PACKS; pack++)
        target.at_pack(pack).load(out[pack], OUT);

    do {
        Real sums[PACKS * WIDTH] = {};
#pragma unroll 1
        for (int added = 0; added < BATCH && next.key == key; added++) {
            int level = 0;
            while (level < job.level && starts_run(job, count, level + 1, entry, key))
                level++;
            int64_t offset = next.value;
            next = entry_at(job, count, entry + run_length(level));
            Pack<Real, WIDTH> terms[PACKS];
            mine.load(terms, level, entry, offset);
            entry += run_length(level);
#pragma unroll
            for (int i = 0; i < PACKS * WIDTH; i++)
                sums[i] += terms[i / WIDTH][i % WIDTH];
        }
#pragma unroll
        for (int i = 0; i < PACKS * WIDTH; i++)
            out[i / WIDTH][i % WIDTH] += Real(job.alpha) * sums[i];
    } while (next.key == key);

#pragma unroll
    for (int pack = 0; pack < PACKS; pack++)
        target.at_pack(pack).store(out[pack], OUT);
}

template <class Real, int PACKS, class At> INLINE void send_for_slice(At slice, int64_t offset)
{
    slice.offsets[IN] += offset;
#pragma unroll
    for (int pack = 0; pack < PACKS; pack++)
        if (At at = slice.at_pack(pack); at.is_whole())
            asm volatile("prefetch.global.L2 [%0];" : : "l"(&at.template element<Real>(IN)));
}

/* The thread at a key's first entry would wait for each slice in turn. So the threads at the next
 * few send for theirs. Those further on may have been summed as runs. */
template <class Real, int PACKS>
__global__ void __launch_bounds__(BLOCK_THREADS, 4)
    add_sums(PARAMETER Arguments<VIEW_COUNT> arguments, PARAMETER scattering job)
{
    begin_kernel();
    constexpr int FEW = 8;
    int64_t count = arguments.shape.positions;
    auto [group, slot] = Share(job);
    if (slot >= arguments.shape.slots)
        return;
    const Slot<Real, PACKS> mine(arguments, job, slot);

#pragma unroll 1
    for (int64_t entry = group * PACKS; entry < min((group + 1) * PACKS, count); entry++) {
        sort_entry next = job.entries[entry];
        uint64_t earlier_key = entry_at(job, count, entry - 1).key;
        if (is_none(job, next.key))
            continue;
        if (earlier_key != next.key)
            add_key(mine, count, entry, next);
        else if (entry_at(job, count, entry - FEW).key != next.key)
            send_for_slice<Real, PACKS>(mine.at, next.value);
    }
}

/* Indices that do not repeat need no sort. */
template <class Stored, bool ADDS>
__global__ void place(PARAMETER Arguments<VIEW_COUNT> arguments, PARAMETER scattering job)
{
    begin_kernel();
    if (thread_number() >= arguments.shape.slots)
        return;
    auto at = Cursor<VIEW_COUNT, full_width<Stored>>(arguments).at_slot(thread_number());
    Pack<Stored, full_width<Stored>> pack;
    at.load(pack, IN);

    const index_check &check = job.target.indices;
#pragma unroll
    for (int i = 0; i < full_width<Stored>; i++) {
        int64_t index = at.has(i) ? vetted(check, load_index(check, at, INDICES, i)) : -1;
        if (index < 0)
            continue;
        Stored &out = (&at.template element<Stored>(OUT, i))[index * job.target.stride];
        out = ADDS ? out + Stored(job.alpha) * pack[i] : pack[i];
    }
}

} // namespace

const void *cuda_scatter_keys_kernel(void)
{
    return handle(make_keys);
}

const void *cuda_scatter_runs_kernel(tdm_dtype type, int packs)
{
    return packs == 1 ? by_type(type, sum_runs<float, 1>, sum_runs<double, 1>)
                      : by_type(type, sum_runs<float, 2>, sum_runs<double, 2>);
}

const void *cuda_scatter_add_kernel(tdm_dtype type, int packs)
{
    return packs == 1 ? by_type(type, add_sums<float, 1>, add_sums<double, 1>)
                      : by_type(type, add_sums<float, 2>, add_sums<double, 2>);
}

const void *cuda_scatter_kernel(size_t element_size)
{
    return by_size(element_size, assign_last<uint8_t>, assign_last<uint16_t>, assign_last<uint32_t>,
                   assign_last<uint64_t>);
}

const void *cuda_place_kernel(size_t element_size)
{
    return by_size(element_size, place<uint8_t, false>, place<uint16_t, false>,
                   place<uint32_t, false>, place<uint64_t, false>);
}

const void *cuda_place_add_kernel(tdm_dtype type)
{
    return by_type(type, place<float, true>, place<double, true>);
}
