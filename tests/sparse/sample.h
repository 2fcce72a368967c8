/* One list of awkward patterns for every operation, in each format and type. */
#ifndef TESTS_SPARSE_SAMPLE_H
#define TESTS_SPARSE_SAMPLE_H

#include "tests/sparse/operands.h"

/* How far into the list a test goes. Each includes those before it. */
typedef enum sample_size { SMALL, MEDIUM, LARGE, ALL_LARGE } sample_size;

/* How far the tested back end goes. */
extern sample_size largest_samples;

typedef struct sample {
    sample_size up_to; /* set by the test, like the next */
    bool every_digit;

    sample_size size;
    bool leads; /* it is the pattern in CSR of floats, or in CSC of doubles */
    tdm_sparse s;
    model m;
    int round;
} sample;

/* Ends a case and begins the next: for (sample t = {MEDIUM}; next_sample(&t);) */
bool next_sample(sample *t);

/* An extent too long for any array, and a shape small enough for a dense matrix. */
bool is_vast(int64_t extent);
bool fits_densely(const int64_t *shape);

/* Whether a shape can be held in a format at little cost, and one such format. */
bool suits(tdm_sparse_format format, const int64_t *shape);
tdm_sparse_format pick_format(const int64_t *shape);

/* Up to `count` entries anywhere. */
model random_model(tdm_dtype type, int64_t rows, int64_t cols, int64_t count);

/* A second operand, in any format that suits it. The model gains that format's zeros. */
tdm_sparse upload_any(tdm_dtype type, model *m);

/* With the sample's shape, about half of its positions, and some others. */
model relative_of(const sample *t);

/* A dense input that broadcasts to the sample, along either axis, both or neither. */
dense broadcast_input(const sample *t, tdm_dtype type);

typedef struct scaling {
    double alpha, beta;
} scaling;

scaling pick_scaling(const sample *t);

void run_error_tests(void);
void run_example_tests(void);
void run_import_tests(void);
void run_pattern_tests(void);
void run_product_tests(void);
void run_reduction_tests(void);
void run_resource_tests(void);
void run_value_tests(void);

#endif
