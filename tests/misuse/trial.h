/* A row is a valid call whose arguments offer ways to spoil themselves. It is made as it stands,
 * then once for each offer, and last as it stands again: those are its trials. */
#ifndef TESTS_MISUSE_TRIAL_H
#define TESTS_MISUSE_TRIAL_H

#include "tests/misuse/stage.h"

/* ---- Rows ---- */

#define ROW(function, ...) ROW_BY(function, function(__VA_ARGS__))

/* `outcome` is a status or a handle. For a function that gives no message, it is whether the
 * arguments were accepted. */
#define ROW_BY(function, outcome)                                                                  \
    while (next_trial(#function))                                                                  \
    _Generic((outcome), tdm_tensor                                                                 \
             : judge_tensor, tdm_sparse                                                            \
             : judge_sparse, bool                                                                  \
             : judge_answer, int                                                                   \
             : judge_answer, default                                                               \
             : judge_status)(outcome)

/* How many of `rows` call `callee`, or any if that is NULL. */
int count_rows(void (*rows)(void), const char *callee);

/* Tries those, and says on `why` what is wrong. */
void try_rows(void (*rows)(void), const char *callee, FILE *why);

bool next_trial(const char *callee);
void judge_status(tdm_status status);
void judge_tensor(tdm_tensor result);
void judge_sparse(tdm_sparse result);
void judge_answer(bool accepted);

/* ---- Arguments ---- */

/* What is legal for an argument. A spoilt call that is legal may succeed, or be refused for another
 * reason; but it is a failure to claim one of these and never succeed by it. */
typedef enum liberty {
    F32 = 1 << TDM_F32,
    F64 = 1 << TDM_F64,
    NARROW = 1 << TDM_F16 | 1 << TDM_BF16,
    POSITION = 1 << TDM_I32 | 1 << TDM_I64,
    INTEGER = POSITION | 1 << TDM_U8,
    REAL = F32 | F64,
    ANY_TYPE = REAL | NARROW | INTEGER,

    IMMEDIATE = 1 << 8,
    HOST_ARRAY = 1 << 9,
    GRADIENT = 1 << 10, /* of a sparse matrix */
    FOREIGN = 1 << 11,  /* of another context, which goes without saying for a call's only handle */
    CLOSED = 1 << 12,   /* a reader or writer that has outlived its context */

    FEWER_AXES = 1 << 14,
    MORE_AXES = 1 << 15,
    ANY_RANK = FEWER_AXES | MORE_AXES,
    VAST = 1 << 16,    /* more than any memory holds */
    ENDLESS = 1 << 17, /* the same, where it would take years and so is not tried */

    NONE = 1 << 18, /* NULL, or an empty string */
    ZERO = 1 << 19,
    NEGATIVE = 1 << 20,
    GREATEST = 1 << 21,
    LEAST = 1 << 22,

    FREE_AXIS = 1 << 23, /* axis 0 may have any extent; shift it for the others */
} liberty;

/* Begins an argument. A handle is one that belongs to a context. */
void begin_argument(const char *name, unsigned legal);
void begin_handle(const char *name, unsigned legal);

/* Offers a way to spoil the argument, which any of `excuses` makes legal. Returns whether this
 * trial takes it. An argument makes the same offers in every trial. */
bool spoils(unsigned excuses, const char *format, ...) TDM_PRINTF(2, 3);

/* Whether this trial has taken an offer of the latest argument. */
bool is_spoilt(void);

/* ---- All operands at once ----
 * An operand that alone is vast seldom gets past the checks of shape. So for each two extents in a
 * row there are also trials where every operand has 0 for one, and a vast extent for the other.
 * Those may succeed. */

/* Beyond any address space, so that not even a host that overcommits grants it. */
#define VAST_SIZE ((int64_t)1 << 50)

/* Changes the shape of the latest argument if this is such a trial, and returns whether it did. */
bool spoils_jointly(int rank, int64_t *shape, bool is_written);

#endif
