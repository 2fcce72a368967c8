/* The cuda back end's entry points. Each makes the device current for as long as it runs. */
#include "backends/common/window.h"
#include "backends/cuda/cuda.h"

#include <limits.h>
#include <stdlib.h>

enum { GEMM_FLOAT, GEMM_TF32, GEMM_SPLIT };
static const char *const gemm_names[] = {"float", "tf32", "split", NULL};

enum { CONVOLUTION_AUTO, CONVOLUTION_CUDNN, CONVOLUTION_CUBLAS };
static const char *const convolution_names[] = {"auto", "cudnn", "cublas", NULL};

static const tdm_option options[] = {
    {"device", "0", "the GPU, by CUDA's numbering"},
    {"gemm", "float",
     "how floats are multiplied: float, or on tensor cores by tf32 or the accurate split"},
    {"convolution", "auto", "who convolves: cudnn, cublas, or auto for cuDNN if it is there"},
    {NULL, NULL, NULL},
};

static tdm_status leave_with(tdm_status status)
{
    cuda_leave();
    return status;
}

static void close_cuda(tdm_layer *self)
{
    cuda_close_device(self->state);
    free(self->state);
}

static tdm_status open_cuda(tdm_layer *self)
{
    int64_t ordinal = 0;
    int gemm = GEMM_FLOAT, convolution = CONVOLUTION_AUTO;
    tdm_status status = tdm_option_integer(self, "device", 0, INT_MAX, &ordinal);
    if (status == TDM_OK)
        status = tdm_option_choice(self, "gemm", gemm_names, &gemm);
    if (status == TDM_OK)
        status = tdm_option_choice(self, "convolution", convolution_names, &convolution);
    if (status != TDM_OK)
        return status;

    cuda_device *device = self->state = calloc(1, sizeof *device);
    if (!device)
        return tdm_fail(TDM_ERR_MEMORY, "out of host memory");
    device->layer = self;
    device->allows_tf32 = gemm == GEMM_TF32;
    device->splits_floats = gemm == GEMM_SPLIT;
    device->uses_dnn = convolution != CONVOLUTION_CUBLAS;
    status = cuda_open_device(device, (int)ordinal);
    if (status == TDM_OK && convolution == CONVOLUTION_CUDNN)
        status = cuda_load_dnn();
    if (status != TDM_OK)
        close_cuda(self);
    return status;
}

static tdm_status allocate(tdm_layer *self, size_t bytes, void **memory)
{
    tdm_status status = cuda_enter(self->state);
    if (status != TDM_OK)
        return status;

    char action[64];
    tdm_format(action, sizeof action, "allocate %zu bytes", bytes);
    return leave_with(cuda_check(cudaMalloc(memory, bytes), action));
}

static void wait_and_free(cuda_device *device, cudaError_t (*release_memory)(void *), void *memory)
{
    if (cuda_enter(device) != TDM_OK)
        return;
    cudaStreamSynchronize(device->stream);
    release_memory(memory);
    cuda_leave();
}

static void release(tdm_layer *self, void *memory)
{
    wait_and_free(self->state, cudaFree, memory);
}

static tdm_status allocate_host(tdm_layer *self, size_t bytes, void **host)
{
    tdm_status status = cuda_enter(self->state);
    return status != TDM_OK
               ? status
               : leave_with(cuda_check(cudaHostAlloc(host, bytes, cudaHostAllocPortable),
                                       "pin host memory"));
}

static void release_host(tdm_layer *self, void *host)
{
    wait_and_free(self->state, cudaFreeHost, host);
}

static tdm_status check_memory(tdm_layer *self, const void *memory, size_t bytes)
{
    tdm_status status = cuda_enter(self->state);
    return status != TDM_OK ? status : leave_with(cuda_check_memory(self->state, memory, bytes));
}

static tdm_status measure_memory(tdm_layer *self, size_t *available, size_t *total)
{
    tdm_status status = cuda_enter(self->state);
    return status != TDM_OK
               ? status
               : leave_with(cuda_check(cudaMemGetInfo(available, total), "measure memory"));
}

static tdm_status upload(tdm_layer *self, void *memory, const void *host, size_t bytes)
{
    tdm_status status = cuda_enter(self->state);
    return status != TDM_OK ? status : leave_with(cuda_upload(self->state, memory, host, bytes));
}

static tdm_status download(tdm_layer *self, void *host, const void *memory, size_t bytes)
{
    tdm_status status = cuda_enter(self->state);
    return status != TDM_OK ? status : leave_with(cuda_download(self->state, host, memory, bytes));
}

static tdm_status copy_async(tdm_layer *self, void *to, const void *from, size_t bytes)
{
    tdm_status status = cuda_enter(self->state);
    return status != TDM_OK ? status : leave_with(cuda_copy(self->state, to, from, bytes, false));
}

static tdm_status upload_peer(tdm_layer *self, void *memory, const void *peer, size_t bytes)
{
    tdm_status status = cuda_enter(self->state);
    return status != TDM_OK ? status
                            : leave_with(cuda_copy(self->state, memory, peer, bytes, true));
}

static tdm_status get_stream(tdm_layer *self, void **stream)
{
    *stream = ((const cuda_device *)self->state)->stream;
    return TDM_OK;
}

static tdm_status set_stream(tdm_layer *self, void *stream)
{
    tdm_status status = cuda_enter(self->state);
    return status != TDM_OK ? status : leave_with(cuda_set_stream(self->state, stream));
}

static tdm_status wait_for_calls(tdm_layer *self, tdm_fault *fault)
{
    tdm_status status = cuda_enter(self->state);
    return status != TDM_OK ? status : leave_with(cuda_sync(self->state, fault));
}

static tdm_status set_mark(tdm_layer *self, void **mark)
{
    tdm_status status = cuda_enter(self->state);
    return status != TDM_OK ? status : leave_with(cuda_set_mark(self->state, mark));
}

static tdm_status time_marks(tdm_layer *self, void *earlier, void *later, bool waits,
                             double *seconds)
{
    tdm_status status = cuda_enter(self->state);
    return status != TDM_OK ? status : leave_with(cuda_time_marks(earlier, later, waits, seconds));
}

static void release_mark(tdm_layer *self, void *mark)
{
    if (cuda_enter(self->state) != TDM_OK)
        return;
    cuda_release_mark(self->state, mark);
    cuda_leave();
}

static tdm_status capture_graph(tdm_layer *self, const tdm_call *const *calls, size_t count,
                                void **graph)
{
    tdm_status status = cuda_enter(self->state);
    return status != TDM_OK ? status
                            : leave_with(cuda_capture_graph(self->state, calls, count, graph));
}

static tdm_status launch_graph(tdm_layer *self, void *graph, bool *is_outdated)
{
    tdm_status status = cuda_enter(self->state);
    return status != TDM_OK ? status
                            : leave_with(cuda_launch_graph(self->state, graph, is_outdated));
}

static void release_graph(tdm_layer *self, void *graph)
{
    cuda_release_graph(self->state, graph);
}

static cuda_slot *const slots[] = {
    [TDM_MAP] = cuda_map,
    [TDM_ARGMAX] = cuda_argmax,
    [TDM_SOFTMAX] = cuda_softmax,
    [TDM_SOFTMAX_CROSS_ENTROPY] = cuda_softmax_cross_entropy,
    [TDM_GEMM] = cuda_gemm,
    [TDM_GATHER] = cuda_gather,
    [TDM_SCATTER_ADD] = cuda_scatter_add,
    [TDM_UNIFORM] = cuda_uniform,
    [TDM_NORMAL] = cuda_normal,
    [TDM_PERMUTATION] = cuda_permutation,
    [TDM_MASK] = cuda_mask,
    [TDM_IOTA] = cuda_iota,
    [TDM_LOG_SOFTMAX] = cuda_log_softmax,
    [TDM_TOP_K] = cuda_top_k,
    [TDM_SCATTER] = cuda_scatter,
    [TDM_SUM_RANGES] = cuda_sum_ranges,
    [TDM_CHOLESKY] = cuda_cholesky,
    [TDM_SOLVE_TRIANGULAR] = cuda_solve_triangular,
    [TDM_SORT] = cuda_sort,
    [TDM_SEARCH] = cuda_search,
    [TDM_NONZERO] = cuda_nonzero,
    [TDM_SPARSE_GEMM] = cuda_sparse_gemm,
    [TDM_SPARSE_ARGMAX] = cuda_sparse_argmax,
    [TDM_SAMPLED_GEMM] = cuda_sampled_gemm,
    [TDM_PRODUCT_COUNT] = cuda_product_count,
    [TDM_PRODUCT_FILL] = cuda_product_fill,
    [TDM_DEVIATIONS] = cuda_deviations,
    [TDM_UNFOLD] = cuda_unfold,
    [TDM_FOLD] = cuda_fold,
    [TDM_MAX_POOL] = cuda_max_pool,
    [TDM_SUM_POOL] = cuda_sum_pool,
    [TDM_UNPOOL] = cuda_unpool,
    [TDM_CONVOLVE] = cuda_convolve,
    [TDM_CONVOLVE_INPUT_GRADIENT] = cuda_convolve,
    [TDM_CONVOLVE_KERNEL_GRADIENT] = cuda_convolve,
    [TDM_LINEAR] = cuda_linear,
};

static tdm_status run(tdm_layer *self, const tdm_call *call)
{
    if ((size_t)call->primitive >= sizeof slots / sizeof slots[0])
        return tdm_fail(TDM_ERR_UNSUPPORTED, "the cuda back end lacks the primitive %s",
                        tdm_describe_primitive(call->primitive)->name);

    cuda_device *device = self->state;
    tdm_status status = cuda_enter(device);
    if (status == TDM_OK)
        status = leave_with(slots[call->primitive](device, call));
    device->fresh_mark = NULL;
    return status;
}

static tdm_status declines(tdm_layer *self, const tdm_call *call, bool *declined)
{
    *declined = true;
    if (!is_convolution(call) && call->primitive != TDM_LINEAR)
        return TDM_OK;
    tdm_status status = cuda_enter(self->state);
    if (status != TDM_OK)
        return status;
    return leave_with(call->primitive == TDM_LINEAR
                          ? cuda_declines_linear(self->state, call, declined)
                          : cuda_declines_convolution(self->state, call, declined));
}

static double term_error(tdm_layer *self, const tdm_call *call)
{
    return cuda_term_error(self->state, call);
}

const tdm_vtable tdm_module = {
    .size = sizeof(tdm_vtable),
    .interface_version = TDM_MODULE_INTERFACE,
    .kind = TDM_MODULE_BACKEND,
    .name = "cuda",
    .summary = "NVIDIA GPUs, with cuBLAS and generated kernels",
    .options = options,
    .open = open_cuda,
    .close = close_cuda,
    .allocate = allocate,
    .release = release,
    .upload = upload,
    .download = download,
    .sync = wait_for_calls,
    .any = run,
    .memory_space = "cuda",
    .check_memory = check_memory,
    .measure_memory = measure_memory,
    .allocate_host = allocate_host,
    .release_host = release_host,
    .upload_async = copy_async,
    .download_async = copy_async,
    .upload_peer = upload_peer,
    .get_stream = get_stream,
    .set_stream = set_stream,
    .declines = declines,
    .describe = cuda_describe,
    .set_mark = set_mark,
    .time_marks = time_marks,
    .release_mark = release_mark,
    .map_list = run,
    .capture_graph = capture_graph,
    .launch_graph = launch_graph,
    .release_graph = release_graph,
    .term_error = term_error,
};
