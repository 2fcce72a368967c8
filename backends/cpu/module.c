/* The cpu back end's options, services and table of primitives. */
#include "backends/common/host.h"
#include "backends/cpu/cpu.h"

#include <cblas.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#ifdef HAVE_X86_KERNELS
#include <sleef.h>
#endif

enum { HUGE_PAGE = 2 << 20 };

enum { ISA_AUTO, ISA_AVX512, ISA_AVX2, ISA_PORTABLE };
static const char *const isa_names[] = {"auto", "avx512", "avx2", "portable", NULL};

enum { GEMM_AUTO, GEMM_OPENBLAS, GEMM_OWN };
static const char *const gemm_names[] = {"auto", "openblas", "own", NULL};

static const tdm_option options[] = {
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
    *threads = least(omp_get_max_threads(), CPU_MAX_THREADS);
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

static tdm_status open_cpu(tdm_layer *self)
{
    const cpu_isa *isa = &cpu_portable;
    int64_t threads = 1;
    int gemm = GEMM_AUTO;
    tdm_status status = choose_isa(self, &isa);
    if (status == TDM_OK)
        status = choose_threads(self, &threads);
    if (status == TDM_OK)
        status = tdm_option_choice(self, "gemm", gemm_names, &gemm);
    if (status != TDM_OK)
        return status;

    cpu_state *state = malloc(sizeof *state);
    char *rooms = aligned_alloc(CPU_LINE, threads * CPU_KEPT_ROOM_BYTES);
    if (!state || !rooms) {
        free(state);
        free(rooms);
        return tdm_fail(TDM_ERR_MEMORY, "out of memory for the cpu back end's state");
    }
    *state = (cpu_state){isa, (int)threads, rooms, .least_bad_index = INT64_MAX};
    state->own_gemm = gemm == GEMM_AUTO ? blas_is_narrower_than(isa) : gemm == GEMM_OWN;
    self->state = state;

    tdm_log_line(TDM_LOG_INFO, "cpu: isa %s, threads %d, gemm %s, OpenBLAS core %s", isa->name,
                 tdm_forked() ? 1 : state->threads,
                 gemm_names[state->own_gemm ? GEMM_OWN : GEMM_OPENBLAS], openblas_get_corename());
    return TDM_OK;
}

static void close_cpu(tdm_layer *self)
{
    free(((cpu_state *)self->state)->kept_rooms);
    free(self->state);
}

static tdm_status allocate(tdm_layer *self, size_t bytes, void **memory)
{
    (void)self;
    bool huge = bytes >= HUGE_PAGE;
    if (posix_memalign(memory, huge ? HUGE_PAGE : CPU_LINE, bytes) != 0)
        return tdm_fail(TDM_ERR_MEMORY, "out of memory: the host cannot supply %zu bytes", bytes);

    /* Only advice: a kernel without huge pages refuses it, and the memory is as good. */
    if (huge)
        madvise(*memory, bytes / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
    return TDM_OK;
}

static void release(tdm_layer *self, void *memory)
{
    (void)self;
    free(memory);
}

static tdm_status transfer(tdm_layer *self, void *to, const void *from, size_t bytes)
{
    (void)self;
    memcpy(to, from, bytes);
    return TDM_OK;
}

/* Every call has finished by the time it returns, so there is nothing to wait for. */
static tdm_status collect_fault(tdm_layer *self, tdm_fault *fault)
{
    move_fault(fault, &((cpu_state *)self->state)->fault);
    return TDM_OK;
}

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

static void describe(tdm_layer *self, FILE *file)
{
    const cpu_state *state = self->state;
    describe_processor(file);
    fprintf(file, "in use: threads=%d, isa=%s, gemm=%s\n", tdm_forked() ? 1 : state->threads,
            state->isa->name, gemm_names[state->own_gemm ? GEMM_OWN : GEMM_OPENBLAS]);
    fprintf(file, "BLAS: %s\n", openblas_get_config());
    fprintf(file, "OpenMP: %d\n", _OPENMP);
#ifdef HAVE_X86_KERNELS
    fprintf(file, "SLEEF: built with %d.%d.%d\n", SLEEF_VERSION_MAJOR, SLEEF_VERSION_MINOR,
            SLEEF_VERSION_PATCHLEVEL);
#endif
}

static tdm_slot *const slots[] = {
    [TDM_MAP] = cpu_map,
    [TDM_ARGMAX] = cpu_argmax,
    [TDM_SOFTMAX] = cpu_softmax,
    [TDM_SOFTMAX_CROSS_ENTROPY] = cpu_softmax_cross_entropy,
    [TDM_GEMM] = cpu_gemm,
    [TDM_GATHER] = cpu_gather,
    [TDM_SCATTER_ADD] = cpu_scatter_add,
    [TDM_UNIFORM] = cpu_uniform,
    [TDM_NORMAL] = cpu_normal,
    [TDM_PERMUTATION] = cpu_permutation,
    [TDM_MASK] = cpu_mask,
    [TDM_IOTA] = cpu_iota,
    [TDM_LOG_SOFTMAX] = cpu_log_softmax,
    [TDM_TOP_K] = cpu_top_k,
    [TDM_SCATTER] = cpu_scatter,
    [TDM_SUM_RANGES] = cpu_sum_ranges,
    [TDM_CHOLESKY] = cpu_cholesky,
    [TDM_SOLVE_TRIANGULAR] = cpu_solve_triangular,
    [TDM_SORT] = cpu_sort_keys,
    [TDM_SEARCH] = cpu_search,
    [TDM_NONZERO] = cpu_nonzero,
    [TDM_SPARSE_GEMM] = cpu_sparse_gemm,
    [TDM_SPARSE_ARGMAX] = cpu_sparse_argmax,
    [TDM_SAMPLED_GEMM] = cpu_sampled_gemm,
    [TDM_PRODUCT_COUNT] = cpu_product_count,
    [TDM_PRODUCT_FILL] = cpu_product_fill,
    [TDM_DEVIATIONS] = cpu_deviations,
    [TDM_UNFOLD] = cpu_unfold,
    [TDM_FOLD] = cpu_fold,
    [TDM_MAX_POOL] = cpu_max_pool,
    [TDM_SUM_POOL] = cpu_sum_pool,
    [TDM_UNPOOL] = cpu_unpool,
    [TDM_CONVOLVE] = cpu_convolve,
    [TDM_CONVOLVE_INPUT_GRADIENT] = cpu_convolve,
    [TDM_CONVOLVE_KERNEL_GRADIENT] = cpu_convolve,
    [TDM_LINEAR] = cpu_gemm,
};

static tdm_status declines(tdm_layer *self, const tdm_call *call, bool *declined)
{
    if (call->primitive >= TDM_CONVOLVE && call->primitive <= TDM_CONVOLVE_KERNEL_GRADIENT)
        return cpu_declines_convolution(self, call, declined);
    *declined = call->primitive != TDM_LINEAR || cpu_declines_linear(call);
    return TDM_OK;
}

const tdm_vtable tdm_module = {
    .size = sizeof(tdm_vtable),
    .interface_version = TDM_MODULE_INTERFACE,
    .kind = TDM_MODULE_BACKEND,
    .name = "cpu",
    .summary = "the host's processor, with vector instructions, OpenMP and OpenBLAS",
    .options = options,
    .open = open_cpu,
    .close = close_cpu,
    .allocate = allocate,
    .release = release,
    .upload = transfer,
    .download = transfer,
    .sync = collect_fault,
    .slots = slots,
    .slot_count = sizeof slots / sizeof slots[0],
    .memory_space = "host",
    .measure_memory = measure_host_memory,
    .declines = declines,
    .describe = describe,
    .map_list = cpu_map_list,
};
