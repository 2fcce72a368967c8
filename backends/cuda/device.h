/* An open CUDA back end, and what its files ask of one another. Unless stated, a function here
 * expects the device to be current. */
#ifndef BACKENDS_CUDA_DEVICE_H
#define BACKENDS_CUDA_DEVICE_H

#include "backends/cuda/kernels/kernels.h"
#include "backends/cuda/plan.h"

#include <cuda_runtime_api.h>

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

/* ---- device.c ---- */

/* These two make the device current themselves. Closing accepts one that is half open. */
tdm_status cuda_open_device(cuda_device *device, int ordinal);
void cuda_close_device(cuda_device *device);

/* Makes the device current, until cuda_leave() brings back whatever was. */
tdm_status cuda_enter(const cuda_device *device);
void cuda_leave(void);

/* Turns an error into a failure to do `action`, such as "allocate memory". */
tdm_status cuda_check(cudaError_t error, const char *action);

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

/* For a call that reads `indices`, which should lie below `extent`. */
index_check cuda_check_indices(cuda_device *device, const tdm_call *call,
                               const tdm_operand *indices, int64_t extent);

tdm_status cuda_sync(cuda_device *device, tdm_fault *fault);
tdm_status cuda_set_stream(cuda_device *device, cudaStream_t stream);

/* ---- describe.c ---- */

/* No device need be current. */
void cuda_describe(tdm_layer *self, FILE *file);

/* ---- graph.c ---- */

tdm_status cuda_capture_graph(cuda_device *device, const tdm_call *const *calls, size_t count,
                              void **made);
tdm_status cuda_launch_graph(cuda_device *device, const void *made, bool *is_outdated);

/* Makes the device current itself. */
void cuda_release_graph(cuda_device *device, void *made);

/* ---- mark.c ---- */

tdm_status cuda_set_mark(cuda_device *device, void **mark);
tdm_status cuda_time_marks(void *earlier, void *later, bool waits, double *seconds);
void cuda_release_mark(cuda_device *device, void *mark);

/* For a call that has compiled or loaded code, and has yet to queue its work. Moves the mark before
 * it, so that the GPU's idle time does not count as the call's. */
void cuda_skip_set_up(cuda_device *device);

/* ---- room.c ---- */

/* These come before whatever may load code, and fail if the GPU is too full for that. */
tdm_status cuda_admit_kernel(cuda_device *device, const void *kernel);
tdm_status cuda_admit_library(void);
tdm_status cuda_admit_plan(void);
void cuda_forget_admissions(cuda_device *device);

/* ---- transfer.c ---- */

tdm_status cuda_upload(cuda_device *device, void *memory, const void *host, size_t bytes);
tdm_status cuda_download(cuda_device *device, void *host, const void *memory, size_t bytes);
void cuda_close_uploads(cuda_device *device);

/* Between any two addresses that CUDA knows. */
tdm_status cuda_copy(cuda_device *device, void *to, const void *from, size_t bytes, bool waits);

tdm_status cuda_check_memory(const cuda_device *device, const void *memory, size_t bytes);

/* ---- The primitives, and what they keep ---- */

typedef tdm_status cuda_primitive(cuda_device *device, const tdm_call *call);

cuda_primitive cuda_map;
cuda_primitive cuda_argmax;
cuda_primitive cuda_softmax;
cuda_primitive cuda_softmax_cross_entropy;
cuda_primitive cuda_gemm;
cuda_primitive cuda_gather;
cuda_primitive cuda_scatter_add;
cuda_primitive cuda_uniform;
cuda_primitive cuda_normal;
cuda_primitive cuda_permutation;
cuda_primitive cuda_mask;
cuda_primitive cuda_iota;
cuda_primitive cuda_log_softmax;
cuda_primitive cuda_top_k;
cuda_primitive cuda_scatter;
cuda_primitive cuda_sum_ranges;
cuda_primitive cuda_cholesky;
cuda_primitive cuda_solve_triangular;
cuda_primitive cuda_sort_keys;
cuda_primitive cuda_search;
cuda_primitive cuda_nonzero;
cuda_primitive cuda_sparse_gemm;
cuda_primitive cuda_sparse_argmax;
cuda_primitive cuda_sampled_gemm;
cuda_primitive cuda_product_count;
cuda_primitive cuda_product_fill;
cuda_primitive cuda_deviations;
cuda_primitive cuda_slide;
cuda_primitive cuda_convolve;
cuda_primitive cuda_linear;

/* No device need be current. */
double cuda_term_error(const cuda_device *device, const tdm_call *call);

tdm_status cuda_declines_linear(cuda_device *device, const tdm_call *call, bool *declined);
tdm_status cuda_declines_convolution(cuda_device *device, const tdm_call *call, bool *declined);
tdm_status cuda_load_dnn(void);
tdm_status cuda_dnn_version(size_t *version);

void cuda_close_kernels(cuda_device *device);
void cuda_close_blas(cuda_device *device);
void cuda_close_linear(cuda_device *device);
void cuda_close_solver(cuda_device *device);
void cuda_close_sparse(cuda_device *device);
void cuda_close_dnn(cuda_device *device);

/* ---- sort.c ---- */

typedef struct sort_room {
    sort_entry *entries; /* before a sort, and after it */
    sort_entry *spare;
    uint32_t *counts;
} sort_room;

/* Takes scratch memory for sorts of up to `capacity` entries. */
tdm_status cuda_prepare_sort(cuda_device *device, sort_room *room, int64_t capacity);

/* Sorts stably by the low `bits` of the keys, and perhaps a few more. */
tdm_status cuda_sort(cuda_device *device, sort_room *room, int64_t count, int bits);

#endif
