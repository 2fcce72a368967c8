/* One call of a public function, from its arguments to its status. Each such function reads:
 *
 *     request r = {.function = __func__};
 *     tdm_operand x = take_input(&r, "x", &tensor);
 *     if (r.status == TDM_OK)
 *         r.status = check_and_issue(&r, &x);
 *     return finish(&r);
 *
 * The first argument that is refused sets the status, and later ones leave it.
 */
#ifndef CORE_REQUEST_H
#define CORE_REQUEST_H

#include "core/error.h"
#include "core/tensor/storage.h"

typedef enum tensor_kind {
    TENSOR_UNSET, /* all zero */
    TENSOR_OWNER,
    TENSOR_VIEW,
    TENSOR_IMMEDIATE,
    TENSOR_HOST,     /* of tdm_host_array() */
    TENSOR_GRADIENT, /* of tdm_sparse_gradient() and tdm_lazy_gradient() */
    TENSOR_FAILED,   /* `slot` holds the status, and `generation` the number of the cause */
    TENSOR_LIST,     /* of tdm_tensor_list() */
} tensor_kind;

typedef struct request {
    const char *function;
    tdm_status status;
    tdm_context *context; /* of the first live argument */
    uint64_t owner;       /* of the first argument that names a context, live or not */
} request;

/* NULL unless t is stored and live. */
static inline storage *storage_of(const tdm_tensor *t)
{
    bool stored = t->kind == TENSOR_OWNER || t->kind == TENSOR_VIEW;
    return stored ? find_storage(t->slot, t->generation) : NULL;
}

bool take_context(request *r, tdm_context *ctx);

/* For something that names its context by its serial number, and may outlive it. */
tdm_status take_owner(request *r, const char *name, uint64_t owner);

/* The storage of a tensor that is live and lies within it; else NULL. */
storage *take_storage(request *r, const char *name, const tdm_tensor *t);

tdm_operand take_input(request *r, const char *name, const tdm_tensor *t);
tdm_operand take_output(request *r, const char *name, const tdm_tensor *t);

/* An input that may also be an immediate. */
tdm_operand take_value(request *r, const char *name, const tdm_tensor *t);

/* Fills in the record's size, function and number, and sends it down the stack. */
tdm_status issue(request *r, tdm_call *call);

/* The same for the common record with one output. */
tdm_status issue_simple(request *r, tdm_primitive primitive, int operand_count,
                        const tdm_operand *operands, double attribute);

/* Ends the request's temporaries. On failure, names the function in the message and calls the
 * context's handler. */
tdm_status finish(request *r);

/* The same for a function that fails before it has taken any tensor. `out` may be NULL. */
tdm_status refuse_early(const char *function, const tdm_tensor *out, tdm_status status);

/* The same for a function that returns a tensor: `t`, or one that carries the failure. */
tdm_tensor finish_tensor(request *r, const tdm_tensor *t);

/* Ends the request that took an input of `r` which may have a context of its own. */
void finish_source(const request *source, const request *r);

#endif
