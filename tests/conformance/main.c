/* The conformance suite: one set of rules, on every back end.
 *
 *     conformance [BACKEND...]        such as cuda:device=1; by default, all that this machine has
 *
 * TANDEM_PLUGINS applies to the back ends under test.
 *
 * Worked examples vouch for the reference, and the reference vouches for the others. To add to it:
 *
 * - a function: name it in call.h and call.c, then give it examples and cases;
 * - values that you worked out, or the right value for a fault: a row in examples_*.c;
 * - a call to compare with the reference in every setting: a row in cases.c;
 * - a shape or a layout for every case: a row in settings.c;
 * - a rule that takes several calls to show: a Check test in test_*.c.
 *
 * Only this file, suite.c and test_*.c use Check. Data is seeded by a case's name, so
 * TANDEM_TESTS='cpu:threads=2: sum of each row' repeats a failure alone.
 */
#include <stdlib.h>
#include <string.h>

#include "tests/conformance/cases.h"
#include "tests/conformance/examples.h"
#include "tests/conformance/suite.h"

typedef struct backend {
    const char *spec;
    reach reach;
    tdm_context *ctx; /* NULL if it does not open */
} backend;

tdm_context *tested;
tdm_context *reference;

static backend *backends;
static int backend_count;

/* Check passes nothing to a test. */
static const backend *current_backend;
static const example *current_example;
static plan *current_plan;
static char explanation[2048];

static void add_backend(const char *spec, reach most)
{
    backends = checked(reallocarray(backends, backend_count + 1, sizeof *backends));
    backend *b = &backends[backend_count++];
    *b = (backend){spec, most};
    if (tdm_open(&b->ctx, spec, NULL) != TDM_OK)
        printf("# %s\n", tdm_last_error());
}

static void add_default_backends(void)
{
    add_backend("reference", LAYOUTS);
    add_backend("cpu:threads=2", MILLIONS);
#ifdef HAVE_X86_KERNELS
    /* That was the widest instruction set, so add those below it. */
    if (__builtin_cpu_supports("avx512vl"))
        add_backend("cpu:isa=avx2,threads=2", SIZES);
    if (__builtin_cpu_supports("avx2"))
        add_backend("cpu:isa=portable,threads=2", SIZES);
#endif
    add_backend("cuda", MILLIONS);
}

static void enter(const backend *b, const char *topic)
{
    char name[128];
    snprintf(name, sizeof name, "%s: %s", b->spec, topic);
    current_backend = b;
    tested = b->ctx;

    /* Opening a GPU again for each group would take longer than the tests. */
    if (tested) {
        begin_group(name);
    } else if (begin_backend_group(name, b->spec)) {
        printf("Bail out! %s opens, but not with these plug-ins\n", b->spec);
        exit(EXIT_FAILURE);
    }
}

static FILE *begin_explanation(void)
{
    return checked(fmemopen(explanation, sizeof explanation, "w"));
}

static void conclude(bool ok, FILE *why)
{
    fclose(why);
    ck_assert_msg(ok, "%s", explanation);
}

START_TEST(gives_the_worked_values)
{
    FILE *why = begin_explanation();
    conclude(gives_worked_values(tested, current_example, why), why);
}
END_TEST

START_TEST(agrees_with_the_reference)
{
    FILE *why = begin_explanation();
    conclude(agrees_with_reference(tested, current_plan, current_backend->reach, why), why);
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
    run_runtime_tests();
    if (b->reach == MILLIONS && is_fast)
        run_size_tests();
}

/* The back ends take turns within a case, so that its expected results are computed once and are
 * soon freed. */
static void run_case(const test_case *c)
{
    current_plan = new_plan(c, reference);
    for (int i = 0; i < backend_count; i++) {
        enter(&backends[i], c->name);
        run_test(agrees_with_the_reference);
    }
    free_plan(current_plan);
}

int main(int argc, char **argv)
{
    if (tdm_open(&reference, "reference", "") != TDM_OK) {
        printf("Bail out! %s\n", tdm_last_error());
        return EXIT_FAILURE;
    }
    for (int i = 1; i < argc; i++)
        add_backend(argv[i], MILLIONS);
    if (argc == 1)
        add_default_backends();

    for (int i = 0; i < backend_count; i++)
        run_examples(&backends[i]);
    for (int i = 0; i < case_count; i++)
        run_case(&cases[i]);
    for (int i = 0; i < backend_count; i++)
        run_rules(&backends[i]);

    for (int i = 0; i < backend_count; i++)
        tdm_close(backends[i].ctx);
    tdm_close(reference);
    free(backends);
    return finish_tests();
}
