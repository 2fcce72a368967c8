/* Questions about any call record, and about the stack that it runs on. */
#ifndef PLUGINS_COMMON_RECORD_H
#define PLUGINS_COMMON_RECORD_H

#include <string.h>
#include <tandem/backend.h>

enum {
    MAX_OUTPUTS = TDM_MAX_FORMULA_OUTPUTS,
    MAX_OPERANDS = MAX_OUTPUTS + TDM_MAX_FORMULA_INPUTS,
};

static inline const tdm_vtable *backend_below(const tdm_layer *layer)
{
    while (layer->next)
        layer = layer->next;
    return layer->vtable;
}

static inline tdm_status check_known(const tdm_call *call)
{
    if (!tdm_describe_primitive(call->primitive) || call->output_count > MAX_OUTPUTS ||
        call->operand_count > MAX_OPERANDS)
        return tdm_fail(TDM_ERR_UNSUPPORTED, "primitive %d is unknown", (int)call->primitive);
    return TDM_OK;
}

static inline bool is_read(const tdm_call *call, int operand)
{
    const tdm_primitive_info *info = tdm_describe_primitive(call->primitive);
    if (operand >= call->output_count)
        return true;
    for (int i = 0; info->attributes[i]; i++)
        if (strcmp(info->attributes[i], "beta") == 0)
            return call->attributes[i] != 0;
    return info->updates;
}

static inline int64_t count_elements(const tdm_operand *x)
{
    int64_t count = 1;
    for (int axis = 0; axis < x->rank; axis++)
        if (x->shape[axis] == 0)
            return 0;
    for (int axis = 0; axis < x->rank; axis++)
        count *= x->shape[axis];
    return count;
}

static inline bool is_same_view(const tdm_operand *a, const tdm_operand *b)
{
    return a->data == b->data && a->type == b->type && a->rank == b->rank &&
           memcmp(a->shape, b->shape, a->rank * sizeof a->shape[0]) == 0 &&
           memcmp(a->strides, b->strides, a->rank * sizeof a->strides[0]) == 0;
}

/* The position of the element with that row-major number. */
static inline void find_position(const tdm_operand *x, int64_t number, int64_t *position)
{
    for (int axis = x->rank - 1; axis >= 0; axis--) {
        position[axis] = number % x->shape[axis];
        number /= x->shape[axis];
    }
}

static inline const char *address_in(const tdm_operand *x, const int64_t *position)
{
    int64_t offset = 0;
    for (int axis = 0; axis < x->rank; axis++)
        offset += position[axis] * x->strides[axis];
    return (const char *)x->data + offset * (int64_t)tdm_dtype_size(x->type);
}

#endif
