/* A hash for tables, file names and checksums. */
#ifndef BACKENDS_COMMON_HASH_H
#define BACKENDS_COMMON_HASH_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Each step is a bijection, so a change within any one word changes the hash. */
static inline uint64_t hash_bytes(const void *bytes, size_t size)
{
    uint64_t hash = size;
    for (size_t at = 0; at < size; at += sizeof hash) {
        uint64_t word = 0;
        memcpy(&word, (const char *)bytes + at, size - at < sizeof word ? size - at : sizeof word);
        hash = (hash ^ word) * 0x9E3779B97F4A7C15U;
        hash ^= hash >> 32;
    }
    return hash;
}

#endif
