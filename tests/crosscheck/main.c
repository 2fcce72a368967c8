/* Runs the tests of the crosscheck plug-in, but for the long ones that are programs apart. */
#include "tests/crosscheck/fixture.h"

static void run_backend_tests(void)
{
    run_catching_tests();
    run_honest_function_tests();
    run_honest_sum_tests();
    run_honest_factor_tests();
    run_product_tests();
}

int main(void)
{
    begin_group("crosscheck ranges");
    run_range_tests();
    begin_group("crosscheck options");
    run_option_tests();
    begin_group("crosscheck operands");
    run_operand_tests();
    run_on_each_backend("crosscheck", run_backend_tests);
    return finish_tests();
}
