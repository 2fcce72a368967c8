/* Selects the instruction set that this directory is being compiled for.
 *
 * Each set's header names its tables, and defines `chunk`, a register of raw bits, with the few
 * operations on it that the compiler's vector extensions cannot express.
 */
#ifndef BACKENDS_CPU_KERNELS_ISA_H
#define BACKENDS_CPU_KERNELS_ISA_H

#include "backends/cpu/kernels/kernels.h"

#include <string.h>

#if defined(FOR_AVX512)
#include "backends/cpu/kernels/isa_avx512.h"
#elif defined(FOR_AVX2)
#include "backends/cpu/kernels/isa_avx2.h"
#else
#include "backends/cpu/kernels/isa_portable.h"
#endif

extern const cpu_kernels F32_KERNELS, F64_KERNELS, I64_KERNELS;

typedef chunk unaligned_chunk __attribute__((aligned(1), may_alias));

INLINE chunk load_chunk(const void *from)
{
    return *(const unaligned_chunk *)from;
}

INLINE void store_chunk(void *to, chunk x)
{
    *(unaligned_chunk *)to = x;
}

#endif
