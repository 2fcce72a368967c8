/* Tandem: matrix operations on a back end that is chosen when the program runs.
 *
 * The output comes first. A call that fails changes nothing, returns a status other than TDM_OK
 * and leaves its reason in tdm_last_error(). Calls are queued; tdm_read() and tdm_sync() wait.
 * Every operand may be any view, and may overlap the output. Negative axes count from the end.
 */
#ifndef TANDEM_TANDEM_H
#define TANDEM_TANDEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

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
    TDM_ERR_DATA,        /* an earlier call met a fault in its data, such as a bad index */
    TDM_ERR_MISMATCH,    /* two back ends disagreed under cross-checking */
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
    double immediate;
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

/* ---- Tensors ----
 * A constructor or view that fails returns an invalid tensor, and any call given that tensor fails
 * with the original cause. */

/* New tensors, zeroed and row-major. */
tdm_tensor tdm_zeros(tdm_context *ctx, tdm_dtype type, int rank, const int64_t *shape);
tdm_tensor tdm_matrix(tdm_context *ctx, tdm_dtype type, int64_t rows, int64_t cols);
tdm_tensor tdm_vector(tdm_context *ctx, tdm_dtype type, int64_t length);

/* An immediate input of an elementwise call. It owns nothing and takes the call's working type. */
tdm_tensor tdm_scalar(double value);

/* Frees a tensor that a constructor returned, and so ends its views. Refuses a view. */
tdm_status tdm_free(tdm_tensor t);

bool tdm_valid(tdm_tensor t);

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

/* ---- Views: no copy, and nothing to free ---- */

/* Swaps the last two axes. */
tdm_tensor tdm_transpose(tdm_tensor t);

/* Axis i of the view is axis axes[i] of t. `rank` is t's. */
tdm_tensor tdm_permute(tdm_tensor t, int rank, const int *axes);

/* Positions start to stop - 1 of an axis, where 0 <= start <= stop <= extent. */
tdm_tensor tdm_slice(tdm_tensor t, int axis, int64_t start, int64_t stop);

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

/* ---- Elementwise work and reductions ----
 * Inputs broadcast to the output by NumPy's rule, and may have any types. */

/* An integer output takes the value truncated and saturated. */
tdm_status tdm_fill(tdm_tensor out, double value);

/* Converts the type. `in` may belong to another context, and then the call waits for it. */
tdm_status tdm_copy(tdm_tensor out, tdm_tensor in);

tdm_status tdm_add(tdm_tensor out, tdm_tensor a, tdm_tensor b);

/* These reduce the axes where `out` has extent 1. `out` has the rank of `in`, or one element. Over
 * nothing they give 0, -inf and +inf. */
tdm_status tdm_sum(tdm_tensor out, tdm_tensor in);
tdm_status tdm_max(tdm_tensor out, tdm_tensor in);
tdm_status tdm_min(tdm_tensor out, tdm_tensor in);

/* Runs a formula over inputs named a, b, c, ... in one pass: "sigmoid(a) * b + c". It may hold one
 * reduction to the shape of `out`: "b + sqrt(sum(a * a))". */
tdm_status tdm_eval(tdm_tensor out, const char *expression, size_t count, const tdm_tensor *inputs);

/* The same for several outputs of one shape, listed with commas: "s = a + b; s, s * s". */
tdm_status tdm_eval_many(size_t output_count, const tdm_tensor *outputs, const char *expression,
                         size_t count, const tdm_tensor *inputs);

#define TDM_MAX_FORMULA_LENGTH 4096 /* bytes */
#define TDM_MAX_FORMULA_DEPTH 64    /* nesting */
#define TDM_MAX_FORMULA_STEPS 256   /* distinct inputs, numbers and operations */
#define TDM_MAX_FORMULA_INPUTS 16
#define TDM_MAX_FORMULA_OUTPUTS 8

/* ---- Along an axis ----
 * From here on, data is TDM_F32 or TDM_F64, the same throughout a call, unless stated. */

/* The position of the greatest value: the first NaN, else the first of equals, and -1 over nothing.
 * `out` is TDM_I32 or TDM_I64, shaped like `in` with extent 1 on `axis`. */
tdm_status tdm_argmax(tdm_tensor out, tdm_tensor in, int axis);

/* out = exp(in - max) / sum(exp(in - max)) along `axis`. */
tdm_status tdm_softmax(tdm_tensor out, tdm_tensor in, int axis);

/* ---- Products ---- */

/* out = alpha a b + beta out, over the last two axes; the leading axes of `a` and `b` broadcast.
 * beta == 0 never reads `out`, and alpha == 0 never reads `a` or `b`. */
tdm_status tdm_gemm(tdm_tensor out, double alpha, tdm_tensor a, tdm_tensor b, double beta);

/* ---- Indexing ----
 * Indices are TDM_I32, TDM_I64 or TDM_U8. A vector of them picks whole rows or columns, and a
 * tensor of the data's rank picks single elements. -1 means none. Any other index out of range acts
 * as -1, and the next tdm_sync() or tdm_read() reports it. */

/* out[.., i, ..] = in[.., indices[i], ..], or 0 for none. The data may have any one type. */
tdm_status tdm_gather(tdm_tensor out, tdm_tensor in, int axis, tdm_tensor indices);

/* out[.., indices[i], ..] += alpha in[.., i, ..]. Repeated indices add up. */
tdm_status tdm_scatter_add(tdm_tensor out, double alpha, tdm_tensor in, int axis,
                           tdm_tensor indices);

/* ---- Random values ----
 * A value depends on the seed, the number of earlier draws and its row-major position alone. */

/* A generator: two TDM_I64, the seed and the number of draws so far. Free it with tdm_free(). */
tdm_tensor tdm_rng(tdm_context *ctx, uint64_t seed);

/* Uniform in [low, high), which must be finite and not empty in the type of `out`. */
tdm_status tdm_uniform(tdm_tensor out, tdm_tensor rng, double low, double high);

tdm_status tdm_normal(tdm_tensor out, tdm_tensor rng, double mean, double stddev);

/* 0 to n - 1 in random order. `out` is a vector of TDM_I32 or TDM_I64. */
tdm_status tdm_permutation(tdm_tensor out, tdm_tensor rng);

/* ---- Training ---- */

/* For each row i of the matrix `logits`, with p = softmax(logits[i]):
 *
 *     loss[i] = -log p[labels[i]]        gradient[i] = scale (p - onehot(labels[i]))
 *
 * `loss` and `labels` are vectors. Labels are indices, and a row with none gets zeros. `gradient`
 * may be `logits` itself. */
tdm_status tdm_softmax_cross_entropy(tdm_tensor loss, tdm_tensor gradient, tdm_tensor logits,
                                     tdm_tensor labels, double scale);

/* Start from TDM_ADAM_DEFAULTS, so that later fields get their defaults. */
typedef struct tdm_adam_options {
    size_t size; /* of this struct */
    double beta1;
    double beta2;
    double epsilon;
} tdm_adam_options;

/* clang-format off */
#define TDM_ADAM_DEFAULTS {sizeof(tdm_adam_options), 0.9, 0.999, 1e-8}
/* clang-format on */

/* One step of Adam, in one pass over four tensors of one shape:
 *
 *     mean     = beta1 mean     + (1 - beta1) gradient
 *     variance = beta2 variance + (1 - beta2) gradient^2
 *     weights -= rate (mean / (1 - beta1^step)) / (sqrt(variance / (1 - beta2^step)) + epsilon)
 *
 * `rate` and `step` are immediates or tensors of one element. `step` counts from 1, and the caller
 * advances it. NULL options are the defaults. */
tdm_status tdm_adam(tdm_tensor weights, tdm_tensor mean, tdm_tensor variance, tdm_tensor gradient,
                    tdm_tensor rate, tdm_tensor step, const tdm_adam_options *options);

#ifdef __cplusplus
}
#endif

#endif
