/* Deciding whether the two results of a call lie further apart than rounding explains. */
#ifndef PLUGINS_CROSSCHECK_COMPARE_H
#define PLUGINS_CROSSCHECK_COMPARE_H

#include "plugins/crosscheck/trial.h"

/* An element whose two values differ. */
typedef struct difference {
    int output;
    int64_t place; /* in that output's mirror */
    double first;
    double second;
    double error; /* infinite between a NaN and a number */
    double tolerance;
} difference;

typedef struct verdict {
    int64_t bad_count;     /* of elements beyond their tolerance */
    double share;          /* the greatest error over its tolerance */
    difference worst;      /* unless `share` is 0 */
    double relative_error; /* the greatest, up to 1, of a widened call */
} verdict;

tdm_status compare(trial *t, verdict *v);

/* ---- For the files of the comparisons ---- */

verdict compare_digits(const trial *t);
tdm_status compare_sum(trial *t, verdict *v);
verdict compare_exponential(const trial *t);
verdict compare_moments(trial *t);
verdict compare_rounded(trial *t);
verdict compare_program(const trial *t);
tdm_status compare_residual(const trial *t, verdict *v);

void weigh(verdict *v, const difference *d);

/* A tolerance of 0 asks for the same bits, and only an infinite one lets a NaN meet a number. */
typedef double tolerance_rule(void *state, const difference *d);

/* Holds each element that differs to the tolerance that `rule` gives it. */
verdict judge(const trial *t, tolerance_rule *rule, void *state);

/* The lesser magnitude, so that a wrong value cannot widen its own tolerance. Always finite. */
double result_size(const trial *t, const difference *d);

/* The greatest magnitude of the call's attributes, or 1 if it has none. */
double attribute_size(const trial *t);

/* The axis of the operand `terms_operand` along which terms lie. */
int terms_axis(const trial *t);

/* The same where there may be several, and the number of positions that they have together. */
bool holds_terms(const trial *t, int axis);
int64_t term_count(const trial *t);

#endif
