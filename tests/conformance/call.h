/* A call of a public function, apart from its tensors, as a table can hold it. */
#ifndef TESTS_CONFORMANCE_CALL_H
#define TESTS_CONFORMANCE_CALL_H

#include <tandem/tandem.h>

/* A row of a table leaves out the fields that it has no use for. */
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

typedef enum function {
    FILL,
    COPY,
    ADD,
    SUM,
    MAX,
    MIN,
    EVAL, /* tdm_eval_many() if there are several outputs */
    ARGMAX,
    SOFTMAX,
    GEMM,
    GATHER,
    SCATTER_ADD,
    UNIFORM, /* the generator is the second output of these three */
    NORMAL,
    PERMUTATION,
    CROSS_ENTROPY,
    ADAM, /* with the default options if there are no numbers */
} function;

typedef struct call {
    function function;
    const char *formula;
    int axis;
    double numbers[3]; /* the function's doubles, in order */
} call;

/* `tensors` holds the outputs, then the inputs. */
tdm_status make_call(const call *c, const tdm_tensor *tensors, int output_count, int input_count);

#endif
