/* One call of each function that takes a sparse matrix, for the rules that hold for them all. */
#ifndef TESTS_SPARSE_CALLS_H
#define TESTS_SPARSE_CALLS_H

#include "tests/sparse/sample.h"

enum {
    CALLS = 33,
    PRODUCT_CALLS = 5, /* the first ones */
};

/* `a` and `b` are n x n, and `x` and `out` n x 4. */
typedef struct call_operands {
    tdm_sparse a, b;
    tdm_tensor x, out;
} call_operands;

/* Of floats that use every digit. Row 1 and column 1 of `a` are long. */
call_operands make_operands(tdm_sparse_format format, int64_t n, int64_t entries);

/* Every call takes `a`. If it makes a matrix, that leaves its mark on `out` and is freed. */
tdm_status run_call(int which, const call_operands *o);

/* All that a call might write: `out`, and the values of `a` and `b`. */
typedef struct snapshot {
    size_t bytes;
    char *data;
} snapshot;

snapshot take_snapshot(const call_operands *o);
bool still_holds(const call_operands *o, snapshot s);
void restore(const call_operands *o, snapshot s);

#endif
