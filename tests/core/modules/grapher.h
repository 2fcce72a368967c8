/* What the test-only back end `grapher` has seen, and is to do. It is the layer's state. */
#ifndef TESTS_CORE_MODULES_GRAPHER_H
#define TESTS_CORE_MODULES_GRAPHER_H

#include <tandem/backend.h>

enum { GRAPHER_SCRATCH = 4096 }; /* bytes, for each call */

typedef struct grapher {
    int calls, captures, launches, graphs;
    bool fails_to_capture, is_outdated;
} grapher;

#endif
