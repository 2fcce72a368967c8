/* What the tests of cross-checking share: one context at a time, with standard error captured. */
#ifndef TESTS_CROSSCHECK_FIXTURE_H
#define TESTS_CROSSCHECK_FIXTURE_H

#include <tandem/backend.h>

#include "tests/harness.h"

extern tdm_context *ctx;

/* The back end under test, for the groups that run on several. */
extern const char *tested_backend;
void run_on_each_backend(const char *subject, void (*run_tests)(void));

/* Opens `ctx` on the back end that `format` spells. */
void open_context(const char *plugins, const char *format, ...) TDM_PRINTF(2, 3);

/* Opens it for row `_i` of a table, against the reference. Even rows run in float, odd in double.
 */
tdm_dtype open_for_row(int row);

/* Closes it, and returns what was written to standard error while it was open. */
const char *close_context(void);

void close_without_mismatches(void);

/* The number of times that `words` occur in `text`. */
int occurrences(const char *text, const char *words);

/* Seeded afresh for each context. */
double random_between(double low, double high);

/* These make matrices in `ctx`. `values` is row-major. */
tdm_tensor matrix_of(tdm_dtype type, int64_t rows, int64_t cols, const double *values);
tdm_tensor random_matrix(tdm_dtype type, int64_t rows, int64_t cols, double low, double high);
tdm_tensor random_indices(int64_t length, int64_t extent);

/* A matrix as square images: (rows, channels, side, side). */
tdm_tensor as_images(tdm_tensor matrix, int64_t side);

/* CSR, with the elements of a dense matrix at about that share of its positions. */
tdm_sparse thinned(tdm_tensor dense, double share);

void run_cancelling_tests(void);
void run_catching_tests(void);
void run_harm_tests(void);
void run_honest_factor_tests(void);
void run_honest_function_tests(void);
void run_honest_sum_tests(void);
void run_operand_tests(void);
void run_option_tests(void);
void run_product_tests(void);
void run_range_tests(void);
void run_scale_tests(void);

#endif
