/* One step of a chain: an operation, and random arguments that fit its signature.
 *
 * A signature such as "R:Amn = R:Amk~ R:Akn~ ; ss" lists the outputs, the inputs and the numbers.
 * An operand is a type, a shape and perhaps some marks. Within a step, a letter keeps its meaning.
 *
 * Types    R  float or double      F  any floating type     T, U  any type
 *          I  I32 or I64           J  those, or U8          G     a generator
 *          S  a sparse matrix of type R
 * Shapes   A small letter is an extent, and a capital is up to two of them; derive() in step.c
 *          lists those that follow from others. A digit is itself. @ comes before the call's axis.
 * Marks    ~  may leave axes to broadcasting       ?  may be an immediate
 *          +  is not negative                      !  is positive definite
 *          <n holds indices below n, or -1         [n the same without -1
 *          ^n holds offsets that end at n
 * Numbers  s  a scale        u  from 0 to 1        p  the order of a norm
 */
#ifndef TESTS_DIFFERENTIAL_STEP_H
#define TESTS_DIFFERENTIAL_STEP_H

#include "tests/conformance/call.h"
#include "tests/differential/pool.h"

enum { MOST_VIEWS = 8, MOST_MATRICES = 2, MOST_NUMBERS = 3, LETTERS = 128 };

typedef struct step step;

typedef struct operation {
    const char *name; /* of the public function */
    int function;     /* as its family numbers it */
    const char *signature;
    void (*prepare)(step *s); /* binds letters that no signature can relate; may be NULL */
    const char *formula;
} operation;

/* A step's operands in one context, each kind in the order of the signature. */
typedef struct operands {
    tdm_context *ctx;
    tdm_tensor dense[MOST_VIEWS];
    tdm_sparse sparse[MOST_MATRICES];
    tdm_sparse made[MOST_MATRICES]; /* by the call */
} operands;

typedef struct family {
    const operation *operations;
    int count;
    tdm_status (*call)(const step *s, operands *o);
} family;

extern const family dense_family, sparse_family, network_family;

struct step {
    const operation *operation;
    dice *dice;

    int view_count, output_count;
    view views[MOST_VIEWS];
    int matrix_count;
    bool writes_matrix; /* the first */
    tdm_sparse matrices[MOST_MATRICES];

    double numbers[MOST_NUMBERS];
    int axis;
    int choice; /* from 0 to CHOICES - 1, for a triangle, a format and the like */
    tdm_window window;

    shape letters[LETTERS];
    bool is_bound[LETTERS];
    double work; /* the product of the extents that were drawn */
};

enum { CHOICES = 12 };

/* `values` is thrown for the elements alone, so that views do not depend on a back end's rounding.
 * It fails only if a sparse operand cannot be made. */
tdm_status draw_step(step *s, const operation *op, pool *p, dice *choices, dice *values);

/* For `prepare`. A small letter is drawn when it is first asked for. */
int64_t extent_of(step *s, char letter);
void bind_shape(step *s, char letter, shape value);
void bind_extent(step *s, char letter, int64_t extent);

/* For `call`: keeps a new matrix, or returns why there is none. */
tdm_status keep_matrix(operands *o, tdm_sparse made);

/* Gives a matrix to the pool, which frees one that the step does not use. */
void adopt_matrix(pool *p, const step *s, tdm_sparse matrix);

void describe_step(const step *s, const pool *p, FILE *file);

#endif
