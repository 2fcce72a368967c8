/* Every back end keeps the rules that take several calls to show. */
#include <string.h>

#include "tests/common/main.h"
#include "tests/conformance/suite.h"

static void run_rules(const backend *b)
{
    enter(b, "rules");
    bool is_fast = strncmp(b->spec, "reference", strlen("reference")) != 0;
    run_fault_tests();
    run_gradient_tests();
    run_matrix_tests(is_fast);
    run_memory_tests();
    run_precision_tests();
    run_random_tests();
    run_recording_tests();
    run_runtime_tests();
    if (b->reach == MILLIONS && is_fast)
        run_size_tests();
}

void run_program(void)
{
    for (int i = 0; i < backend_count; i++)
        run_rules(&backends[i]);
}
