/* The kinds of argument. Each gives a valid value, unless this trial spoils it. */
#ifndef TESTS_MISUSE_ARGUMENTS_H
#define TESTS_MISUSE_ARGUMENTS_H

#include "tests/misuse/trial.h"

/* ---- Operands ----
 * A form is a type, if not f32, then the extents, and perhaps values, which repeat. A "?" marks an
 * extent that the other arguments do not fix: "i32 2? 3 = 0 1". By default integers are 1, and the
 * rest are seeded and near 1. Liberties may follow the form. */

typedef struct parameter {
    const char *form;
    unsigned legal;
} parameter;

#define IN(...) input((parameter){.form = __VA_ARGS__})
#define OUT(...) output((parameter){.form = __VA_ARGS__})
#define SPARSE(...) sparse_operand((parameter){.form = __VA_ARGS__})

tdm_tensor input(parameter p);
tdm_tensor output(parameter p);
tdm_sparse sparse_operand(parameter p);

/* For a handle that is to be freed, and so must not be a view. */
tdm_tensor owner(tdm_tensor t);
tdm_sparse sparse_owner(tdm_sparse s);

/* A new one on the reference, for the caller to close. */
tdm_context *spare_context(void);

/* ---- Pointers ---- */

/* The one under test. */
tdm_context *context(void);

const void *pointer(const void *valid);
const void *pointer_or(const void *valid, unsigned legal);
#define LIST(type, ...) pointer((type[]){__VA_ARGS__})

/* Options that begin with their size. */
const void *options(const void *valid, unsigned legal);
#define OPTIONS(type, ...) options(&(type){.size = sizeof(type), __VA_ARGS__}, NONE)

/* Room for data; and for a handle, which starts as zeros and goes to `release` in the end. */
void *room(size_t size);
void *place(size_t size, void (*release)(void *place), unsigned legal);

/* `wrong` ends with NULL. */
const char *text(const char *valid, const char *const *wrong, unsigned legal);
#define WRONG(...) ((const char *const[]){__VA_ARGS__, NULL})
const char *formula(const char *valid);

/* ---- Numbers ---- */

/* An extent, a position or a step. */
int64_t number(int64_t valid, unsigned legal);

/* Of a list; and of a transfer, which is exact. */
size_t length(size_t valid, unsigned legal);
size_t byte_count(size_t valid);

int rank(int valid);
int axis(int valid, int of_rank);

/* Of an enumeration that runs from 1 to `last`. */
int choice(int valid, int last, unsigned legal);
#define TYPE(valid) choice(valid, TDM_U8, 0)

/* From 0 to 1; and finite, and not negative. */
double share(double valid);
double magnitude(double valid, unsigned legal);

#endif
