/* The tested back end under the plug-in `meter`, which counts what calls cost. */
#ifndef TESTS_COMMON_METERED_H
#define TESTS_COMMON_METERED_H

#include "tests/common/case.h"
#include "tests/core/modules/meter.h"

/* Makes `tested` a fresh context with these plug-ins, of which `meter` is the outermost. */
meter *open_metered(const char *plugins);

/* Puts back the context that the first of those replaced. */
void close_metered(void);

/* Empties the pool, and lets the back end allocate only `count` more times. */
void limit_allocations(meter *m, int count);
void lift_limit(meter *m);

#endif
