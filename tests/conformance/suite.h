/* The conformance suite: one set of rules, on every back end. It is three programs, so that a GPU's
 * kernels are compiled side by side.
 *
 *     examples|cases|rules [BACKEND...]     such as cuda:device=1; by default, all that open
 *
 * Worked examples vouch for the reference, and the reference vouches for the others. To add to it:
 *
 * - a function: name it in call.h and call.c, then give it examples and cases;
 * - values that you worked out, or the right value for a fault: a row in examples_*.c;
 * - a call to compare with the reference in every setting: a row in cases.c;
 * - a shape or a layout for every case: a row in settings.c;
 * - a rule that takes several calls to show: a Check test in test_*.c.
 *
 * Only run_*.c and test_*.c use Check. Data is seeded by a case's name, so
 * TANDEM_TESTS='cpu:threads=2: sum of each row' repeats a failure alone.
 */
#ifndef TESTS_CONFORMANCE_SUITE_H
#define TESTS_CONFORMANCE_SUITE_H

#include "tests/common/tensors.h"

/* The rules. */
void run_fault_tests(void);
void run_gradient_tests(void);
void run_matrix_tests(bool large);
void run_memory_tests(void);
void run_precision_tests(void);
void run_random_tests(void);
void run_recording_tests(void);
void run_runtime_tests(void);
void run_size_tests(void);

#endif
