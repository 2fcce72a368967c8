/* A plug-in that counts the calls too small to keep a GPU busy.
 *
 *     TANDEM_PLUGINS=small:below=4096 ./app
 */
#include <stdlib.h>
#include <tandem/backend.h>

static const tdm_option options[] = {
    {"below", "1024", "a call is small if every operand has fewer elements than this"},
    {NULL, NULL, NULL},
};

typedef struct counter {
    int64_t below;
    long calls, small_calls;
} counter;

static tdm_status open_small(tdm_layer *self)
{
    int64_t below = 0;
    tdm_status status = tdm_option_integer(self, "below", 1, INT64_MAX, &below);
    if (status != TDM_OK)
        return status;

    counter *c = self->state = calloc(1, sizeof *c);
    if (!c)
        return tdm_fail(TDM_ERR_MEMORY, "out of memory");
    c->below = below;
    return TDM_OK;
}

static void close_small(tdm_layer *self)
{
    counter *c = self->state;
    fprintf(stderr, "small: %ld of %ld calls\n", c->small_calls, c->calls);
    free(c);
}

static double count_elements(const tdm_operand *x)
{
    double count = 1;
    for (int axis = 0; axis < x->rank; axis++)
        count *= (double)x->shape[axis];
    return count;
}

static tdm_status run(tdm_layer *self, const tdm_call *call)
{
    counter *c = self->state;
    bool is_small = true;
    for (int i = 0; i < call->operand_count; i++)
        is_small &= count_elements(&call->operands[i]) < (double)c->below;

    c->calls++;
    c->small_calls += is_small;
    if (is_small)
        tdm_log_line(TDM_LOG_INFO, "small: %s, in \"%s\"", call->function, self->origin->label);
    return tdm_layer_run(self->next, call);
}

const tdm_vtable tdm_module = {
    .size = sizeof(tdm_vtable),
    .interface_version = TDM_MODULE_INTERFACE,
    .kind = TDM_MODULE_PLUGIN,
    .name = "small",
    .summary = "counts the calls that have few elements",
    .options = options,
    .open = open_small,
    .close = close_small,
    .any = run,
};
