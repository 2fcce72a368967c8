/* Runs the cpu back end's own tests. */
#include "tests/cpu/suite.h"

#include <stdio.h>

char tested_backend[64];

int main(void)
{
    begin_backend_group("cpu threads", "cpu");
    run_thread_tests();
    begin_backend_group("cpu options", "cpu");
    run_option_tests();

    static const char *const isas[] = {"avx512", "avx2", "portable"};
    for (int i = 0; i < LENGTH_OF(isas); i++) {
        tdm_context *ctx = NULL;
        snprintf(tested_backend, sizeof tested_backend, "cpu:isa=%s,threads=3,gemm=own", isas[i]);
        if (tdm_open(&ctx, tested_backend, "") != TDM_OK)
            continue; /* the option tests check that it is rightly refused */
        tdm_close(ctx);

        begin_group(tested_backend);
        run_kernel_tests();
        run_gemm_tests();
    }

    snprintf(tested_backend, sizeof tested_backend, "cpu:threads=3,gemm=openblas");
    begin_backend_group(tested_backend, tested_backend);
    run_gemm_tests();
    return finish_tests();
}
