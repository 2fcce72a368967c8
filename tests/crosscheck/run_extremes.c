/* Runs the tests that give each primitive inputs which invite a false alarm. */
#include "tests/crosscheck/fixture.h"

int main(void)
{
    run_on_each_backend("crosscheck", run_scale_tests);
    run_on_each_backend("crosscheck", run_cancelling_tests);
    return finish_tests();
}
