/* What the kernels that are built with the module share. */
#pragma once

#include "backends/cuda/kernels/cursor.cuh"
#include "backends/cuda/kernels/kernels.h"

/* A parameter whose address may be taken without copying it. */
#define PARAMETER const __grid_constant__

template <class Kernel> const void *handle(Kernel *kernel)
{
    return reinterpret_cast<const void *>(kernel);
}

template <class Kernel> const void *by_type(tdm_dtype type, Kernel *for_f32, Kernel *for_other)
{
    return handle(type == TDM_F32 ? for_f32 : for_other);
}

template <class Kernel>
const void *by_size(size_t bytes, Kernel *for_1, Kernel *for_2, Kernel *for_4, Kernel *for_8)
{
    return handle(bytes == 1 ? for_1 : bytes == 2 ? for_2 : bytes == 4 ? for_4 : for_8);
}

/* Earlier kernels have ended, and the threads of this one all write the same words. */
INLINE void report_bad_index(const index_check &check, int64_t index)
{
    volatile fault_record *record = check.record;
    uint64_t earliest = record->check;
    if (earliest != 0 && earliest != check.number)
        return;
    record->check = check.number;
    record->extent = check.extent;
    record->function = check.function;
    record->kind = check.kind;
    atomicMax(reinterpret_cast<unsigned long long *>(&check.record->shortfall),
              uint64_t(INT64_MAX) - uint64_t(index));
}

template <class At> INLINE int64_t load_index(const index_check &check, const At &at, int k, int i)
{
    return check.type == TDM_I64 ? at.template element<int64_t>(k, i)
                                 : at.template element<int32_t>(k, i);
}

/* The index if it is in range, else -1. */
INLINE int64_t vetted(const index_check &check, int64_t index)
{
    if (uint64_t(index) < uint64_t(check.extent))
        return index;
    if (index != -1)
        report_bad_index(check, index);
    return -1;
}

/* Whether a later value takes the lead: the first NaN wins, and else the first of equals. */
template <class Real> INLINE bool beats(Real challenger, Real holder)
{
    return !(challenger <= holder) && holder == holder;
}

template <class Real> struct Candidate {
    Real value;
    int64_t position;

    INLINE bool ranks_above(Candidate other) const
    {
        return beats(value, other.value) ||
               (!beats(other.value, value) && position < other.position);
    }
};

/* Most of a formula that reduces one input as it stands. */
template <class Real, int VIEW_COUNT, int INPUT> struct PlainTerms {
    static constexpr int VIEWS = VIEW_COUNT, WIDTH = full_width<Real>, UNROLL = REDUCTION_UNROLL;
    using Value = Real;
    using Inputs = Pack<Real, WIDTH>;
    using At = Cursor<VIEWS, WIDTH>;

    static INLINE void load(Inputs &in, const At &from)
    {
        from.load(in, INPUT);
    }

    static INLINE Real term(const Inputs &in, int i)
    {
        return in[i];
    }
};
