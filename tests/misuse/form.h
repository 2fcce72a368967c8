/* The type, shape and values of an operand, as arguments.h spells them. */
#ifndef TESTS_MISUSE_FORM_H
#define TESTS_MISUSE_FORM_H

#include "tests/misuse/trial.h"

enum { MOST_VALUES = 8 };

typedef struct form {
    tdm_dtype type;
    int rank;
    int64_t shape[TDM_MAX_RANK];
    unsigned free_axes;
    int value_count;
    double values[MOST_VALUES];
    bool is_changed, is_vast;
    bool stores_whole; /* rows or columns, of a sparse matrix that is vast */
} form;

form parse_form(const char *spelling);

/* These last as long as the stage. A vast tensor is a view that repeats one element. */
tdm_tensor make_tensor(tdm_context *ctx, const form *f);
tdm_sparse make_sparse(tdm_context *ctx, const form *f);

/* Each changes `f`, a copy of the valid form, if this trial takes one of its offers. */
void offer_types(form *f, const form *valid, unsigned types);
void offer_extents(form *f, const form *valid);
void offer_ranks(form *f, const form *valid);
void offer_joint_extents(form *f, bool is_written);

#endif
