/* Runs the tests of the crosscheck plug-in. */
#include <stdio.h>

#include "tests/crosscheck/fixture.h"

int main(void)
{
    begin_group("crosscheck ranges");
    run_range_tests();
    begin_group("crosscheck options");
    run_option_tests();
    begin_group("crosscheck operands");
    run_operand_tests();

    static const char *const backends[] = {"cpu", "cuda"};
    for (int i = 0; i < LENGTH_OF(backends); i++) {
        char name[64];
        tested_backend = backends[i];
        snprintf(name, sizeof name, "crosscheck on %s", tested_backend);
        begin_backend_group(name, tested_backend);
        run_harm_tests();
        run_catching_tests();
        run_honest_function_tests();
        run_honest_sum_tests();
        run_honest_factor_tests();
        run_product_tests();
        run_scale_tests();
        run_cancelling_tests();
    }
    return finish_tests();
}
