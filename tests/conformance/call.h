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
    SUBTRACT,
    MULTIPLY,
    DIVIDE,
    MAXIMUM,
    MINIMUM,
    EXP,
    LOG,
    SIGMOID,
    TANH,
    AXPBY,
    IOTA,
    SUM,
    MEAN,
    MAX,
    MIN,
    LOGSUMEXP,
    DOT,
    NORM,
    ALL_CLOSE,
    MAX_GRADIENT,
    NORM_GRADIENT,
    MAP,
    EVAL, /* tdm_eval_many() if there are several outputs */
    ARGMAX,
    ARGMIN,
    TOP_K,
    SOFTMAX,
    LOG_SOFTMAX,
    HARDMAX,
    SOFTMAX_GRADIENT,
    LOG_SOFTMAX_GRADIENT,
    GEMM,
    GEMM_LIST, /* the inputs are all left factors, then all right ones */
    LINEAR,
    GEMV,
    GER,
    SYRK,
    KHATRI_RAO,
    KHATRI_RAO_GRADIENT,
    CHOLESKY,
    INVERSE_CHOLESKY,
    INVERT_POSITIVE_DEFINITE,
    INVERT_TRIANGULAR,
    SOLVE_TRIANGULAR,
    TRIANGULAR,
    SYMMETRIZE,
    PACK,
    UNPACK_SYMMETRIC,
    UNPACK_TRIANGULAR,
    BLOCK_DIAGONAL,
    GEMM_BLOCK_DIAGONAL,
    GATHER,
    GATHER_ADD,
    SCATTER,
    SCATTER_ADD,
    LOOKUP,
    ADD_AT,
    SUM_RANGES,
    SHIFT,
    TILE,
    UNIFORM, /* the generator is the second output of these four */
    MASK,
    NORMAL,
    PERMUTATION,
    CROSS_ENTROPY,
    ADAM, /* with the default options if there are no numbers */
    FUNCTIONS,
} function;

typedef struct call {
    function function;
    const char *formula;
    int axis;
    double numbers[3]; /* the function's numbers, in order */
    int choice;        /* its triangle, edge or activation */
} call;

/* `tensors` holds the outputs, then the inputs. */
tdm_status make_call(const call *c, const tdm_tensor *tensors, int output_count, int input_count);

#endif
