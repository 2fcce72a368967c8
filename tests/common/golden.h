/* Values that another library produced, as golden.py writes them. A record is a line with its kind,
 * and an indented line for each field: a name, and an array as parse_array() reads it.
 *
 *     for (golden g = {"tests/layers/pytorch_layers.txt", "max_pool"}; next_golden(&g);)
 *         assert_golden(&g, "out", pooled(golden_tensor(&g, "in", TDM_F32)), 4);
 *
 * A missing field fails the test, and so does a file with no record of the kind.
 */
#ifndef TESTS_COMMON_GOLDEN_H
#define TESTS_COMMON_GOLDEN_H

#include "tests/conformance/array.h"

typedef struct golden {
    const char *path; /* from the root of the sources */
    const char *kind;

    int line; /* on which the record starts */
    char *text;
    const char *record;
} golden;

bool next_golden(golden *g);

bool has_golden(const golden *g, const char *field);
double golden_number(const golden *g, const char *field);

/* Of the type `real`, unless the field has integers. The caller frees both. */
array golden_array(const golden *g, const char *field, tdm_dtype real);
tdm_tensor golden_tensor(const golden *g, const char *field, tdm_dtype real);

/* Asserts that `seen` has the field's shape and values, to within so many epsilons of its type at
 * the size of the field's greatest finite value. */
void assert_golden(const golden *g, const char *field, tdm_tensor seen, double roundings);

#endif
