/* A context's memory, and sharing it with other code. Part of <tandem/tandem.h>. */
#ifndef TANDEM_MEMORY_H
#define TANDEM_MEMORY_H

#include <tandem/tensor.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Memory ---- */

/* In bytes, but for the count. */
typedef struct tdm_memory_stats {
    size_t size;          /* of this struct */
    size_t used;          /* by the context's tensors and recordings */
    size_t peak;          /* of that, with the scratch space of calls */
    size_t cached;        /* freed, and kept for reuse */
    uint64_t allocations; /* that the context has asked of its back end */
    size_t available;     /* of the whole device, and 0 if the back end cannot tell */
    size_t total;
} tdm_memory_stats;

/* Set stats->size first. No more than that is written. */
tdm_status tdm_measure_memory(tdm_memory_stats *stats, tdm_context *ctx);

/* Gives the cached memory back to the back end. */
tdm_status tdm_trim(tdm_context *ctx);

/* Host memory that the device can reach by itself: pinned, on a GPU. Freeing waits for the queued
 * calls, and accepts NULL. tdm_close() frees what is left. TDM_ERR_ARGUMENT for memory that is
 * freed already, or not from this context. */
tdm_status tdm_host_alloc(void **memory, tdm_context *ctx, size_t bytes);
tdm_status tdm_host_free(tdm_context *ctx, void *memory);

/* tdm_write() and tdm_read(), queued like other calls. They do not wait if the host's side is such
 * memory. Leave that side alone until the next tdm_sync() or tdm_read(). */
tdm_status tdm_write_async(tdm_tensor dst, const void *src, size_t bytes);
tdm_status tdm_read_async(void *dst, size_t bytes, tdm_tensor src);

/* ---- Working beside other code ---- */

/* Where the context's tensors live: "host" or "cuda", or what an outside back end names. It is
 * "" for one that names none, and for NULL. */
const char *tdm_memory_space(const tdm_context *ctx);

/* A tensor over the program's own memory, which must be in the context's space and outlive the
 * calls that use it. `data` is element (0, 0, ..), and NULL strides mean row-major. tdm_free() ends
 * the tensor, and leaves the memory alone. TDM_ERR_ARGUMENT for another space, or for `data`
 * that is not aligned to its element or that the back end cannot use. */
tdm_tensor tdm_wrap(tdm_context *ctx, const char *space, void *data, tdm_dtype type, int rank,
                    const int64_t *shape, const int64_t *strides);

/* Where element (0, 0, ..) lies in that space. Calls on it may still be queued. */
tdm_status tdm_address(void **address, tdm_tensor t);

/* The queue of a back end that has one, such as a cudaStream_t. A lent stream takes the later
 * calls, which still follow the earlier ones, and must last until it is replaced or the context
 * closes. TDM_ERR_UNSUPPORTED on a back end that has none. */
tdm_status tdm_stream(void **stream, tdm_context *ctx);
tdm_status tdm_set_stream(tdm_context *ctx, void *stream);

#ifdef __cplusplus
}
#endif

#endif
