/* Any processor: 16-byte vectors, which the compiler maps to what the target has. */
#ifndef BACKENDS_CPU_KERNELS_ISA_PORTABLE_H
#define BACKENDS_CPU_KERNELS_ISA_PORTABLE_H

#define ISA cpu_portable
#define ISA_NAME "portable"
#define F32_KERNELS cpu_portable_f32
#define F64_KERNELS cpu_portable_f64
#define I64_KERNELS cpu_portable_i64

enum { CHUNK = 16 };
typedef uint64_t chunk __attribute__((vector_size(CHUNK)));
typedef uint32_t chunk_words __attribute__((vector_size(CHUNK)));

/* The first `bytes` of a chunk, a multiple of 4. A load takes its other bytes from `rest`. */
INLINE chunk load_part(const void *from, int64_t bytes, chunk rest)
{
    memcpy(&rest, from, bytes);
    return rest;
}

INLINE void store_part(void *to, int64_t bytes, chunk x)
{
    memcpy(to, &x, bytes);
}

/* An aligned store that bypasses the caches where it can, and the wait for such stores. */
INLINE void stream_chunk(void *to, chunk x)
{
    memcpy(to, &x, CHUNK);
}

INLINE void fence_streams(void)
{
}

/* Half 0 or half 1 of x[0], y[0], x[1], y[1], ..., for elements of 4 or 8 bytes. */
INLINE chunk interleave(chunk x, chunk y, int half, int64_t size)
{
    if (size == 8)
        return (chunk){x[half], y[half]};
    chunk_words a = (chunk_words)x;
    chunk_words b = (chunk_words)y;
    return (chunk)(chunk_words){a[2 * half], b[2 * half], a[2 * half + 1], b[2 * half + 1]};
}

/* The low 32 bits of each 64-bit lane, times `factor`. */
INLINE chunk multiply_words(chunk x, uint32_t factor)
{
    return (chunk){(x[0] & UINT32_MAX) * factor, (x[1] & UINT32_MAX) * factor};
}

/* One bit for each 32-bit word of a comparison's result. */
INLINE unsigned true_words(chunk mask)
{
    chunk_words words = (chunk_words)mask;
    return (words[0] & 1) | (words[1] & 2) | (words[2] & 4) | (words[3] & 8);
}

#endif
