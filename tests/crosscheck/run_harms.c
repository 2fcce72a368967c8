/* Runs the tests that spoil each primitive's output. */
#include "tests/crosscheck/fixture.h"

int main(void)
{
    run_on_each_backend("crosscheck", run_harm_tests);
    return finish_tests();
}
