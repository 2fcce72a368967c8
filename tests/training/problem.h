/* A problem is one call of a function on seeded operands, each of which has a twin on the host.
 * It lasts until the end of its case. */
#ifndef TESTS_TRAINING_PROBLEM_H
#define TESTS_TRAINING_PROBLEM_H

#include <math.h>

#include "tests/conformance/layout.h"
#include "tests/sparse/operands.h"

enum { MOST_PARAMETERS = 8 };

typedef struct problem problem;

typedef enum role {
    INPUT,
    OUTPUT,   /* which may be read too */
    LABELS,   /* indices below n */
    INTEGERS, /* of any value */
    SCHEDULE, /* one element, of any type */
} role;

typedef struct parameter {
    const char *name;
    const char *shape; /* a letter of `extents` for each axis; a capital one may be left out */
    role role;
    double (*draw)(const problem *p, int64_t element);
} parameter;

/* A function under test. Outputs come first among its parameters, which are its dense ones. */
typedef struct subject {
    const char *name;
    parameter parameters[MOST_PARAMETERS];
    tdm_status (*call)(problem *p, const tdm_tensor *x);

    /* Runs after the call, and says what the outputs should hold. */
    void (*model)(problem *p);

    void (*prepare)(problem *p); /* any other arguments */
    int forms;                   /* in which those come, if more than one */
    const void *detail;
} subject;

typedef struct extents {
    int64_t m; /* samples, or sequences */
    int64_t n; /* labels, or words */
    int64_t k; /* steps, or the width of a table */
    int64_t s; /* words in a sample */
} extents;

typedef enum flavour { PLAIN, INFINITIES, BAD_LABELS, FLAVOURS } flavour;

typedef struct setup {
    extents size;
    tdm_dtype type;
    int form;
    flavour flavour;
    bool packed;        /* or else each operand has a random layout */
    int host, lodger;   /* an input, and an output that lies on it; both 0 for no overlap */
    bool lodger_shifts; /* or else they have one layout */
} setup;

typedef struct twin {
    array before, after; /* of doubles: what the call finds, and what it should leave */
    tdm_tensor storage;
    double *image; /* of the storage, guards and all */
} twin;

struct problem {
    const subject *subject;
    setup setup;
    int count;
    twin twins[MOST_PARAMETERS];
    tdm_tensor views[MOST_PARAMETERS];

    double alpha, beta; /* the first is also a loss's scale */
    const void *options;
    model entries; /* of `matrix` */
    tdm_sparse matrix;
    tdm_sparse made[2];

    double tolerance; /* as a share of 1 + |the right value| */
};

static inline double *before(const problem *p, int which)
{
    return p->twins[which].before.data;
}

static inline double *after(const problem *p, int which)
{
    return p->twins[which].after.data;
}

int count_parameters(const subject *s);
int count_outputs(const subject *s);
int count_forms(const subject *s);

/* Begins a case, and sends the operands. */
problem *pose(const subject *s, setup how);

/* Sends them again, after `before` has been edited. */
void send_operands(problem *p);

/* Asserts that the operands and their guards are as they were. */
void check_unchanged(problem *p);

/* Asserts that a call changed only its outputs, as the model says, and reported any bad label. Then
 * what the operands hold becomes their `before`. */
void check_outcome(problem *p);

/* Makes the call, and checks its outcome. */
void solve(problem *p);

/* Asserts that `gradient` is the slope, at a parameter, of alpha times the sum of output 0. */
void check_slopes(problem *p, int which, tdm_tensor gradient);

/* ---- For worked examples ---- */

/* As tensor_from(), and owned by the case. */
tdm_tensor given(const char *text);

/* Asserts that the elements match the numbers in `text`, to the case's roundings. */
#define expect_values(t, text) check_values(#t, t, text)
void check_values(const char *what, tdm_tensor t, const char *text);

/* ---- For subjects ---- */

double between(double low, double high);

/* -1 for none, and for a bad one. */
int64_t label_at(const problem *p, int which, int64_t element);

/* Makes its `after` 0. */
void clear_output(problem *p, int which);

/* beta times an output's old value, which is not read if beta is 0. */
double kept_share(const problem *p, int which, int64_t element);

/* Gives the problem an m x n matrix in which some rows are empty, and some entries 0. */
void prepare_matrix(problem *p, tdm_sparse_format format, double low, double high);

double draw_nan(const problem *p, int64_t element);
double draw_real(const problem *p, int64_t element);
double draw_addend(const problem *p, int64_t element); /* NaN if beta is 0 */
double draw_score(const problem *p, int64_t element);  /* perhaps -inf, but not for label 0 */
double draw_label(const problem *p, int64_t element);

#endif
