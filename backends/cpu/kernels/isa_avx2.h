/* AVX2 with FMA. isa_portable.h says what each function does. */
#ifndef BACKENDS_CPU_KERNELS_ISA_AVX2_H
#define BACKENDS_CPU_KERNELS_ISA_AVX2_H

#include <immintrin.h>

#define ISA cpu_avx2
#define ISA_NAME "avx2"
#define F32_KERNELS cpu_avx2_f32
#define F64_KERNELS cpu_avx2_f64
#define I64_KERNELS cpu_avx2_i64

enum { CHUNK = 32 };
typedef uint64_t chunk __attribute__((vector_size(CHUNK)));

INLINE __m256i first_words(int64_t bytes)
{
    __m256i offsets = _mm256_setr_epi32(0, 4, 8, 12, 16, 20, 24, 28);
    return _mm256_cmpgt_epi32(_mm256_set1_epi32((int)bytes), offsets);
}

INLINE chunk load_part(const void *from, int64_t bytes, chunk rest)
{
    __m256i wanted = first_words(bytes);
    return (chunk)_mm256_maskload_epi32(from, wanted) | (rest & ~(chunk)wanted);
}

INLINE void store_part(void *to, int64_t bytes, chunk x)
{
    _mm256_maskstore_epi32(to, first_words(bytes), (__m256i)x);
}

INLINE void stream_chunk(void *to, chunk x)
{
    _mm256_stream_si256(to, (__m256i)x);
}

INLINE void fence_streams(void)
{
    _mm_sfence();
}

INLINE chunk interleave(chunk x, chunk y, int half, int64_t size)
{
    __m256i a = (__m256i)x;
    __m256i b = (__m256i)y;
    __m256i low = size == 8 ? _mm256_unpacklo_epi64(a, b) : _mm256_unpacklo_epi32(a, b);
    __m256i high = size == 8 ? _mm256_unpackhi_epi64(a, b) : _mm256_unpackhi_epi32(a, b);
    return (chunk)(half ? _mm256_permute2x128_si256(low, high, 0x31)
                        : _mm256_permute2x128_si256(low, high, 0x20));
}

INLINE chunk multiply_words(chunk x, uint32_t factor)
{
    return (chunk)_mm256_mul_epu32((__m256i)x, _mm256_set1_epi64x(factor));
}

INLINE unsigned true_words(chunk mask)
{
    return (unsigned)_mm256_movemask_ps((__m256)mask);
}

#endif
