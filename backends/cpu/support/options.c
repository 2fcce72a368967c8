/* The options, and what `auto` makes of each on this machine. */
#include "backends/cpu/cpu.h"

#include <cblas.h>
#include <omp.h>
#include <strings.h>

#include "config.h"

enum { ISA_AUTO, ISA_AVX512, ISA_AVX2, ISA_PORTABLE };
static const char *const isa_names[] = {"auto", "avx512", "avx2", "portable", NULL};

enum { GEMM_AUTO, GEMM_OPENBLAS, GEMM_OWN };
static const char *const gemm_names[] = {"auto", "openblas", "own", NULL};

const tdm_option cpu_options[] = {
    {"threads", "auto", "how many threads to use; auto takes OpenMP's number"},
    {"isa", "auto", "the instruction set: auto, avx512, avx2 or portable"},
    {"gemm", "auto", "whose kernel multiplies matrices: auto, openblas or own"},
    {NULL, NULL, NULL},
};

#ifdef HAVE_X86_KERNELS
static const char unavailable[] = "this processor lacks it";

static const cpu_isa *find_isa(int choice)
{
    bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                __builtin_cpu_supports("bmi2");
    bool avx512 = avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                  __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");

    switch (choice) {
    case ISA_AVX512: return avx512 ? &cpu_avx512 : NULL;
    case ISA_AVX2: return avx2 ? &cpu_avx2 : NULL;
    case ISA_PORTABLE: return &cpu_portable;
    default: return avx512 ? &cpu_avx512 : avx2 ? &cpu_avx2 : &cpu_portable;
    }
}
#else
static const char unavailable[] = "it needs a build for x86-64 with SLEEF";

static const cpu_isa *find_isa(int choice)
{
    return choice == ISA_AUTO || choice == ISA_PORTABLE ? &cpu_portable : NULL;
}
#endif

static tdm_status choose_isa(const tdm_layer *self, const cpu_isa **isa)
{
    int choice = ISA_AUTO;
    tdm_status status = tdm_option_choice(self, "isa", isa_names, &choice);
    if (status != TDM_OK)
        return status;

    *isa = find_isa(choice);
    if (!*isa)
        return tdm_fail(TDM_ERR_BACKEND, "isa=%s is not available: %s", isa_names[choice],
                        unavailable);
    return TDM_OK;
}

static tdm_status choose_threads(const tdm_layer *self, int64_t *threads)
{
    if (strcasecmp(tdm_option_text(self, "threads"), "auto") != 0)
        return tdm_option_integer(self, "threads", 1, CPU_MAX_THREADS, threads);
    *threads = smaller(omp_get_max_threads(), CPU_MAX_THREADS);
    return TDM_OK;
}

/* OpenBLAS picks its kernels by the processor's model, and falls back on old ones, at half the
 * speed or less, for a model that is newer than itself. */
static bool blas_is_narrower_than(const cpu_isa *isa)
{
    static const struct {
        const char *core;
        int vector_bytes;
    } fallbacks[] = {
        {"Prescott", 16},  {"Nehalem", 16},
        {"Barcelona", 16}, {"Sandybridge", 16}, /* twice as wide, but without FMA */
        {"Haswell", 32},   {"Zen", 32},
    };

    for (size_t i = 0; i < sizeof fallbacks / sizeof fallbacks[0]; i++)
        if (strcasecmp(openblas_get_corename(), fallbacks[i].core) == 0)
            return fallbacks[i].vector_bytes < isa->vector_bytes;
    return false;
}

tdm_status cpu_read_options(const tdm_layer *self, cpu_state *state)
{
    int64_t threads = 1;
    int gemm = GEMM_AUTO;
    tdm_status status = choose_isa(self, &state->isa);
    if (status == TDM_OK)
        status = choose_threads(self, &threads);
    if (status == TDM_OK)
        status = tdm_option_choice(self, "gemm", gemm_names, &gemm);
    if (status != TDM_OK)
        return status;

    state->threads = (int)threads;
    state->own_gemm = gemm == GEMM_AUTO ? blas_is_narrower_than(state->isa) : gemm == GEMM_OWN;
    tdm_log_line(TDM_LOG_INFO, "cpu: isa %s, threads %d, gemm %s, OpenBLAS core %s",
                 state->isa->name, tdm_forked() ? 1 : state->threads,
                 gemm_names[state->own_gemm ? GEMM_OWN : GEMM_OPENBLAS], openblas_get_corename());
    return TDM_OK;
}
