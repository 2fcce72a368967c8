/* Contexts, errors and labels. Part of <tandem/tandem.h>. */
#ifndef TANDEM_CONTEXT_H
#define TANDEM_CONTEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum tdm_status {
    TDM_OK = 0,
    TDM_ERR_ARGUMENT,    /* a null pointer, or a value out of its range */
    TDM_ERR_TENSOR,      /* a tensor or a sparse matrix that is invalid, freed or foreign */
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

/* One back end, one device and one queue of calls, for one thread at a time. */
typedef struct tdm_context tdm_context;

/* Opens `backend`, such as "cpu:threads=4", under `plugins`, such as "crosscheck". NULL stands for
 * TANDEM_BACKEND or TANDEM_PLUGINS; "" is "auto", or no plug-ins. On failure *ctx is NULL.
 * TDM_ERR_BACKEND for a module that is unknown or cannot open, and TDM_ERR_ARGUMENT for an option
 * that it refuses. */
tdm_status tdm_open(tdm_context **ctx, const char *backend, const char *plugins);

/* Frees the context and whatever it still owns. Accepts NULL. */
void tdm_close(tdm_context *ctx);

/* Waits for all queued calls, and gives TDM_ERR_DATA for the earliest fault in their data, once.
 * The context goes on after that. */
tdm_status tdm_sync(tdm_context *ctx);

/* Such as "cuda", and "none" for NULL. */
const char *tdm_backend_name(const tdm_context *ctx);

/* Of the library that is loaded, as "major.minor.patch". */
const char *tdm_version(void);

/* This thread's latest failure, in words. Valid until its next one. */
const char *tdm_last_error(void);

/* Has `handler` called after each failure on the context; NULL removes it. The failed call returns
 * its status as usual if the handler returns. */
typedef void tdm_error_handler(tdm_status status, const char *message, void *user);
tdm_status tdm_set_error_handler(tdm_context *ctx, tdm_error_handler *handler, void *user);

/* Begin and end a region of the program, whose label shows in messages and in the plug-ins'
 * reports. Regions nest, as "train/forward". A label is UTF-8, not empty and without control
 * characters, and is copied. TDM_ERR_ARGUMENT if there is none to end. */
tdm_status tdm_push_label(tdm_context *ctx, const char *label);
tdm_status tdm_pop_label(tdm_context *ctx);

#define TDM_MAX_LABEL_LENGTH 255 /* bytes, of nested labels with their slashes */

#ifdef __cplusplus
}
#endif

#endif
