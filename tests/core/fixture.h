/* The core's tests run on `reference` under `meter`, with a fresh context for each test. */
#ifndef TESTS_CORE_FIXTURE_H
#define TESTS_CORE_FIXTURE_H

#include "tests/core/modules/meter.h"
#include "tests/harness.h"

/* A rank and a shape, as two arguments. */
#define SHAPE(...) LENGTH_OF(((int64_t[]){__VA_ARGS__})), ((int64_t[]){__VA_ARGS__})

/* Asserts a tensor's values in row-major order. */
#define assert_values(t, ...)                                                                      \
    assert_values_at(t, LENGTH_OF(((double[]){__VA_ARGS__})), (double[]){__VA_ARGS__}, __LINE__)
void assert_values_at(tdm_tensor t, int count, const double *expected, int line);

/* Closes the context of the test before. */
tdm_context *fresh_context(const char *backend, const char *plugins);
tdm_context *metered_context(void);
meter *meter_of(tdm_context *ctx);

/* TDM_F64 that holds 0, 1, 2, ... */
tdm_tensor counting(tdm_context *ctx, int rank, const int64_t *shape);

/* The status that a tensor gives to any call. */
tdm_status status_of(tdm_tensor t);

/* A seeded number below `limit`. */
int64_t draw_below(uint64_t *seed, int64_t limit);

void argument_tests(void);
void error_tests(void);
void formula_tests(void);
void graph_tests(void);
void layout_tests(void);
void loader_tests(void);
void overlap_tests(void);
void pool_tests(void);
void runtime_tests(void);
void view_tests(void);

#endif
