#ifndef TESTS_LAYERS_SUITE_H
#define TESTS_LAYERS_SUITE_H

#include "tests/layers/calls.h"

/* cuDNN is slow to plan each new geometry, so it gets fewer. It needs no lowering in blocks. */
void run_convolution_tests(reach most, bool on_cudnn);

void run_patch_tests(reach most);
void run_pooling_tests(reach most);
void run_normalization_tests(reach most);

void run_gradient_check_tests(family which);
void run_pytorch_tests(family which);
void run_rule_tests(family which, const backend *b);
void run_error_tests(void);

#endif
