/* Convolution, pooling and normalisation on every back end: against models on the host, finite
 * differences and PyTorch.
 *
 *     layers [BACKEND...]     such as cuda:device=1; by default, all that open
 *
 * A size for every window is a row in geometry.c, and a new function is a row in calls.c.
 */
#include <string.h>

#include "tests/layers/suite.h"

static void run_family(family which, const backend *b)
{
    run_pytorch_tests(which);

    /* The CPU's other instruction sets differ only in their arithmetic. */
    if (b->reach != SIZES) {
        run_gradient_check_tests(which);
        run_rule_tests(which, b);
    }
    drop_case();
}

static void run_convolutions(const backend *b)
{
    enter(b, "convolution");
    run_convolution_tests(b->reach, strstr(b->spec, "convolution=cudnn"));
    run_family(CONVOLUTIONS, b);
}

static void run_convolutions_by(const backend *gpu, const char *library)
{
    char spec[256];
    snprintf(spec, sizeof spec, "%s%cconvolution=%s", gpu->spec, strchr(gpu->spec, ':') ? ',' : ':',
             library);
    backend b = {spec, gpu->reach};
    tdm_open(&b.ctx, spec, NULL);
    run_convolutions(&b);
    tdm_close(b.ctx);
}

void run_program(void)
{
    for (const backend *b = backends; b < backends + backend_count; b++) {
        if (strncmp(b->spec, "cuda", 4) == 0 && !strstr(b->spec, "convolution=")) {
            run_convolutions_by(b, "cudnn");
            run_convolutions_by(b, "cublas");
        } else {
            run_convolutions(b);
        }

        enter(b, "layers");
        run_patch_tests(b->reach);
        run_pooling_tests(b->reach);
        run_normalization_tests(b->reach);

        /* The core makes these checks, whatever the back end. */
        if (b == backends)
            run_error_tests();
        run_family(OTHER_LAYERS, b);
    }
}
