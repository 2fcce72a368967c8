/* The functions under test, each with a plain model of it, and the tests. */
#ifndef TESTS_TRAINING_SUBJECTS_H
#define TESTS_TRAINING_SUBJECTS_H

#include "tests/training/problem.h"

enum { FORMATS = 4 };

/* Each enum names a family's parameters. The form of a sparse loss is its labels' format, less
 * TDM_CSR. */
enum { LOSS, GRADIENT, SCORED, TARGETS };
extern const subject cross_entropy, cross_entropy_sparse, softmax_cross_entropy_sparse;

extern const subject sequence_error, drop_frames;

enum { NCE_SLOPES = 1, NCE_HIDDEN, NCE_TABLE, NCE_WORDS, NCE_BIAS, NCE_LOG_NOISE };
extern const subject nce, nce_gradient;

enum {
    CRF_LOSS,
    CRF_EMISSION_GRADIENT,
    CRF_TRANSITION_GRADIENT,
    CRF_EMISSIONS,
    CRF_TRANSITIONS,
    CRF_LABELS
};
extern const subject crf_loss, crf_forward, crf_log_posteriors, crf_transition_gradient;

/* The form of a step is DENSE_STEP, or one of the others plus the gradient's format. */
enum { DENSE_STEP = 0, SPARSE_STEP = 0, LAZY_STEP = FORMATS, STEP_FORMS = 1 + 2 * FORMATS };

enum {
    BY_SGD,
    BY_ADAGRAD,
    BY_FSADAGRAD,
    BY_RMSPROP,
    BY_ADAPTIVE_RMSPROP,
    BY_ADAM,
    BY_ADAMAX,
    BY_ADADELTA,
    OPTIMIZERS
};
extern const subject optimizers[OPTIMIZERS];
const void *default_options(const subject *s);

/* All of them. */
enum { LOSSES = 11, SUBJECTS = LOSSES + OPTIMIZERS };
const subject *subject_at(int i);

/* Large enough to show a mistake, and small enough to try in every way. */
extern const extents modest;

void run_model_tests(reach most);
void run_loss_tests(void);
void run_crf_tests(reach most);
void run_optimizer_tests(void);
void run_list_tests(void);
void run_pytorch_tests(void);
void run_resource_tests(void);
void run_error_tests(void);

#endif
