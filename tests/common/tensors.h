/* Small tensors, for the tests that are not rows of a table. */
#ifndef TESTS_COMMON_TENSORS_H
#define TESTS_COMMON_TENSORS_H

#include "tests/conformance/array.h"
#include "tests/harness.h"

/* The back end under test, and the reference. Both stay open for the whole run. */
extern tdm_context *tested;
extern tdm_context *reference;

/* A new tensor that holds `text`, as parse_array() reads it; float unless it says otherwise. */
tdm_tensor tensor_from(tdm_context *ctx, const char *text);

/* The elements as doubles, to free(). */
double *read_doubles(tdm_tensor t);

/* Asserts that the elements equal the numbers in `text`, in row-major order. */
#define assert_holds(t, text) assert_elements(t, text, __FILE__, __LINE__)
void assert_elements(tdm_tensor t, const char *text, const char *file, int line);

/* Of the back end under test. */
tdm_memory_stats memory_stats(void);

/* Of TDM_F32 or TDM_F64. */
double epsilon_of(tdm_dtype type);

#endif
