/* The contract between the core and its modules.
 *
 * A module is a shared object NAME.so that links to libtandem and exports one symbol, tdm_module.
 * A context is a stack of layers, each an open module: plug-ins, then a back end.
 *
 * Here the layer comes first, as a method's object does, and the places for results come last; but
 * a transfer has its target before its source. A module that fails returns what tdm_fail() gave it.
 *
 * Enums, and structs that begin with their size, may grow at the end; no other struct ever changes.
 * So a module may meet an enumerator that it does not know, and a struct whose `size` is not its
 * own. It touches nothing past `size`, and to pass on a changed record, it copies `size` bytes.
 */
#ifndef TANDEM_BACKEND_H
#define TANDEM_BACKEND_H

#include <tandem/call.h>

#ifdef __cplusplus
extern "C" {
#endif

#define TDM_MODULE_INTERFACE 1

#ifdef __GNUC__
#define TDM_PRINTF(string, first) __attribute__((format(printf, string, first)))
#else
#define TDM_PRINTF(string, first)
#endif

typedef struct tdm_vtable tdm_vtable;

/* The call of a public function that a context is serving. It may make several records. */
typedef struct tdm_origin {
    const char *function; /* lives for ever */
    uint64_t serial;      /* rises from one such call to the next */
    const char *label;    /* of the program's region, or ""; the next such call may change it */
} tdm_origin;

/* The core makes layers. A module sets only `state`. */
typedef struct tdm_layer {
    const tdm_vtable *vtable;
    tdm_context *context;
    struct tdm_layer *next; /* NULL for a back end */
    void *state;
    const tdm_origin *origin;
} tdm_layer;

typedef enum tdm_fault_kind {
    TDM_FAULT_INDEX,
    TDM_FAULT_INDEFINITE, /* `index` is the matrix, and `extent` the size of its batch */
    TDM_FAULT_SINGULAR,   /* likewise */
} tdm_fault_kind;

/* A fault in data: of the earliest call that met any, the one with the smallest index. */
typedef struct tdm_fault {
    size_t size;          /* of this struct; set by the caller */
    const char *function; /* the call's; NULL if there is no fault */
    int64_t index;
    int64_t extent; /* that it should have been below */
    tdm_fault_kind kind;
} tdm_fault;

typedef struct tdm_option {
    const char *name;
    const char *preset; /* the value where the user gives none */
    const char *help;
} tdm_option;

typedef enum tdm_module_kind { TDM_MODULE_BACKEND = 1, TDM_MODULE_PLUGIN } tdm_module_kind;

typedef tdm_status tdm_slot(tdm_layer *self, const tdm_call *call);

/* A back end has every service from `allocate` to `sync`. Whatever a plug-in leaves NULL passes to
 * the next layer. Calls and services take effect in the order of their making. */
struct tdm_vtable {
    size_t size;                /* of this struct */
    uint32_t interface_version; /* TDM_MODULE_INTERFACE */
    tdm_module_kind kind;
    const char *name;
    const char *summary;
    const tdm_option *options; /* ends with a NULL name; may be NULL */

    /* Both optional. The layers below are open for both. A failed open leaves nothing to close. */
    tdm_status (*open)(tdm_layer *self);
    void (*close)(tdm_layer *self);

    /* `bytes` is never 0, and memory is aligned to 64 at least. The core caches what it gets, and
     * on TDM_ERR_MEMORY gives its cache back and asks again. Queued calls may still use memory that
     * is being released. */
    tdm_status (*allocate)(tdm_layer *self, size_t bytes, void **memory);
    void (*release)(tdm_layer *self, void *memory);

    /* Both are done with the host's bytes when they return. */
    tdm_status (*upload)(tdm_layer *self, void *memory, const void *host, size_t bytes);
    tdm_status (*download)(tdm_layer *self, void *host, const void *memory, size_t bytes);

    /* Waits. Unless `fault` is NULL, moves any pending fault there, which is no failure. */
    tdm_status (*sync)(tdm_layer *self, tdm_fault *fault);

    tdm_slot *const *slots; /* by tdm_primitive */
    size_t slot_count;
    tdm_slot *any; /* optional: takes each primitive that has no slot */

    /* The rest are optional. */

    /* A back end's kind of address, such as "host". Without one, no memory can be wrapped. */
    const char *memory_space;

    /* Fails unless calls can use this memory of the program's. By default any will do. */
    tdm_status (*check_memory)(tdm_layer *self, const void *memory, size_t bytes);
    tdm_status (*measure_memory)(tdm_layer *self, size_t *available, size_t *total);

    /* Host memory for the next two, which may still be at work on it when it is released. By
     * default it is the C library's. */
    tdm_status (*allocate_host)(tdm_layer *self, size_t bytes, void **host);
    void (*release_host)(tdm_layer *self, void *host);

    /* These may use the host's bytes until the next sync. A layer that has only `upload` or
     * `download` gets that instead. */
    tdm_status (*upload_async)(tdm_layer *self, void *memory, const void *host, size_t bytes);
    tdm_status (*download_async)(tdm_layer *self, void *host, const void *memory, size_t bytes);

    /* An upload from another context's memory in the same space. Under a layer that has only
     * `upload`, the bytes go through the host. */
    tdm_status (*upload_peer)(tdm_layer *self, void *memory, const void *peer, size_t bytes);

    tdm_status (*get_stream)(tdm_layer *self, void **stream);
    tdm_status (*set_stream)(tdm_layer *self, void *stream);

    /* No later call has this pattern. Every layer is told, so a plug-in does not pass it on. */
    void (*release_pattern)(tdm_layer *self, uint64_t pattern);

    /* Whether the core should make an optional primitive, such as a convolution or TDM_LINEAR, out
     * of others. Decline any that you do not know. The record of a convolution has no data yet. By
     * default a back end declines what is not among its `slots`. */
    tdm_status (*declines)(tdm_layer *self, const tdm_call *call, bool *declined);

    /* Writes lines for people to read, such as "device 0: ..." or a library's version. */
    void (*describe)(tdm_layer *self, FILE *file);

    /* Marks time the queue without waiting for it. A layer has all three or none, and by default a
     * mark is a reading of the host's clock. `set_mark` uses *mark again unless it is NULL, and
     * whatever it leaves there needs releasing, even after a failure. `seconds` is -1 if the queue
     * has not reached `later` and `waits` is false. At exit, another thread may ask for that. */
    tdm_status (*set_mark)(tdm_layer *self, void **mark);
    tdm_status (*time_marks)(tdm_layer *self, void *earlier, void *later, bool waits,
                             double *seconds);
    void (*release_mark)(tdm_layer *self, void *mark);

    /* The program gets a tensor or a sparse matrix with these values, or frees one. Every layer is
     * told, but not of what tdm_close() frees. No two live ones have the same id. A failure ends
     * the tensor, and then even a layer that did not take note hears that it is freed. */
    tdm_status (*note_tensor)(tdm_layer *self, uint64_t id, const tdm_operand *values);
    void (*forget_tensor)(tdm_layer *self, uint64_t id);

    /* A public function fails, whatever the cause, and tdm_last_error() says why. Every layer is
     * told. */
    void (*note_failure)(tdm_layer *self, tdm_status status);

    /* Takes the records that have a `member_count`. If any layer that takes TDM_MAP lacks this, the
     * core makes an ordinary record for each member instead. */
    tdm_slot *map_list;

    /* A graph queues a recording's calls all at once, with the same bits. A back end has all three
     * or none, and is asked only if no plug-in lies above it. The calls have run before, and
     * `capture_graph` must not run them. The scratch memory that it takes lasts as long as the
     * graph, and what tdm_issue() ends may serve again within it. If it fails, or a launch says
     * `is_outdated` and queues nothing, the core issues the calls itself. A launch may still be at
     * work when its graph is released. */
    tdm_status (*capture_graph)(tdm_layer *self, const tdm_call *const *calls, size_t count,
                                void **graph);
    tdm_status (*launch_graph)(tdm_layer *self, void *graph, bool *is_outdated);
    void (*release_graph)(tdm_layer *self, void *graph);

    /* For a layer that takes a short cut in this call's sums, such as TF32: the most by which that
     * may change a term, as a share of its magnitude. A subnormal factor counts as the least normal
     * number. By default it is 0, and only the type's own rounding applies. */
    double (*term_error)(tdm_layer *self, const tdm_call *call);
};

extern const tdm_vtable tdm_module;

/* ---- Finding out what there is ---- */

/* Loads each module that tdm_open() would find by its name, in the order of the search. For one
 * that does not load, `vtable` is NULL and tdm_last_error() says why. The arguments last for the
 * visit. */
typedef void tdm_module_visitor(const char *name, const char *path, const tdm_vtable *vtable,
                                void *user);
void tdm_list_modules(tdm_module_visitor *visit, void *user);

/* Asks this layer alone, which may have nothing to say. */
void tdm_layer_describe(tdm_layer *layer, FILE *file);

/* ---- Asking a layer, or the first one below it that answers ----
 * Each is the service of that name in tdm_vtable, with its default where no layer has it. */

/* Runs the primitive's slot. TDM_ERR_UNSUPPORTED if there is none. */
tdm_status tdm_layer_run(tdm_layer *layer, const tdm_call *call);

tdm_status tdm_layer_allocate(tdm_layer *layer, size_t bytes, void **memory);
void tdm_layer_release(tdm_layer *layer, void *memory);
tdm_status tdm_layer_upload(tdm_layer *layer, void *memory, const void *host, size_t bytes);
tdm_status tdm_layer_download(tdm_layer *layer, void *host, const void *memory, size_t bytes);
tdm_status tdm_layer_sync(tdm_layer *layer, tdm_fault *fault);
tdm_status tdm_layer_check_memory(tdm_layer *layer, const void *memory, size_t bytes);
tdm_status tdm_layer_measure_memory(tdm_layer *layer, size_t *available, size_t *total);
tdm_status tdm_layer_allocate_host(tdm_layer *layer, size_t bytes, void **host);
void tdm_layer_release_host(tdm_layer *layer, void *host);
tdm_status tdm_layer_upload_async(tdm_layer *layer, void *memory, const void *host, size_t bytes);
tdm_status tdm_layer_download_async(tdm_layer *layer, void *host, const void *memory, size_t bytes);
tdm_status tdm_layer_get_stream(tdm_layer *layer, void **stream);
tdm_status tdm_layer_set_stream(tdm_layer *layer, void *stream);
tdm_status tdm_layer_declines(tdm_layer *layer, const tdm_call *call, bool *declined);
double tdm_layer_term_error(tdm_layer *layer, const tdm_call *call);
tdm_status tdm_layer_set_mark(tdm_layer *layer, void **mark);
tdm_status tdm_layer_time_marks(tdm_layer *layer, void *earlier, void *later, bool waits,
                                double *seconds);
void tdm_layer_release_mark(tdm_layer *layer, void *mark);

/* TDM_ERR_UNSUPPORTED asks the caller to go through the host. */
tdm_status tdm_layer_upload_peer(tdm_layer *layer, void *memory, const void *peer, size_t bytes);

/* Tells the layer and all below it, and ends the pattern's memory in their context. */
void tdm_layer_release_pattern(tdm_layer *layer, uint64_t pattern);

/* For a plug-in that opens a context of its own: that context's outermost layer, and the way to run
 * a record there, which also ends the record's scratch memory. */
tdm_layer *tdm_outermost_layer(tdm_context *ctx);
tdm_status tdm_issue(tdm_context *ctx, const tdm_call *call);

/* ---- What the core does for a module ---- */

/* Memory of the back end, from the context's pool, for the running call and the work that it
 * queues. It is not zeroed and needs no freeing. */
tdm_status tdm_scratch(tdm_layer *self, size_t bytes, void **memory);

/* The same for what a back end works out from a pattern. It lasts until the pattern's release, and
 * while `is_new` is false, it holds what an earlier call of the same `bytes` left there. For the
 * pattern 0 it is scratch. */
tdm_status tdm_pattern_memory(tdm_layer *self, uint64_t pattern, size_t bytes, void **memory,
                              bool *is_new);

/* The bytes that the context's tensors and the running call's scratch memory take now. */
size_t tdm_memory_in_use(const tdm_layer *self);

/* The value of one of the module's options, or "" for a name that it does not declare. The last two
 * fail with TDM_ERR_ARGUMENT and a message for the user. `choices` ends with NULL. */
const char *tdm_option_text(const tdm_layer *self, const char *name);
tdm_status tdm_option_integer(const tdm_layer *self, const char *name, int64_t least, int64_t most,
                              int64_t *value);
tdm_status tdm_option_choice(const tdm_layer *self, const char *name, const char *const *choices,
                             int *choice);

/* Sets the thread's latest failure and returns `status`. The core adds the function's name. The
 * arguments may include tdm_last_error(). */
tdm_status tdm_fail(tdm_status status, const char *format, ...) TDM_PRINTF(2, 3);

/* Writes a line to standard error, if TANDEM_LOG asks for its level. */
typedef enum tdm_log_level { TDM_LOG_INFO = 1, TDM_LOG_DEBUG } tdm_log_level;
void tdm_log_line(tdm_log_level level, const char *format, ...) TDM_PRINTF(2, 3);

/* snprintf() that writes numbers the same in every locale. */
int tdm_format(char *text, size_t size, const char *format, ...) TDM_PRINTF(3, 4);

/* Whether this process was forked from one that had loaded libtandem. */
bool tdm_forked(void);

/* ---- For a library that makes functions of its own out of Tandem's ---- */

/* Between these two, no failure reaches the context's handler. The first refuses a context that is
 * recording, and needs the second even then. That returns `status`, and reports a failure as a
 * public function would, under the name `function`, which must live for ever. */
tdm_status tdm_begin_function(tdm_context *ctx);
tdm_status tdm_end_function(tdm_context *ctx, const char *function, tdm_status status);

/* Fails as a public function would if its argument `name` were t. */
tdm_status tdm_check_tensor(tdm_context *ctx, const char *name, tdm_tensor t, bool is_output);

#ifdef __cplusplus
}
#endif

#endif
