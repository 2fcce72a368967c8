/* A plug-in for tests, which stands in for tensor cores: it cuts the float factors of products and
 * convolutions down to fewer bits. */
#include <math.h>
#include <stdlib.h>

#include "backends/common/window.h"
#include "plugins/common/mirror.h"
#include "plugins/common/record.h"

static const tdm_option options[] = {
    {"bits", "11", "that a factor keeps"},
    {"tells", "1", "0 keeps the layers above from knowing"},
    {NULL, NULL, NULL},
};

typedef struct rounder {
    int64_t bits, tells;
    mirror factor;
    buffer window;
} rounder;

static tdm_status open_rounder(tdm_layer *self)
{
    rounder r = {0};
    if (tdm_option_integer(self, "bits", 1, 24, &r.bits) != TDM_OK ||
        tdm_option_integer(self, "tells", 0, 1, &r.tells) != TDM_OK)
        return TDM_ERR_ARGUMENT;
    self->state = malloc(sizeof r);
    if (!self->state)
        return tdm_fail(TDM_ERR_MEMORY, "out of host memory");
    memcpy(self->state, &r, sizeof r);
    return TDM_OK;
}

static void close_rounder(tdm_layer *self)
{
    rounder *r = self->state;
    free(r->factor.host.data);
    free(r->window.data);
    free(r);
}

static bool rounds(const tdm_call *call)
{
    return (call->primitive == TDM_GEMM || call->primitive == TDM_LINEAR || is_convolution(call)) &&
           call->operands[1].type == TDM_F32;
}

static double term_error(tdm_layer *self, const tdm_call *call)
{
    const rounder *r = self->state;
    return r->tells && rounds(call) ? ldexp(4, (int)-r->bits) : 0;
}

/* Replaces x by a copy in scratch memory. */
static tdm_status cut_short(tdm_layer *self, tdm_operand *x)
{
    rounder *r = self->state;
    mirror *m = &r->factor;
    void *copy = NULL;
    mirror_plan(m, x);
    tdm_status status = mirror_fetch(m, self->next, &m->host, &r->window);
    if (status == TDM_OK)
        status = tdm_scratch(self, m->bytes, &copy);
    if (status != TDM_OK)
        return status;

    for (int64_t i = 0; i < m->count; i++)
        ((uint32_t *)m->host.data)[i] &= ~0U << (24 - r->bits);
    *x = m->twin;
    x->data = (float *)copy + m->origin;
    return tdm_layer_upload(self->next, copy, m->host.data, m->bytes);
}

static tdm_status run(tdm_layer *self, const tdm_call *call)
{
    if (!rounds(call))
        return tdm_layer_run(self->next, call);

    tdm_operand operands[MAX_OPERANDS];
    memcpy(operands, call->operands, call->operand_count * sizeof *operands);
    tdm_call rounded = *call;
    rounded.operands = operands;
    tdm_status status = cut_short(self, &operands[1]);
    if (status == TDM_OK)
        status = cut_short(self, &operands[2]);
    return status == TDM_OK ? tdm_layer_run(self->next, &rounded) : status;
}

const tdm_vtable tdm_module = {
    .size = sizeof(tdm_vtable),
    .interface_version = TDM_MODULE_INTERFACE,
    .kind = TDM_MODULE_PLUGIN,
    .name = "rounder",
    .summary = "multiplies floats with fewer bits, for tests",
    .options = options,
    .open = open_rounder,
    .close = close_rounder,
    .any = run,
    .term_error = term_error,
};
