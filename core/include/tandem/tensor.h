/* Tensors, transfers and views. Part of <tandem/tandem.h>. */
#ifndef TANDEM_TENSOR_H
#define TANDEM_TENSOR_H

#include <stdio.h>
#include <tandem/context.h>

#ifdef __cplusplus
extern "C" {
#endif

#define TDM_MAX_RANK 8

typedef enum tdm_dtype {
    TDM_F32 = 1,
    TDM_F64,
    TDM_F16,  /* stored narrow, computed in float */
    TDM_BF16, /* likewise */
    TDM_I32,
    TDM_I64,
    TDM_U8,
} tdm_dtype;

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

/* ---- Tensors ----
 * A constructor or view that fails returns an invalid tensor, and any call given that tensor fails
 * with the original cause. */

/* New tensors, zeroed and row-major. The rank is 0 to TDM_MAX_RANK, and an extent may be 0.
 * TDM_ERR_SHAPE if the number of bytes overflows. */
tdm_tensor tdm_zeros(tdm_context *ctx, tdm_dtype type, int rank, const int64_t *shape);
tdm_tensor tdm_matrix(tdm_context *ctx, tdm_dtype type, int64_t rows, int64_t cols);
tdm_tensor tdm_vector(tdm_context *ctx, tdm_dtype type, int64_t length);

/* A new tensor with the context, type and shape of t: zeroed, or holding t's values. */
tdm_tensor tdm_zeros_like(tdm_tensor t);
tdm_tensor tdm_clone(tdm_tensor t);

/* An immediate input of an elementwise call. It owns nothing and takes the call's working type. */
tdm_tensor tdm_scalar(double value);

/* Frees a tensor that a constructor returned, and so ends its views. Queued calls may still
 * use it. TDM_ERR_TENSOR for a view. */
tdm_status tdm_free(tdm_tensor t);

/* Whether t was made without failure, and has not been freed since. */
bool tdm_valid(tdm_tensor t);

/* NULL for a tensor that is invalid, or has no storage, such as an immediate. */
tdm_context *tdm_context_of(tdm_tensor t);

/* The number of elements, or 0 for an invalid tensor. */
int64_t tdm_count(tdm_tensor t);

/* Bytes in one element, and a name such as "f32". For no type, 0 and "invalid". */
size_t tdm_dtype_size(tdm_dtype type);
const char *tdm_dtype_name(tdm_dtype type);

/* Transfers. The host's side is packed and row-major, and `bytes` is exactly its size, or else
 * TDM_ERR_ARGUMENT. tdm_write() is done with `src` when it returns. tdm_read() reports faults as
 * tdm_sync() does, and delivers the data all the same. */
tdm_status tdm_write(tdm_tensor dst, const void *src, size_t bytes);
tdm_status tdm_read(void *dst, size_t bytes, tdm_tensor src);

/* tdm_read() of a tensor of one element and any type. */
tdm_status tdm_read_scalar(double *dst, tdm_tensor src);

/* Waits, and writes t's type, shape and values. Of more than 1000 elements, it shows the first and
 * last three positions of each axis. TDM_ERR_IO if `file` has or gets an error. */
tdm_status tdm_print(FILE *file, tdm_tensor t);

/* ---- Views: no copy, and nothing to free ---- */

/* Swaps the last two axes, of rank 2 or more. */
tdm_tensor tdm_transpose(tdm_tensor t);

/* Axis i of the view is axis axes[i] of t. `rank` is t's, and no axis repeats. */
tdm_tensor tdm_permute(tdm_tensor t, int rank, const int *axes);

/* Positions start to stop - 1 of an axis, where 0 <= start <= stop <= extent, or else
 * TDM_ERR_ARGUMENT. */
tdm_tensor tdm_slice(tdm_tensor t, int axis, int64_t start, int64_t stop);

/* One position of an axis, without that axis: tdm_select(m, 0, i) is row i, as a vector.
 * TDM_ERR_ARGUMENT unless 0 <= position < extent. */
tdm_tensor tdm_select(tdm_tensor t, int axis, int64_t position);

/* The same elements in the same row-major order. One extent may be -1, for "the rest".
 * TDM_ERR_SHAPE where strides cannot express the new shape; those of a tdm_clone() always can. */
tdm_tensor tdm_reshape(tdm_tensor t, int rank, const int64_t *shape);

/* Repeats t to `shape`, by NumPy's rule: axes line up from the last, and each of t's has that
 * extent or 1. */
tdm_tensor tdm_broadcast(tdm_tensor t, int rank, const int64_t *shape);

/* An axis, last to first. */
tdm_tensor tdm_reverse(tdm_tensor t, int axis);

/* Replaces the last two axes by their main diagonal, which is as long as the lesser of them. */
tdm_tensor tdm_diagonal(tdm_tensor t);

/* Replaces an axis by two: the whole windows that start every `step` positions, and the `size`
 * positions of each: view[.., w, i, ..] = t[.., w step + i, ..]. Both numbers are positive. */
tdm_tensor tdm_windows(tdm_tensor t, int axis, int64_t size, int64_t step);

/* Replaces an axis by two: its groups, and the `size` positions of each. TDM_ERR_SHAPE unless
 * `size` is positive and divides the extent. */
tdm_tensor tdm_groups(tdm_tensor t, int axis, int64_t size);

/* Any geometry, starting `offset` elements from t's first. TDM_ERR_SHAPE if it leaves t's
 * storage. */
tdm_tensor tdm_strided(tdm_tensor t, int64_t offset, int rank, const int64_t *shape,
                       const int64_t *strides);

#ifdef __cplusplus
}
#endif

#endif
