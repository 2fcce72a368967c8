/* Every back end agrees with the reference, on awkward operands. */
#include "tests/common/main.h"

/* Check passes nothing to a test. */
static const backend *current_backend;
static plan *current_plan;

START_TEST(agrees_with_the_reference)
{
    FILE *why = begin_explanation();
    conclude(agrees_with_reference(tested, current_plan, current_backend->reach, why), why);
}
END_TEST

/* The back ends take turns within a case, so that its expected results are computed once and are
 * soon freed. */
static void run_case(const test_case *c)
{
    current_plan = new_plan(c, reference);
    for (int i = 0; i < backend_count; i++) {
        current_backend = &backends[i];
        enter(current_backend, c->name);
        run_test(agrees_with_the_reference);
    }
    free_plan(current_plan);
}

void run_program(void)
{
    for (int i = 0; i < case_count; i++)
        run_case(&cases[i]);
}
