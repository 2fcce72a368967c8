/* The reference back end's entry points. Memory is the host's, and a call is done when it returns.
 */
#include "backends/common/host.h"
#include "backends/reference/reference.h"

#include <stdlib.h>

enum { ALIGNMENT = 64 };

static tdm_status open_reference(tdm_layer *self)
{
    self->state = calloc(1, sizeof(reference_state));
    return self->state ? TDM_OK : tdm_fail(TDM_ERR_MEMORY, "out of host memory");
}

static void close_reference(tdm_layer *self)
{
    free(self->state);
}

static tdm_status allocate(tdm_layer *self, size_t bytes, void **memory)
{
    (void)self;
    return allocate_host_memory(ALIGNMENT, bytes, memory);
}

static tdm_slot *const slots[] = {
    [TDM_MAP] = reference_map,
    [TDM_ARGMAX] = reference_argmax,
    [TDM_SOFTMAX] = reference_softmax,
    [TDM_SOFTMAX_CROSS_ENTROPY] = reference_softmax_cross_entropy,
    [TDM_GEMM] = reference_gemm,
    [TDM_GATHER] = reference_gather,
    [TDM_SCATTER_ADD] = reference_scatter_add,
    [TDM_UNIFORM] = reference_uniform,
    [TDM_NORMAL] = reference_normal,
    [TDM_PERMUTATION] = reference_permutation,
    [TDM_MASK] = reference_mask,
    [TDM_IOTA] = reference_iota,
    [TDM_LOG_SOFTMAX] = reference_log_softmax,
    [TDM_TOP_K] = reference_top_k,
    [TDM_SCATTER] = reference_scatter,
    [TDM_SUM_RANGES] = reference_sum_ranges,
    [TDM_CHOLESKY] = reference_cholesky,
    [TDM_SOLVE_TRIANGULAR] = reference_solve_triangular,
    [TDM_SORT] = reference_sort,
    [TDM_SEARCH] = reference_search,
    [TDM_NONZERO] = reference_nonzero,
    [TDM_SPARSE_GEMM] = reference_sparse_gemm,
    [TDM_SPARSE_ARGMAX] = reference_sparse_argmax,
    [TDM_SAMPLED_GEMM] = reference_sampled_gemm,
    [TDM_PRODUCT_COUNT] = reference_product_count,
    [TDM_PRODUCT_FILL] = reference_product_fill,
    [TDM_DEVIATIONS] = reference_deviations,
    [TDM_UNFOLD] = reference_unfold,
    [TDM_FOLD] = reference_fold,
    [TDM_MAX_POOL] = reference_max_pool,
    [TDM_SUM_POOL] = reference_sum_pool,
    [TDM_UNPOOL] = reference_unpool,
    [TDM_CONVOLVE] = reference_convolve,
    [TDM_CONVOLVE_INPUT_GRADIENT] = reference_convolve,
    [TDM_CONVOLVE_KERNEL_GRADIENT] = reference_convolve,
    [TDM_LINEAR] = reference_linear,
};

const tdm_vtable tdm_module = {
    .size = sizeof(tdm_vtable),
    .interface_version = TDM_MODULE_INTERFACE,
    .kind = TDM_MODULE_BACKEND,
    .name = "reference",
    .summary = "serial loops in double, to check the other back ends against",
    .open = open_reference,
    .close = close_reference,
    .allocate = allocate,
    .release = release_host_memory,
    .upload = copy_host_memory,
    .download = copy_host_memory,
    .sync = reference_sync,
    .slots = slots,
    .slot_count = sizeof slots / sizeof slots[0],
    .memory_space = "host",
    .measure_memory = measure_host_memory,
};
