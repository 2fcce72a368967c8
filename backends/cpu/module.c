/* The cpu back end's entry points. Memory is the host's, and a call is done when it returns. */
#include "backends/common/host.h"
#include "backends/common/window.h"
#include "backends/cpu/cpu.h"

#include <stdlib.h>
#include <sys/mman.h>

enum { HUGE_PAGE = 2 << 20 };

static tdm_status open_cpu(tdm_layer *self)
{
    cpu_state *state = malloc(sizeof *state);
    if (!state)
        return tdm_fail(TDM_ERR_MEMORY, "out of host memory");
    *state = (cpu_state){.least_bad_index = INT64_MAX};

    void *rooms = NULL;
    tdm_status status = cpu_read_options(self, state);
    if (status == TDM_OK)
        status =
            allocate_host_memory(CPU_LINE, (size_t)state->threads * CPU_KEPT_ROOM_BYTES, &rooms);
    if (status != TDM_OK) {
        free(state);
        return status;
    }
    state->kept_rooms = rooms;
    self->state = state;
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
    tdm_status status = allocate_host_memory(huge ? HUGE_PAGE : CPU_LINE, bytes, memory);

    /* Only advice: a kernel without huge pages refuses it, and the memory is as good. */
    if (status == TDM_OK && huge)
        madvise(*memory, bytes / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
    return status;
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
    [TDM_SORT] = cpu_sort,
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
    [TDM_LINEAR] = cpu_linear,
};

static tdm_status declines(tdm_layer *self, const tdm_call *call, bool *declined)
{
    *declined = true;
    if (is_convolution(call))
        return cpu_declines_convolution(self, call, declined);
    return call->primitive == TDM_LINEAR ? cpu_declines_linear(self, call, declined) : TDM_OK;
}

const tdm_vtable tdm_module = {
    .size = sizeof(tdm_vtable),
    .interface_version = TDM_MODULE_INTERFACE,
    .kind = TDM_MODULE_BACKEND,
    .name = "cpu",
    .summary = "the host's processor, with vector instructions, OpenMP and OpenBLAS",
    .options = cpu_options,
    .open = open_cpu,
    .close = close_cpu,
    .allocate = allocate,
    .release = release_host_memory,
    .upload = copy_host_memory,
    .download = copy_host_memory,
    .sync = cpu_sync,
    .slots = slots,
    .slot_count = sizeof slots / sizeof slots[0],
    .memory_space = "host",
    .measure_memory = measure_host_memory,
    .declines = declines,
    .describe = cpu_describe,
    .map_list = cpu_map_list,
};
