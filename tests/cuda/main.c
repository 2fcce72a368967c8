/* Tests of what is particular to the cuda back end. The conformance suite checks its results. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/cuda/suite.h"

int main(void)
{
    if (!begin_caches()) {
        perror("Bail out! mkdtemp");
        return EXIT_FAILURE;
    }

    /* These need a process that has loaded nothing yet. */
    run_loading_tests();

    run_cache_tests();
    run_generator_tests();
    run_device_tests();
    run_product_tests();
    run_split_tests();
    run_window_tests();
    run_interop_tests();
    remove_caches();
    return finish_tests();
}
