/* Tandem: matrix operations on a back end that is chosen when the program runs.
 *
 * The output comes first. A call that fails returns a status other than TDM_OK and leaves its
 * reason in tdm_last_error(). It changes nothing, unless a module fails between two of its steps.
 * Calls are queued; tdm_read() and tdm_sync() wait.
 * Every operand may be any view, and may overlap the output. Negative axes count from the end.
 */
#ifndef TANDEM_TANDEM_H
#define TANDEM_TANDEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

#define TDM_MAX_RANK 8

typedef enum tdm_status {
    TDM_OK = 0,
    TDM_ERR_ARGUMENT,    /* a null pointer, or a value out of its range */
    TDM_ERR_TENSOR,      /* a tensor that is invalid, freed, or of another context */
    TDM_ERR_SHAPE,       /* shapes that do not fit, or an output that overlaps itself */
    TDM_ERR_TYPE,        /* an element type that the function does not take */
    TDM_ERR_FORMULA,     /* a formula that does not parse, or is past a limit */
    TDM_ERR_MEMORY,      /* out of memory */
    TDM_ERR_BACKEND,     /* a module could not be opened, or its device failed */
    TDM_ERR_UNSUPPORTED, /* the back end lacks a primitive */
    TDM_ERR_DATA,        /* a fault in data, such as a bad index; often an earlier call's */
    TDM_ERR_MISMATCH,    /* two back ends disagreed under cross-checking */
    TDM_ERR_IO,          /* a file could not be read or written */
    TDM_ERR_FORMAT,      /* a file is malformed, or does not hold what was asked for */
} tdm_status;

typedef enum tdm_dtype {
    TDM_F32 = 1,
    TDM_F64,
    TDM_F16,  /* stored narrow, computed in float */
    TDM_BF16, /* likewise */
    TDM_I32,
    TDM_I64,
    TDM_U8,
} tdm_dtype;

/* One back end, one device and one queue of calls, for one thread at a time. */
typedef struct tdm_context tdm_context;

/* A view of storage, passed by value. Read the named geometry freely; change it through the view
 * functions. All zero is invalid. */
typedef struct tdm_tensor {
    tdm_dtype type;
    int32_t rank;
    int64_t shape[TDM_MAX_RANK];
    int64_t strides[TDM_MAX_RANK]; /* in elements */
    int64_t offset;                /* in elements */

    /* The library's own. */
    uint32_t kind;
    uint32_t slot;
    uint64_t generation;
    uint64_t owner;
    union {
        double immediate;
        const void *host;
    };
    uint64_t reserved[3];
} tdm_tensor;

/* ---- Contexts and errors ---- */

/* Opens `backend`, such as "cpu:threads=4", under `plugins`, such as "crosscheck". NULL stands for
 * TANDEM_BACKEND or TANDEM_PLUGINS; "" is "auto", or no plug-ins. On failure *ctx is NULL. */
tdm_status tdm_open(tdm_context **ctx, const char *backend, const char *plugins);

/* Frees the context and whatever it still owns. Accepts NULL. */
void tdm_close(tdm_context *ctx);

/* Waits for all queued calls, and reports the earliest unreported fault in their data. */
tdm_status tdm_sync(tdm_context *ctx);

const char *tdm_backend_name(const tdm_context *ctx);
const char *tdm_version(void);

/* This thread's latest failure, in words. Valid until its next one. */
const char *tdm_last_error(void);

/* Has `handler` called after each failure on the context; NULL removes it. The failed call returns
 * its status as usual if the handler returns. */
typedef void tdm_error_handler(tdm_status status, const char *message, void *user);
tdm_status tdm_set_error_handler(tdm_context *ctx, tdm_error_handler *handler, void *user);

/* Begin and end a region of the program, whose label shows in messages and in the plug-ins'
 * reports. Regions nest, as "train/forward". A label is UTF-8 without control characters, and is
 * copied. */
tdm_status tdm_push_label(tdm_context *ctx, const char *label);
tdm_status tdm_pop_label(tdm_context *ctx);

#define TDM_MAX_LABEL_LENGTH 255 /* bytes, of nested labels with their slashes */

/* ---- Tensors ----
 * A constructor or view that fails returns an invalid tensor, and any call given that tensor fails
 * with the original cause. */

/* New tensors, zeroed and row-major. */
tdm_tensor tdm_zeros(tdm_context *ctx, tdm_dtype type, int rank, const int64_t *shape);
tdm_tensor tdm_matrix(tdm_context *ctx, tdm_dtype type, int64_t rows, int64_t cols);
tdm_tensor tdm_vector(tdm_context *ctx, tdm_dtype type, int64_t length);

/* A new tensor with the context, type and shape of t: zeroed, or holding t's values. */
tdm_tensor tdm_zeros_like(tdm_tensor t);
tdm_tensor tdm_clone(tdm_tensor t);

/* An immediate input of an elementwise call. It owns nothing and takes the call's working type. */
tdm_tensor tdm_scalar(double value);

/* Frees a tensor that a constructor returned, and so ends its views. Refuses a view. */
tdm_status tdm_free(tdm_tensor t);

bool tdm_valid(tdm_tensor t);

/* NULL for a tensor that is invalid, or has no storage, such as an immediate. */
tdm_context *tdm_context_of(tdm_tensor t);

/* The number of elements, or 0 for an invalid tensor. */
int64_t tdm_count(tdm_tensor t);

/* Bytes in one element, and a name such as "f32". For no type, 0 and "invalid". */
size_t tdm_dtype_size(tdm_dtype type);
const char *tdm_dtype_name(tdm_dtype type);

/* Transfers. The host's side is packed and row-major, and `bytes` is exactly its size. tdm_write()
 * is done with `src` when it returns. tdm_read() reports faults as tdm_sync() does, and delivers
 * the data all the same. */
tdm_status tdm_write(tdm_tensor dst, const void *src, size_t bytes);
tdm_status tdm_read(void *dst, size_t bytes, tdm_tensor src);

/* tdm_read() of a tensor of one element and any type. */
tdm_status tdm_read_scalar(double *dst, tdm_tensor src);

/* Waits, and writes t's type, shape and values. Of more than 1000 elements, it shows the first and
 * last three positions of each axis. */
tdm_status tdm_print(FILE *file, tdm_tensor t);

/* ---- Views: no copy, and nothing to free ---- */

/* Swaps the last two axes. */
tdm_tensor tdm_transpose(tdm_tensor t);

/* Axis i of the view is axis axes[i] of t. `rank` is t's. */
tdm_tensor tdm_permute(tdm_tensor t, int rank, const int *axes);

/* Positions start to stop - 1 of an axis, where 0 <= start <= stop <= extent. */
tdm_tensor tdm_slice(tdm_tensor t, int axis, int64_t start, int64_t stop);

/* One position of an axis, without that axis: tdm_select(m, 0, i) is row i, as a vector. */
tdm_tensor tdm_select(tdm_tensor t, int axis, int64_t position);

/* The same elements in the same row-major order. One extent may be -1, for "the rest". Fails where
 * strides cannot express the new shape. */
tdm_tensor tdm_reshape(tdm_tensor t, int rank, const int64_t *shape);

/* Repeats t to `shape`, by NumPy's rule. */
tdm_tensor tdm_broadcast(tdm_tensor t, int rank, const int64_t *shape);

/* An axis, last to first. */
tdm_tensor tdm_reverse(tdm_tensor t, int axis);

/* Replaces the last two axes by their main diagonal. */
tdm_tensor tdm_diagonal(tdm_tensor t);

/* Replaces an axis by two: the whole windows that start every `step` positions, and the `size`
 * positions of each. */
tdm_tensor tdm_windows(tdm_tensor t, int axis, int64_t size, int64_t step);

/* Replaces an axis by two: its groups, and the `size` positions of each. `size` must divide it. */
tdm_tensor tdm_groups(tdm_tensor t, int axis, int64_t size);

/* Any geometry that stays within t's storage, starting `offset` elements from t's first. */
tdm_tensor tdm_strided(tdm_tensor t, int64_t offset, int rank, const int64_t *shape,
                       const int64_t *strides);

/* ---- Elementwise work ----
 * Inputs broadcast to the output by NumPy's rule, and may have any types. */

/* An integer output takes the value truncated and saturated. */
tdm_status tdm_fill(tdm_tensor out, double value);

/* Converts the type. `in` may belong to another context, and then the call waits for it. */
tdm_status tdm_copy(tdm_tensor out, tdm_tensor in);

/* Gives each element its position along `axis`: 0, 1, 2, ... */
tdm_status tdm_iota(tdm_tensor out, int axis);

tdm_status tdm_add(tdm_tensor out, tdm_tensor a, tdm_tensor b);
tdm_status tdm_subtract(tdm_tensor out, tdm_tensor a, tdm_tensor b);
tdm_status tdm_multiply(tdm_tensor out, tdm_tensor a, tdm_tensor b);
tdm_status tdm_divide(tdm_tensor out, tdm_tensor a, tdm_tensor b);
tdm_status tdm_maximum(tdm_tensor out, tdm_tensor a, tdm_tensor b);
tdm_status tdm_minimum(tdm_tensor out, tdm_tensor a, tdm_tensor b);

tdm_status tdm_exp(tdm_tensor out, tdm_tensor in);
tdm_status tdm_log(tdm_tensor out, tdm_tensor in);
tdm_status tdm_sigmoid(tdm_tensor out, tdm_tensor in);
tdm_status tdm_tanh(tdm_tensor out, tdm_tensor in);

/* out = alpha in + beta out. beta == 0 never reads `out`. */
tdm_status tdm_axpby(tdm_tensor out, double alpha, tdm_tensor in, double beta);

/* Runs a formula over inputs named a, b, c, ... in one pass: "sigmoid(a) * b + c". It may hold one
 * reduction to the shape of `out`: "b + sqrt(sum(a * a))". */
tdm_status tdm_eval(tdm_tensor out, const char *expression, size_t count, const tdm_tensor *inputs);

/* The same for several outputs of one shape, listed with commas: "s = a + b; s, s * s". */
tdm_status tdm_eval_many(size_t output_count, const tdm_tensor *outputs, const char *expression,
                         size_t count, const tdm_tensor *inputs);

/* out = alpha (the formula) + beta out, in the same one pass. beta == 0 never reads `out`. There is
 * room for three inputs fewer. */
tdm_status tdm_map(tdm_tensor out, double alpha, const char *expression, size_t count,
                   const tdm_tensor *inputs, double beta);

/* In C, a count and a list as two arguments: tdm_eval(y, "a * b", TDM_LIST(x, mask)). */
#define TDM_LIST(...)                                                                              \
    sizeof((tdm_tensor[]){__VA_ARGS__}) / sizeof(tdm_tensor), ((tdm_tensor[]){__VA_ARGS__})

#define TDM_MAX_FORMULA_LENGTH 4096 /* bytes */
#define TDM_MAX_FORMULA_DEPTH 64    /* nesting */
#define TDM_MAX_FORMULA_STEPS 256   /* distinct inputs, numbers and operations */
#define TDM_MAX_FORMULA_INPUTS 16
#define TDM_MAX_FORMULA_OUTPUTS 8

/* ---- Reductions ----
 * These reduce the axes where `out` has extent 1. `out` has the rank of the inputs, or one element.
 * Types are as in elementwise work. To reduce groups, pass tdm_groups() of both sides. */

/* Over nothing these give 0, NaN, -inf, +inf and -inf. */
tdm_status tdm_sum(tdm_tensor out, tdm_tensor in);
tdm_status tdm_mean(tdm_tensor out, tdm_tensor in);
tdm_status tdm_max(tdm_tensor out, tdm_tensor in);
tdm_status tdm_min(tdm_tensor out, tdm_tensor in);
tdm_status tdm_logsumexp(tdm_tensor out, tdm_tensor in);

/* sum(a b), where the two broadcast together. The trace of a product is the dot of its left factor
 * and its transposed right one. */
tdm_status tdm_dot(tdm_tensor out, tdm_tensor a, tdm_tensor b);

/* sum(|in|^p)^(1/p), whose powers neither overflow nor underflow. p == 0 counts the elements that
 * are not 0, and p == INFINITY takes the greatest magnitude. */
tdm_status tdm_norm(tdm_tensor out, tdm_tensor in, double p);

/* 1 where every pair is equal or has |a - b| <= absolute + relative |b| with both finite; else 0.
 * NaN is close to nothing. It works in double, but compares two TDM_I64 exactly if both
 * tolerances are 0. */
tdm_status tdm_all_close(tdm_tensor out, tdm_tensor a, tdm_tensor b, double relative,
                         double absolute);

/* The gradients at `in`, from the reduction's `result` and the `gradient` there. Every element that
 * ties for a maximum gets the whole gradient; tdm_max_gradient() serves tdm_min() too. A maximum of
 * NaN gives NaN, a norm of 0 gives 0, and p must be positive. */
tdm_status tdm_max_gradient(tdm_tensor out, tdm_tensor in, tdm_tensor result, tdm_tensor gradient);
tdm_status tdm_norm_gradient(tdm_tensor out, tdm_tensor in, tdm_tensor result, tdm_tensor gradient,
                             double p);

/* ---- Along an axis ----
 * Data has one floating type throughout a call, and positions are TDM_I32 or TDM_I64. */

/* The position of the greatest or least value: the first NaN, else the first of equals, and -1 over
 * nothing. `out` is shaped like `in` with extent 1 on `axis`. */
tdm_status tdm_argmax(tdm_tensor out, tdm_tensor in, int axis);
tdm_status tdm_argmin(tdm_tensor out, tdm_tensor in, int axis);

/* The k greatest values and their positions, in falling order: NaN first, and equals by position.
 * Both outputs are shaped like `in` with extent k on `axis`, which may be all of it. */
tdm_status tdm_top_k(tdm_tensor values, tdm_tensor positions, tdm_tensor in, int axis);

/* out = exp(in - max) / sum(exp(in - max)), and its logarithm. */
tdm_status tdm_softmax(tdm_tensor out, tdm_tensor in, int axis);
tdm_status tdm_log_softmax(tdm_tensor out, tdm_tensor in, int axis);

/* 1 at the argmax, and 0 elsewhere. Its gradient is 0. */
tdm_status tdm_hardmax(tdm_tensor out, tdm_tensor in, int axis);

/* The gradients at the input, from the function's `result` y and the `gradient` g there:
 * y (g - sum(y g)), and g - exp(y) sum(g). */
tdm_status tdm_softmax_gradient(tdm_tensor out, tdm_tensor result, tdm_tensor gradient, int axis);
tdm_status tdm_log_softmax_gradient(tdm_tensor out, tdm_tensor result, tdm_tensor gradient,
                                    int axis);

/* ---- Products ----
 * From here on, data is TDM_F32 or TDM_F64, the same throughout a call, unless stated. Matrices are
 * the last two axes. beta == 0 never reads the output, and alpha == 0 never reads the factors.
 *
 * But for Khatri-Rao's, a dense product also takes factors that are all TDM_F16 or all TDM_BF16. It
 * then works in float, and its output has their type or TDM_F32. */

typedef enum tdm_triangle { TDM_LOWER = 1, TDM_UPPER } tdm_triangle; /* with the diagonal */

/* out = alpha a b + beta out. The leading axes of `a` and `b` broadcast. */
tdm_status tdm_gemm(tdm_tensor out, double alpha, tdm_tensor a, tdm_tensor b, double beta);

typedef enum tdm_activation {
    TDM_ACTIVATION_NONE,
    TDM_ACTIVATION_RELU, /* maximum(x, 0), so NaN stays */
    TDM_ACTIVATION_GELU, /* x (1 + erf(x / sqrt 2)) / 2 */
    TDM_ACTIVATION_SIGMOID,
    TDM_ACTIVATION_TANH,
} tdm_activation;

/* out = activation(in weights + bias). `bias` is an immediate, or has the type of `out` and
 * broadcasts to one row of it. */
tdm_status tdm_linear(tdm_tensor out, tdm_tensor in, tdm_tensor weights, tdm_tensor bias,
                      tdm_activation activation);

/* tdm_gemm() for each of `count` triples of matrices, of any shapes. The outputs must not overlap
 * one another. Evenly spaced views of the same tensors run as one batch. */
tdm_status tdm_gemm_list(size_t count, const tdm_tensor *outputs, double alpha, const tdm_tensor *a,
                         const tdm_tensor *b, double beta);

#define TDM_MAX_GEMM_LIST 4096 /* triples, or blocks of a block-diagonal matrix */

/* out = alpha a x + beta out, and out = alpha x y' + beta out. Vectors are the last axis, and
 * leading axes broadcast. */
tdm_status tdm_gemv(tdm_tensor out, double alpha, tdm_tensor a, tdm_tensor x, double beta);
tdm_status tdm_ger(tdm_tensor out, double alpha, tdm_tensor x, tdm_tensor y, double beta);

/* out = alpha a a' + beta out, in one triangle. The other keeps its values. */
tdm_status tdm_syrk(tdm_tensor out, tdm_triangle triangle, double alpha, tdm_tensor a, double beta);

/* out[i q + k, j] = a[i, j] b[k, j], for matrices, where `b` has q rows. */
tdm_status tdm_khatri_rao(tdm_tensor out, tdm_tensor a, tdm_tensor b);
tdm_status tdm_khatri_rao_gradient(tdm_tensor a_gradient, tdm_tensor b_gradient, tdm_tensor a,
                                   tdm_tensor b, tdm_tensor gradient);

/* ---- Factors and inverses ----
 * Leading axes are a batch. A symmetric matrix is read from its lower triangle. One that is not
 * positive definite, or a triangle with a 0 or a subnormal number on its diagonal, gives NaN, and
 * the next tdm_sync() or tdm_read() reports it. */

/* The lower triangular L with L L' = in, and the inverse of that L. */
tdm_status tdm_cholesky(tdm_tensor out, tdm_tensor in);
tdm_status tdm_inverse_cholesky(tdm_tensor out, tdm_tensor in);

/* The result is exactly symmetric. */
tdm_status tdm_invert_positive_definite(tdm_tensor out, tdm_tensor in);

tdm_status tdm_invert_triangular(tdm_tensor out, tdm_tensor in, tdm_triangle triangle);

/* Solves a out = b, where only one triangle of `a` counts and its leading axes broadcast. To solve
 * out a = b, transpose all three and name the other triangle. A fault's position counts the
 * distinct triangles of `a`, not their repeats. */
tdm_status tdm_solve_triangular(tdm_tensor out, tdm_tensor a, tdm_triangle triangle, tdm_tensor b);

/* ---- Triangles, packed matrices and blocks ----
 * But for the product, these take data of any one type. */

/* One triangle of `in`, which need not be square, with zeros or its mirror image in the other. */
tdm_status tdm_triangular(tdm_tensor out, tdm_tensor in, tdm_triangle triangle);
tdm_status tdm_symmetrize(tdm_tensor out, tdm_tensor in, tdm_triangle triangle);

/* A packed matrix of order n is a last axis of n (n + 1) / 2 values: the lower triangle, by rows.
 * For an upper triangle, transpose the full matrix. */
tdm_status tdm_pack(tdm_tensor packed, tdm_tensor in);
tdm_status tdm_unpack_symmetric(tdm_tensor out, tdm_tensor packed);
tdm_status tdm_unpack_triangular(tdm_tensor out, tdm_tensor packed);

/* A block-diagonal matrix D is a list of matrices, of any shapes. These give out = D, and
 * out = alpha a D + beta out without multiplying by the zeros. */
tdm_status tdm_block_diagonal(tdm_tensor out, size_t count, const tdm_tensor *blocks);
tdm_status tdm_gemm_block_diagonal(tdm_tensor out, double alpha, tdm_tensor a, size_t count,
                                   const tdm_tensor *blocks, double beta);

/* ---- Indexing ----
 * Indices are TDM_I32, TDM_I64 or TDM_U8. A vector of them picks whole rows or columns, and a
 * tensor of the data's rank picks single elements. -1 means none. Any other index out of range acts
 * as -1, and the next tdm_sync() or tdm_read() reports it. Functions that only move data take any
 * one type. */

/* out[.., i, ..] = in[.., indices[i], ..], or 0 for none; and the same as += alpha. */
tdm_status tdm_gather(tdm_tensor out, tdm_tensor in, int axis, tdm_tensor indices);
tdm_status tdm_gather_add(tdm_tensor out, double alpha, tdm_tensor in, int axis,
                          tdm_tensor indices);

/* out[.., indices[i], ..] = in[.., i, ..], where the last of repeated indices wins; and the same as
 * += alpha, where they add up. */
tdm_status tdm_scatter(tdm_tensor out, tdm_tensor in, int axis, tdm_tensor indices);
tdm_status tdm_scatter_add(tdm_tensor out, double alpha, tdm_tensor in, int axis,
                           tdm_tensor indices);

/* out[i] = in[at[i, 0], at[i, 1], ..], and out[at[i, 0], at[i, 1], ..] += alpha in[i]. `at` has a
 * row for each element, and a column for each axis. */
tdm_status tdm_lookup(tdm_tensor out, tdm_tensor in, tdm_tensor at);
tdm_status tdm_add_at(tdm_tensor out, double alpha, tdm_tensor in, tdm_tensor at);

/* out[.., i, ..] = the sum of in[.., k, ..] for starts[i] <= k < stops[i]. A range with
 * starts[i] >= stops[i] is empty. Any other that leaves the axis acts so, and is reported. */
tdm_status tdm_sum_ranges(tdm_tensor out, tdm_tensor in, int axis, tdm_tensor starts,
                          tdm_tensor stops);

/* What lies beyond the ends of an axis: zeros, the nearest position, or the axis over again. */
typedef enum tdm_edge { TDM_EDGE_ZERO = 1, TDM_EDGE_CLAMP, TDM_EDGE_WRAP } tdm_edge;

/* out[.., i, ..] = in[.., start + i, ..], for any start and any extent of `out`. */
tdm_status tdm_shift(tdm_tensor out, tdm_tensor in, int axis, int64_t start, tdm_edge edge);

/* Fills `out` with whole copies of `in`, converted as by tdm_copy(). Its rank and the number of
 * repeated axes add up to at most TDM_MAX_RANK. */
tdm_status tdm_tile(tdm_tensor out, tdm_tensor in);

/* ---- Random values ----
 * A value depends on the seed, the number of earlier draws and its row-major position alone. */

/* A generator: two TDM_I64, the seed and the number of draws so far. Free it with tdm_free(). */
tdm_tensor tdm_rng(tdm_context *ctx, uint64_t seed);

/* Uniform in [low, high), which must be finite and not empty in the type of `out`. */
tdm_status tdm_uniform(tdm_tensor out, tdm_tensor rng, double low, double high);

tdm_status tdm_normal(tdm_tensor out, tdm_tensor rng, double mean, double stddev);

/* 0 with probability `drop`, and else `value`. `out` may have any type, and the same elements are
 * dropped in each. */
tdm_status tdm_mask(tdm_tensor out, tdm_tensor rng, double drop, double value);

/* 0 to n - 1 in random order. `out` is a vector of TDM_I32 or TDM_I64. */
tdm_status tdm_permutation(tdm_tensor out, tdm_tensor rng);

/* ---- Recording ----
 * Calls can be recorded once and replayed many times, with the bits of making them again, and on a
 * GPU in one launch. Shapes, immediates and options are frozen. Tensors are read at each replay, so
 * a generator gives fresh values, and a rate can change if it is a tensor. */

/* Passed by value. All zero is invalid. */
typedef struct tdm_recording {
    uint64_t owner, serial, reserved[2]; /* the library's own */
} tdm_recording;

/* Between these two, calls are checked and kept, but not run. A call that would transfer, wait,
 * free, make a tensor or a sparse matrix, change streams or use a recording is refused. As after
 * any failure, the recording goes on without that call. Views and labels are fine.
 *
 * Ending with a NULL `recording` discards the calls, and is no error if none are being recorded. */
tdm_status tdm_begin_recording(tdm_context *ctx);
tdm_status tdm_end_recording(tdm_recording *recording, tdm_context *ctx);

/* Queues the calls. It is refused once one of their operands has been freed. */
tdm_status tdm_replay(tdm_recording recording);

/* A recording holds its calls' scratch memory until then, or until tdm_close(). */
tdm_status tdm_recording_free(tdm_recording recording);

/* ---- Memory ---- */

/* Set `size` before asking. The rest is in bytes, but for the count. */
typedef struct tdm_memory_stats {
    size_t size;          /* of this struct */
    size_t used;          /* by the context's tensors and recordings */
    size_t peak;          /* of that, with the scratch space of calls */
    size_t cached;        /* freed, and kept for reuse */
    uint64_t allocations; /* that the context has asked of its back end */
    size_t available;     /* of the whole device, and 0 if the back end cannot tell */
    size_t total;
} tdm_memory_stats;

tdm_status tdm_measure_memory(tdm_memory_stats *stats, tdm_context *ctx);

/* Gives the cached memory back. */
tdm_status tdm_trim(tdm_context *ctx);

/* Host memory that the device can reach by itself: pinned, on a GPU. Freeing waits for the queued
 * calls, and accepts NULL. tdm_close() frees what is left. */
tdm_status tdm_host_alloc(void **memory, tdm_context *ctx, size_t bytes);
tdm_status tdm_host_free(tdm_context *ctx, void *memory);

/* Transfers that are queued like other calls, and do not wait if the host's side is such memory.
 * Leave that side alone until the next tdm_sync() or tdm_read(). */
tdm_status tdm_write_async(tdm_tensor dst, const void *src, size_t bytes);
tdm_status tdm_read_async(void *dst, size_t bytes, tdm_tensor src);

/* ---- Working beside other code ---- */

/* Where the context's tensors live: "host" or "cuda", or what an outside back end names. */
const char *tdm_memory_space(const tdm_context *ctx);

/* A tensor over the program's own memory, which must be in the context's space and outlive the
 * calls that use it. `data` is element (0, 0, ..), and NULL strides mean row-major. tdm_free() ends
 * the tensor, and leaves the memory alone. */
tdm_tensor tdm_wrap(tdm_context *ctx, const char *space, void *data, tdm_dtype type, int rank,
                    const int64_t *shape, const int64_t *strides);

/* Where element (0, 0, ..) lies in that space. Calls on it may still be queued. */
tdm_status tdm_address(void **address, tdm_tensor t);

/* The queue of a back end that has one, such as a cudaStream_t. A lent stream takes the later
 * calls, which still follow the earlier ones, and must last until it is replaced or the context
 * closes. */
tdm_status tdm_stream(void **stream, tdm_context *ctx);
tdm_status tdm_set_stream(tdm_context *ctx, void *stream);

#ifdef __cplusplus
}
#endif

#include <tandem/files.h>
#include <tandem/nn.h>
#include <tandem/optimizers.h>
#include <tandem/sparse.h>

#endif
