/* Sparse matrices on every back end, against a model on the host.
 *
 *     sparse [BACKEND...]     such as cuda:device=1; by default, all that open
 *
 * A pattern for every operation is a row in sample.c, and a new function is a case in calls.c.
 */
#include "tests/sparse/sample.h"

void run_program(void)
{
    for (const backend *b = backends; b < backends + backend_count; b++) {
        enter(b, "sparse");
        largest_samples = b->reach == MILLIONS ? ALL_LARGE : b->reach == SIZES ? MEDIUM : SMALL;
        run_example_tests();
        run_product_tests();

        /* The CPU's other instruction sets differ only in their arithmetic. */
        if (b->reach != SIZES) {
            run_import_tests();
            run_pattern_tests();
            run_value_tests();
            run_reduction_tests();
            run_resource_tests();
        }

        /* The core makes these checks, whatever the back end. */
        if (b == backends)
            run_error_tests();
        drop_case();
    }
}
