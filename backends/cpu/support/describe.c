/* What the back end says of itself: the processor, the options in use and the libraries. */
#include "backends/cpu/cpu.h"

#include <cblas.h>
#include <omp.h>

#include "config.h"

#ifdef HAVE_X86_KERNELS
#include <sleef.h>
#endif

static void describe_processor(FILE *file)
{
    char line[256], model[sizeof line] = "the host's processor";
    FILE *facts = fopen("/proc/cpuinfo", "re");
    if (facts) {
        while (fgets(line, sizeof line, facts) && sscanf(line, "model name : %[^\n]", model) != 1)
            continue;
        fclose(facts);
    }
    fprintf(file, "device: %s, %d logical cores\n", model, omp_get_num_procs());
}

void cpu_describe(tdm_layer *self, FILE *file)
{
    const cpu_state *state = self->state;
    describe_processor(file);
    fprintf(file, "in use: threads=%d, isa=%s, gemm=%s\n", tdm_forked() ? 1 : state->threads,
            state->isa->name, state->own_gemm ? "own" : "openblas");
    fprintf(file, "BLAS: %s\n", openblas_get_config());
    fprintf(file, "OpenMP: %d\n", _OPENMP);
#ifdef HAVE_X86_KERNELS
    fprintf(file, "SLEEF: built with %d.%d.%d\n", SLEEF_VERSION_MAJOR, SLEEF_VERSION_MINOR,
            SLEEF_VERSION_PATCHLEVEL);
#endif
}
