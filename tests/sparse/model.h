/* A sparse matrix on the host, as sorted triples. It says what each function should give. */
#ifndef TESTS_SPARSE_MODEL_H
#define TESTS_SPARSE_MODEL_H

#include <tandem/tandem.h>

typedef struct entry {
    int64_t at[2];
    double value;
} entry;

/* Its memory lasts until the end of the case. */
typedef struct model {
    int64_t shape[2];
    int64_t count;
    entry *entries; /* in row-major order, once settled */
} model;

model empty_model(int64_t rows, int64_t cols, int64_t room);
void append(model *m, int64_t row, int64_t col, double value);

/* Sorts the entries in place, and adds up repeats. */
model settled(model m);

/* NULL where there is no entry. */
const entry *find(model m, int64_t row, int64_t col);
double value_at(model m, int64_t row, int64_t col);

/* The axis that numbers a format's lines: 0 if they are rows, and 1 if they are columns. */
int line_axis(tdm_sparse_format format);
bool stores_whole_lines(tdm_sparse_format format);

/* With the zeros that a format adds. */
model stored_as(tdm_sparse_format format, model m);

model transposed(model m);
model pruned(model m); /* with room for one more entry */
model product_of(model a, model b);

#endif
