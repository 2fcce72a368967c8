/* Tests of what is particular to the cpu back end. Its results are the conformance suite's job. */
#ifndef TESTS_CPU_SUITE_H
#define TESTS_CPU_SUITE_H

#include "tests/harness.h"

/* Fails the running test if `spec` does not open. */
tdm_context *open_backend(const char *spec);

/* Whole numbers from -8 to 7, whose sums and products are exact in any order. */
tdm_tensor small_integers(tdm_context *ctx, tdm_dtype type, int64_t rows, int64_t cols,
                          uint64_t seed);

/* Asserts that two tensors, of any contexts, hold equal values. */
void assert_equal_tensors(tdm_tensor seen, tdm_tensor expected, const char *what);

void run_option_tests(void);
void run_thread_tests(void);

/* These run several times, on this back end. */
extern char tested_backend[];
void run_kernel_tests(void);
void run_gemm_tests(void);

#endif
