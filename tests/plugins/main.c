/* Runs the tests of the plug-ins. */
#include "tests/faults/tour.h"
#include "tests/plugins/suite.h"

uint64_t tour_digest(void)
{
    uint64_t digest = 0;
    assert_ok(take_tour(ctx, &digest));
    return digest;
}

static void run_backend_tests(void)
{
    run_fallback_tests();
    run_finite_tests();
    run_precision_tests();
    run_profile_tests();
    run_stack_tests();
    run_trace_tests();
}

int main(void)
{
    begin_group("plug-ins");
    run_fallback_rules();
    run_finite_rules();
    run_profile_rules();
    run_stack_rules();
    run_trace_rules();
    run_on_each_backend("plug-ins", run_backend_tests);
    return finish_tests();
}
