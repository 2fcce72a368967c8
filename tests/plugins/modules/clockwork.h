/* The state of the test-only plug-in `clockwork`. */
#ifndef TESTS_PLUGINS_MODULES_CLOCKWORK_H
#define TESTS_PLUGINS_MODULES_CLOCKWORK_H

#include <stdbool.h>

typedef struct clockwork {
    int queued, reached; /* microseconds of work */
    int waits;
    int marks; /* that are live */
    bool is_broken;
} clockwork;

#endif
