#include "tests/common/main.h"

#include <stdlib.h>

#include "config.h"

tdm_context *tested;
tdm_context *reference;

backend *backends;
int backend_count;
const char *tested_spec;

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

void enter(const backend *b, const char *topic)
{
    char name[128];
    snprintf(name, sizeof name, "%s: %s", b->spec, topic);
    tested = b->ctx;
    tested_spec = b->spec;

    /* Opening a GPU again for each group would take longer than the tests. */
    if (tested) {
        begin_group(name);
    } else if (begin_backend_group(name, b->spec)) {
        printf("Bail out! %s opens, but not with these plug-ins\n", b->spec);
        exit(EXIT_FAILURE);
    }
}

FILE *begin_explanation(void)
{
    return checked(fmemopen(explanation, sizeof explanation, "w"));
}

void conclude(bool ok, FILE *why)
{
    fclose(why);
    ck_assert_msg(ok, "%s", explanation);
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

    run_program();

    for (int i = 0; i < backend_count; i++)
        tdm_close(backends[i].ctx);
    tdm_close(reference);
    free(backends);
    return finish_tests();
}
