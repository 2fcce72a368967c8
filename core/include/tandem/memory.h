/* A context's memory, and sharing it with other code. Part of <tandem/tandem.h>. */
#ifndef TANDEM_MEMORY_H
#define TANDEM_MEMORY_H

#include <tandem/tensor.h>

#ifdef __cplusplus
extern "C" {
#endif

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

#endif
