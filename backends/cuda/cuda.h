/* The cuda back end: an open device, and what its files ask of one another. Unless stated, a
 * function here expects the device to be current. */
#ifndef BACKENDS_CUDA_CUDA_H
#define BACKENDS_CUDA_CUDA_H

#include "backends/cuda/kernels/kernels.h"
#include "backends/cuda/support/plan.h"

#include <cuda_runtime_api.h>
#include <library_types.h>

/* What the device keeps between calls. It starts as zeros. */
typedef struct device_ledger {
    fault_record fault;
    uint32_t tickets[MAX_TICKETS];
} device_ledger;

enum { AMPERE = 80, HOPPER = 90 };

typedef struct cuda_device {
    tdm_layer *layer;
    struct CUctx_st *context;
    int ordinal;
    cudaStream_t own_stream;
    cudaStream_t stream; /* that, or one that is lent */
    bool is_capturing;
    int architecture; /* such as 90 */
    int level;        /* the architecture that the module's kernels were compiled for */
    int processors;
    bool allows_tf32;
    bool splits_floats;
    bool uses_dnn; /* until it turns out to be missing */

    cudaEvent_t fresh_mark; /* the latest, until a call has followed it */

    device_ledger *ledger;
    uint64_t checks;         /* calls that have read indices */
    uint64_t checks_fetched; /* how many there were when the fault was last fetched */

    /* Each is made on first need. */
    void *admitted; /* a tsearch() tree of the kernels that have been launched */
    struct upload_ring *uploads;
    struct kernel_table *kernels;
    struct cublasContext *blas;
    void *blas_workspace;
    bool blas_has_stream;
    struct linear_plans *linear;
    struct cusolverDnContext *solver;
    struct cusparseContext *sparse;
    struct convolver *convolver;
    uint64_t dropped_plans; /* of the convolver's, so far */
} cuda_device;

/* For a floating type. */
static inline cudaDataType cuda_data_type(tdm_dtype type)
{
    static const cudaDataType types[] = {[TDM_F32] = CUDA_R_32F,
                                         [TDM_F64] = CUDA_R_64F,
                                         [TDM_F16] = CUDA_R_16F,
                                         [TDM_BF16] = CUDA_R_16BF};
    return types[type];
}

/* ---- support/device.c ---- */

/* These two make the device current themselves. Closing accepts one that is half open. */
tdm_status cuda_open_device(cuda_device *device, int ordinal);
void cuda_close_device(cuda_device *device);

/* Makes the device current, until cuda_leave() brings back whatever was. */
tdm_status cuda_enter(const cuda_device *device);
void cuda_leave(void);

/* Turns an error into a failure to do `action`, such as "allocate memory". */
tdm_status cuda_check(cudaError_t error, const char *action);

tdm_status cuda_set_stream(cuda_device *device, cudaStream_t stream);

/* ---- support/launch.c ---- */

/* Queues a kernel of one or two parameters. */
tdm_status cuda_launch_grid(cuda_device *device, const void *kernel, launch_grid grid,
                            const void *first, const void *second);
tdm_status cuda_launch(cuda_device *device, const void *kernel, launch_plan *plan,
                       const void *second);

/* The same, where the blocks of one x run together and see each other's shared memory. */
tdm_status cuda_launch_clusters(cuda_device *device, const void *kernel, const launch_plan *plan,
                                const void *second);

/* For a kernel of one parameter that needs more shared memory than one may declare. */
tdm_status cuda_launch_with_room(cuda_device *device, const void *kernel, launch_grid grid,
                                 int shared_bytes, const void *first);

/* ---- support/describe.c ---- */

/* No device need be current. */
void cuda_describe(tdm_layer *self, FILE *file);

/* ---- support/graph.c ---- */

tdm_status cuda_capture_graph(cuda_device *device, const tdm_call *const *calls, size_t count,
                              void **made);
tdm_status cuda_launch_graph(cuda_device *device, const void *made, bool *is_outdated);

/* Makes the device current itself. */
void cuda_release_graph(cuda_device *device, void *made);

/* ---- support/mark.c ---- */

tdm_status cuda_set_mark(cuda_device *device, void **mark);
tdm_status cuda_time_marks(void *earlier, void *later, bool waits, double *seconds);
void cuda_release_mark(cuda_device *device, void *mark);

/* For a call that has compiled or loaded code, and has yet to queue its work. Moves the mark before
 * it, so that the GPU's idle time does not count as the call's. */
void cuda_skip_set_up(cuda_device *device);

/* ---- support/room.c ---- */

/* These come before whatever may load code, and fail if the GPU is too full for that. */
tdm_status cuda_admit_kernel(cuda_device *device, const void *kernel);
tdm_status cuda_admit_library(void);
tdm_status cuda_admit_plan(void);
void cuda_forget_admissions(cuda_device *device);

/* ---- support/sort.c ---- */

typedef struct sort_room {
    sort_entry *entries; /* before a sort, and after it */
    sort_entry *spare;
    uint32_t *counts;
} sort_room;

/* Takes scratch memory for sorts of up to `capacity` entries. */
tdm_status cuda_prepare_sort(cuda_device *device, sort_room *room, int64_t capacity);

/* Sorts stably by the low `bits` of the keys, and perhaps a few more. */
tdm_status cuda_sort_entries(cuda_device *device, sort_room *room, int64_t count, int bits);

/* ---- support/transfer.c ---- */

tdm_status cuda_upload(cuda_device *device, void *memory, const void *host, size_t bytes);
tdm_status cuda_download(cuda_device *device, void *host, const void *memory, size_t bytes);
void cuda_close_uploads(cuda_device *device);

/* Between any two addresses that CUDA knows. */
tdm_status cuda_copy(cuda_device *device, void *to, const void *from, size_t bytes, bool waits);

tdm_status cuda_check_memory(const cuda_device *device, const void *memory, size_t bytes);

/* ---- fault.c ---- */

/* For a call that reads `indices`, which should lie below `extent`. */
index_check cuda_check_indices(cuda_device *device, const tdm_call *call,
                               const tdm_operand *indices, int64_t extent);

/* Ends a graph. Its calls have the same numbers at each launch, so a fault from one launch must not
 * pass for a later one's. */
tdm_status cuda_seal_fault(cuda_device *device);

tdm_status cuda_sync(cuda_device *device, tdm_fault *fault);

/* ---- The primitives: a line to each file, in the order of their names ---- */

typedef tdm_status cuda_slot(cuda_device *device, const tdm_call *call);

cuda_slot cuda_argmax;
cuda_slot cuda_convolve;
cuda_slot cuda_deviations;
cuda_slot cuda_cholesky, cuda_solve_triangular;
cuda_slot cuda_gather;
cuda_slot cuda_gemm;
cuda_slot cuda_sort, cuda_search, cuda_nonzero;
cuda_slot cuda_linear;
cuda_slot cuda_map;
cuda_slot cuda_uniform, cuda_normal, cuda_permutation, cuda_mask;
cuda_slot cuda_iota, cuda_sum_ranges;
cuda_slot cuda_scatter, cuda_scatter_add;
cuda_slot cuda_softmax, cuda_log_softmax, cuda_softmax_cross_entropy;
cuda_slot cuda_sparse_gemm, cuda_sparse_argmax, cuda_sampled_gemm;
cuda_slot cuda_product_count, cuda_product_fill;
cuda_slot cuda_top_k;
cuda_slot cuda_unfold, cuda_fold, cuda_max_pool, cuda_sum_pool, cuda_unpool;

/* No device need be current. */
double cuda_term_error(const cuda_device *device, const tdm_call *call);

tdm_status cuda_declines_linear(cuda_device *device, const tdm_call *call, bool *declined);
tdm_status cuda_declines_convolution(cuda_device *device, const tdm_call *call, bool *declined);
tdm_status cuda_load_dnn(void);
tdm_status cuda_dnn_version(size_t *version);

/* These free what the primitives keep. */
void cuda_close_kernels(cuda_device *device);
void cuda_close_blas(cuda_device *device);
void cuda_close_linear(cuda_device *device);
void cuda_close_solver(cuda_device *device);
void cuda_close_sparse(cuda_device *device);
void cuda_close_dnn(cuda_device *device);

#endif
