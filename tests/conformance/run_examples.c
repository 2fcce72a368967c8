/* Every back end gives the values that were worked out for it. */
#include "tests/common/main.h"
#include "tests/conformance/examples.h"

/* Check passes nothing to a test. */
static const example *current_example;

START_TEST(gives_the_worked_values)
{
    FILE *why = begin_explanation();
    conclude(gives_worked_values(tested, current_example, why), why);
}
END_TEST

static void run_examples(const backend *b)
{
    for (const example *const *table = example_tables; *table; table++) {
        for (current_example = *table; current_example->name; current_example++) {
            enter(b, current_example->name);
            run_test(gives_the_worked_values);
        }
    }
}

void run_program(void)
{
    for (int i = 0; i < backend_count; i++)
        run_examples(&backends[i]);
}
