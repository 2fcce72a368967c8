/* Comparing the values of two objects, of any kinds and types. Neither is made dense. */
#ifndef TOOLS_COMPARISON_H
#define TOOLS_COMPARISON_H

#include "tools/command.h"

/* x and y are close if |x - y| <= absolute + relative |y|, and NaN is close to NaN. */
typedef struct closeness {
    double absolute, relative;
} closeness;

/* Prints a line if they differ, which begins with `key` unless that is NULL. */
verdict compare_objects(const char *key, const tdm_object *a, const tdm_object *b, closeness rule);

#endif
