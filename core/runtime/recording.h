/* Calls that are kept to be replayed. recorder.c takes them down, and recording.c plays them. */
#ifndef CORE_RUNTIME_RECORDING_H
#define CORE_RUNTIME_RECORDING_H

#include "core/list.h"
#include "core/tensor/storage.h"

/* One allocation, with all that the call points to. */
typedef struct record {
    tdm_call call; /* first, so that a list of calls is one of records */
    bool is_first; /* of its public function's */
    const char *label;
    tdm_program program;
    tdm_operand operands[];
} record;

/* A tensor that must outlive the replays. */
typedef struct use {
    uint32_t slot;
    uint64_t generation;
    const char *function;
} use;

/* What a tdm_recording names. */
typedef struct tape {
    uint64_t serial;
    list calls;         /* of tdm_call *, each a record */
    list uses;          /* of use */
    uint64_t checked;   /* the context's count of frees when those were last seen to live */
    block *temporaries; /* that carry values from one record to another */

    enum { NEVER_RUN, HAS_RUN, CAPTURED, NEVER_CAPTURED } stage;
    void *graph;
    block *graph_scratch;
} tape;

static inline size_t count_calls(const tape *t)
{
    return t->calls.bytes / sizeof(tdm_call *);
}

static inline record *record_at(const tape *t, size_t i)
{
    return (record *)((tdm_call **)t->calls.data)[i];
}

/* ---- recorder.c ---- */

/* The outermost layer of a context that is recording. */
typedef struct recorder recorder;

tdm_status start_recorder(tdm_context *ctx, tape *into);
tape *stop_recorder(tdm_context *ctx);

/* Fails if the context is recording. `action` is such as "wait". */
tdm_status check_not_recording(const tdm_context *ctx, const char *action);

/* For a context that is recording: the running request has taken this storage, or is over. One that
 * failed or made no record leaves no trace. */
tdm_status note_use(tdm_context *ctx, const storage *s);
void settle_request(tdm_context *ctx, bool succeeded);

/* Between these, calls run at once. That is for what is worked out once and kept, from data that
 * cannot change. They do nothing to a context that is not recording. */
recorder *pause_recording(tdm_context *ctx);
void resume_recording(tdm_context *ctx, recorder *paused);

/* ---- recording.c ---- */

/* With the one that is being made. */
void free_all_recordings(tdm_context *ctx);

#endif
