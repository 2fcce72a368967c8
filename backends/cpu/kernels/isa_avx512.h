/* AVX-512 with its F, BW, DQ and VL parts. isa_portable.h says what each function does. */
#ifndef BACKENDS_CPU_KERNELS_ISA_AVX512_H
#define BACKENDS_CPU_KERNELS_ISA_AVX512_H

#include <immintrin.h>

#define ISA cpu_avx512
#define ISA_NAME "avx512"
#define F32_KERNELS cpu_avx512_f32
#define F64_KERNELS cpu_avx512_f64
#define I64_KERNELS cpu_avx512_i64

enum { CHUNK = 64 };
typedef uint64_t chunk __attribute__((vector_size(CHUNK)));

INLINE chunk load_part(const void *from, int64_t bytes, chunk rest)
{
    return (chunk)_mm512_mask_loadu_epi8((__m512i)rest, _bzhi_u64(~0ULL, (unsigned)bytes), from);
}

INLINE void store_part(void *to, int64_t bytes, chunk x)
{
    _mm512_mask_storeu_epi8(to, _bzhi_u64(~0ULL, (unsigned)bytes), (__m512i)x);
}

INLINE void stream_chunk(void *to, chunk x)
{
    _mm512_stream_si512(to, (__m512i)x);
}

INLINE void fence_streams(void)
{
    _mm_sfence();
}

INLINE chunk interleave(chunk x, chunk y, int half, int64_t size)
{
    if (size == 8) {
        __m512i order = _mm512_setr_epi64(0, 8, 1, 9, 2, 10, 3, 11);
        order = _mm512_add_epi64(order, _mm512_set1_epi64(4LL * half));
        return (chunk)_mm512_permutex2var_epi64((__m512i)x, order, (__m512i)y);
    }
    __m512i order = _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
    order = _mm512_add_epi32(order, _mm512_set1_epi32(8 * half));
    return (chunk)_mm512_permutex2var_epi32((__m512i)x, order, (__m512i)y);
}

INLINE chunk multiply_words(chunk x, uint32_t factor)
{
    return (chunk)_mm512_mul_epu32((__m512i)x, _mm512_set1_epi64(factor));
}

INLINE unsigned true_words(chunk mask)
{
    return _mm512_movepi32_mask((__m512i)mask);
}

#endif
