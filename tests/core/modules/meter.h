/* What the test-only plug-in `meter` has seen. It is the layer's state. */
#ifndef TESTS_CORE_MODULES_METER_H
#define TESTS_CORE_MODULES_METER_H

#include <tandem/backend.h>

enum { METER_BLOCKS = 256, METER_PATTERNS = 64 };

typedef struct meter {
    int64_t limit; /* allocations that would pass this many bytes fail */
    int64_t bytes;
    int allocations;
    int most_allocations; /* later ones fail */
    int waits;            /* syncs and downloads */
    int calls;
    tdm_call last_call; /* its pointers are stale */
    uint64_t last_program;

    uint64_t last_pattern; /* of the latest call that had one */
    int releases;
    uint64_t released[METER_PATTERNS]; /* the first patterns that it was told of */

    struct {
        void *memory;
        size_t bytes;
    } blocks[METER_BLOCKS];
} meter;

#endif
