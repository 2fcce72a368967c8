/* Recording and replay. Part of <tandem/tandem.h>.
 *
 * Calls can be recorded once and replayed many times, with the bits of making them again, and on a
 * GPU in one launch. Shapes, immediates and options are frozen. Tensors are read at each replay, so
 * a generator gives fresh values, and a rate can change if it is a tensor.
 */
#ifndef TANDEM_RECORDING_H
#define TANDEM_RECORDING_H

#include <tandem/context.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Passed by value. All zero is invalid. */
typedef struct tdm_recording {
    uint64_t owner, serial, reserved[2]; /* the library's own */
} tdm_recording;

/* Between these two, calls are checked and kept, but not run. A call that would transfer, wait,
 * free, make a tensor or a sparse matrix, change streams or use a recording is TDM_ERR_ARGUMENT. As
 * after any failure, the recording goes on without that call. Views and labels are fine.
 *
 * Ending with a NULL `recording` discards the calls, and is no error if none are being recorded. */
tdm_status tdm_begin_recording(tdm_context *ctx);
tdm_status tdm_end_recording(tdm_recording *recording, tdm_context *ctx);

/* Queues the calls. TDM_ERR_TENSOR once one of their operands has been freed. Here and below, a
 * recording that is invalid or freed is TDM_ERR_ARGUMENT. */
tdm_status tdm_replay(tdm_recording recording);

/* Frees it, and the scratch memory of its calls. tdm_close() frees those that are left. */
tdm_status tdm_recording_free(tdm_recording recording);

#ifdef __cplusplus
}
#endif

#endif
